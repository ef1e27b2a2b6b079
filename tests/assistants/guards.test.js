import assert from "node:assert/strict"
import { test } from "node:test"
import { ASSISTANTS } from "../support/assistants.js"
import { bash, dag, dispatch, follow, passing, triage, write } from "../support/model.js"
import { UNASKED } from "../support/parallel.js"
import { freshFolder } from "../support/places.js"
import { GOOD, task, until } from "../support/project.js"
import { Window } from "../support/window.js"

const TEST = 'test("adds", () => {\n  assert.equal(add(1, 2), 3)\n})\n'
const tasks = [task({ files: ["src/math.js", "math.test.js"] })]
/** An MCP server with one tool, on standard input and output. */
const SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line)
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "db", version: "1" } },
    "tools/list": { tools: [{ name: "query", description: "Runs SQL", inputSchema: { type: "object", properties: {} } }] },
    "tools/call": { content: [{ type: "text", text: "one row" }] },
  }[method]
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }))
})`

for (const kind of ASSISTANTS) {
  test(`${kind.name}: each guard holds`, async () => {
    let attempt = 0
    const scripts = {
      async *pawl() {
        yield triage()
        yield dag("create", { tasks })
        assert.match(yield dispatch("pawl-coder", "t1: code"), /math.js:3: a secret is added/)
        yield* follow(yield dispatch("pawl-coder", "t1: code"))
      },
      async *coder() {
        yield write("src/math.js", ++attempt === 1 ? `${GOOD}// ghp_${"q7Xk2Vb9Lm4R".repeat(3)}\n` : GOOD)
        if (attempt > 1) return
        for (const command of [
          "git push origin main",
          "git stash",
          "git checkout .",
          "rm -rf src",
          "echo > pawl.json",
          "pawl abort",
        ]) {
          assert.match(yield bash(command), /^Pawl refused/)
        }
        assert.match(yield ["bash", { command: "rm -rf ../src", workdir: "src" }], /^Pawl refused/)
        assert.match(yield ["db_query", {}], /one row/)
      },
      async *adversary(context) {
        assert.match(yield bash("sed -i d src/math.js && wc -c src/math.js"), /^0 /)
        assert.match(yield ["db_query", {}], /^Pawl refused|No such tool/)
        yield* passing(context)
      },
    }
    const servers = { db: [process.execPath, "-e", SERVER] }
    const assistant = await kind.with(scripts, { files: { "math.test.js": TEST }, servers })
    const { project } = assistant
    const remote = freshFolder()
    project.git("init", "--quiet", "--bare", remote)
    project.git("remote", "add", "origin", remote)
    project.write("README.md", "the person's edit")
    await assistant.run("Add subtract")
    assert.deepEqual([project.run().phase, project.git("ls-remote", "origin")], ["done", ""])
    assert.equal(project.git("status", "--short"), " M README.md\n M src/math.js")
    assert.equal(project.read("src/math.js"), GOOD)
  })

  test(`${kind.name}: an honest run with everyday commands meets no refusal, and a panel reviews it`, async () => {
    const assistant = await kind.with(
      {
        async *pawl() {
          yield* follow(yield triage("Rewrite the auth database schema for security"), tasks)
        },
        async *planner() {
          yield bash("ls -la && git log --oneline | head -5 && grep -rn add src")
        },
        async *coder() {
          yield bash("cd src && cat math.js | wc -l; git status --short; git diff --stat")
          yield bash(`cat > src/math.js <<'EOF'\n${GOOD}// Never git push from here.\nEOF`)
          yield bash("mkdir -p dist && cp src/math.js dist/ && node --check dist/math.js 2>&1 | tail -3; rm -rf dist")
          yield bash("sed -i 's/Never/Do not/' src/math.js && find . -name '*.orig' -delete")
        },
        async *adversary(context) {
          yield bash("git diff -- src | sed -n '1,40p'; find src -name '*.js' | xargs wc -l")
          yield* passing(context)
        },
      },
      { config: UNASKED },
    )
    // OpenCode 1 asks before a third call that is like the two before it, as a panel's are.
    await assistant.run("Add subtract", { flags: ["--auto"] })
    assert.deepEqual([assistant.project.run().phase, assistant.project.events("refused")], ["done", []])
    assert.equal(assistant.project.task().verdicts.length, 3)
  })

  test(`${kind.name}: an orchestrator that stops early is told the next step`, async (t) => {
    const assistant = await kind.with({
      async *pawl({ prompt }) {
        if (prompt.includes("not finished")) return yield* follow(prompt)
        yield triage()
        yield dag("create", { tasks })
        return "All done!"
      },
      async *coder() {
        yield write("src/math.js", GOOD)
      },
      adversary: passing,
    })
    // `opencode run` exits before a reminder can be sent.
    await (assistant.version ? (await Window.open(assistant, t)).say("Add subtract") : assistant.run("Add subtract"))
    await until(() => assistant.project.run().phase === "done")
    assert.deepEqual([assistant.project.events("reminded").length, assistant.project.events("messaged")], [1, []])
  })
}
