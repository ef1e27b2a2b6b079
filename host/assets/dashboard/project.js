// The whole project: what Pawl has caught, beside what it has cost. The figures are those of `pawl insights`.
import { facts, fold, h, muted, section, table, taskLink } from "./dom.js"
import { cost, count, duration, faultName, firstLine, when } from "./format.js"

/** @param {string} by @param {Result[]} results */
function resultsTable(by, results) {
  const row = (/** @type {Result} */ result) => {
    const { name, agent, dispatches, errors, first_pass_rate: rate, first_tries, median_millis: median } = result
    // Nobody dispatches the orchestrator.
    const counted = (/** @type {number} */ number) => (dispatches === 0 ? "–" : String(number))
    const passes = rate === null ? "–" : `${Math.round(rate * 100)}% of ${first_tries}`
    const time = median === null ? "–" : duration(median)
    return {
      key: `${name} ${agent}`,
      cells: [name, agent, counted(dispatches), passes, counted(errors), cost(result), time],
    }
  }
  const heads = [by, "As", "Dispatches", "First pass", "Errors", "Cost", "Median time"]
  return table(`results by ${by.toLowerCase()}`, heads, results.map(row))
}

/** @param {Overview["catches"]} catches */
function catchesTable(catches) {
  const row = (/** @type {Overview["catches"][number]} */ { run, catch: { at, fault, task, summary } }) => {
    const link = task ? taskLink(run, task, `${run} ${task}`) : h("a.link", { href: `#${run}` }, run)
    return { key: `${run} ${task} ${at}`, cells: [when(at), link, faultName(fault), firstLine(summary)] }
  }
  return table("latest catches", ["When", "Where", "Kind", "What"], catches.map(row))
}

/** @param {Overview} overview */
export function projectView({ insights, catches }) {
  const { runs, caught, outside_runs, by_model, by_role } = insights
  const figures = {
    "Red checks": String(caught.red_checks),
    "Hidden tests": String(caught.hidden_tests),
    "Failed reviews": String(caught.failed_reviews),
    "Refused commands": String(caught.refused_commands),
    "Other faults": String(caught.other),
    "Total cost": cost(insights),
  }
  return section("totals", `Caught in this project, over ${count(runs, "run")}`, () => [
    facts(figures, "figures"),
    outside_runs.steps > 0 &&
      muted(`${cost(outside_runs)} of the cost went on questions and commands outside any run.`),
    catches.length > 0 && fold("catches", "The latest catches", false, () => catchesTable(catches)),
    fold("models", "Results by model", true, () => resultsTable("Model", by_model)),
    fold("roles", "Results by role", false, () => resultsTable("Role", by_role)),
  ])
}
