// What the dashboard tells of a run and of the project. Its other tests are in `dashboard-*.test.js`.
import assert from "node:assert/strict"
import { Agent, request } from "node:http"
import { test } from "node:test"
import { cellsOf, dashboard, serveDashboard } from "../support/browser.js"
import { ownFile, PAIR } from "../support/parallel.js"
import { GOOD, Project, task } from "../support/project.js"
import { begun, opened, Session, writes } from "../support/session.js"
import { eventful, MARKUP } from "../support/story.js"

/** Fails unless the page has each line of `pawl status` below the tasks, and each command names the run. */
async function saysAllOfStatus(page, project) {
  const { id, tasks } = project.run()
  const isTask = (line) => tasks.some((it) => new RegExp(`^[ └]*${it.id} +${it.status}`).test(line))
  const lines = project.pawl("status", "--all").trim().split("\n").slice(1)
  await page.locator(".waiting").first().waitFor()
  const shown = (await page.locator("main").textContent()).replaceAll(` --run ${id}`, "")
  for (const line of lines.filter((it) => !isTask(it)))
    assert.ok(shown.includes(line.trim().replace(/`|^Waiting for you: /g, "")), line)
  for (const command of await page.locator(".commands code").allTextContents()) assert.ok(command.includes(id), command)
  return shown
}

test("a run is shown with its markup as text, by keyboard, in light and dark", async (context) => {
  const { project } = await eventful()
  const { page, part, isClean } = await dashboard(context, project, { colorScheme: "dark" })
  await page.locator(".node").first().waitFor()
  assert.equal(await page.locator("h1").textContent(), MARKUP)
  assert.match(await page.locator("h1 + p").textContent(), / · OpenCode · /)
  await page.getByText("Attempt 1").click()
  assert.match(await page.getByLabel("output of test in attempt 1").textContent(), /<img src=x.*FAIL: a bug is left/s)
  await page.locator(".added", { hasText: "// BUG <img" }).waitFor()

  await page.getByRole("button", { name: "Tasks" }).focus()
  for (const key of ["Enter", "Tab", "ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key)
  await part("Task d").getByRole("link", { name: "b" }).press("Enter")
  await page.locator("#task-b:focus").waitFor()
  await part("Task b").locator("summary").first().press("Enter")
  assert.equal(await part("Task b").locator(".line + .finding").first().textContent(), `Reviewer: ${MARKUP}`)

  assert.match(await page.getByLabel("refusals").textContent(), /pawl-coder.*push/)
  assert.deepEqual(
    [await page.locator(".bar").count(), await page.locator("main img").count(), await page.evaluate("window.hit")],
    [11, 0, undefined],
  )
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor")
  assert.equal(await background(), "rgb(15, 18, 24)")
  await page.getByText("Switch theme").click()
  assert.equal(await background(), "rgb(245, 246, 249)")

  await page.setViewportSize({ width: 390, height: 800 })
  const cutOff = (all) =>
    all.filter((it) => it.getBoundingClientRect().right > 390 || it.scrollWidth > it.clientWidth + 1)
  assert.deepEqual(await page.locator("td, .line, .finding").evaluateAll(cutOff), [])
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 390)
  const label = (cell) => getComputedStyle(cell, "::before").content
  assert.equal(await page.getByLabel("refusals").locator("td").last().evaluate(label), '"Why"')
  isClean()
})

test("its figures are those of `pawl insights`, beside what was caught", async (context) => {
  const { project, session } = await eventful()
  const { page, part } = await dashboard(context, project)
  await part("Caught in this project, over 1 run").getByText("$4.00").waitFor()
  await session.say("What does add do?")
  await session.spend(0.125, 1000, "p/large")
  const figures = part("Caught in this project, over 1 run").locator(".figures div")
  await figures.getByText("$4.13").waitFor()
  assert.deepEqual(await figures.allTextContents(), [
    "Red checks1",
    "Hidden tests0",
    "Failed reviews1",
    "Refused commands1",
    "Other faults0",
    "Total cost$4.13",
  ])
  const [totals, byModel] = project.pawl("insights").split("\n\n")
  assert.match(
    totals,
    /for \$4\.13 .*\nCaught: 1 red check, 0 changes that hid tests, 1 failed review, 1 refused command/,
  )
  const rows = await cellsOf(page.getByLabel("results by model"))
  const inOrder = ([name, as, calls, rate, errors, ...rest]) => [name, as, calls, errors, rate, ...rest].join(" ")
  assert.deepEqual(
    rows.map((row) => inOrder(row).replaceAll("–", "-")),
    byModel.replace(/ +/g, " ").split("\n").slice(1),
  )
  assert.deepEqual(rows.at(-1).slice(0, 2), ["p/large", "orchestrator"])
})

test("with two runs waiting, a copied command acts on the one that is shown", async (context) => {
  const { project, session } = opened()
  await session.begin([task({ weakens: ["src/math.js"] })])
  const { id } = project.run()
  const { page, url } = await dashboard(context, project, { permissions: ["clipboard-read", "clipboard-write"] })
  assert.match(await saysAllOfStatus(page, project), /MAY WEAKEN src\/math.js/)
  await new Session(project).begin(PAIR, "Add two files")
  assert.match(project.run().waiting[0].commands[0], /^`pawl approve --run \w+`/)

  await page.goto(`${url}#${id}`)
  await page.getByLabel("Copy: pawl abort").click()
  project.pawl(...(await page.evaluate("navigator.clipboard.readText()")).split(" ").slice(1))
  assert.deepEqual(
    project.runs().map((it) => it.phase),
    ["awaiting_plan_approval", "aborted"],
  )
})

test("a run that has ended tells of work that is unlanded or unreviewed", async (context) => {
  const unlanded = await begun({ tasks: PAIR, config: { approve: { plan: false } } })
  await unlanded.session.follow(unlanded.reply, { coder: ownFile })
  const { page } = await dashboard(context, unlanded.project)
  assert.match(await saysAllOfStatus(page, unlanded.project), /Checks on the combined result: test passed/)
  unlanded.project.pawl("reject")
  await page.getByText("work left").waitFor()
  await page.getByText("Waiting for you").waitFor({ state: "detached" })
  assert.match(await saysAllOfStatus(page, unlanded.project), /not in your files.*git log -p refs\/pawl/)

  const { project, session } = await begun()
  await session.code(writes(GOOD))
  project.pawl("abort")
  await page.goto((await serveDashboard(context, project)).url)
  assert.match(await saysAllOfStatus(page, project), /t1 are in your files, and were never reviewed/)
  const revert = await page.locator("code", { hasText: "pawl revert" }).textContent()
  await session.begin([task({ files: ["src/other.js"] }), ...PAIR], "Change other")
  assert.ok(project.pawl("status").includes(`\`${revert}\``))
  project.pawl(...revert.split(" ").slice(1))
  assert.equal(project.git("status", "--short"), "")
})

test("it answers only reads, and only to its own name", async (context) => {
  const url = new URL((await serveDashboard(context, new Project())).url)
  const status = (options) =>
    new Promise((done) => request(url, options, (response) => done(response.resume().statusCode)).end())
  const asked = [
    {},
    { headers: { host: `localhost:${url.port}` } },
    { headers: { host: `other.example:${url.port}` } },
    { headers: { host: `other.example:${url.port}` }, path: "/api/tree" },
    { method: "POST" },
    { path: "/../pawl.json" },
  ]
  assert.equal(url.hostname, "127.0.0.1")
  assert.deepEqual(await Promise.all(asked.map(status)), [200, 200, 403, 403, 405, 404])
})

test("it answers each of many connections that open at once and stay open", { timeout: 90_000 }, async (context) => {
  const { url } = await serveDashboard(context, new Project())
  const agent = new Agent({ keepAlive: true, timeout: 600_000 })
  context.after(() => agent.destroy())
  const status = () => new Promise((done) => request(url, { agent }, (it) => done(it.resume().statusCode)).end())
  assert.deepEqual(await Promise.all(Array.from({ length: 60 }, status)), Array(60).fill(200))
})
