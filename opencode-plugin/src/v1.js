// OpenCode 1's hooks.
import { hasBrief, withoutBrief } from "./actions.js"
import { Core, isPawls } from "./core.js"
import { fenced, permissionFor, titleFor } from "./display.js"
import { prepareShell } from "./host.js"
import { configure, instructionNames, likelyShell, rulesOf } from "./v1-config.js"

/** These borrow a session for one request, and make no tool calls in it. */
const HOUSEKEEPERS = ["title", "summary", "compaction"]
/** The reasons for a step's end after which OpenCode asks the model again. */
const GOING_ON = ["tool-calls", "unknown"]
/** Esc ends a dispatch with this error, some time before it reaches the session that made it. */
const CANCELLED = "Task cancelled"
const ABORTED = "MessageAbortedError"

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

/** @type {import("@opencode-ai/plugin").Plugin} */
export async function server({ directory, worktree = directory, client }) {
  const core = await new Core(directory, worktree).load()
  /** They hold until OpenCode loads the plugin anew. @type {import("./rules.js").RulesByAgent | undefined} */
  let rules
  core.rules = async () => (rules ??= await rulesOf(client))
  core.shell = likelyShell()
  core.instructions.names = instructionNames()
  /** The model that the person picked for each session. @type {Map<string, { providerID: string, modelID: string, variant?: string }>} */
  const picked = new Map()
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
    const [model, parts] = [
      picked.get(caller.session),
      [{ type: /** @type {const} */ ("text"), text, synthetic: true }],
    ]
    const body = { agent: caller.agent, parts, model, variant: model?.variant }
    await client.session.promptAsync({ path: { id: caller.session }, body })
  }

  return {
    tool: Object.fromEntries(Object.entries(core.tools).map(register)),
    config: async (config) => {
      configure(config, worktree, Object.keys(core.tools))
      core.shell = likelyShell(Object(config).shell)
    },
    dispose: async () => core.stop(),

    "tool.definition": async ({ toolID }, output) => {
      if (toolID === "bash") core.shell = output.description.match(/, Shell: (.+)/)?.[1] ?? core.shell
      const definition = Object.entries(core.tools).find(([name]) => name === toolID)
      if (definition) Object.assign(output, { jsonSchema: definition[1].input })
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      agents.set(sessionID, message.agent)
      picked.set(sessionID, message.model)
      // OpenCode attaches each file that a subagent's prompt names with an @, whatever the person's rules say.
      const [first] = parts
      if (isPawls(message.agent) && message.agent !== "pawl" && first?.type === "text" && hasBrief(first.text))
        parts.splice(1)
      const own = parts.filter((part) => part.type !== "text" || !part.synthetic)
      if (!isPawls(message.agent) || own.length === 0) return
      const written = own.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
      const attached = parts.flatMap((part) => (part.type === "file" ? [{ url: part.url, name: part.filename }] : []))
      const { text, model } = await core.message(callerOf(sessionID), written, attached)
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
      if (isPawls(agent)) prepareShell(env, agent, directory)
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
      if (String(event.type) === "permission.asked") {
        core.asker.shown(Object(event.properties).permission)
      } else if (event.type === "message.part.updated") {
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
