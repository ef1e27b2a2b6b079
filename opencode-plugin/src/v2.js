// OpenCode 2's hooks.
import { withoutBrief } from "./actions.js"
import { Core, isPawls } from "./core.js"
import { permissionFor, titleFor } from "./display.js"
import { prepareShell } from "./host.js"
import { Worktrees } from "./rules.js"
import { Background } from "./v2-background.js"

/** These script other tools, or move and steer sessions, where Pawl would not see what they do. */
const OUT_OF_SIGHT = /^(execute$|opencode[._])/
/** The text of a note for the person, who is shown only its description. Hooks can know the note by nothing else. */
const NOTE = "Pawl showed the person a note."

/**
 * A plugin has no other place in this version's terminal, so slow work is shown in the session's title.
 * It comes first, since a tab shows only the start.
 * @param {import("@opencode/plugin").Plugin.Context} context @returns {Core["show"]}
 */
function showInTitle(context) {
  const MARK = " (Pawl) · "
  let queue = Promise.resolve()
  return (sessionID, text) => {
    const retitle = async () => {
      const own = ((await context.session.get({ sessionID })).title ?? "").split(MARK).at(-1) ?? ""
      await context.session.update({ sessionID, title: text ? `${text}${MARK}${own}` : own })
    }
    queue = queue.then(retitle).catch(() => {})
  }
}

/**
 * @param {import("@opencode/plugin").Plugin.Context} context
 * @param {Pick<import("@opencode/plugin/promise/tool").ToolContext, "sessionID" | "agent" | "messageID" | "id">} call
 * @returns {import("./asking.js").Prompt}
 */
function promptIn(context, { sessionID, agent, messageID, id }) {
  return (question) =>
    context.permission.assert({
      sessionID,
      agent,
      action: permissionFor(question),
      resources: [question.title, ...question.detail.split("\n").filter(Boolean)],
      source: { type: "tool", messageID, id },
    })
}

/** The conversation as a model is sent it. @param {import("@opencode/plugin/promise/session").SessionRequestMessage[]} messages */
function forModel(messages) {
  return messages
    .filter(({ role, content: [first] }) => !(role === "user" && first?.type === "text" && first.text === NOTE))
    .map((message) => {
      if (message.role !== "assistant") return message
      const content = message.content.map((part) =>
        part.type === "tool-call" ? { ...part, input: withoutBrief(part.name, Object(part.input)) } : part,
      )
      return { ...message, content }
    })
}

/** @param {import("@opencode/plugin").Plugin.Context} context */
export async function setup(context) {
  // Version 1 calls this too, with a context that has none of what follows.
  if (!context.tool) return
  const core = await new Core(context.location.directory).load()
  const background = new Background(core, context)
  const worktrees = new Worktrees(context.location.directory)
  core.rules = async () => {
    const own = (await context.agent.list()).data.filter(({ id }) => isPawls(id))
    return Object.fromEntries(own.map(({ id, permissions }) => [id, permissions]))
  }
  core.show = showInTitle(context)
  core.tell = (sessionID, description) =>
    context.session.synthetic({ sessionID, text: NOTE, description, resume: false })
  /** Each orchestrator's model. @type {Map<string, string>} */
  const models = new Map()
  /** The sessions in which one of Pawl's agents spoke last. @type {Map<string, string>} */
  const agents = new Map()
  /** A shell is not told whose it is, so it is known by its command. @type {Map<string, { command: string, agent: string }>} */
  const shells = new Map()
  const callerOf = (/** @type {{ sessionID: string, agent?: string }} */ { sessionID, agent }) => ({
    session: sessionID,
    agent: agent ?? agents.get(sessionID) ?? "",
  })

  await context.tool.transform((tools) => {
    for (const [name, { description }] of Object.entries(core.tools)) {
      tools.add({
        name,
        description,
        // The host checks the input, and words what is wrong with it. Models are shown the real schema, below.
        input: { type: "object" },
        options: { codemode: false },
        execute: async (args, call) => {
          const content = await core.tool(callerOf(call), name, args, {
            ask: promptIn(context, call),
            progress: (title) => void call.progress({ title }).catch(() => {}),
            signal: call.signal,
          })
          return { content, metadata: { title: titleFor(name, Object(args), content) } }
        },
      })
    }
  })

  await context.session.hook("context", async (request) => {
    const caller = callerOf(request)
    if (isPawls(caller.agent)) agents.set(caller.session, caller.agent)
    else agents.delete(caller.session)
    if (caller.agent === "pawl") models.set(caller.session, `${request.model.providerID}/${request.model.id}`)
    core.shell = request.tools.shell?.description.match(/Commands run on .*? using (.+?)\. /)?.[1] ?? core.shell
    if (models.has(caller.session)) request.messages = forModel(request.messages)
    for (const [name, tool] of Object.entries(request.tools)) {
      const own = Object.entries(core.tools).find(([ownName]) => ownName === name)?.[1]
      if (isPawls(caller.agent) ? OUT_OF_SIGHT.test(name) : own) delete request.tools[name]
      else if (own) tool.input = own.input
    }
    const [text, [first]] = [await core.recall(caller), request.messages]
    if (text && first?.role === "user") {
      request.messages[0] = { ...first, content: [...first.content, { type: "text", text }] }
    }
  })

  await context.session.hook("prompt", async ({ sessionID, prompt }) => {
    const { agent, permissions = [] } = await context.session.get({ sessionID })
    if (!isPawls(agent)) return
    // The person's config is applied after any plugin's, so only a session's own rules can add to it.
    if (agent !== "pawl" && !permissions.some(({ resource }) => resource === worktrees.inside)) {
      const added = worktrees.rulesFor([...((await core.rules())[agent] ?? []), ...permissions])
      await context.session.update({ sessionID, permissions: [...permissions, ...added] })
    }
    const attached = (prompt.files ?? []).map(({ uri, name }) => ({ url: uri, name }))
    const { text } = await core.message({ session: sessionID, agent }, prompt.text, attached)
    if (text) prompt.text += `\n\n${text}`
  })

  await context.tool.hook("execute.before", async (call) => {
    if (isPawls(call.agent) && OUT_OF_SIGHT.test(call.tool)) {
      throw new Error(`Pawl refused: its agents may not use ${call.tool}.\nNext: Call the tool that you need directly.`)
    }
    /** @type {import("./actions.js").Arguments} */
    const args = { ...Object(call.input) }
    const { model } = await core.before(callerOf(call), call.id, call.tool, args, promptIn(context, call))
    if (!isPawls(call.agent)) return
    call.input = model ? { ...args, model } : args
    if (call.tool === "shell") shells.set(`${call.sessionID}/${call.id}`, { command: args.command, agent: call.agent })
  })

  await context.shell.hook("create.before", ({ command, env }) => {
    const shell = [...shells.values()].find((known) => known.command === command)
    if (shell) prepareShell(env, shell.agent, context.location.directory)
  })

  await context.tool.hook("execute.after", async (call) => {
    if (!isPawls(call.agent)) return
    shells.delete(`${call.sessionID}/${call.id}`)
    if (call.status === "error") {
      const { text } = await core.after(callerOf(call), call.id, { report: "", error: call.error.message })
      if (text) Object.assign(call.error, { message: `${call.error.message}\n\n${text}` })
      return
    }
    const { content = [], metadata } = call.result
    const parts = typeof content === "string" ? [{ type: /** @type {const} */ ("text"), text: content }] : content
    const report = parts.map((part) => (part.type === "text" ? part.text : "")).join("")
    const { text, replaces } = await (metadata?.status === "running" && ["shell", "subagent"].includes(call.tool)
      ? background.begin({ caller: callerOf(call), call: call.id }, metadata, report)
      : core.after(callerOf(call), call.id, { report }))
    if (text)
      call.result = { ...call.result, content: [...(replaces ? [] : parts), { type: "text", text: `\n\n${text}` }] }
  })

  await context.session.hook("compaction", (request) => core.compacted(callerOf({ sessionID: request.sessionID })))

  await context.session.hook("experimental.idle", async ({ sessionID, background: running }) => {
    await background.stopped(sessionID)
    if (running.some(({ kind }) => kind === "subagent")) return
    const text = await core.idle(callerOf({ sessionID }))
    if (text) await context.session.synthetic({ sessionID, text })
  })

  const stopping = new AbortController()
  const listen = async () => {
    for await (const event of context.event.subscribe({ signal: stopping.signal })) {
      if (event.type === "session.step.ended") {
        core.spent(callerOf({ sessionID: event.data.sessionID }), event.data, models.get(event.data.sessionID))
      } else if (event.type === "session.execution.interrupted" || event.type === "session.execution.failed") {
        const caller = callerOf({ sessionID: event.data.sessionID })
        if (event.type === "session.execution.interrupted") core.interrupted(caller)
        core.announce(caller, background.stopped(caller.session, "It was cut off in the background."))
      } else if (event.type === "shell.exited" || event.type === "shell.deleted") background.exited(event.data.id)
      else if (event.type === "permission.asked") core.asker.shown(event.data.action)
    }
  }
  listen().catch((error) => stopping.signal.aborted || console.error("Pawl no longer hears OpenCode's events:", error))
  return () => {
    stopping.abort()
    core.stop()
  }
}
