// OpenCode 1's hooks.
import { withoutBrief } from "./actions.js"
import { AGENTS, Core, isPawls } from "./core.js"
import { fenced, permissionFor, titleFor } from "./display.js"
import TOOLS from "./tools.json" with { type: "json" }

/** These borrow a session for one request, and make no tool calls in it. */
const HOUSEKEEPERS = ["title", "summary", "compaction"]
/** The reasons for a step's end after which OpenCode asks the model again. */
const GOING_ON = ["tool-calls", "unknown"]
/** Esc ends a dispatch with this error, some time before it reaches the session that made it. */
const CANCELLED = "Task cancelled"
const ABORTED = "MessageAbortedError"

/** @param {unknown} rules @returns {Record<string, unknown>} */
const asRules = (rules) => (typeof rules === "string" ? { "*": rules } : { ...(rules ?? {}) })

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

/** Only OpenCode's own agents may ask a question by default. @param {Record<string, any>} config */
function allowQuestions(config) {
  const [own, persons] = [config.agent?.pawl?.permission, asRules(config.permission)]
  if (own && !("question" in persons || "*" in persons)) own.question ??= "allow"
}

/**
 * Adds a text to the message of a tool call, which the client has no method for.
 * @param {any} client @param {import("@opencode-ai/sdk").Part | undefined} call @param {string} text
 */
async function addNote(client, call, text) {
  if (!call) throw new Error("The session has made no call.")
  const [{ sessionID, messageID }, now] = [call, Date.now()]
  const id = `${call.id}p${now}`
  const body = {
    id,
    sessionID,
    messageID,
    type: "text",
    text: fenced(text),
    ignored: true,
    time: { start: now, end: now },
  }
  const url = `/session/${sessionID}/message/${messageID}/part/${id}`
  await client._client.patch({ url, body, headers: { "content-type": "application/json" }, throwOnError: true })
}

/** A message's parts as a model is sent them. @param {import("@opencode-ai/sdk").Part[]} parts */
function forModel(parts) {
  const isNote = (/** @type {import("@opencode-ai/sdk").Part} */ part) =>
    part.type === "text" && part.ignored && /^`+\nPawl: /.test(part.text)
  return parts
    .filter((part) => !isNote(part))
    .map((part) =>
      part.type === "tool"
        ? { ...part, state: { ...part.state, input: withoutBrief(part.tool, part.state.input) } }
        : part,
    )
}

/** Denies Pawl's tools and subagents to everyone. Its own agents' files allow them again. @param {Record<string, any>} config */
function hideFromOtherAgents(config) {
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
  /** Each orchestrator's latest tool call, and its model. @type {Map<string, import("@opencode-ai/sdk").Part>} */
  const calls = new Map()
  /** @type {Map<string, string>} */
  const models = new Map()
  core.tell = (session, text) => addNote(client, calls.get(session), text)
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
      allowQuestions(config)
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

    "chat.params": async ({ sessionID, agent, model }) => {
      if (!HOUSEKEEPERS.includes(agent)) agents.set(sessionID, agent)
      if (agent === "pawl" && model) models.set(sessionID, `${model.providerID}/${model.id}`)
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

    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const message of messages) if (message.info.role === "assistant") message.parts = forModel(message.parts)
      const [first] = messages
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
          core.spent(caller, part, models.get(caller.session))
          if (GOING_ON.includes(part.reason)) midTurn.add(caller.session)
          else midTurn.delete(caller.session)
        }
        if (part.type === "tool" && caller.agent === "pawl") calls.set(caller.session, part)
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
