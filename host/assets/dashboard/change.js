// The change of a whole run, and that of one attempt.
import { Patch } from "./diff.js"
import { badge, fold, h, mount, muted, trouble } from "./dom.js"
import { size } from "./format.js"
import { useData } from "./live.js"

/** All that the reviewers and Pawl have found in it. @param {Attempt} attempt @returns {Remark[]} */
function remarksOn({ verdicts, remarks, failure }) {
  const ofReviewers = verdicts.flatMap(({ findings, specialist }) =>
    findings.map((it) => ({ ...it, by: specialist ? `Reviewer (${specialist})` : "Reviewer" })),
  )
  const ofGate = failure && failure.fault !== "review" ? failure.findings : []
  const ofPawl = new Map([...ofGate, ...remarks].map((it) => [`${it.file} ${it.issue}`, { ...it, by: "Pawl" }]))
  return [...ofReviewers, ...ofPawl.values()]
}

/** @param {{ run: Run, attempt: Attempt, folder: string }} props */
export function AttemptChange({ run, attempt, folder }) {
  /** @type {Loaded<string>} */
  const { value: patch, error } = useData(`runs/${run.id}/diff/${run.attempts.indexOf(attempt)}`)
  if (patch === undefined) return trouble(error) ?? muted("Loading…")
  return mount(Patch, { patch, remarks: remarksOn(attempt), folder })
}

/** @param {{ run: Run, passed: Attempt[], folder: string }} props */
function FinishedChange({ run, passed, folder }) {
  const version = passed.map(({ tree }) => tree).join() + run.phase + run.combined_checks
  /** @type {Loaded<{ patch: string, files: FileChange[] }>} */
  const { value, error } = useData(`runs/${run.id}/change`, version)
  if (!value) return trouble(error) ?? muted("Loading…")
  const remarks = passed.flatMap((attempt) =>
    remarksOn(attempt).map((remark) => {
      const isIts = (/** @type {FileChange} */ { path }) => path === remark.file.replace(/^\.\//, "")
      const seen = attempt.files.find(isIts)
      const side = remark.is_removed ? "before" : "after"
      const isOutdated = Boolean(remark.line && seen) && seen?.[side] !== value.files.find(isIts)?.[side]
      return { ...remark, isOutdated, by: run.tasks.length > 1 ? `${remark.by}, in ${attempt.task}` : remark.by }
    }),
  )
  return [trouble(error), mount(Patch, { patch: value.patch, remarks, folder })]
}

/** The finished tasks as one patch, and after it what has not passed. @param {Run} run @param {string} folder */
export function changeView(run, folder) {
  const latest = new Map(run.attempts.map((attempt) => [attempt.task, attempt]))
  const attemptsOf = (/** @type {(task: Task) => boolean} */ fits) =>
    run.tasks.filter(fits).flatMap(({ id }) => latest.get(id) ?? [])
  const passed = attemptsOf(({ status }) => status === "done")
  const rest = attemptsOf(({ status, unreviewed, set_aside }) => status === "running" || unreviewed || set_aside)
  const unfinished = (/** @type {Attempt} */ attempt) => {
    const summary = [
      h("b", {}, attempt.task),
      badge("waiting", "has not passed"),
      h("span.muted", {}, `as last checked: ${size(attempt.files)}`),
    ]
    return fold(attempt.task, summary, run.tasks.length === 1, () => mount(AttemptChange, { run, attempt, folder }))
  }
  return [
    passed.length > 0
      ? mount(FinishedChange, { run, passed, folder })
      : muted("No finished task has a change in this run."),
    rest.map(unfinished),
  ]
}
