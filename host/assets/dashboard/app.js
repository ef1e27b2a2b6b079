// The page: the list of runs, and the one that the address names, as `#RUN/TASK`.
import { badge, h, mount, muted, withCode } from "./dom.js"
import { count, firstLine, timeOfDay, when } from "./format.js"
import { useConnection, useData } from "./live.js"
import { projectView } from "./project.js"
import { RunView } from "./run.js"
import { render, useEffect, useRef, useState } from "./vendor/libraries.js"

const { dataset } = document.documentElement

function switchTheme() {
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches
  dataset.theme = isDark ? "light" : "dark"
  localStorage.setItem("theme", dataset.theme)
}

function useAddress() {
  const [hash, setHash] = useState(location.hash)
  useEffect(() => {
    addEventListener("hashchange", () => setHash(location.hash))
    setHash(location.hash)
  }, [])
  const [run, task] = hash.slice(1).split("/")
  return { run: run || undefined, task: task || undefined }
}

/** @param {Overview["runs"][number]} run @param {boolean} isShown */
const runLink = ({ id, goal, phase, started_at, waits, has_leftovers }, isShown) =>
  h(
    "a",
    { key: id, href: `#${id}`, "aria-current": String(isShown) },
    h("span.goal", {}, firstLine(goal)),
    badge(waits ? "waiting" : phase),
    has_leftovers && badge("waiting", "work left"),
    h("small.muted", {}, when(started_at)),
  )

/** @param {Overview} overview @param {string | undefined} id @param {string | undefined} task @param {Connection} connection */
function mainView(overview, id, task, connection) {
  if (id === undefined) {
    const hint = withCode("Ask for a change in `pawl claude`, or of OpenCode's pawl agent.")
    return [h("h1", {}, "No runs yet"), muted(hint)]
  }
  if (overview.runs.some((run) => run.id === id) || overview.older.includes(id))
    return mount(RunView, { key: id, id, task, connection, folder: overview.folder })
  return [
    h("h1", {}, "This run is gone"),
    muted(`There is no run ${id} in ${overview.project}. It was pruned, or belongs to another project.`),
  ]
}

function App() {
  const [connection, address] = [useConnection(), useAddress()]
  /** @type {Loaded<Overview>} */
  const { value: overview, error } = useData("runs", connection.version)
  // With no run in the address, the page stays with the first that it has shown.
  const first = useRef(/** @type {string | undefined} */ (undefined))
  if (!address.run) first.current ??= overview?.runs[0]?.id
  const id = address.run ?? first.current
  useEffect(() => scrollTo(0, 0), [id])
  useEffect(() => {
    document.title = overview ? `${overview.project} · Pawl` : "Pawl"
  }, [overview?.project])

  const { lost } = connection
  const state = lost ? "Disconnected" : error ? "Not up to date" : overview ? "Live" : "Loading"
  const why = lost ? `${lost.why} This page is as it was at ${timeOfDay(lost.at)}.` : error
  const older = overview?.older.length
  return [
    h(
      "header",
      {},
      h(
        "button",
        { id: "skip", type: "button", onClick: () => document.querySelector("main")?.focus() },
        "Skip to the run",
      ),
      h("img", { src: "/icon.svg", alt: "", width: 24, height: 24 }),
      h("strong", {}, "Pawl"),
      h("span", { id: "project" }, overview?.project),
      h("span", { id: "connection", role: "status" }, badge(why ? "failed" : overview ? "passed" : "pending", state)),
      h("button", { type: "button", onClick: switchTheme }, "Switch theme"),
    ),
    why && h("p.outage", { role: "alert" }, withCode(why)),
    h(
      "nav",
      { id: "runs", "aria-label": "Runs" },
      overview?.runs.map((run) => runLink(run, run.id === id)),
      older ? muted(withCode(`\`pawl status --all\` lists ${count(older, "older run")} too.`)) : null,
    ),
    h(
      "main",
      { id: "main", tabindex: -1 },
      overview && mainView(overview, id, address.task, connection),
      overview && projectView(overview),
    ),
  ]
}

dataset.theme = localStorage.getItem("theme") ?? ""
render(mount(App, {}), document.body)
