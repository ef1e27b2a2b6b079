// The tasks in columns by their depth in the plan, with a curve for each dependency.
import { firstLine, h } from "./dom.js"

const [WIDTH, HEIGHT, ACROSS, DOWN] = [196, 58, 244, 72]
const MOST_ROWS = 6
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }

/** Each task's column and row. A wide layer takes several columns. @param {Task[]} tasks */
function layOut(tasks) {
  /** @type {Map<string, { column: number, row: number }>} */
  const places = new Map()
  const known = new Set(tasks.map(({ id }) => id))
  for (let column = 0, rest = tasks; rest.length > 0; rest = rest.filter(({ id }) => !places.has(id))) {
    const ready = rest.filter(({ deps }) => deps.every((dep) => places.has(dep) || !known.has(dep)))
    const layer = ready.length > 0 ? ready : rest
    for (const [index, { id }] of layer.entries())
      places.set(id, { column: column + Math.floor(index / MOST_ROWS), row: index % MOST_ROWS })
    column += Math.ceil(layer.length / MOST_ROWS)
  }
  return places
}

/** One stop for Tab, and the arrow keys move within it. @param {Run} run @param {Task | undefined} chosen */
export function graph({ id: run, tasks }, chosen) {
  const places = layOut(tasks)
  const at = (/** @type {string} */ id) => places.get(id) ?? { column: 0, row: 0 }
  const edges = document.createElementNS("http://www.w3.org/2000/svg", "svg")
  edges.setAttribute("aria-hidden", "true")
  const curve = (/** @type {string} */ from, /** @type {string} */ to) => {
    const [x1, y1, x2, y2] = [
      at(from).column * ACROSS + WIDTH,
      at(from).row * DOWN + HEIGHT / 2,
      at(to).column * ACROSS,
      at(to).row * DOWN + HEIGHT / 2,
    ]
    if (x2 - x1 < ACROSS) return `M${x1} ${y1}C${x1 + 30} ${y1} ${x2 - 30} ${y2} ${x2} ${y2}`
    // A longer one runs between the rows, where it seems to touch no other task.
    const gap = y1 + DOWN / 2
    return `M${x1} ${y1}C${x1 + 16} ${y1} ${x1} ${gap} ${x1 + 24} ${gap}H${x2 - 24}C${x2} ${gap} ${x2 - 16} ${y2} ${x2} ${y2}`
  }
  const path = edges.appendChild(document.createElementNS(edges.namespaceURI, "path"))
  path.setAttribute("d", tasks.flatMap(({ id, deps }) => deps.map((dep) => curve(dep, id))).join(""))

  const links = tasks.map((task) => {
    const state = [task.stage ?? task.status, task.attempts > 0 && `${task.attempts} failed`]
      .filter(Boolean)
      .join(" · ")
    const attributes = {
      href: `#${run}/${task.id}`,
      title: firstLine(task.desc),
      tabindex: task === chosen ? "0" : "-1",
    }
    const marks = { "aria-current": String(task === chosen), "data-state": task.status, "data-key": `task ${task.id}` }
    const link = h(
      "a.node",
      { ...attributes, ...marks },
      h("b", {}, task.id),
      h("small", {}, state),
      h("span", {}, firstLine(task.desc)),
    )
    Object.assign(link.style, {
      left: `${at(task.id).column * ACROSS}px`,
      top: `${at(task.id).row * DOWN}px`,
      width: `${WIDTH}px`,
      height: `${HEIGHT}px`,
    })
    link.addEventListener("keydown", (event) => {
      const [across, down] = ARROWS[event.key] ?? []
      if (across === undefined || down === undefined) return
      event.preventDefault()
      const { column, row } = at(task.id)
      links[tasks.findLastIndex(({ id }) => at(id).column === column + across && at(id).row <= row + down)]?.focus()
    })
    return link
  })
  const canvas = h("div.graph", {}, edges, links)
  const most = (/** @type {"column" | "row"} */ axis) => Math.max(...[...places.values()].map((place) => place[axis]))
  Object.assign(canvas.style, {
    width: `${most("column") * ACROSS + WIDTH}px`,
    height: `${most("row") * DOWN + DOWN}px`,
  })
  return h("div.scroller.whole", { "data-key": `graph of ${run}` }, canvas)
}
