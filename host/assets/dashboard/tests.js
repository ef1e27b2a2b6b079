// Checks, and each test's result on each mix of old and new tests and code.
import { latestAttempts } from "./change.js"
import { badge, fold, h, mount, muted, scroller, table, trouble } from "./dom.js"
import { count, duration } from "./format.js"
import { get, useData } from "./live.js"
import { useMemo, useState } from "./vendor/libraries.js"

const OPEN_AT_FIRST = 3
const ROWS_AT_FIRST = 12
const MORE_ROWS = 500
/** @type {[keyof Attempt["extra_runs"], string][]} */
const EXTRA_RUNS = [
  ["base", "Old tests, old code"],
  ["old_tests_on_new_code", "Old tests, new code"],
  ["new_tests_on_old_code", "New tests, old code"],
]

/** @typedef {{ title: string, result: Check }} Column */
/** @typedef {{ key: string, name: string, outcomes: (string | undefined)[] }} Row */

/** Failures come first, then tests that differ between the runs. @param {(Detail | null)[]} details */
function rowsOf(details) {
  /** @type {Map<string, Row>} */
  const rows = new Map()
  for (const [column, detail] of details.entries()) {
    for (const [name, namesakes] of Map.groupBy(detail?.tests ?? [], (test) => test.name)) {
      for (const [index, { outcome }] of namesakes.entries()) {
        const key = `${index} ${name}`
        const row = rows.get(key) ?? { key, name, outcomes: details.map(() => undefined) }
        row.outcomes[column] = outcome
        rows.set(key, row)
      }
    }
  }
  const rank = (/** @type {Row} */ { outcomes }) => {
    const known = outcomes.filter((_, column) => details[column]?.tests)
    if (known.some((it) => it === "failed" || it === "broken")) return 0
    return new Set(known).size > 1 ? 1 : known[0] === "passed" ? 3 : 2
  }
  return [...rows.values()].sort((a, b) => rank(a) - rank(b))
}

/** @param {{ label: string, columns: Column[] }} props */
function Results({ label, columns }) {
  const [[most, setMost], [filter, setFilter]] = [useState(ROWS_AT_FIRST), useState("")]
  const keys = columns.map(({ result }) => result.tests && result.detail?.replace("detail ", "details/"))
  /** @type {Loaded<(Detail | null)[]>} */
  const { value: details, error } = useData(keys.join(), "", () =>
    Promise.all(keys.map((key) => (key ? get(key) : null))),
  )
  const all = useMemo(() => rowsOf(details ?? []), [details])
  if (!details) return trouble(error)

  const rows = all.filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()))
  const cell = (/** @type {string | undefined} */ outcome, /** @type {number} */ column) => {
    if (outcome) return badge(outcome, outcome === "broken" ? "did not load" : outcome)
    return h("span.muted", {}, details[column]?.tests ? "not run" : "unknown")
  }
  const whole = {
    key: "",
    cells: [h("b", {}, "The whole check"), ...columns.map(({ result }) => badge(result.status))],
  }
  const shown = rows.slice(0, most).map(({ key, name, outcomes }) => ({ key, cells: [name, ...outcomes.map(cell)] }))
  const onInput = (/** @type {{ currentTarget: HTMLInputElement }} */ event) => setFilter(event.currentTarget.value)
  const search = { type: "search", placeholder: "Find a test", "aria-label": `Find a test of ${label}`, onInput }
  const onClick = () => setMost(most + MORE_ROWS)
  return [
    all.length > ROWS_AT_FIRST && h("input", search),
    table(`tests of ${label}`, ["Test", ...columns.map(({ title }) => title)], [whole, ...shown]),
    rows.length > most && h("button", { type: "button", onClick }, `Show more of the ${count(rows.length, "test")}`),
    keys.some((key, column) => key && !details[column]) && muted("Pawl no longer has some of these results by test."),
  ]
}

/** @param {string} label @param {Check[]} checks @param {boolean} wentThrough @param {Attempt["extra_runs"]} [extra] */
export function checksView(label, checks, wentThrough, extra) {
  if (checks.length === 0) return muted("No checks ran.")
  return checks.map((result) => {
    const { name, status, output, millis, tests, is_excused } = result
    const others = EXTRA_RUNS.flatMap(([kind, title]) =>
      (extra?.[kind] ?? []).filter((it) => it.name === name).map((result) => ({ title, result })),
    )
    const columns = [...others, { title: "With this change", result }]
    const failures = tests?.failed.length ? ", and others failed" : ""
    const basis = tests ? `${count(tests.passed, "test")} passed${failures}` : "by its exit code"
    const outputOf = (/** @type {Column} */ { title, result }) =>
      result.output &&
      fold(title, `Output: ${title.toLowerCase()}`, false, () => scroller(title, h("pre", {}, result.output)))
    return h(
      "div.check",
      { key: name },
      h(
        "p",
        {},
        badge(status),
        (is_excused || (wentThrough && status !== "passed")) && badge("waiting", "waived"),
        h("b", {}, ` ${name} `),
        h("span.muted", {}, `${basis}, ${duration(millis)}`),
      ),
      output && scroller(`output of ${name} in ${label}`, h("pre", {}, output)),
      (tests || others.length > 0) && mount(Results, { label: `${name} in ${label}`, columns }),
      others.map(outputOf),
    )
  })
}

/** The combined result's, and each task's latest. @param {Run} run */
export function testsOfRun(run) {
  const { tasks, combined } = run
  const latest = latestAttempts(run)
  const summary = (/** @type {string} */ title, /** @type {Check[]} */ checks) => [
    h("b", {}, title),
    checks.map(({ name, status }) => badge(status, `${name} ${status.replace("_", " ")}`)),
  ]
  const ofTask = (/** @type {Task} */ { id }) => {
    const attempt = latest.get(id)
    const draw = () =>
      attempt && checksView(`task ${id}`, attempt.checks, attempt.passed || attempt.waived, attempt.extra_runs)
    return attempt && fold(`task ${id}`, summary(id, attempt.checks), tasks.length <= OPEN_AT_FIRST, draw)
  }
  return [
    combined.length > 0 &&
      fold("combined", summary("All tasks together", combined), true, () => checksView("all tasks", combined, true)),
    tasks.map(ofTask),
    latest.size === 0 && muted("No change has been checked yet."),
  ]
}
