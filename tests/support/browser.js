// Headless Chromium, and a project's dashboard in it.
import assert from "node:assert/strict"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { chromium } from "playwright-core"

const NAMES = ["chromium", "chromium-browser", "google-chrome"]
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
]

export async function newPage(context, options) {
  const found = process.env.PATH.split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)))
  const browser = await chromium.launch({
    executablePath: process.env.PAWL_CHROMIUM ?? found.find(existsSync),
    args: FLAGS,
  })
  context.after(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options })
  page.setDefaultTimeout(90_000)
  return page
}

export async function serveDashboard(context, project, port = "0") {
  const server = project.start("dashboard", "--json", "--port", port)
  context.after(() => server.kill("SIGKILL"))
  return { server, url: JSON.parse(await once(server.stdout, "data")).url }
}

/** `isClean` fails where the page has had an error, or has asked anyone else for anything. */
export async function dashboard(context, project, options) {
  const [served, page, troubles] = await Promise.all([serveDashboard(context, project), newPage(context, options), []])
  const { url, server } = served
  page.on("pageerror", (error) => troubles.push(error.message))
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()))
  page.on("request", (request) => request.url().startsWith(url) || troubles.push(request.url()))
  await page.goto(url)
  const part = (name) => page.getByRole("region", { name, exact: true })
  return { page, part, url, server, isClean: () => assert.deepEqual(troubles, []) }
}

/** The text of each cell of a table's body. */
export async function cellsOf(table) {
  await table.waitFor()
  return table.locator("tbody tr").evaluateAll((rows) => rows.map((row) => [...row.cells].map((it) => it.textContent)))
}
