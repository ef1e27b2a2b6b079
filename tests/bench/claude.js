// The hook's cost in Claude Code: Pawl's decision against one of its steps, and a whole step with and without Pawl.
import assert from "node:assert/strict"
import { spawn } from "node:child_process"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { ClaudeCode } from "../support/claude.js"
import { bash, follow, passing, triage, write } from "../support/model.js"
import { claudeFolder, pawlBinary } from "../support/places.js"
import { GOOD, Project } from "../support/project.js"
import { median, race, ratio, report, shown } from "./measure.js"

const COMMAND = "cd src && npm test -- --grep add 2>&1 | tail -20"
const [STEPS, ROUNDS] = [40, 4]

/** A server, and a coder that stays at work in it. The lines are those that Claude Code sends. */
async function seated() {
  const { dir } = new Project()
  const server = spawn(pawlBinary, ["mcp", "--hooks", "claude"], { cwd: dir })
  let [id, answered] = [0]
  createInterface(server.stdout).on("line", (line) => answered(JSON.parse(line)))
  const request = (method, params) =>
    new Promise((resolve) => {
      answered = resolve
      server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`)
    })
  const common = { session_id: "s", prompt_id: "p", cwd: dir, transcript_path: join(dir, ".git/s.jsonl") }
  const hook = async (hook_event_name, fields) => {
    const event = { hook_event_name, ...common, agent_type: "pawl", ...fields }
    return (await request("tools/call", { name: "hook", arguments: event })).result.content[0].text
  }
  const before = (tool_name, input, more) =>
    hook("PreToolUse", { tool_name, tool_use_id: tool_name, tool_input: JSON.stringify(input), ...more })
  const clientInfo = { name: "bench", version: "1" }
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo })
  const [name, input] = triage()
  await before(`mcp__pawl__${name}`, input)
  await request("tools/call", { name, arguments: input, _meta: { "claudecode/toolUseId": `mcp__pawl__${name}` } })
  await before("Agent", { subagent_type: "pawl-coder", description: "t1: code", prompt: "Go." })
  const coder = { agent_id: "a", agent_type: "pawl-coder" }
  await hook("SubagentStart", coder)
  const allowed = async (tool, input) => assert.equal(await before(tool, input, coder), "{}")
  const jobs = {
    echo: () => request("ping"),
    edit: () => allowed("Edit", { file_path: join(dir, "src/math.js") }),
    shell: () => allowed("Bash", { command: COMMAND }),
  }
  return { jobs, server }
}

/** The median step on each kind of call, for a coder under Pawl or for plain Claude Code's own agent. */
async function steps(isUnderPawl) {
  const times = { write: [], shell: [] }
  async function* work() {
    yield ["read", { filePath: "src/math.js" }]
    for (let step = 0; step < STEPS; step++) {
      const calls = { write: write("src/math.js", `${GOOD}// ${step}\n`), shell: bash(`wc -l src/math.js # ${step}`) }
      for (const [kind, call] of Object.entries(calls)) {
        const start = performance.now()
        assert.match(yield call, /updated|src\/math.js/)
        times[kind].push(performance.now() - start)
      }
    }
  }
  async function* pawl() {
    return yield* follow(yield triage())
  }
  for (let round = 0; round < ROUNDS; round++) {
    const claude = await ClaudeCode.with({ pawl, coder: work, adversary: passing, other: work })
    await claude.run("Add subtract", isUnderPawl ? {} : { command: [join(claudeFolder, "claude")] })
  }
  return { write: median(times.write), shell: median(times.shell) }
}

const { jobs, server } = await seated()
const took = await race(5000, jobs)
server.stdin.end()
const [plain, guarded] = [await steps(false), await steps(true)]
ratio("Claude Code: decision on an edit / its step", took.edit, plain.write, 0.02)
ratio("Claude Code: decision on a command / its step", took.shell, plain.shell, 0.02)
console.log(`  an echo over the same pipe takes ${shown(took.echo)} ms`)
for (const kind of ["write", "shell"]) {
  const both = `${shown(guarded[kind])} ms against ${shown(plain[kind])} ms`
  report(`Claude Code: a whole ${kind} step, with Pawl / without`, guarded[kind] / plain[kind], {}, both)
}
