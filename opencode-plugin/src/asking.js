// Putting one of the host's questions to the person, through OpenCode's own prompt.

/**
 * @typedef {import("./host.js").Question} Question
 * @typedef {(question: Question) => Promise<void>} Prompt Rejects unless it is allowed.
 */

/** Nobody reads a prompt and answers it this fast, so `--auto`, a permission rule or an unattended run did. */
const QUICKEST_PERSON_MILLIS = 500
/** How version 2's `opencode run` words the refusal that it gives to every prompt. */
const NOBODY_THERE = "This non-interactive run cannot ask"

/** @param {Prompt} prompt @param {Question} question @returns {Promise<import("./host.js").Answer>} */
export async function answerTo(prompt, question) {
  const asked = performance.now()
  /** @type {{ approved: boolean, said?: string }} */
  const answer = await prompt(question).then(
    () => ({ approved: true }),
    // What the person typed with their refusal, in version 1's error or version 2's.
    (error) => ({ approved: false, said: error?.feedback ?? (error?._tag === "Tool.Error" ? error.message : "") }),
  )
  if (answer.said?.startsWith(NOBODY_THERE)) return { approved: false, automatic: true }
  const automatic = performance.now() - asked < QUICKEST_PERSON_MILLIS || process.argv.includes("--auto")
  return { ...answer, automatic }
}
