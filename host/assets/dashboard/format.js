// Figures in words. They are rounded as the command line rounds them.

/** @type {Record<string, string>} */
const ASSISTANTS = { opencode: "OpenCode", claude_code: "Claude Code", mcp_client: "an MCP client" }

/** @type {Record<string, string>} */
const FAULTS = {
  checks: "red check",
  review: "failed review",
  weakened: "hidden tests",
  stray: "edit outside the task",
  empty: "no change",
  secret: "secret",
  untested: "no tests",
  conflict: "conflict",
  worktree_path: "path of a worktree",
  gate: "your own gate",
  unproven: "bug not reproduced",
  report: "incomplete report",
  oversized: "too large",
  ignored: "needs an ignored file",
  loss: "your work destroyed",
}

/** @param {string} fault */
export const faultName = (fault) => FAULTS[fault] ?? fault

/** @param {string[]} all */
export const assistants = (all) => all.map((it) => ASSISTANTS[it] ?? it).join(" and ")

/** @param {Spend} spend */
export const cost = ({ usd, tokens }) =>
  usd > 0 || tokens === 0 ? `$${(Math.round(usd * 100) / 100).toFixed(2)}` : `${tokens} tokens`

/** @param {number} millis */
export function duration(millis) {
  const minutes = Math.floor(millis / 60_000)
  if (minutes === 0) return `${(Math.round(millis / 100) / 10).toFixed(1)} s`
  if (minutes < 60) return `${minutes} min ${Math.floor(millis / 1000) % 60} s`
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`
}

/** @param {number} at */
export const when = (at) =>
  new Date(at).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" })

/** @param {number} at */
export const timeOfDay = (at) => new Date(at).toLocaleTimeString()

/** @param {number} number @param {string} noun */
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`

/** @param {{ added: number, removed: number }[]} files */
export function size(files) {
  const sum = (/** @type {"added" | "removed"} */ side) => files.reduce((total, file) => total + file[side], 0)
  return `${count(files.length, "file")}, +${sum("added")} −${sum("removed")}`
}

/** @param {string} text */
export const firstLine = (text) => text.trim().split("\n")[0] ?? ""
