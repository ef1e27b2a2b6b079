// Real Claude Code under `pawl claude`, offline, with the scripted model.
import assert from "node:assert/strict"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { delimiter, join } from "node:path"
import { ClaudeModel } from "./claude-model.js"
import { MODELS } from "./opencode.js"
import { claudeFolder, freshFolder, pawlBinary } from "./places.js"
import { Project } from "./project.js"

const KEY = "no-key"
const SWITCHED_OFF =
  "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL DISABLE_AUTOUPDATER DISABLE_TELEMETRY DISABLE_ERROR_REPORTING"
/** As a person has it who trusts the agents, so that only Pawl is left to refuse. */
export const TRUSTING = ["--permission-mode=acceptEdits", "--allowedTools=Bash,mcp__db"]

export class ClaudeCode {
  /** The model that each tier comes to. */
  models = { cheap: "claude-sonnet-5-6", smart: "claude-opus-5-6" }

  /** A project with nothing of Pawl's but a pawl.json, which names OpenCode's models. `servers` are the person's. */
  static async with(scripts, { config, servers = {}, ...options } = {}) {
    const project = new Project({ config: { models: MODELS, ...config }, ...options })
    return new ClaudeCode(project, await new ClaudeModel(scripts).start(), servers)
  }

  constructor(project, model, servers) {
    Object.assign(this, { project, model, home: freshFolder("home") })
    const server = ([name, [command, ...args]]) => [name, { command, args, alwaysLoad: true }]
    const state = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY], rejected: [] },
      projects: Object.fromEntries([project.top, project.dir].map((it) => [it, { hasTrustDialogAccepted: true }])),
      mcpServers: Object.fromEntries(Object.entries(servers).map(server)),
    }
    writeFileSync(join(this.home, ".claude.json"), JSON.stringify(state))
    const inherited = Object.entries(process.env).filter(([name]) => !/^(CLAUDE|ANTHROPIC|PAWL_BIN)/.test(name))
    this.env = {
      ...Object.fromEntries([...inherited, ...SWITCHED_OFF.split(" ").map((name) => [name, "1"])]),
      PATH: claudeFolder + delimiter + process.env.PATH,
      HOME: this.home,
      CLAUDE_CODE_TMPDIR: this.home,
      ANTHROPIC_BASE_URL: model.url.replace(/\/v1$/, ""),
      ANTHROPIC_API_KEY: KEY,
    }
  }

  kill() {
    process.kill(-this.child.pid, "SIGKILL")
  }

  /**
   * `pawl claude -p`, to its end, in a process group of its own. Nobody is there to answer, and no flag says yes to
   * Pawl's questions. An assertion that failed in a script is thrown here.
   */
  async run(message, { flags = [], mayFail = false, permissions = TRUSTING, command = [pawlBinary, "claude"] } = {}) {
    const own = flags.filter((flag) => flag !== "--auto")
    const args = [
      ...command.slice(1),
      "-p",
      message,
      "--output-format=stream-json",
      "--verbose",
      ...permissions,
      ...own,
    ]
    const options = { cwd: this.project.dir, env: this.env, stdio: ["ignore", "pipe", "pipe"], detached: true }
    this.child = spawn(command[0], args, { ...options, timeout: 240_000, killSignal: "SIGKILL" })
    this.output = ""
    for (const stream of [this.child.stdout, this.child.stderr]) stream.on("data", (data) => (this.output += data))
    const [code] = await once(this.child, "close")
    if (this.model.error) throw this.model.error
    if (!mayFail) assert.equal(code, 0, this.output)
    return this.output
  }

  /** Claude Code's own account of the last run, with its cost. */
  get result() {
    return JSON.parse(this.output.split("\n").findLast((line) => line.includes('"type":"result"')))
  }
}
