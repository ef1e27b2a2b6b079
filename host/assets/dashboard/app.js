// Keeps the page in step with the store and with the address, `#RUN/TASK`.
import { badge, firstLine, get, h, nodes } from "./dom.js"
import { runView } from "./run.js"

const POLL_MILLIS = 1000
const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id))
const keyed = () => [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-key]"))]

/** Draws again, and keeps the focus, what is unfolded and how far each part is scrolled. @param {() => void} draw */
function keepingPlace(draw) {
  const placeOf = (/** @type {HTMLElement} */ it) => ({
    left: it.scrollLeft,
    top: it.scrollTop,
    open: it.hasAttribute("open"),
    focused: it === document.activeElement,
  })
  const places = new Map(keyed().map((element) => [element.dataset.key, placeOf(element)]))
  draw()
  for (const element of keyed()) {
    const place = places.get(element.dataset.key)
    if (!place) continue
    if (element instanceof HTMLDetailsElement) element.open = place.open
    if (place.left || place.top) element.scrollTo(place.left, place.top)
    if (place.focused) element.focus({ preventScroll: true })
  }
}

/** @param {Overview["runs"][number]} run @param {boolean} isShown */
function runLink({ id, goal, phase, started_at, waits }, isShown) {
  const when = new Date(started_at).toLocaleString([], {
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
  })
  const state = badge(waits ? "waiting" : phase)
  return h(
    "a",
    { href: `#${id}`, "aria-current": String(isShown), "data-key": `run ${id}` },
    h("span.goal", {}, firstLine(goal)),
    state,
    h("small.muted", {}, when),
  )
}

let drawn = ""
async function refresh() {
  const address = location.hash
  const state = `${await get("version")} ${address}`
  if (state === drawn) return
  /** @type {Overview} */
  const { project, runs, insights } = await get("runs")
  const [wanted, task] = address.slice(1).split("/")
  const id = (runs.find((run) => run.id === wanted) ?? runs[0])?.id
  const empty = [
    h("h1", {}, "No runs yet"),
    h("p.muted", {}, "Ask for a change in `pawl claude`, or of OpenCode's pawl agent."),
  ]
  const view = id ? runView(await get(`runs/${id}`), task, insights) : empty
  if (address !== location.hash) return
  drawn = state
  document.title = `${project} · Pawl`
  byId("project").textContent = project
  keepingPlace(() => {
    byId("runs").replaceChildren(...runs.map((run) => runLink(run, run.id === id)))
    byId("main").replaceChildren(...nodes(view))
  })
}

async function update() {
  const trouble = await refresh().catch((/** @type {Error} */ error) => `Not up to date: ${error.message}`)
  if (byId("connection").textContent !== (trouble ?? "Live")) byId("connection").textContent = trouble ?? "Live"
}

const { dataset } = document.documentElement
dataset.theme = localStorage.getItem("theme") ?? ""
byId("theme").addEventListener("click", () => {
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches
  dataset.theme = isDark ? "light" : "dark"
  localStorage.setItem("theme", dataset.theme)
})
byId("skip").addEventListener("click", () => byId("main").focus())
addEventListener("hashchange", update)

async function poll() {
  await update()
  setTimeout(poll, POLL_MILLIS)
}
poll()
