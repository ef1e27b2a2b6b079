// One task, and each of its attempts with its checks, verdicts and change.
import { AttemptChange } from "./change.js"
import { badge, facts, fold, h, mount, muted, section, table, taskLinks } from "./dom.js"
import { cost, faultName, size } from "./format.js"
import { checksView } from "./tests.js"

/** @param {Attempt["verdicts"][number]} verdict */
const verdictView = ({ passed, specialist, summary }) =>
  h(
    "p.prose",
    {},
    badge(passed ? "passed" : "failed"),
    h("b", {}, specialist ? ` Review (${specialist}) ` : " Review "),
    summary,
  )

/** It starts folded, as the rest of the page shows the latest one. @param {Run} run @param {Attempt} attempt @param {number} number @param {string} folder */
function attemptView(run, attempt, number, folder) {
  const { task, files, checks, extra_runs, verdicts, failure, report, passed, waived } = attempt
  const summary = [
    h("b", {}, `Attempt ${number}`),
    failure ? badge("failed", `failed: ${faultName(failure.fault)}`) : badge(passed ? "passed" : "undecided"),
    waived && badge("waiting", "waived"),
    h("span.muted", {}, size(files)),
  ]
  return fold(String(number), summary, false, () => [
    failure && !["review", "checks"].includes(failure.fault) && h("p.prose", {}, failure.summary),
    checksView(`attempt ${number} of ${task}`, checks, passed || waived, extra_runs),
    verdicts.map(verdictView),
    mount(AttemptChange, { run, attempt, folder }),
    report && h("p.muted.prose", {}, `The coder said: ${report}`),
  ])
}

/** @param {Run} run @param {Task} task @param {string} folder */
function details(run, task, folder) {
  const attempts = run.attempts.filter((attempt) => attempt.task === task.id)
  const routed = run.steps.filter((step) => step.task === task.id && step.routing)
  const choices = routed.map(({ agent, model, routing }, index) => ({
    key: String(index),
    cells: [agent, model, routing],
  }))
  const dependents = run.tasks.filter(({ deps }) => deps.includes(task.id)).map(({ id }) => id)
  const verdicts = attempts.at(-1)?.verdicts ?? []
  return [
    h("p.prose", {}, task.desc),
    facts({
      Status: [badge(task.status), task.stage && ` ${task.stage}`, task.reason && ` ${task.reason}`],
      Files: task.files.join(", "),
      "Comes after": taskLinks(run.id, task.deps),
      "Comes before": taskLinks(run.id, dependents),
      Tier: task.tier,
      Role: task.role,
      Cost: cost(task.spend),
      "Last verdict": verdicts.length > 0 && verdicts.map(verdictView),
    }),
    attempts.map((attempt, index) => attemptView(run, attempt, index + 1, folder)),
    attempts.length === 0 && muted("No change has been handed in."),
    choices.length > 0 && table("choices of model", ["Agent", "Model", "Why"], choices),
  ]
}

/** @param {Run} run @param {string} id @param {string} folder */
export function taskView(run, id, folder) {
  const task = run.tasks.find((it) => it.id === id)
  if (task) return section(`task-${id}`, `Task ${id}`, () => details(run, task, folder))
  const why = `There is no task ${id} in this run. A new plan may have replaced it.`
  return section("task-gone", "This task is gone", () => muted(why))
}
