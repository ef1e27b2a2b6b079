import assert from "node:assert/strict"
import { test } from "node:test"
import { IN_PLACE, task } from "../support/project.js"
import { begun, eachItsOwn } from "../support/session.js"

test("a task that is tried again owes nothing for strays that another task has taken through review", async () => {
  const tasks = [task(), task({ id: "t2", files: ["src/other.js"] })]
  const { project, session } = await begun({ tasks, config: IN_PLACE })
  assert.match(await session.code((coder) => coder.sh("echo more >> README.md")), /Stray edits.*README.md/)
  await session.dag("fail", { task_id: "t1" })
  await session.code(eachItsOwn, "t2")
  await session.review(undefined, "t2")
  await session.gate("t2")
  await session.complete("t2")

  await session.dag("replan", { tasks: [task()] })
  assert.match(await session.code(), /t1 changed src\/math.js\. Checks/)
  assert.match(project.read("README.md"), /more/)
})

test("a task that is put back behind another goes on from that one's result", async () => {
  const second = task({ id: "t2", files: ["src/other.js"] })
  const { project, session } = await begun({ tasks: [task(), second], config: IN_PLACE })
  await session.code((coder) => coder.sh("echo more >> README.md"))
  const reply = await session.dag("replan", { tasks: [task({ deps: ["t2"] })] })
  const briefs = []
  const coder = (agent) => {
    briefs.push([agent.task, agent.brief.includes("Unreviewed edits from before")])
    return eachItsOwn(agent)
  }
  await session.follow(reply, { coder })
  assert.deepEqual(briefs, [
    ["t2", true],
    ["t1", false],
  ])
  assert.equal(project.run().phase, "done")
  assert.deepEqual(
    project.events("observed").flatMap(({ theirs }) => theirs),
    [],
  )
})
