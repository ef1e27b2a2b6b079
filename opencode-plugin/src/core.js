// What the plugin does in either OpenCode. It holds no workflow rule: the host decides, and this carries it out.
import { writeFileSync } from "node:fs"
import { actionOf, DISPATCHING, dropFillers, redirect } from "./actions.js"
import { Asker } from "./asking.js"
import { withFiles } from "./attachments.js"
import { noteFor, permissionFor, shortened } from "./display.js"
import { Host, hasExtras } from "./host.js"
import { Instructions } from "./instructions.js"
import { effectOf, forReading } from "./rules.js"
import TOOLS from "./tools.json" with { type: "json" }

/**
 * @typedef {{ session: string, agent: string }} Caller
 * @typedef {import("./actions.js").Arguments} Arguments
 * @typedef {import("./host.js").Reply} Reply
 * @typedef {{
 *   ask: import("./asking.js").Prompt,
 *   progress: (text: string) => void,
 *   signal: AbortSignal,
 * }} ToolContext
 */

export const AGENTS = ["pawl", "pawl-planner", "pawl-coder", "pawl-coder-hard", "pawl-adversary"]

/** Work that has taken this long is shown to the person. */
const SLOW_MILLIS = 3000
/** The requests besides a dispatch in which the host may read files for an agent. */
const READING = ["tool", "returned", "compacted"]

/** @param {string | undefined} agent @returns {agent is string} */
export const isPawls = (agent) => AGENTS.includes(agent ?? "")
/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error))
/** @param {unknown} error */
const trouble = (error) => `Pawl can't go on: ${messageOf(error)}\nNext: Stop and tell the person. You can still read.`

export class Core {
  /** @type {Record<string, { description: string, input: any }>} */
  tools = TOOLS
  /** Shows slow work, or with no text that it has ended. @type {(session: string, text?: string) => void} */
  show = () => {}
  /** Puts a note into the conversation, for the person alone. @type {(session: string, text: string) => Promise<unknown>} */
  tell = () => Promise.resolve()
  /** The person's rules for Pawl's agents. @type {() => Promise<import("./rules.js").RulesByAgent>} */
  rules = () => Promise.resolve({})
  /** What OpenCode runs commands with. @type {string | undefined} */
  shell
  asker = new Asker()
  instructions
  #host
  #directory
  #base
  /** The reads under way in worktrees, each with its file in the person's tree. @type {Map<string, string>} */
  #reading = new Map()
  /** The calls that were let through, and whose end the host must hear of. @type {Map<string, "ran" | "returned">} */
  #open = new Map()
  /** Per session, news that must reach the host before its next request does. @type {Map<string, Promise<unknown>>} */
  #news = new Map()
  /** Ends of dispatches that no host was there to hear. @type {object[]} */
  #owed = []
  /** What each compacted session is told again; null until it is fetched. @type {Map<string, string | null>} */
  #recalled = new Map()

  /** @param {string} directory @param {string} [base] The folder that the person's rules count from. */
  constructor(directory, base = directory) {
    this.#directory = directory
    this.#base = base
    this.instructions = new Instructions(directory)
    this.#host = new Host(directory)
  }

  /** Only a project with tools or fields of its own waits for the host here. */
  async load() {
    // `pawl doctor` asks whether the plugin loads and reaches its host.
    const probe = process.env.PAWL_PROBE
    if (probe)
      writeFileSync(probe, await this.#host.request({ agent: "pawl", method: "tools" }).then(() => "ok", messageOf))
    try {
      if (hasExtras(this.#directory))
        this.tools = JSON.parse((await this.#host.request({ agent: "pawl", method: "tools" })).text ?? "")
    } catch {
      // The hooks must load whatever is wrong, and the first call says what that is.
    }
    return this
  }

  stop() {
    this.#host.stop()
  }

  /**
   * @param {Caller} caller @param {{ method: string, action?: { kind: string } } & Record<string, unknown>} request
   * @param {{ ask?: import("./asking.js").Prompt, progress?: (text: string) => void }} [listener]
   * @returns {Promise<Reply & { said?: string }>}
   */
  async #request(caller, request, listener) {
    // Any `await` lets OpenCode's own work in first, and the host could be deciding meanwhile.
    if (this.#news.has(caller.session)) await this.#news.get(caller.session)
    const mayRead = READING.includes(request.method) || request.action?.kind === "dispatch" || this.#owed.length > 0
    const reading = mayRead ? forReading(this.#base, await this.rules()) : undefined
    for (let owed = this.#owed[0]; owed; owed = this.#owed[0]) {
      await this.#host.request({ ...owed, reading })
      this.#owed = this.#owed.filter((other) => other !== owed)
    }
    const started = performance.now()
    let isShown = false
    const progress = (/** @type {string} */ text) => {
      listener?.progress?.(text)
      isShown ||= performance.now() - started > SLOW_MILLIS
      if (isShown) this.show(caller.session, text)
    }
    const hide = () => isShown && this.show(caller.session)
    /** @type {string | undefined} */
    let said
    const ask = async (/** @type {import("./host.js").Question} */ question) => {
      hide()
      const [prompt, permission] = [listener?.ask, permissionFor(question)]
      if (!prompt) return { approved: false, automatic: true }
      await this.#note(caller, noteFor(question))
      const effect = effectOf((await this.rules())[caller.agent] ?? [], permission, question.title)
      const answer = await this.asker.answer(() => prompt(question), permission, effect)
      said = answer.said
      return answer
    }
    const whole = { ...caller, ...request, shell: this.shell, reading }
    const reply = await this.#host.request(whole, { ask, progress }).finally(hide)
    if (reply.step || request.method === "returned") this.show(caller.session, reply.step)
    if (reply.summary && ["tool", "returned"].includes(request.method))
      await this.#note(caller, `Pawl: ${reply.summary}`)
    return said ? { ...reply, said } : reply
  }

  /** One that the conversation does not take is shown in passing. @param {Caller} caller @param {string} [text] */
  async #note({ session }, text) {
    if (text) await this.tell(session, text).catch(() => this.show(session, text))
  }

  /** For an event, which OpenCode does not wait for. @param {Caller} caller @param {Promise<unknown>} sending */
  announce({ session }, sending) {
    const all = Promise.allSettled([this.#news.get(session), sending]).then(() => {
      if (this.#news.get(session) === all) this.#news.delete(session)
    })
    this.#news.set(session, all)
  }

  /**
   * The person's message, or a subagent's prompt.
   * @param {Caller} caller @param {string} text @param {import("./attachments.js").Attached[]} [attached]
   * @returns {Promise<Reply>}
   */
  message(caller, text, attached = []) {
    const send = (/** @type {object[]} */ attachments) =>
      this.#request(caller, { method: "message", text, attachments })
    return withFiles(attached, this.#directory, send).catch((error) => ({ text: trouble(error) }))
  }

  /**
   * Throws to refuse the call. Otherwise it may change `args`.
   * @param {Caller} caller @param {string} call @param {string} tool @param {Arguments} args
   * @param {import("./asking.js").Prompt} [ask] where this hook can ask the person
   * @returns {Promise<Reply>}
   */
  async before(caller, call, tool, args, ask) {
    if (!isPawls(caller.agent)) {
      const isPawlsWork =
        tool in this.tools || (DISPATCHING.includes(tool) && isPawls(args.subagent_type ?? args.agent))
      if (isPawlsWork) throw new Error("Pawl's tools and subagents work only under the pawl agent.")
      return {}
    }
    if (tool in this.tools) return {}
    if (DISPATCHING.includes(tool)) dropFillers(args)
    const action = actionOf(tool, args, this.#directory)
    const request = { method: "before", call, action, ...(ask && { can_ask: true }) }
    const reply = await this.#request(caller, request, { ask }).catch((error) =>
      action.kind === "read" ? {} : /** @type {Reply} */ ({ refused: true, text: trouble(error) }),
    )
    if (reply.refused) throw new Error(reply.text)
    if (reply.moved) redirect(tool, args, reply.moved)
    if (reply.original && tool === "read") this.#reading.set(`${caller.session}/${call}`, reply.original)
    if (action.kind === "dispatch") args.prompt = `${args.prompt ?? ""}\n\n${reply.text}`
    if (action.kind !== "read" && action.kind !== "write") {
      this.#open.set(`${caller.session}/${call}`, action.kind === "dispatch" ? "returned" : "ran")
    }
    return reply
  }

  /**
   * Gives the text to add to a call's result, or to put in its place.
   * @param {Caller} caller @param {string} call @param {{ report: string, error?: string, lingers?: boolean }} outcome
   * @returns {Promise<Reply>}
   */
  async after(caller, call, outcome) {
    const key = `${caller.session}/${call}`
    const [method, original] = [this.#open.get(key), this.#reading.get(key)]
    this.#open.delete(key)
    this.#reading.delete(key)
    if (original && !outcome.error) return { text: this.instructions.for(caller.session, original) }
    if (!method) return {}
    const request = { method, call, ...(method === "returned" ? outcome : { lingers: outcome.lingers }) }
    try {
      const reply = await this.#request(caller, request)
      const short = reply.text && !reply.replaces && shortened(outcome.report)
      return short ? { text: `${short}\n\n${reply.text}`, replaces: true } : reply
    } catch (error) {
      if (method === "returned") this.#owed.push({ ...caller, ...request })
      return { text: trouble(error) }
    }
  }

  /** A command that went on in the background has ended. @param {Caller} caller @param {string} call */
  exited(caller, call) {
    this.announce(caller, this.#request(caller, { method: "exited", call }))
  }

  /** One of Pawl's own tools. @param {Caller} caller @param {string} name @param {unknown} args @param {ToolContext} context */
  async tool(caller, name, args, { ask, progress, signal }) {
    const interrupt = () => this.interrupted(caller)
    signal.addEventListener("abort", interrupt)
    try {
      const request = { method: "tool", name, arguments: args ?? {} }
      const { text = "{}", said } = await this.#request(caller, request, { ask, progress })
      return said ? JSON.stringify({ the_person_said: said, ...JSON.parse(text) }) : text
    } catch (error) {
      return JSON.stringify({ error: messageOf(error), next: "Stop and tell the person." })
    } finally {
      signal.removeEventListener("abort", interrupt)
    }
  }

  /**
   * One reply of a model's. Cached input is left out of the tokens, since it is sent again with every call.
   * @param {Caller} caller @param {{ cost: number, tokens: { input: number, output: number, reasoning: number, cache: { write: number } } }} step
   * @param {string} [model]
   */
  spent(caller, { cost, tokens: { input, output, reasoning, cache } }, model) {
    const request = {
      method: "spent",
      model,
      usd: cost || 0,
      tokens: Math.max(Math.round(input + output + reasoning + cache.write), 0) || 0,
    }
    if (isPawls(caller.agent)) this.announce(caller, this.#request(caller, request))
  }

  /** It overtakes the session's other news, since it must end any check that they wait for. @param {Caller} caller */
  interrupted(caller) {
    if (caller.agent === "pawl") this.announce(caller, this.#host.request({ ...caller, method: "interrupted" }))
  }

  /** Gives a reminder where the orchestrator has stopped too early. @param {Caller} caller */
  async idle(caller) {
    if (caller.agent !== "pawl") return
    return (await this.#request(caller, { method: "idle" }).catch(() => /** @type {Reply} */ ({}))).text
  }

  /** @param {Caller} caller */
  compacted({ session, agent }) {
    if (isPawls(agent)) this.#recalled.set(session, null)
    this.instructions.forget(session)
  }

  /** What a summary must not have lost. It stays the same from turn to turn, for the provider's cache. @param {Caller} caller */
  async recall(caller) {
    if (this.#recalled.get(caller.session) === null && isPawls(caller.agent)) {
      const reply = await this.#request(caller, { method: "compacted" }).catch(() => undefined)
      if (reply) this.#recalled.set(caller.session, reply.text ?? "")
    }
    return isPawls(caller.agent) ? this.#recalled.get(caller.session) : undefined
  }
}
