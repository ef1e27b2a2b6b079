// One task: its attempts, each with its diff, checks and findings.
import { badge, cost, duration, get, h, scroller, section, table } from "./dom.js"

/** @type {Map<string, HTMLElement>} */
const diffs = new Map()
/** @type {[RegExp, string][]} */
const LINES = [
  [/^diff /, "file"],
  [/^(\+\+\+|---|@@|index|new file|deleted file) /, "muted"],
  [/^\+/, "added"],
  [/^-/, "removed"],
]

/** @param {string} line */
const diffLine = (line) => h(`span.${LINES.find(([start]) => start.test(line))?.[1] ?? "same"}`, {}, `${line}\n`)

/** @param {Run} run @param {Attempt} attempt */
function diff(run, attempt) {
  const path = `runs/${run.id}/diff/${run.attempts.indexOf(attempt)}`
  const known = diffs.get(path)
  if (known) return known
  const block = h("pre.diff", {}, "Loading…")
  diffs.set(path, block)
  get(path).then(
    (/** @type {string} */ patch) => block.replaceChildren(h("code", {}, patch.trimEnd().split("\n").map(diffLine))),
    (error) => diffs.delete(path) && block.replaceChildren(error.message),
  )
  return block
}

/** @param {Finding[]} all */
const findings = (all) =>
  all.length > 0 &&
  h(
    "ul",
    {},
    all.map(({ file, line, issue }) => h("li", {}, h("code", {}, line ? `${file}:${line}` : file), ` ${issue}`)),
  )

/** @param {Run} run @param {Attempt} attempt @param {number} number @param {boolean} isLast */
function attemptView(run, attempt, number, isLast) {
  const { task, files, checks, verdicts, failure, report, passed } = attempt
  const key = `attempt ${number} of ${task}`
  const sum = (/** @type {"added" | "removed"} */ side) => files.reduce((total, file) => total + file[side], 0)
  const size = `${files.length} ${files.length === 1 ? "file" : "files"}, +${sum("added")} −${sum("removed")}`
  const state = failure
    ? badge("failed", `failed: ${failure.fault}`)
    : badge(passed ? "passed" : "pending", passed ? "passed" : "undecided")
  return h(
    "details",
    { "data-key": key, ...(isLast && { open: "" }) },
    h(
      "summary",
      { "data-key": `summary of ${key}` },
      h("b", {}, `Attempt ${number}`),
      state,
      attempt.waived && badge("waiting", "waived"),
      h("span.muted", {}, size),
    ),
    failure &&
      !["review", "checks"].includes(failure.fault) && [h("p", {}, failure.summary), findings(failure.findings)],
    checks.length === 0 && h("p.muted", {}, "No checks ran."),
    checks.map(({ name, status, output, millis }) => [
      h("p", {}, badge(status), ` Check ${name} `, h("span.muted", {}, duration(millis))),
      output && scroller(`output of ${name} in ${key}`, h("pre", {}, output)),
    ]),
    verdicts.map((verdict) => [
      h(
        "p",
        {},
        badge(verdict.passed ? "passed" : "failed"),
        ` Review${verdict.specialist ? ` (${verdict.specialist})` : ""}: ${verdict.summary}`,
      ),
      findings(verdict.findings),
    ]),
    files.length > 0 && scroller(`diff of ${key}`, diff(run, attempt)),
    report && h("p.muted.prose", {}, `The coder said: ${report}`),
  )
}

/** @param {Run} run @param {Task} task */
export function taskView(run, task) {
  const attempts = run.attempts.filter((attempt) => attempt.task === task.id)
  const routed = run.steps.filter((step) => step.task === task.id && step.routing)
  const facts = [
    `${task.tier} tier`,
    task.role && `role ${task.role}`,
    cost(task.spend),
    task.deps.length > 0 && `after ${task.deps.join(", ")}`,
    task.files.join(", "),
  ]
  return section(
    `Task ${task.id}`,
    h("p.prose", {}, task.desc),
    h("p.muted", {}, badge(task.status), " ", [task.reason, ...facts].filter(Boolean).join(" · ")),
    attempts.map((attempt, index) => attemptView(run, attempt, index + 1, index === attempts.length - 1)),
    attempts.length === 0 && h("p.muted", {}, "No change has been handed in."),
    routed.length > 0 &&
      table(
        "choices of model",
        ["Agent", "Model", "Why"],
        routed.map(({ agent, model, routing }) => [agent, model, routing]),
      ),
  )
}
