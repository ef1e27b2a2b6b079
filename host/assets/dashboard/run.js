// One run, in the order in which a person judges it.
import { RunChange } from "./change.js"
import { badge, facts, fold, h, mount, muted, reveal, section, table, trouble, withCode } from "./dom.js"
import { assistants, cost, duration, firstLine, timeOfDay } from "./format.js"
import { Graph } from "./graph.js"
import { useData, useEnd } from "./live.js"
import { noticesView, TreeNow } from "./notices.js"
import { receiptsView } from "./receipt.js"
import { taskView } from "./task.js"
import { testsOfRun } from "./tests.js"
import { Timeline } from "./timeline.js"
import { useRef } from "./vendor/libraries.js"

const REFUSALS_SHOWN = 200
const PARTS = {
  tasks: "Tasks",
  change: "Change",
  tests: "Tests",
  receipt: "Receipt",
  timeline: "Timeline",
  refused: "Refused",
  totals: "Project",
}

/** @param {{ run: Run, connection: Connection }} props */
const Clock = ({ run, connection }) => duration(useEnd(run, connection) - run.started_at)

/** @param {Run} run @param {Connection} connection */
function figures(run, connection) {
  const { tasks, attempts, spend, refusals } = run
  const values = {
    "Tasks done": `${tasks.filter(({ status }) => status === "done").length} of ${tasks.length}`,
    "Failed attempts": String(attempts.filter(({ failure }) => failure).length),
    "Refused calls": String(refusals.length),
    Cost: cost(spend),
    Time: mount(Clock, { run, connection }),
  }
  return facts(values, "figures.card")
}

/** The address holds the run and the task, so these are no links. */
function contents() {
  const button = (/** @type {[string, string]} */ [id, title]) =>
    h("button", { type: "button", onClick: () => reveal(id) }, title)
  return h("nav.contents", { "aria-label": "Parts of the run" }, Object.entries(PARTS).map(button))
}

/** @param {Run} run */
function refusalsView({ refusals }) {
  const rows = refusals.map(({ at, agent, task, rule, reason }, index) => ({
    key: String(index),
    cells: [timeOfDay(at), agent, task, h("code", {}, rule), withCode(reason)],
  }))
  const heads = ["When", "Agent", "Task", "Rule", "Why"]
  const later = rows.slice(REFUSALS_SHOWN)
  return [
    table("refusals", heads, rows.slice(0, REFUSALS_SHOWN)),
    later.length > 0 && fold("later", `${later.length} more`, false, () => table("later refusals", heads, later)),
  ]
}

/** @param {Run} run */
function heading(run) {
  const { id, goal, phase, paused, score, reason } = run
  return [
    h("h1", {}, firstLine(goal)),
    muted(
      badge(phase),
      paused && badge("waiting", "paused until your next message"),
      ` ${id} · ${assistants(run.assistants)} · score ${score}`,
    ),
    reason && h("p.prose", {}, withCode(reason)),
    goal.trim() !== firstLine(goal) && fold("request", "The whole request", false, () => h("p.prose", {}, goal)),
  ]
}

/** @param {{ id: string, task: string | undefined, connection: Connection, folder: string }} props */
export function RunView({ id, task, connection, folder }) {
  /** @type {Loaded<Run>} */
  const { value: run, error } = useData(`runs/${id}`, connection.version)
  const first = useRef(/** @type {string | undefined} */ (undefined))
  if (!run) return trouble(error) ?? muted("Loading…")
  const { tasks } = run
  // With no task in the address, the page stays with the first that it has shown.
  first.current ??= (tasks.find(({ status }) => ["running", "failed"].includes(status)) ?? tasks[0])?.id
  const chosen = task ?? first.current
  return [
    trouble(error),
    heading(run),
    noticesView(run),
    mount(TreeNow, { run, connection }),
    figures(run, connection),
    contents(),
    section("tasks", "Tasks", () =>
      tasks.length > 0 ? mount(Graph, { run, chosen }) : muted("There is no plan yet."),
    ),
    chosen && taskView(run, chosen, folder),
    section("change", "The run's change", () => mount(RunChange, { run, folder })),
    section("tests", "Checks and tests", () => testsOfRun(run)),
    section("receipt", "Receipt", () => receiptsView(run)),
    section("timeline", "Timeline", () => mount(Timeline, { run, connection })),
    section("refused", "Refused", () => refusalsView(run)),
  ]
}
