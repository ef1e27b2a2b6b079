// One run: its figures, what waits, the graph, the timeline and what was refused.
import { badge, cost, duration, firstLine, h, scroller, section, table } from "./dom.js"
import { graph } from "./graph.js"
import { taskView } from "./task.js"

const REFUSALS_SHOWN = 200
const ASSISTANTS = { opencode: "OpenCode", claude_code: "Claude Code", mcp_client: "an MCP client" }

/** @param {Run} run */
function timeline({ steps, started_at, updated_at }) {
  if (steps.length === 0) return h("p.muted", {}, "Nobody has been dispatched.")
  const span = Math.max(updated_at - started_at, 1)
  const bar = (/** @type {Step} */ { agent, role, model, start, end, fate, spend }) => {
    const label = [agent, role, model, fate, end ? duration(end - start) : "at work", cost(spend)]
      .filter(Boolean)
      .join(", ")
    const element = h(`span.bar.${agent}`, {
      title: label,
      role: "img",
      "aria-label": label,
      "data-state": fate ?? "running",
    })
    Object.assign(element.style, {
      left: `${((start - started_at) / span) * 100}%`,
      width: `${(((end ?? updated_at) - start) / span) * 100}%`,
    })
    return element
  }
  const lanes = [...Map.groupBy(steps, (step) => step.task ?? "planning")]
  return [
    scroller(
      "timeline",
      lanes.map(([name, own]) => h("div.lane", {}, h("span", {}, name), h("div", {}, own.map(bar)))),
    ),
    h(
      "p.axis.muted",
      {},
      h("span", {}, "0 s"),
      h("span", {}, "Thick bars are coders, and thin ones reviewers. Striped ones failed."),
      h("span", {}, duration(span)),
    ),
  ]
}

/** @param {Run} run */
function figures({ tasks, attempts, spend, refusals, started_at, updated_at }) {
  const all = {
    "Tasks done": `${tasks.filter(({ status }) => status === "done").length} of ${tasks.length}`,
    "Failed attempts": String(attempts.filter(({ failure }) => failure).length),
    "Refused calls": String(refusals.length),
    Spend: cost(spend),
    Time: duration(updated_at - started_at),
  }
  return h(
    "dl",
    {},
    Object.entries(all).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  )
}

/** @param {string} command with its code between backticks */
const commandLine = (command) =>
  h(
    "li",
    {},
    command.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part)),
  )

/** @param {Overview["insights"]} insights */
function results({ runs, by_model }) {
  const row = (/** @type {Result} */ result) => [
    result.name,
    result.agent,
    String(result.dispatches),
    result.first_pass_rate === null ? "–" : `${Math.round(result.first_pass_rate * 100)}% of ${result.first_tries}`,
    String(result.errors),
    cost(result),
    result.median_millis === null ? "–" : duration(result.median_millis),
  ]
  const heads = ["Model", "As", "Dispatches", "First pass", "Errors", "Cost", "Median time"]
  return section(
    `Results by model, over ${runs} ${runs === 1 ? "run" : "runs"}`,
    table("results by model", heads, by_model.map(row)),
  )
}

/** @param {Run} run @param {string | undefined} taskId @param {Overview["insights"]} insights @returns {Child} */
export function runView(run, taskId, insights) {
  const { tasks, waivers } = run
  const chosen =
    tasks.find(({ id }) => id === taskId) ??
    tasks.find(({ status }) => ["running", "failed"].includes(status)) ??
    tasks[0]
  const facts = [
    run.id,
    run.assistants.map((it) => ASSISTANTS[it]).join(" and "),
    `score ${run.score}`,
    run.combined_checks && `combined checks: ${run.combined_checks}`,
    run.reason,
  ]
  const refusals = run.refusals
    .slice(-REFUSALS_SHOWN)
    .map(({ at, agent, task, rule, reason }) => [
      new Date(at).toLocaleTimeString(),
      agent,
      task,
      h("code", {}, rule),
      reason,
    ])
  return [
    h("h1", {}, firstLine(run.goal)),
    h("p.muted", {}, badge(run.phase), " ", facts.filter(Boolean).join(" · ")),
    run.waiting.map(({ why, commands }) =>
      h("section.waiting", {}, h("h2", {}, "Waiting for you"), h("p", {}, why), h("ul", {}, commands.map(commandLine))),
    ),
    figures(run),
    section("Tasks", tasks.length > 0 ? graph(run, chosen) : h("p.muted", {}, "There is no plan yet.")),
    chosen && taskView(run, chosen),
    section("Timeline", timeline(run)),
    waivers.length > 0 &&
      section(
        "Waived",
        table(
          "waivers",
          ["What", "Task", "Why"],
          waivers.map(({ what, task, reason }) => [what, task, reason]),
        ),
      ),
    section("Refused", table("refusals", ["When", "Agent", "Task", "Rule", "Why"], refusals)),
    results(insights),
  ]
}
