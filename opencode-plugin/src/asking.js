// Putting one of the host's questions to the person, through OpenCode's own prompt, and telling who answered.

/**
 * @typedef {import("./host.js").Question} Question
 * @typedef {(question: Question) => Promise<void>} Prompt Rejects unless it is allowed.
 */

/** OpenCode does not say who answered. Nobody reads a prompt this fast, so an interface did by itself. */
const QUICKEST_PERSON_MILLIS = 500
/** How version 2 words a refusal where nobody can be asked. */
const NOBODY_THERE = /^This non-interactive run cannot ask|nobody is present to give it$/
const ANSWERING_FLAGS = ["--auto", "--yolo", "--dangerously-skip-permissions"]
const LONGEST_ANSWER = 4000

export class Asker {
  /** The open questions by their permission's name, each with when OpenCode showed it. @type {Map<string, number>} */
  #shown = new Map()

  /** OpenCode has put a prompt up. @param {string} permission */
  shown(permission) {
    if (this.#shown.has(permission)) this.#shown.set(permission, performance.now())
  }

  /**
   * @param {() => Promise<void>} prompt @param {string} permission
   * @param {string} effect What the person's rules say to it. Unless that is to ask, they answer in the person's place.
   * @returns {Promise<import("./host.js").Answer>}
   */
  async answer(prompt, permission, effect) {
    this.#shown.set(permission, performance.now())
    /** @type {{ approved: boolean, said?: string }} */
    const { approved, said } = await prompt().then(
      () => ({ approved: true }),
      // What the person typed with their refusal, in version 1's error or version 2's.
      (error) => ({ approved: false, said: error?.feedback ?? (error?._tag === "Tool.Error" ? error.message : "") }),
    )
    const millis = performance.now() - (this.#shown.get(permission) ?? 0)
    this.#shown.delete(permission)
    if (effect !== "ask" || NOBODY_THERE.test(said ?? "")) return { approved, automatic: true }
    const automatic = millis < QUICKEST_PERSON_MILLIS || ANSWERING_FLAGS.some((flag) => process.argv.includes(flag))
    return { approved, automatic, said: said?.slice(0, LONGEST_ANSWER).toWellFormed() }
  }
}
