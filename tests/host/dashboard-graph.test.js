// The graph, measured as it is drawn.
import assert from "node:assert/strict"
import { test } from "node:test"
import { dashboard } from "../support/browser.js"
import { part } from "../support/parallel.js"
import { opened } from "../support/session.js"

/** Each task comes after up to three of the twenty before it, and the last after every tenth. */
function tangled(size) {
  const before = (index) => [89, 97, 101].map((prime) => index - 1 - (((index * 7919) % prime) % Math.min(index, 20)))
  const deps = (index) => {
    if (index === size - 1) return [...Array(index).keys()].filter((it) => it % 10 === 0)
    return index < 3 ? [] : before(index).slice(0, 1 + (index % 3))
  }
  return Array.from({ length: size }, (_, index) => part(`t${index}`, ...new Set(deps(index).map((it) => `t${it}`))))
}

/** In the page: each task's box, and each edge's straight stretches. */
function drawing() {
  const box = ({ offsetLeft: x, offsetTop: y, offsetWidth, offsetHeight }) => [x, y, x + offsetWidth, y + offsetHeight]
  const stretches = (path) => {
    const points = [...path.getAttribute("d").matchAll(/([MLQ])[^MLQ]*?([\d.]+) ([\d.]+)(?=[MLQ]|$)/g)]
    const between = (a, b) => [Math.min(a[2], b[2]), Math.min(a[3], b[3]), Math.max(a[2], b[2]), Math.max(a[3], b[3])]
    return points.flatMap((point, index) => (point[1] === "L" ? [between(points[index - 1], point)] : []))
  }
  return {
    boxes: [...document.querySelectorAll(".node")].map((it) => [it.dataset.task, box(it)]),
    edges: [...document.querySelectorAll(".edge")].map(stretches),
  }
}

/** How far two rectangles overlap across and down. It is negative where they are apart. */
const overlap = (a, b) => [0, 1].map((axis) => Math.min(a[axis + 2], b[axis + 2]) - Math.max(a[axis], b[axis]))
const touches = (a, b) => overlap(a, b).every((it) => it > -2)
const runsAlong = (a, b) => Math.max(...overlap(a, b)) > 3 && Math.min(...overlap(a, b)) > -4

for (const size of [14, 200]) {
  test(`each edge of ${size} tasks joins its own two, and no other task or edge`, async (context) => {
    const [{ project, session }, tasks] = [opened(), tangled(size)]
    await session.begin(tasks)
    const { page, isClean } = await dashboard(context, project)
    await page.locator(".node").first().waitFor()
    const { boxes, edges } = await page.evaluate(drawing)

    const touched = (edge) => boxes.filter(([, box]) => edge.some((it) => touches(it, box))).map(([id]) => id)
    assert.deepEqual(
      edges.map((edge) => touched(edge).join(" to ")).sort(),
      tasks.flatMap(({ id, deps }) => deps.map((dep) => `${dep} to ${id}`)).sort(),
    )
    const merge = (a, b) => a.some((one) => b.some((other) => runsAlong(one, other)))
    assert.deepEqual(
      edges.filter((edge, index) => edges.slice(0, index).some((other) => merge(edge, other))),
      [],
    )

    await page.locator('[data-task="t5"]').focus()
    const own = tasks.filter(({ deps }) => deps.includes("t5")).length + tasks[5].deps.length
    await page.waitForFunction(
      (own) => document.querySelectorAll('.lit [data-from="t5"], .lit [data-to="t5"]').length === own,
      own,
    )
    assert.equal(await page.locator(".lit").count(), own)

    await page.getByText("Fit all").click()
    await page.waitForFunction(() =>
      [...document.querySelectorAll(".plan")].every((it) => it.scrollWidth <= it.clientWidth + 1),
    )
    await page.locator(`g:has([data-from="t0"][data-to="t${size - 1}"])`).dispatchEvent("pointerenter")
    await page.getByText(`t${size - 1} comes after t0`).waitFor()
    assert.equal(await page.locator(".lit").count(), 1)
    isClean()
  })
}

test("it follows a run of 500 tasks, and keeps the focus and the graph's own scroll", async (context) => {
  const { project, session } = opened()
  await session.begin(
    Array.from({ length: 500 }, (_, index) => (index < 50 ? part(`t${index}`) : part(`t${index}`, `t${index - 50}`))),
  )
  const { page, isClean } = await dashboard(context, project)
  await page.locator('[data-task="t499"]').focus()
  assert.equal(await page.locator(".node").count(), 500)
  const place = () =>
    page.locator(".plan").evaluate((it) => [it.scrollLeft, it.scrollTop, document.activeElement.title])
  const before = await place()
  assert.ok(before[0] > 0 && before[1] > 0)
  project.pawl("approve")
  await page.locator('.node[data-state="running"]').first().waitFor()
  assert.deepEqual(await place(), before)
  isClean()
})
