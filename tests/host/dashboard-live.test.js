// The dashboard while things happen: to the run, to the project, and to its own server.
import assert from "node:assert/strict"
import { test } from "node:test"
import { dashboard, serveDashboard } from "../support/browser.js"
import { DIAMOND, fileOf, UNASKED } from "../support/parallel.js"
import { task, until } from "../support/project.js"
import { begun, opened, Session } from "../support/session.js"

test("an update keeps the run, the task, the scroll, the focus and the selection", async (context) => {
  const { project, session } = opened({ config: UNASKED })
  const { page, part, isClean } = await dashboard(context, project)
  await page.getByText("No runs yet").waitFor()
  await session.begin(DIAMOND, "Add four files")
  await part("Task a").waitFor()
  const long = Array.from({ length: 200 }, (_, index) => `export const a${index} = ${index}\n`).join("")
  await session.code((coder) => coder.write(fileOf("a"), long), "a")

  const line = part("The run's change").locator(".line", { hasText: "a120 = 120" })
  await line.waitFor()
  await part("The run's change").locator("summary").first().focus()
  await line.selectText()
  await line.evaluate((it) => it.scrollIntoView({ block: "center" }))
  // The browser keeps a place to the pixel, and a line may lie between two.
  const { y } = await line.boundingBox()
  assert.ok(y > 100 && y < 800)
  const place = async () => [
    Math.abs((await line.boundingBox()).y - y) < 2,
    await page.evaluate("[String(getSelection()).trim(), document.activeElement.firstChild.textContent]"),
    await page.locator("h1, #task-a h2").allTextContents(),
  ]
  const before = await place()
  assert.deepEqual(before.slice(1), [
    ["export const a120 = 120", "src/a.js"],
    ["Add four files", "Task a"],
  ])

  await page.getByText("a has not passed").waitFor()
  await session.review(undefined, "a")
  await page.getByText("a has not passed").waitFor({ state: "detached" })
  assert.deepEqual(await place(), before)

  await session.code((coder) => coder.write(fileOf("b"), long.replaceAll("const a", "const b")), "b")
  await session.review(undefined, "b")
  await new Session(project).begin([task()], "Something else")
  await part("The run's change").getByText("src/b.js").waitFor()
  await page.locator("#runs").getByText("Something else").waitFor()
  assert.deepEqual(await place(), before)
  isClean()
})

test("a bookmark to a task or a run that is gone says so", async (context) => {
  const { project, session, reply } = await begun()
  await session.follow(reply)
  const { id } = project.run()
  await session.begin([task({ files: ["src/other.js"] })], "Change other")
  const { page, part, url, isClean } = await dashboard(context, project)
  await page.goto(`${url}#${id}/t9`)
  assert.match(await part("This task is gone").textContent(), /no task t9 in this run/)
  assert.equal(await page.locator('.node[aria-current="true"]').count(), 0)
  isClean()

  project.pawl("prune", "--keep", "1")
  await page.getByRole("heading", { name: "This run is gone" }).waitFor()
  assert.equal(await page.locator(".node").count(), 0)
})

test("the clock runs with the run, and the page says when its server is gone or hangs", async (context) => {
  const { project } = await begun()
  const { page, part, url, server } = await dashboard(context, project)
  const clock = () => page.locator(".figures div", { hasText: "Time" }).textContent()
  const says = (state) => page.getByRole("status").getByText(state).waitFor()
  const first = await clock()
  await until(async () => (await clock()) !== first)
  await says("Live")

  server.kill("SIGSTOP")
  await says("Disconnected")
  server.kill("SIGCONT")
  await says("Live")
  server.kill()
  await says("Disconnected")
  assert.match(await page.getByRole("alert").textContent(), /pawl dashboard has stopped.*as it was at/)
  await part("Your files now").getByText("unknown").waitFor()

  project.pawl("abort")
  await serveDashboard(context, project, new URL(url).port)
  await page.locator("main").getByText("aborted", { exact: true }).waitFor()
  await says("Live")
})
