// What the person sees of Pawl inside OpenCode.

const LINES_IN_PROMPT = 5

/** @param {unknown} text @param {number} width */
function oneLine(text, width) {
  const line = String(text)
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, " ")
    .trim()
  return line.length > width ? `${line.slice(0, width - 1).toWellFormed()}…` : line
}

/** OpenCode's terminal shows nothing of a prompt but the permission's name. @param {import("./host.js").Question} question */
export function permissionFor({ why, action, detail }) {
  const lines = detail.split("\n").filter(Boolean)
  const shown = lines.slice(0, LINES_IN_PROMPT).map((line) => oneLine(line, 110))
  const rest =
    lines.length > shown.length
      ? [`… and ${lines.length - shown.length} more lines, which \`pawl status --all\` shows`]
      : []
  // What allowing does must never be cut.
  return [`pawl_approve: ${oneLine(why, 180)} Allow to ${action}.`, ...shown, ...rest].join("\n")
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
