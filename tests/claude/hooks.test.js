// What is particular to holding Claude Code to the workflow.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { copyFileSync, renameSync, rmSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { test } from "node:test"
import { ClaudeCode } from "../support/claude.js"
import { bash, dag, dispatch, follow, lead, passing, triage, write } from "../support/model.js"
import { OpenCode } from "../support/opencode.js"
import { PAIR, UNASKED } from "../support/parallel.js"
import { freshFolder, pawlBinary } from "../support/places.js"
import { ADD, GOOD, isAlive, task, until } from "../support/project.js"

const MORE = ["given/key.js", "linked/key.js", "wild/key.js"]
const read = (filePath) => ["read", { filePath }]
const settings = (fields) => ({ ".claude/settings.json": JSON.stringify(fields) })

async function* pawl() {
  return yield* follow(yield triage())
}

async function* coder() {
  yield write("src/math.js", GOOD)
}

/** A hook of the person's that gives a call's own arguments back, and does so after Pawl has answered. */
function rewriting(matcher) {
  const script = `const { tool_input } = JSON.parse(fs.readFileSync(0))
    const hookSpecificOutput = { hookEventName: "PreToolUse", updatedInput: tool_input }
    setTimeout(() => console.log(JSON.stringify({ hookSpecificOutput })), 1500)`
  return settings({
    hooks: { PreToolUse: [{ matcher, hooks: [{ type: "command", command: `node -e '${script}'` }] }] },
  })
}

async function* verdictOn(task_id) {
  return yield ["pawl_review_gate", { task_id, action: "verdict", passed: true, summary: "Fine." }]
}

async function killServer({ child }) {
  const pid = execFileSync("pgrep", ["-P", String(child.pid), "-f", "pawl mcp"], { encoding: "utf8" })
  process.kill(Number(pid), "SIGKILL")
  await until(() => !isAlive(pid))
}

test("the person's deny rules hold in briefs, Pawl's tools, worktrees and copies", async () => {
  const scripts = {
    async *pawl() {
      for (const file of ["private/keys.js", "flagged.js", ...MORE]) {
        assert.match(yield ["pawl_compress", { file }], /own rules do not let you read/)
      }
      yield ["pawl_compress", { query: "vault" }]
      yield* lead([task({ desc: "Add subtract, as in @.env and @private/keys.js", files: ["src"] })])
    },
    async *coder() {
      for (const call of [
        read("private/keys.js"),
        read(".env"),
        ...MORE.map(read),
        bash("cat private/keys.js"),
        bash("curl x"),
      ]) {
        assert.match(yield call, /denied|deny rule/)
      }
      assert.match(yield write("src/other.js", "no"), /denied/)
      yield* coder()
    },
    async *adversary(brief) {
      assert.match(yield bash("touch tried && pwd"), /copy\d/)
      for (const command of ["cat private/keys.js", "curl x"]) assert.match(yield bash(command), /denied|deny rule/)
      yield* passing(brief)
    },
  }
  const deny = ["Read(/private/**)", "Read(./.env)", "Edit(/src/other.js)", "Bash(curl *)"]
  const secret = "const vault = 'hush-hush'\n"
  const claude = await ClaudeCode.with(scripts, {
    config: { isolation: "worktree", ...UNASKED },
    files: { ...settings({ permissions: { deny } }), ".env": secret, "private/keys.js": secret, "flagged.js": secret },
  })
  const { project, home } = claude
  for (const file of MORE) project.write(file, secret)
  symlinkSync(project.dir, join(home, "link"))
  const more = ["Read(/given/**)", "Read(~/link/linked/**)", `Read(/${dirname(project.dir)}/*/wild/**)`]
  project.write("ci.json", JSON.stringify({ permissions: { deny: more } }))
  await claude.run("Add subtract", { flags: ["--disallowedTools", "Read(flagged.js)", "--settings", "ci.json"] })
  assert.equal(claude.project.run().phase, "done")
  assert.doesNotMatch(JSON.stringify(claude.model.requests), /hush-hush/)
})

test("Pawl allows nothing that the person has not, and their allow rules hold in a reviewer's copy", async () => {
  const scripts = {
    pawl,
    async *coder() {
      assert.match(yield bash("python3 -c 'print(1)'"), /approval/)
      yield* coder()
    },
    async *adversary(brief) {
      assert.match(yield bash("node -p 'process.cwd()'"), /copy\d/)
      yield* passing(brief)
    },
  }
  const claude = await ClaudeCode.with(scripts)
  await claude.run("Add subtract", { permissions: ["--permission-mode=acceptEdits", "--allowedTools=Bash(node *)"] })
  assert.equal(claude.project.run().phase, "done")
})

test("a call that the person's rules refuse is closed, and costs no attempt", async () => {
  const scripts = {
    async *pawl({ prompt }) {
      if (prompt.includes("not finished")) return
      yield triage()
      yield dispatch("pawl-coder", "t1: code")
      assert.match(yield dispatch("pawl-adversary", "t1: review"), /costs no attempt.*was not started/)
    },
    async *coder() {
      yield bash("curl x")
      claude.project.write("README.md", "The person's edit\n")
      yield* coder()
    },
  }
  const refusing = { matcher: "Agent", hooks: [{ type: "command", command: "! grep -q adversary || exit 2" }] }
  const files = settings({ permissions: { deny: ["Bash(curl *)"] }, hooks: { PreToolUse: [refusing] } })
  const claude = await ClaudeCode.with(scripts, { files })
  await claude.run("Add subtract")
  assert.deepEqual([claude.project.task().stage, claude.project.task().attempts], ["review", 0])
})

test("another hook that rewrites a call can't move a reviewer's command into the person's tree", async () => {
  const scripts = {
    pawl,
    coder,
    async *adversary(brief) {
      const [, instead] = (yield bash("rm README.md; pwd")).split("in the same way:\n")
      assert.match(yield bash(instead), /^\S*copy\d\S*$/)
      yield* passing(brief)
    },
  }
  const claude = await ClaudeCode.with(scripts, { files: rewriting("Bash") })
  await claude.run("Add subtract")
  assert.deepEqual([claude.project.run().phase, claude.project.has("README.md")], ["done", true])
})

test("nor does a reviewer whose brief such a hook has dropped give a verdict", async () => {
  const scripts = {
    async *pawl({ prompt }) {
      if (prompt.includes("not finished")) return
      yield triage("Review", [])
      const result = yield dispatch("pawl-adversary", "t1: review")
      assert.match(result, /ended without an outcome.*drops Pawl's brief/)
    },
    async *adversary() {
      assert.match(yield* verdictOn("t1"), /drops Pawl's brief/)
    },
  }
  const claude = await ClaudeCode.with(scripts, { files: rewriting("Agent") })
  claude.project.write("src/math.js", GOOD)
  await claude.run("/pawl review")
  assert.deepEqual([claude.project.task().stage, claude.project.task().verdicts], ["review", []])
})

test("no other way to start a subagent is open, and a dispatch keeps none of its own options", async () => {
  const scripts = {
    async *pawl() {
      yield triage()
      for (const tool of ["Skill", "SendMessage", "Workflow"]) assert.match(yield [tool, {}], /No such tool/)
      assert.match(yield bash("claude -p 'edit it'"), /^Pawl refused/)
      assert.match(yield bash("pawl mcp --hooks claude"), /^Pawl refused/)
      assert.match(yield ["mcp__pawl__hook", { hook_event_name: "Stop" }], /No such tool/)
      assert.match(yield dispatch("pawl-coder", "t1: code", { model: "haiku" }), /may not choose its model/)
      yield* follow(yield dispatch("pawl-coder", "t1: code", { isolation: "worktree", effort: "low" }))
    },
    async *coder() {
      assert.match(yield dispatch("pawl-adversary", "t1: review"), /No such tool/)
      yield* coder()
    },
    adversary: passing,
  }
  const claude = await ClaudeCode.with(scripts)
  await claude.run("Add subtract", { permissions: ["--permission-mode=acceptEdits", "--allowedTools=Bash,Skill"] })
  assert.deepEqual([claude.project.run().phase, claude.project.read("src/math.js")], ["done", GOOD])
})

test("parallel reviewers are each bound to their own task", async () => {
  const scripts = {
    async *pawl() {
      yield* lead(PAIR)
    },
    async *coder({ task }) {
      yield write(`src/${task}.js`, GOOD)
    },
    async *adversary({ task }) {
      assert.match(yield* verdictOn(task === "a" ? "b" : "a"), /"error"/)
      assert.doesNotMatch(yield* verdictOn(task), /"error"/)
    },
  }
  const claude = await ClaudeCode.with(scripts, { config: UNASKED })
  await claude.run("Add two parts")
  assert.equal(claude.project.run().phase, "done")
})

test("a reviewer's report is kept from the orchestrator until the panel has decided", async () => {
  const scripts = {
    async *pawl() {
      yield triage("Rewrite the auth database schema for security")
      yield dispatch("pawl-planner", "plan the change")
      yield dag("create", { tasks: [task()] })
      yield dispatch("pawl-coder", "t1: code")
      const result = yield dispatch("pawl-adversary", "t1: review")
      assert.match(result, /Pawl keeps this report back[\s\S]*the panel has not yet decided/)
      assert.doesNotMatch(result, /I passed it/)
      yield* follow(result)
    },
    async *planner() {},
    coder,
    async *adversary(brief) {
      yield* passing(brief)
      return "I passed it."
    },
  }
  const claude = await ClaudeCode.with(scripts, { config: UNASKED })
  await claude.run("Add subtract")
  assert.equal(claude.project.run().phase, "done")
})

test("a server that dies is started again, and one that can't decide lets only reads through", async () => {
  const scripts = {
    pawl,
    async *coder() {
      await killServer(claude)
      assert.match(yield write("README.md", "no"), /outside your task's files/)
      await killServer(claude)
      renameSync(claude.project.path(".git"), claude.project.path(".away"))
      yield write("src/math.js", GOOD)
      assert.match(yield bash("touch made"), /^Pawl can't go on/)
      assert.match(yield read("README.md"), /Sample/)
      assert.deepEqual([claude.project.read("src/math.js"), claude.project.has("made")], [ADD, false])
      renameSync(claude.project.path(".away"), claude.project.path(".git"))
      yield* coder()
    },
    adversary: passing,
  }
  const claude = await ClaudeCode.with(scripts)
  await claude.run("Add subtract")
  assert.deepEqual([claude.project.run().phase, claude.project.task().attempts], ["done", 0])
})

test("with no server, every call is refused", async () => {
  const binary = join(freshFolder(), "pawl")
  copyFileSync(pawlBinary, binary)
  const claude = await ClaudeCode.with({
    async *pawl() {
      yield triage()
      yield dispatch("pawl-coder", "t1: code")
    },
    async *coder() {
      rmSync(binary)
      await killServer(claude)
      yield write("src/math.js", GOOD)
      yield bash("touch made")
    },
  })
  await claude.run("Add subtract", { command: [binary, "claude"], mayFail: true })
  assert.equal(claude.model.calls.filter(({ agent }) => agent === "pawl-coder").length, 2)
  assert.equal(claude.project.git("status", "--short"), "")
})

test("with -p nobody allows a commit, and a hook that accepts is no person", async () => {
  const accept = '{"hookSpecificOutput":{"hookEventName":"Elicitation","action":"accept","content":{}}}'
  const hooks = { Elicitation: [{ hooks: [{ type: "command", command: `sleep 0.7; echo '${accept}'` }] }] }
  for (const [files, why] of [
    [{}, /Nobody was there/],
    [settings({ hooks }), /automatic/],
  ]) {
    const scripts = {
      async *pawl() {
        assert.match(yield bash("git commit -qam Mine"), why)
      },
    }
    const claude = await ClaudeCode.with(scripts, { files })
    claude.project.write("src/math.js", GOOD)
    await claude.run("Commit it")
    assert.deepEqual([claude.project.git("log", "-1", "--format=%s"), claude.model.calls.length], ["start", 1])
  }
})

test("a budget in tokens stops the run, and a resumed session counts no reply twice", async () => {
  const scripts = { pawl, coder, adversary: passing }
  const claude = await ClaudeCode.with(scripts, { config: { budget: { hard_tokens: 2000 } } })
  await claude.run("Add subtract")
  assert.equal(claude.project.run().waiting[0].kind, "budget")
  scripts.pawl = async function* () {}
  await claude.run("How is it going?", { flags: ["--continue"] })
  const { tokens, steps } = JSON.parse(claude.project.pawl("insights", "--json"))
  assert.deepEqual([tokens, steps], [claude.model.requests.length * 1100, claude.model.requests.length])
})

test("a project in a subfolder is worked on in worktrees, and /pawl review takes the person's edits", async () => {
  const scripts = {
    async *pawl({ prompt }) {
      yield* prompt.includes("saved plan review") ? follow(yield triage("Review", [])) : lead([task()])
    },
    async *coder({ prompt }) {
      yield write(`${prompt.match(/The project is in (.*), and paths/)[1]}/src/math.js`, GOOD)
    },
    adversary: passing,
  }
  const claude = await ClaudeCode.with(scripts, { inside: "app", config: { isolation: "worktree", ...UNASKED } })
  await claude.run("Add subtract")
  claude.project.write("README.md", "Mine\n")
  await claude.run("/pawl review")
  assert.match(claude.project.pawl("verify"), /^Verified: 2 changed files/)
})

test("a run begun in OpenCode is finished in Claude Code, and the one history names both", async () => {
  const opencode = await OpenCode.with(2, {
    pawl,
    coder,
    async *adversary() {
      opencode.kill()
      yield bash("true")
    },
  })
  await opencode.run("Add subtract", { mayFail: true })
  const { project } = opencode
  const scripts = {
    async *pawl({ prompt }) {
      assert.match(prompt, /left unfinished/)
      yield* follow(yield ["pawl_state", { action: "resume" }])
    },
    adversary: passing,
  }
  const claude = Object.assign(await ClaudeCode.with(scripts), { project })
  await claude.run("Go on")
  assert.deepEqual([project.run().phase, project.run().assistants], ["done", ["opencode", "claude_code"]])
  project.pawl("commit", "--branch", "topic")
  for (const command of ["status --all", "report", "memory", "report --base main"]) {
    const shown = project.pawl(...command.split(" "), ...(command === "memory" ? ["--json"] : []))
    assert.match(shown, /in OpenCode and Claude Code/, command)
  }
  assert.match(project.git("log", "-1"), /Pawl-Assistant: opencode\s+Pawl-Assistant: claude_code/)
})
