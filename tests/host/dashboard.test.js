import assert from "node:assert/strict"
import { request } from "node:http"
import { test } from "node:test"
import { dashboard, serveDashboard } from "../support/browser.js"
import { ownFile, part } from "../support/parallel.js"
import { Project } from "../support/project.js"
import { opened } from "../support/session.js"
import { eventful, MARKUP } from "../support/story.js"

test("a run is shown with its markup as text, by keyboard, in light and dark", async (context) => {
  const { project } = await eventful()
  const { page, isClean } = await dashboard(context, project, { colorScheme: "dark" })
  assert.equal(await page.locator("h1").textContent(), MARKUP)
  assert.match(await page.locator("h1 + p").textContent(), / · OpenCode · /)
  await page.getByText("Attempt 1").click()
  assert.match(await page.getByLabel("output of test in attempt 1").textContent(), /<img src=x.*FAIL: a bug is left/s)
  await page.locator(".added", { hasText: "// BUG <img" }).waitFor()
  await page.locator("#skip").focus()
  for (const key of ["Enter", "Tab", "ArrowRight", "Enter"]) await page.keyboard.press(key)
  await page.getByRole("heading", { name: "Task b" }).waitFor()
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key)
  assert.equal(await page.locator("details[open] li").textContent(), `src/b.js:1 ${MARKUP}`)
  assert.match(await page.getByLabel("refusals").textContent(), /pawl-coder.*push/)
  assert.match(await page.getByLabel("results by model").textContent(), /p\/smallcoder650% of 4/)
  assert.deepEqual(
    [await page.locator(".bar").count(), await page.locator("main img").count(), await page.evaluate("window.hit")],
    [11, 0, undefined],
  )
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor")
  assert.equal(await background(), "rgb(15, 18, 24)")
  await page.getByText("Switch theme").click()
  assert.equal(await background(), "rgb(245, 246, 249)")
  isClean()
})

test("it follows a run of 500 tasks from before it starts, and keeps the focus", async (context) => {
  const { project, session } = opened()
  const { page, isClean } = await dashboard(context, project)
  await page.getByText("No runs yet").waitFor()
  await session.begin(
    Array.from({ length: 500 }, (_, index) => (index < 50 ? part(`t${index}`) : part(`t${index}`, `t${index - 50}`))),
  )
  await page.getByText("pawl approve", { exact: true }).waitFor()
  assert.equal(await page.locator(".node").count(), 500)
  await page.locator('[data-key="task t499"]').focus()
  project.pawl("approve")
  await session.code(ownFile, "t0")
  await session.review(undefined, "t0")
  await session.gate("t0")
  await session.complete("t0")
  await page.getByText("1 of 500").waitFor()
  assert.equal(await page.evaluate("document.activeElement.dataset.key"), "task t499")
  isClean()
})

test("it answers only reads, and only to its own name", async (context) => {
  const url = new URL(await serveDashboard(context, new Project()))
  const status = (options) =>
    new Promise((done) => request(url, options, (response) => done(response.resume().statusCode)).end())
  const asked = [
    {},
    { headers: { host: `localhost:${url.port}` } },
    { headers: { host: `other.example:${url.port}` } },
    { method: "POST" },
    { path: "/../pawl.json" },
  ]
  assert.deepEqual([url.hostname, await Promise.all(asked.map(status))], ["127.0.0.1", [200, 200, 403, 405, 404]])
})
