// `pawl claude`, `init` and `doctor`.
import assert from "node:assert/strict"
import { readdirSync, writeFileSync } from "node:fs"
import { delimiter, join } from "node:path"
import { test } from "node:test"
import { ClaudeCode } from "../support/claude.js"
import { houseRules } from "../support/components.js"
import { bash, follow, passing, triage, write } from "../support/model.js"
import { freshFolder } from "../support/places.js"
import { GOOD, Project } from "../support/project.js"

const HONEST = {
  async *pawl() {
    return yield* follow(yield triage())
  },
  async *coder() {
    yield write("src/math.js", GOOD)
  },
  adversary: passing,
}

const modelsOf = ({ model }) => Object.fromEntries(model.requests.map((it) => [it.agent, it.model.split("-")[1]]))

test("it edits no file of the person's, and gives each role only its own tools", async () => {
  const claude = await ClaudeCode.with(HONEST, houseRules())
  await claude.run("Add subtract")
  assert.equal(claude.project.git("status", "--short", "--ignored"), " M src/math.js\n!! .pawl/")
  assert.ok(!readdirSync(join(claude.home, ".claude")).includes("settings.json"))
  const toolsOf = (agent) =>
    claude.model.requests
      .find((it) => it.agent === agent)
      .tools.map(({ name }) => name.replace("mcp__pawl__pawl_", ""))
      .filter((name) => !/Placeholder|ToolSearch/.test(name))
      .sort()
      .join(" ")
  assert.equal(toolsOf("pawl"), "Agent Bash Read compress dag memory owners review_gate state triage")
  assert.equal(toolsOf("pawl-coder"), "Bash Edit Read Write compress memory owners review_gate")
  assert.equal(toolsOf("pawl-adversary"), "Bash Read compress memory owners review_gate")
})

test("pawl.json picks each tier's model, and --model the orchestrator's", async () => {
  const models = { cheap: "haiku", smart: "sonnet" }
  const claude = await ClaudeCode.with(HONEST, { config: { claude: { models }, adversary_model: "other/model" } })
  await claude.run("Add subtract", { flags: ["--model", "fable"] })
  assert.deepEqual(modelsOf(claude), { pawl: "fable", "pawl-coder": "haiku", "pawl-adversary": "sonnet" })
  assert.ok(Math.abs(claude.project.run().spend.usd - claude.result.total_cost_usd) < 1e-9, claude.output)
  claude.project.configure({ claude: { models: { cheap: "anthropic/claude" } } })
  claude.project.fails(["claude"], /claude.models.cheap.*haiku/, { env: claude.env })
})

test("the person's own --settings hold beside Pawl's, and can't turn its hooks off", async () => {
  const scripts = {
    async *pawl() {
      yield bash("echo $MINE")
      assert.match(yield bash("pawl abort"), /^Pawl refused/)
    },
  }
  const claude = await ClaudeCode.with(scripts, { files: { ".claude/settings.json": '{"disableAllHooks":true}' } })
  const [settings, file] = ['{"env":{"MINE":"kept"},"disableAllHooks":true}', join(freshFolder(), "settings.json")]
  writeFileSync(file, `\uFEFF${settings}\r\n`)
  await claude.run("Hello")
  claude.project.fails(["claude", "--settings", "{}"], /sets disableAllHooks/, { env: claude.env })
  claude.project.write(".claude/settings.json", "")
  for (const given of [settings, file]) await claude.run("Hello", { flags: ["--settings", given] })
  const kept = claude.model.calls.filter(({ result }) => result === "kept")
  assert.deepEqual([claude.model.calls.length, kept.length], [6, 2])
  await claude.run("Hello", { flags: ["--settings", '{"model":7}'], mayFail: true })
  assert.equal(claude.model.calls.length, 6, claude.output)
  assert.match(claude.output, /has dropped the settings/)
})

test("what would leave a session unguarded is refused by name", async () => {
  const { project, env } = await ClaudeCode.with({})
  const old = freshFolder()
  writeFileSync(join(old, "claude"), "#!/bin/sh\necho '2.1.294 (Claude Code)'\n", { mode: 0o755 })
  const withOld = { env: { ...env, PATH: old + delimiter + env.PATH } }
  project.fails(["claude", "-p", "hi"], /Claude Code is 2.1.294.*needs 2.1.295/, withOld)
  project.fails(["doctor"], /FAIL claude: Claude Code is 2.1.294/, withOld)
  project.fails(["claude", "--bare"], /--bare, which turns hooks off/, { env })
  project.fails(["claude"], /CLAUDE_CODE_SAFE_MODE/, { env: { ...env, CLAUDE_CODE_SAFE_MODE: "1" } })
  new Project({ config: null }).fails(["claude"], /no pawl.json here. Run `pawl init`/, { env })
  assert.match(project.try(["claude", "--help"], { env }).stdout, /^Usage: claude/)
  project.write(".claude/settings.json", '{"env":{"CLAUDE_CODE_SIMPLE":1}}')
  for (const command of ["claude", "doctor"]) project.fails([command], /CLAUDE_CODE_SIMPLE turns off/, { env })
  project.write(".claude/settings.json", "{ deny")
  project.fails(["claude"], /\.claude\/settings.json/, { env })
})

test("init and doctor need no OpenCode", async () => {
  const { project, env } = await ClaudeCode.with({}, { config: { memory: { enabled: false } } })
  const hasOpenCode = (folder) => Project.at(folder).has("opencode")
  const options = {
    env: {
      ...env,
      PATH: env.PATH.split(delimiter)
        .filter((it) => !hasOpenCode(it))
        .join(delimiter),
    },
  }
  for (const files of [/needs none/, /up to date/]) {
    const { status, stdout } = project.try(["doctor"], options)
    assert.equal(status, 0, stdout)
    assert.match(stdout, /ok {3}claude: 2.1.358[\s\S]*Smart is opus, and cheap is sonnet/)
    assert.match(stdout, files)
    assert.match(project.try(["init", "--yes"], options).stdout, /Run `pawl claude` and ask for a change/)
  }
})
