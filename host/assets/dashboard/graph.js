// The plan as a graph. The edge under the pointer stands out, or else those of the task that is pointed at or chosen.
import { address, h, muted, trouble } from "./dom.js"
import { firstLine } from "./format.js"
import { layOut } from "./layout.js"
import { useEffect, useRef, useState } from "./vendor/libraries.js"

/** Up to this many need no help in reading. */
const FEW_TASKS = 4

/** The last layout stays until the next one is ready. @param {Task[]} tasks */
function useLayout(tasks) {
  const [laid, setLaid] = useState(/** @type {Loaded<Layout>} */ ({}))
  const shape = JSON.stringify(tasks.map(({ id, deps }) => [id, deps]))
  useEffect(() => {
    layOut(tasks).then(
      (value) => setLaid({ value }),
      (error) => setLaid({ error: `The graph can't be laid out: ${error.message}` }),
    )
  }, [shape])
  return laid
}

/** Up and down go through every task, column by column. Left and right follow an edge. @param {Layout} layout @param {Box} box @param {string} key */
function neighbour({ boxes, edges }, box, key) {
  const inOrder = boxes.toSorted((a, b) => a.x - b.x || a.y - b.y)
  if (key === "ArrowUp") return inOrder[inOrder.indexOf(box) - 1]
  if (key === "ArrowDown") return inOrder[inOrder.indexOf(box) + 1]
  const ends = edges.map(({ from, to }) => (key === "ArrowRight" ? from === box.id && to : to === box.id && from))
  const distance = (/** @type {Box} */ { x, y }) => Math.hypot(x - box.x, y - box.y)
  return boxes.filter(({ id }) => ends.includes(id)).sort((a, b) => distance(a) - distance(b))[0]
}

/** @param {Layout} layout @param {Edge[]} lit @param {(edge?: Edge) => void} point */
function edgesView({ width, height, edges }, lit, point) {
  const arrow = (/** @type {string} */ id) => {
    const shape = { id, markerWidth: 8, markerHeight: 8, refX: 8, refY: 4, markerUnits: "userSpaceOnUse" }
    return h("marker", shape, h("polygon", { points: "0,0 8,4 0,8" }))
  }
  // Each has a border in the page's colour, so that it is seen to pass over another.
  const edge = (/** @type {Edge} */ it) =>
    h(
      lit.includes(it) ? "g.lit" : "g",
      { key: `${it.from} ${it.to}`, onPointerEnter: () => point(it), onPointerLeave: () => point() },
      h("path.border", { d: it.path }),
      h("path.edge", { d: it.path, "data-from": it.from, "data-to": it.to }),
    )
  return h("svg", { width, height, "aria-hidden": "true" }, arrow("arrow"), arrow("lit-arrow"), edges.map(edge))
}

/** One stop for Tab, and the arrow keys move within it. @param {{ run: Run, chosen: string | undefined }} props */
export function Graph({ run, chosen }) {
  const { value: layout, error } = useLayout(run.tasks)
  const [pointed, setPointed] = useState(/** @type {string | undefined} */ (undefined))
  const [traced, setTraced] = useState(/** @type {Edge | undefined} */ (undefined))
  const [zoom, setZoom] = useState(1)
  const frame = useRef(/** @type {HTMLElement | null} */ (null))
  useEffect(() => {
    const [box, view] = [layout?.boxes.find(({ id }) => id === chosen), frame.current]
    if (!box || !view || zoom < 1 || view.contains(document.activeElement)) return
    view.scrollTo(box.x - (view.clientWidth - box.width) / 2, box.y - (view.clientHeight - box.height) / 2)
  }, [Boolean(layout), chosen, zoom])
  if (!layout) return trouble(error) ?? muted("Laying out the graph…")

  const tasks = new Map(run.tasks.map((task) => [task.id, task]))
  const boxes = layout.boxes.filter(({ id }) => tasks.has(id))
  const stop = tasks.has(chosen ?? "") ? chosen : boxes[0]?.id
  const isOwn = (/** @type {Edge} */ { from, to }) => [from, to].includes(pointed ?? chosen ?? "")
  const lit = traced ? [traced] : layout.edges.filter(isOwn)
  const linked = new Set(lit.flatMap(({ from, to }) => [from, to]))
  const move = (/** @type {KeyboardEvent} */ event, /** @type {Box} */ box) => {
    if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return
    event.preventDefault()
    const next = neighbour(layout, box, event.key)
    const links = /** @type {NodeListOf<HTMLElement> | undefined} */ (frame.current?.querySelectorAll(".node"))
    if (next) links?.[boxes.indexOf(next)]?.focus()
  }
  const node = (/** @type {Box} */ box) => {
    const { id, status, stage, attempts, desc, deps } = /** @type {Task} */ (tasks.get(box.id))
    const [point, leave] = [() => setPointed(id), () => setPointed(undefined)]
    const attributes = {
      key: id,
      href: address(run.id, id),
      title: [`${id}: ${firstLine(desc)}`, deps.length > 0 && `After ${deps.join(", ")}`].filter(Boolean).join("\n"),
      tabindex: id === stop ? 0 : -1,
      "aria-current": String(id === chosen),
      "data-state": status,
      "data-task": id,
      style: { left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${box.height}px` },
      onKeyDown: (/** @type {KeyboardEvent} */ event) => move(event, box),
      onPointerEnter: point,
      onFocus: point,
      onPointerLeave: leave,
      onBlur: leave,
    }
    const state = [stage ?? status, attempts > 0 && `${attempts} failed`].filter(Boolean).join(" · ")
    const label = h("div", {}, h("b", {}, id), h("small", {}, state), h("span", {}, firstLine(desc)))
    return h(linked.has(id) ? "a.node.linked" : "a.node", attributes, label)
  }
  const { clientWidth = layout.width, clientHeight = layout.height } = frame.current ?? {}
  const toggleZoom = () => setZoom(zoom < 1 ? 1 : Math.min(1, clientWidth / layout.width, clientHeight / layout.height))
  const style = { width: `${layout.width}px`, height: `${layout.height}px`, zoom: String(zoom) }
  const canvas = h("div.graph", { style }, edgesView(layout, lit, setTraced), boxes.map(node))
  const caption = traced ? `${traced.to} comes after ${traced.from}` : "An arrow leads to a task that comes after."
  return [
    h("div.scroller.plan", { ref: frame }, canvas),
    boxes.length > FEW_TASKS &&
      muted(h("button", { type: "button", onClick: toggleZoom }, zoom < 1 ? "Full size" : "Fit all"), ` ${caption}`),
  ]
}
