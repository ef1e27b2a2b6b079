// What the person sees of Pawl inside OpenCode.

/** What the prompt has room for in a small terminal, and at most once it is enlarged. */
const ROWS_IN_PROMPT = 9
const COLUMNS_IN_PROMPT = 70
const LINES_IN_LARGE_PROMPT = 30

/** @param {unknown} text @param {number} width */
function oneLine(text, width) {
  const line = String(text)
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, " ")
    .trim()
  return line.length > width ? `${line.slice(0, width - 1).toWellFormed()}…` : line
}

const linesOf = (/** @type {import("./host.js").Question} */ { title, detail }) =>
  [title, ...detail.split("\n")].filter(Boolean).map((line) => oneLine(line, Infinity))

/** The whole question, where the prompt would cut it off. @param {import("./host.js").Question} question */
export function noteFor(question) {
  const lines = linesOf(question)
  const rows = lines.reduce((sum, line) => sum + Math.ceil(line.length / COLUMNS_IN_PROMPT), 1)
  return rows > ROWS_IN_PROMPT ? `Pawl: ${lines.join("\n")}` : undefined
}

/** OpenCode's terminal shows nothing of a prompt but the permission's name. @param {import("./host.js").Question} question */
export function permissionFor(question) {
  const [, ...lines] = linesOf(question)
  const above = noteFor(question) ? " All of it is in the conversation above." : ""
  // What allowing does must never be cut.
  const head = `pawl_approve: ${oneLine(question.why, 400)} Allow to ${question.action}.${above}`
  const more = lines.length - LINES_IN_LARGE_PROMPT
  return [head, ...lines.slice(0, LINES_IN_LARGE_PROMPT), ...(more > 0 ? [`… and ${more} more lines`] : [])].join("\n")
}

/** OpenCode cuts a result of more than 50 KB or 2,000 lines, and would take Pawl's words at its end with it. */
const ROOM = { bytes: 24_000, lines: 900 }

/** A result without its middle, where it leaves too little room. @param {string} result */
export function shortened(result) {
  const [bytes, lines] = [Buffer.from(result), result.split("\n")]
  if (bytes.length <= ROOM.bytes * 1.5 && lines.length <= ROOM.lines * 1.5) return
  const start = bytes
    .subarray(0, ROOM.bytes / 2)
    .toString()
    .split("\n", ROOM.lines / 2)
  const end = bytes
    .subarray(-ROOM.bytes / 2)
    .toString()
    .split("\n")
    .slice(-ROOM.lines / 2)
  return [...start, "[… the middle is left out …]", ...end].join("\n")
}

/** A markdown block that nothing in the text can close. @param {string} text */
export function fenced(text) {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1)
  return `${fence}\n${text}\n${fence}`
}

/** @param {string} tool @param {import("./actions.js").Arguments | undefined} args @param {string} reply */
export function titleFor(tool, args, reply) {
  const { error, decision, complexity, score, phase, results } = JSON.parse(reply)
  const subject = [args?.action, args?.task_id ?? args?.file ?? args?.title ?? args?.query].filter(Boolean).join(" ")
  const triaged = complexity && `${complexity}, score ${score}`
  const outcome = error
    ? "refused"
    : (decision ?? triaged ?? phase?.replaceAll("_", " ") ?? (results && `${results.length} found`))
  const name = tool.replace("pawl_", "").replace("dag", "plan").replace("_", " ")
  return oneLine(`Pawl ${name} ${oneLine(subject, 50)}`, 80) + (outcome ? `: ${outcome}` : "")
}
