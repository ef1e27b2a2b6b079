// The change of a whole run, and that of one attempt.
import { diffView, filesIn } from "./diff.js"
import { muted, trouble } from "./dom.js"
import { get, useData } from "./live.js"

/** @typedef {import("./diff.js").Part} Part */

/** By task. @param {Run} run */
export const latestAttempts = ({ attempts }) => new Map(attempts.map((attempt) => [attempt.task, attempt]))

/** All that the reviewers and Pawl have found in it. @param {Attempt} attempt @returns {Remark[]} */
function remarksOn({ verdicts, remarks, failure }) {
  const ofReviewers = verdicts.flatMap(({ findings, specialist }) =>
    findings.map((it) => ({ ...it, by: specialist ? `Reviewer (${specialist})` : "Reviewer" })),
  )
  const ofGate = failure && failure.fault !== "review" ? failure.findings : []
  const ofPawl = new Map([...ofGate, ...remarks].map((it) => [`${it.file} ${it.issue}`, { ...it, by: "Pawl" }]))
  return [...ofReviewers, ...ofPawl.values()].map((it) => ({ ...it, file: it.file.replace(/^\.\//, "") }))
}

/** @param {Run} run @param {Attempt} attempt */
const filesOf = async (run, attempt) => filesIn(await get(`runs/${run.id}/diff/${run.attempts.indexOf(attempt)}`))

/** @param {{ run: Run, attempt: Attempt, folder: string }} props */
export function AttemptChange({ run, attempt, folder }) {
  const { value: files, error } = useData(attempt.tree, "", () => filesOf(run, attempt))
  if (!files) return trouble(error) ?? muted("Loading…")
  return diffView([{ files, remarks: remarksOn(attempt), caveat: () => undefined }], folder)
}

/** @param {Run} run @param {Attempt} attempt */
const signed = ({ tasks }, attempt) =>
  remarksOn(attempt).map((it) => (tasks.length > 1 ? { ...it, by: `${it.by}, in ${attempt.task}` } : it))

/** Whether the tasks' patches, one after another, make all of this change. @param {FileChange} whole @param {FileChange[]} steps */
function isExplained(whole, steps) {
  const reached = new Set([whole.before])
  for (const blob of reached) for (const { before, after } of steps) if (before === blob) reached.add(after)
  return reached.has(whole.after)
}

/** The finished tasks, as one patch. @param {Run} run @param {Attempt[]} passed @param {string} folder @returns {Promise<Part>} */
async function finishedPart(run, passed, folder) {
  /** @type {{ patch: string, files: FileChange[] }} */
  const { patch, files } = await get(`runs/${run.id}/change`)
  const steps = Map.groupBy(
    passed.flatMap((it) => it.files),
    (it) => it.path,
  )
  const mixed = new Set(files.filter((it) => !isExplained(it, steps.get(it.path) ?? [])).map((it) => folder + it.path))
  const dated = (/** @type {Attempt} */ attempt) =>
    signed(run, attempt).map((remark) => {
      const [seen, now] = [attempt.files, files].map((all) => all.find(({ path }) => path === remark.file))
      const side = remark.is_removed ? "before" : "after"
      return { ...remark, isOutdated: Boolean(remark.line && seen) && seen?.[side] !== now?.[side] }
    })
  const caveat = (/** @type {string} */ path) => (mixed.has(path) ? "merged with other edits" : undefined)
  return { files: filesIn(patch), remarks: passed.flatMap(dated), caveat }
}

/** What the finished tasks changed, and the last attempt of each that has not passed. @param {{ run: Run, folder: string }} props */
export function RunChange({ run, folder }) {
  const latest = latestAttempts(run)
  const attemptsOf = (/** @type {string[]} */ ...states) =>
    run.tasks.filter(({ status }) => states.includes(status)).flatMap(({ id }) => latest.get(id) ?? [])
  const [passed, rest] = [attemptsOf("done"), attemptsOf("running", "failed", "skipped")]
  const unfinishedPart = async (/** @type {Attempt} */ attempt) => ({
    files: await filesOf(run, attempt),
    remarks: signed(run, attempt),
    caveat: () => `${attempt.task} has not passed`,
  })
  const state = (/** @type {Attempt} */ attempt) => [attempt.tree, remarksOn(attempt).length]
  const version = JSON.stringify([passed.map(state), rest.map(state), run.phase, run.combined_checks])
  const load = () => Promise.all([finishedPart(run, passed, folder), ...rest.map(unfinishedPart)])
  const { value: parts, error } = useData(run.id, version, load)
  return [trouble(error), parts ? diffView(parts, folder) : !error && muted("Loading…")]
}
