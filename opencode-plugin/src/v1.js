// OpenCode 1's hooks.
import { AGENTS, Core, isPawls } from "./core.js"
import { permissionFor, titleFor } from "./display.js"
import TOOLS from "./tools.json" with { type: "json" }

/** These borrow a session for one request, and make no tool calls in it. */
const HOUSEKEEPERS = ["title", "summary", "compaction"]
/** The reasons for a step's end after which OpenCode asks the model again. */
const GOING_ON = ["tool-calls", "unknown"]
/** Esc ends a dispatch with this error, some time before it reaches the session that made it. */
const CANCELLED = "Task cancelled"
const ABORTED = "MessageAbortedError"

const asRules = (/** @type {unknown} */ rules) => (typeof rules === "string" ? { "*": rules } : { ...(rules ?? {}) })

/** Worktrees lie outside the project, where OpenCode would ask about every file. @param {Record<string, any>} config */
function allowWorktrees(config) {
  const worktrees = { "*/pawl/worktrees/*": "allow" }
  for (const { permission } of AGENTS.map((name) => config.agent?.[name] ?? {})) {
    if (permission) permission.external_directory = { ...asRules(permission.external_directory), ...worktrees }
  }
}

/** @param {Record<string, any>} config @param {string[]} tools */
function allowExtraTools(config, tools) {
  for (const { permission } of AGENTS.map((name) => config.agent?.[name] ?? {})) {
    for (const tool of tools) if (permission && !(tool in TOOLS)) permission[tool] ??= "allow"
  }
}

/** Denies Pawl's tools and subagents to everyone. Its own agents' files allow them again. @param {Record<string, any>} config */
function hideFromOtherAgents(config) {
  /** @type {Record<string, unknown>} */
  const permission = asRules(config.permission)
  config.permission = { ...permission, task: { ...asRules(permission.task), "pawl-*": "deny" }, "pawl_*": "deny" }
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export async function server({ directory, client }) {
  const core = await new Core(directory).load()
  core.show = (_, message) => {
    if (message)
      client.tui.showToast({ body: { title: "Pawl", message, variant: "info", duration: 5500 } }).catch(() => {})
  }
  /** Version 1 does not say whose a tool call is. @type {Map<string, string>} */
  const agents = new Map()
  const callerOf = (/** @type {string} */ session) => ({ session, agent: agents.get(session) ?? "" })
  /**
   * Sessions whose last step left the turn unfinished. Esc is reported only while a model answers, so one that goes
   * idle from here was stopped by the person.
   * @type {Set<string>}
   */
  const midTurn = new Set()

  /** @param {[string, { description: string }]} entry @returns {[string, import("@opencode-ai/plugin").ToolDefinition]} */
  const register = ([name, { description }]) => [
    name,
    {
      description,
      args: {},
      execute: async (args, context) => {
        const output = await core.tool({ session: context.sessionID, agent: context.agent }, name, args, {
          ask: (question) =>
            context.ask({
              permission: permissionFor(question),
              patterns: [question.title],
              always: [],
              metadata: question,
            }),
          progress: (title) => context.metadata({ title }),
          signal: context.abort,
        })
        return { title: titleFor(name, args, output), output }
      },
    },
  ]

  /** @param {import("./core.js").Caller} caller */
  async function remind(caller) {
    const text = await core.idle(caller)
    if (!text) return
    const body = { agent: caller.agent, parts: [{ type: /** @type {const} */ ("text"), text, synthetic: true }] }
    await client.session.promptAsync({ path: { id: caller.session }, body })
  }

  return {
    tool: Object.fromEntries(Object.entries(core.tools).map(register)),
    config: async (config) => {
      hideFromOtherAgents(config)
      allowWorktrees(config)
      allowExtraTools(config, Object.keys(core.tools))
    },
    dispose: async () => core.stop(),

    "tool.definition": async ({ toolID }, output) => {
      const definition = Object.entries(core.tools).find(([name]) => name === toolID)
      if (definition) Object.assign(output, { jsonSchema: definition[1].input })
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      agents.set(sessionID, message.agent)
      const own = parts.filter((part) => part.type !== "text" || !part.synthetic)
      if (!isPawls(message.agent) || own.length === 0) return
      const written = own.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
      const { text, model } = await core.message(callerOf(sessionID), written)
      if (model) {
        const [providerID = "", ...rest] = model.split("/")
        message.model = { providerID, modelID: rest.join("/") }
      }
      const id = `${parts.at(-1)?.id}p`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "chat.params": async ({ sessionID, agent }) => {
      if (!HOUSEKEEPERS.includes(agent)) agents.set(sessionID, agent)
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      await core.before(callerOf(sessionID), callID, tool, args ?? {})
    },

    "tool.execute.after": async ({ sessionID, callID }, output) => {
      const { text, replaces } = await core.after(callerOf(sessionID), callID, { report: output?.output ?? "" })
      if (text) output.output = replaces ? text : `${output.output ?? ""}\n\n${text}`
    },

    "shell.env": async ({ sessionID }, { env }) => {
      const agent = agents.get(sessionID ?? "")
      if (isPawls(agent)) env.PAWL_AGENT = agent
    },

    "experimental.session.compacting": async ({ sessionID }) => core.compacted(callerOf(sessionID)),

    "experimental.chat.messages.transform": async (_, { messages: [first] }) => {
      const text = first && (await core.recall(callerOf(first.info.sessionID)))
      if (!text) return
      const { id, sessionID } = first.info
      first.parts = [...first.parts, { id: `${id}p`, sessionID, messageID: id, type: "text", text, synthetic: true }]
    },

    event: async ({ event }) => {
      if (event.type === "message.part.updated") {
        const { part } = event.properties
        const caller = callerOf(part.sessionID)
        if (part.type === "step-finish") {
          core.spent(caller, part)
          if (GOING_ON.includes(part.reason)) midTurn.add(caller.session)
          else midTurn.delete(caller.session)
        }
        // A call that fails gets no `tool.execute.after`.
        if (part.type !== "tool" || part.state.status !== "error") return
        if (part.state.error === CANCELLED) core.interrupted(caller)
        core.announce(caller, core.after(caller, part.callID, { report: "", error: part.state.error }))
      } else if (event.type === "message.updated") {
        const { info } = event.properties
        if (info.role === "assistant" && info.error?.name === ABORTED) midTurn.add(info.sessionID)
      } else if (event.type === "session.error") {
        const caller = callerOf(event.properties.sessionID ?? "")
        midTurn.delete(caller.session)
        if (event.properties.error?.name === ABORTED) core.interrupted(caller)
      } else if (event.type === "session.idle") {
        const caller = callerOf(event.properties.sessionID)
        if (midTurn.delete(caller.session)) core.interrupted(caller)
        else core.announce(caller, remind(caller))
      }
    },
  }
}
