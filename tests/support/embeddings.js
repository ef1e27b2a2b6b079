// The real embedding model, which is downloaded once and then shared by all tests.
import { mkdirSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { cache } from "./places.js"
import { Project } from "./project.js"

const links = ["models", "runtime", "subjects"].map((name) => [
  join(cache, "data/pawl", name),
  join(process.env.XDG_DATA_HOME, "pawl", name),
])

export function goOffline() {
  process.env.HF_HUB_OFFLINE = "1"
  for (const [, link] of links) rmSync(link, { force: true })
}

export function goOnline() {
  goOffline()
  delete process.env.HF_HUB_OFFLINE
  mkdirSync(join(process.env.XDG_DATA_HOME, "pawl"), { recursive: true })
  for (const [shared, link] of links) {
    mkdirSync(shared, { recursive: true })
    symlinkSync(shared, link)
  }
  const { warning } = new Project().call("memory", {
    action: "store",
    content: "The command line waits for a download.",
  })
  if (warning) throw new Error(warning)
}
