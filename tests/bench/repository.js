// Each call of a run on a repository of 50,000 files, against `git status`. The check does nothing.
import { setTimeout as sleep } from "node:timers/promises"
import { goOffline } from "../support/embeddings.js"
import { Project, task } from "../support/project.js"
import { closeAll, passes, Session } from "../support/session.js"
import { median, race, ratio, time } from "./measure.js"

goOffline()
const file = (index) => [
  `packages/p${index % 50}/m${index % 2500}/file${index}.js`,
  `export const value${index} = ${index}\n`,
]
const project = new Project({
  files: Object.fromEntries(Array.from({ length: 50_000 }, (_, index) => file(index))),
  commit: false,
})
project.git("config", "gc.auto", "0")
project.commit("start")
project.git("gc", "--quiet")
// Until the index is older than every file, git reads each of them again.
await sleep(2000)
const { status } = await race(10, { status: () => project.git("status", "--porcelain") })

for (const isolation of ["none", "worktree"]) {
  project.configure({ isolation, checks: { test: "true" }, approve: { merge: false } })
  project.commit(isolation)
  const [session, times] = [new Session(project), {}]
  const timed = async (name, work) => {
    times[name] = [...(times[name] ?? []), await time(work)]
  }
  for (let round = 0; round < 3; round++) {
    await timed("the person's message", () => session.say("Add subtract"))
    await timed("triage with no files", () => session.triage("Add subtract", []))
    await timed("triage", () => session.triage())
    await timed("create", () => session.dag("create", { tasks: [task()] }))
    for (const agent of ["coder", "adversary"]) {
      let mark = performance.now()
      const lap = (name) => {
        times[name] = [...(times[name] ?? []), performance.now() - mark]
      }
      await session.dispatch(`pawl-${agent}`, "t1: go", async (child) => {
        lap(`dispatching the ${agent}`)
        if (agent === "adversary") await passes(child)
        else {
          await child.write("src/math.js", `export const ${isolation} = ${round}\n`)
          await timed("a coder's command", () => child.sh("true"))
        }
        mark = performance.now()
      })
      lap(`the ${agent}'s return`)
    }
    await timed("a late gate", () => session.gate())
    await timed("a late complete", () => session.complete())
    if (project.run().phase !== "done") throw new Error(project.pawl("status"))
    project.commit("round")
    await sleep(isolation === "none" ? 1000 : 5000)
  }
  if (isolation === "worktree")
    ratio("worktree: the first dispatch of all / git status", times["dispatching the coder"][0], status)
  for (const [name, all] of Object.entries(times))
    ratio(
      `${isolation === "none" ? "in place" : "worktree"}: ${name} / git status`,
      median(all),
      status,
      isolation === "none" ? 4 : 6,
    )
}
closeAll()
