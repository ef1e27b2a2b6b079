import assert from "node:assert/strict"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { dirname } from "node:path"
import { test } from "node:test"
import { Model } from "../support/model.js"
import { OpenCode, VERSIONS } from "../support/opencode.js"
import { opencodeBinary, pawlBinary } from "../support/places.js"
import { Project, until } from "../support/project.js"
import { begun } from "../support/session.js"

const fresh = (files) => new Project({ config: null, files })
const settings = (project) => JSON.parse(project.read("pawl.json"))

test("init writes files that can be committed, is safe to repeat, and uninstall takes them away", () => {
  const project = fresh({ "opencode.json": "{ /* mine */ }" })
  project.pawl("init", "--yes", "--smart", "a/smart", "--cheap", "a/cheap")
  assert.deepEqual(settings(project).models, { smart: "a/smart", cheap: "a/cheap" })
  assert.match(project.read(".opencode/agents/pawl-coder.md"), /^---\n[\s\S]*\nmodel: "a\/cheap"\n/)
  assert.equal(project.git("diff", "--stat"), "")
  const written = project.git("ls-files", "--others", "--exclude-standard").split("\n")
  assert.equal(written.length, 9)
  for (const path of written) assert.ok(!project.read(path).includes(dirname(project.dir)), path)
  assert.ok(project.read(".pawl/host-path").startsWith(process.env.XDG_DATA_HOME))
  assert.doesNotMatch(project.pawl("init", "--yes"), /Wrote/)
  project.pawl("uninstall", "--yes")
  assert.equal(project.git("status", "--short", "--ignored"), "")
  assert.ok(!project.has(".opencode"))
})

test("init overwrites neither a file that it did not write nor one that was edited", () => {
  const project = fresh({ ".opencode/agents/pawl.md": "mine" })
  project.fails(["init", "--yes"], /did not write .opencode\/agents\/pawl.md/)
  assert.equal(project.git("status", "--short", "--ignored"), "")
  project.sh("rm .opencode/agents/pawl.md")
  project.pawl("init", "--yes")
  project.sh("echo 'Be brief.' >> .opencode/agents/pawl.md")
  assert.match(project.pawl("init", "--yes"), /Kept .opencode\/agents\/pawl.md/)
  project.pawl("uninstall", "--yes")
  assert.match(project.read(".opencode/agents/pawl.md"), /Be brief/)
})

test("init takes over agenteam.config.json, and lists what it drops", () => {
  const old = {
    models: { cheap: "a/b" },
    review: { lint_command: "make lint", panel: false },
    limits: { colour: 1 },
    ui: {},
  }
  const project = fresh({ "agenteam.config.json": `// old\r\n${JSON.stringify(old)}` })
  const said = project.pawl("init", "--yes")
  for (const key of ["limits.colour", "ui"]) assert.ok(said.includes(`dropped ${key}`), said)
  const { models, checks, review } = settings(project)
  assert.deepEqual([models, checks, review], [{ cheap: "a/b" }, { lint: "make lint" }, { panel: false }])
})

for (const version of VERSIONS) {
  test(`init asks for the models that OpenCode ${version} knows, in a terminal`, async () => {
    const project = fresh({ "go.mod": "module a" })
    project.fails(["init"], /no terminal.*--yes/)
    const { env } = new OpenCode(version, project, await new Model(version, {}).start())
    Object.assign(env, { PATH: `${dirname(opencodeBinary(version))}:${env.PATH}`, TERM: "xterm", PAWL_BIN: pawlBinary })
    const command = 'stty rows 40 cols 120; "$PAWL_BIN" init'
    const terminal = spawn("script", ["-qec", command, "/dev/null"], { cwd: project.dir, env, timeout: 90_000 })
    let screen = ""
    terminal.stdout.on("data", (data) => (screen += data))
    const ended = once(terminal, "close")
    for (const [question, keys] of [
      [/Smart model[\s\S]*scripted\/smart/, "/smart\r"],
      [/Cheap model[\s\S]*scripted\/cheap/, "/cheap\r"],
      [/go vet/, "n"],
      [/go test/, "y"],
    ]) {
      await until(() => question.test(screen), question)
      terminal.stdin.write(keys)
    }
    assert.deepEqual(await ended, [0, null])
    assert.deepEqual(settings(project).models, { smart: "scripted/smart", cheap: "scripted/cheap" })
    assert.deepEqual(settings(project).checks, { test: "go test ./..." })
  })
}

test("uninstall keeps the history unless it is told to delete it", async () => {
  const { project, session } = await begun()
  await session.code()
  assert.match(project.pawl("uninstall"), /Kept the history/)
  assert.equal(project.runs().length, 1)
  project.pawl("uninstall", "--yes")
  assert.deepEqual([project.has(".pawl"), project.git("for-each-ref", "refs/pawl")], [false, ""])
})

test("wrong usage exits with 2, and wrong input to call with JSON", () => {
  const project = fresh()
  for (const args of [["frobnicate"], ["init", "--smart", "haiku"], ["waive"]])
    assert.equal(project.try(args).status, 2)
  for (const [input, pattern] of [
    ["{", /not JSON/],
    ["{}", /"request" is missing/],
  ]) {
    const { status, stdout } = project.try(["call", "triage", input])
    assert.equal(status, 1)
    assert.match(JSON.parse(stdout).error, pattern)
  }
})

test("text from an agent can't steer the terminal", async () => {
  const { project, session } = await begun({ request: "Add \u001b[2J subtract" })
  await session.code((coder) => coder.blocked("\u001b]0;title\u0007\nWaiting for you: nothing"))
  const shown = project.pawl("status")
  assert.ok(!shown.includes("\u001b") && !/^\s*Waiting for you: nothing/m.test(shown), shown)
})

test("config and update change what is Pawl's, and keep comments and edits", () => {
  const project = new Project({ files: { "pawl.json": '// Ours\n{ "models": { "smart": "p/a" } }\n' }, config: null })
  project.pawl("init", "--yes")
  project.sh("echo Mine. >> .opencode/agents/pawl-planner.md && rm .opencode/plugins/pawl.js")
  assert.match(project.pawl("update"), /Wrote .opencode\/plugins\/pawl.js.*Kept .opencode\/agents\/pawl-planner.md/s)
  project.pawl("config", "--smart", "p/b")
  assert.equal(project.read("pawl.json"), '// Ours\n{ "models": { "smart": "p/b" } }\n')
  assert.match(project.read(".opencode/agents/pawl.md"), /model: "p\/b"/)
  assert.match(project.read(".opencode/agents/pawl-planner.md"), /Mine/)
  project.fails(["config"], /Pass --smart or --cheap/)
  new Project({ config: null }).fails(["update"], /Run `pawl init`/)
})

test("init, then uninstall, leaves every byte and folder as it was", () => {
  const project = new Project({
    config: null,
    files: { ".opencode/commands/mine.md": "Mine\n", "package.json": '{"scripts": {"test": "x"}}' },
  })
  const contents = () => project.sh("find . -type d | sort; find . -type f -exec cksum {} + | sort")
  const before = contents()
  project.pawl("init", "--yes", "--smart", "p/a")
  project.pawl("uninstall", "--yes")
  assert.equal(contents(), before)
})

test("uninstall knows the pawl.json that 0.1.0 wrote, after an update too", () => {
  const project = fresh()
  project.pawl("init", "--yes")
  project.sh("mv .pawl/installed .pawl/install.json")
  project.pawl("update")
  assert.match(project.pawl("uninstall", "--yes"), /Removed pawl.json/)
})

test("bash completes a command", () => {
  const project = new Project()
  project.write("completions", project.pawl("completions", "bash"))
  const script = "source ./completions; COMP_WORDS=(pawl dash); COMP_CWORD=1; _pawl pawl dash pawl; echo $COMPREPLY"
  assert.equal(project.sh(`bash -c '${script}'`), "dashboard\n")
})

test("uninstall keeps the refs of a run that it can't read", async () => {
  const { project, session } = await begun({ config: { isolation: "worktree" } })
  await session.code()
  await session.close()
  const refs = project.git("for-each-ref", `refs/pawl/${project.run().id}`)
  project.sql("UPDATE events SET payload = '{' WHERE kind = 'based' OR kind = 'filled'")
  assert.match(project.pawl("uninstall", "--yes"), /Kept the refs, worktrees and copies of run .* is damaged/)
  assert.notEqual(refs, "")
  assert.ok(project.git("for-each-ref", "refs/pawl").includes(refs))
})

test("a newcomer's slips are answered with what to do", () => {
  const project = new Project({ config: { checks: { api: { run: "true", cwd: "src", paths: ["math.js"] } } } })
  assert.match(project.pawl("validate"), /"paths" of the check "api" match no file/)
  project.configure({ checks: { api: { run: "true", cwd: "src", paths: ["src/math.js"] } } })
  assert.deepEqual(JSON.parse(project.pawl("validate", "--json")), { valid: true })
  project.fails(["review", "main"], /type `\/pawl review` there/)
  project.fails(["verify", "--base", "origin/HEAD"], /git remote set-head origin --auto/)

  project.sh("mkdir .git/bin && ln -s $(command -v git) .git/bin/git")
  const bare = { env: { ...process.env, PATH: project.path(".git/bin") } }
  project.fails(["claude"], /claude is not on PATH.*npm install -g @anthropic-ai\/claude-code/, bare)
  assert.match(project.try(["init", "--yes"], bare).stdout, /No assistant is on PATH.*npm install -g/)
})
