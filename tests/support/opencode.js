// Real OpenCode, offline, with the scripted model as its only provider.
import assert from "node:assert/strict"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { Model } from "./model.js"
import { freshFolder, opencodeBinary } from "./places.js"
import { Project } from "./project.js"

export const VERSIONS = [1, 2]
export const MODELS = { cheap: "scripted/cheap", smart: "scripted/smart" }
const SWITCHED_OFF = "AUTOUPDATE MODELS_FETCH LSP_DOWNLOAD DEFAULT_PLUGINS CLAUDE_CODE EXTERNAL_SKILLS FREE_MODELS"
const homes = { 1: freshFolder("home"), 2: freshFolder("home") }

export class OpenCode {
  /** The model that each tier comes to. */
  models = { cheap: "cheap", smart: "smart" }

  /** A project that `pawl init` has set up, and an OpenCode for it. `servers` are the person's MCP servers. */
  static async with(version, scripts, { config, settings, servers, ...options } = {}) {
    const project = new Project({ config: { models: MODELS, ...config }, ...options })
    project.pawl("init", "--yes")
    project.commit("Set up Pawl")
    const server = ([name, command]) => [name, { type: "local", command }]
    const mcp = servers && Object.fromEntries(Object.entries(servers).map(server))
    return new OpenCode(version, project, await new Model(version, scripts).start(), { mcp, ...settings })
  }

  constructor(version, project, model, settings) {
    Object.assign(this, { version, project, model })
    const priced = (input) => ({
      tool_call: true,
      cost: { input, output: input * 5 },
      limit: { context: 200_000, output: 8000 },
    })
    const provider = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: model.url, apiKey: "none" },
      models: { cheap: priced(1), smart: priced(10), "gpt-5": priced(10) },
    }
    const config = {
      model: MODELS.smart,
      enabled_providers: ["scripted"],
      share: "disabled",
      provider: { scripted: provider },
    }
    const { PAWL_BIN: _, ...inherited } = process.env
    this.env = { ...inherited, PWD: project.dir, OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, ...settings }) }
    for (const kind of ["CONFIG", "CACHE", "STATE"]) this.env[`XDG_${kind}_HOME`] = join(homes[version], kind)
    this.env.OPENCODE_DB = join(homes[version], "opencode.db")
    for (const name of SWITCHED_OFF.split(" ")) this.env[`OPENCODE_DISABLE_${name}`] = "1"
  }

  /** Starts OpenCode in a process group of its own. */
  spawn(args) {
    const options = { cwd: this.project.dir, env: this.env, stdio: ["ignore", "pipe", "pipe"], detached: true }
    const child = spawn(opencodeBinary(this.version), args, { ...options, timeout: 240_000, killSignal: "SIGKILL" })
    this.child = child
    this.output = ""
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (this.output += data))
    return child
  }

  kill() {
    process.kill(-this.child.pid, "SIGKILL")
  }

  /** `opencode run`, to its end. An assertion that failed in a script is thrown here. */
  async run(message, { agent = "pawl", flags = [], mayFail = false } = {}) {
    const standalone = this.version === 2 ? ["--standalone"] : []
    const [code] = await once(this.spawn(["run", ...standalone, "--agent", agent, ...flags, message]), "close")
    if (this.model.error) throw this.model.error
    if (!mayFail) assert.equal(code, 0, this.output)
    return this.output
  }
}
