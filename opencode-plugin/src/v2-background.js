// Calls that OpenCode 2 lets return while their work goes on: commands in the background, and whatever the person sends
// there with Ctrl+B.

/** @typedef {{ caller: import("./core.js").Caller, call: string }} Call */

const STILL_AT_WORK =
  "Pawl: The subagent is still at work.\nNext: Wait for it. Its result will come with the next step."
const EXITS_KEPT = 100

export class Background {
  /** By the shell's id. @type {Map<string, Call>} */
  #commands = new Map()
  /** The latest shells to have ended, as one may before its call has returned. @type {string[]} */
  #exited = []
  /** By the subagent's session. @type {Map<string, Call>} */
  #dispatches = new Map()
  #core
  #context

  /** @param {import("./core.js").Core} core @param {import("@opencode/plugin").Plugin.Context} context */
  constructor(core, context) {
    this.#core = core
    this.#context = context
  }

  /**
   * In place of `Core.after`, for a call whose result says that it is still running.
   * @param {Call} open @param {Record<string, any>} metadata @param {string} report
   * @returns {Promise<import("./host.js").Reply>}
   */
  async begin(open, { shellID, sessionID }, report) {
    if (!shellID) {
      this.#dispatches.set(sessionID, open)
      return { text: STILL_AT_WORK }
    }
    const reply = await this.#core.after(open.caller, open.call, { report, lingers: true })
    this.#commands.set(shellID, open)
    if (this.#exited.includes(shellID)) this.exited(shellID)
    return reply
  }

  /** @param {string} shell */
  exited(shell) {
    const open = this.#commands.get(shell)
    this.#commands.delete(shell)
    this.#exited = [shell, ...this.#exited.slice(0, EXITS_KEPT)]
    if (open) this.#core.exited(open.caller, open.call)
  }

  /** A session has stopped. If it is such a subagent's, its dispatch returns now. @param {string} sessionID @param {string} [error] */
  async stopped(sessionID, error) {
    const open = this.#dispatches.get(sessionID)
    if (!open) return
    this.#dispatches.delete(sessionID)
    const last = (await this.#context.session.context({ sessionID })).findLast(({ type }) => type === "assistant")
    const parts = last?.type === "assistant" ? last.content : []
    const report = parts.map((part) => (part.type === "text" ? part.text : "")).join("")
    const { text } = await this.#core.after(open.caller, open.call, { report, error })
    // OpenCode's own notice wakes the orchestrator, and after an error has done so already.
    if (text) await this.#context.session.synthetic({ sessionID: open.caller.session, text, resume: Boolean(error) })
  }
}
