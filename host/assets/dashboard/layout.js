// Where the graph's tasks and edges go. ELK works that out in a worker, and gives each edge a track of its own.
import { Elk } from "./vendor/libraries.js"

const [WIDTH, HEIGHT] = [184, 56]
/** Between two edges, and around a bend. */
const [GAP, RADIUS] = [10, 6]
const OPTIONS = {
  "elk.algorithm": "layered",
  "elk.direction": "RIGHT",
  "elk.edgeRouting": "ORTHOGONAL",
  "elk.aspectRatio": "2.5",
  "elk.padding": "[top=6,left=6,bottom=6,right=6]",
  "elk.spacing.nodeNode": "16",
  "elk.spacing.componentComponent": "24",
  "elk.spacing.edgeNode": "14",
  "elk.spacing.edgeEdge": String(GAP),
  "elk.layered.spacing.nodeNodeBetweenLayers": "44",
  "elk.layered.spacing.edgeNodeBetweenLayers": "18",
  "elk.layered.spacing.edgeEdgeBetweenLayers": String(GAP),
  "elk.layered.layering.strategy": "LONGEST_PATH_SOURCE",
  "elk.layered.considerModelOrder.components": "MODEL_ORDER",
  "elk.layered.thoroughness": "3",
}

/** @type {InstanceType<typeof Elk> | undefined} */
let elk

/** @typedef {{ x: number, y: number }} Point */

/** With round bends, so that a crossing can't be taken for a turn. @param {Point[]} points */
function pathThrough(points) {
  const near = (/** @type {Point} */ from, /** @type {Point} */ to) => {
    const share = Math.min(0.5, RADIUS / Math.hypot(to.x - from.x, to.y - from.y))
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`
  }
  const step = (/** @type {Point} */ point, /** @type {number} */ index) => {
    const [before, after, at] = [points[index - 1], points[index + 1], `${point.x} ${point.y}`]
    if (!before) return `M${at}`
    return after ? `L${near(point, before)}Q${at} ${near(point, after)}` : `L${at}`
  }
  return points.map(step).join("")
}

/** @param {Task[]} tasks @returns {Promise<Layout>} */
export async function layOut(tasks) {
  const known = new Set(tasks.map(({ id }) => id))
  const pairs = tasks.flatMap(({ id, deps }) => deps.filter((it) => known.has(it)).map((from) => ({ from, to: id })))
  const [leaving, arriving] = [Map.groupBy(pairs, (it) => it.from), Map.groupBy(pairs, (it) => it.to)]
  // A task with many edges grows, so that they stay apart along its side.
  const height = (/** @type {string} */ id) =>
    Math.max(HEIGHT, ...[leaving, arriving].map((side) => ((side.get(id)?.length ?? 0) + 1) * GAP))
  elk ??= new Elk({ workerUrl: "/vendor/elk-worker.js" })
  /** @type {import("elkjs").ElkNode} */
  const graph = await elk.layout({
    id: "the plan",
    layoutOptions: OPTIONS,
    children: tasks.map(({ id }) => ({ id, width: WIDTH, height: height(id) })),
    edges: pairs.map(({ from, to }) => ({ id: `${from} to ${to}`, sources: [from], targets: [to] })),
  })
  const boxes = (graph.children ?? []).map(({ id, x = 0, y = 0, width = 0, height = 0 }) => ({
    id,
    x,
    y,
    width,
    height,
  }))
  const edges = (graph.edges ?? []).map(({ sources: [from = ""], targets: [to = ""], sections = [] }) => {
    const points = sections.flatMap((it) => [it.startPoint, ...(it.bendPoints ?? []), it.endPoint])
    return { from, to, path: pathThrough(points) }
  })
  return { width: graph.width ?? 0, height: graph.height ?? 0, boxes, edges }
}
