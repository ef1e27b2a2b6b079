import assert from "node:assert/strict"
import { test } from "node:test"
import { setTimeout as sleep } from "node:timers/promises"
import { GOOD, task } from "../support/project.js"
import { auto, begun, refused } from "../support/session.js"

for (const [budget, cost] of [
  [{ hard_usd: 1 }, 0.6],
  [{ hard_tokens: 1500 }, 0],
]) {
  test(`past ${Object.keys(budget)} nothing goes on until the person raises it`, async () => {
    const { project, session } = await begun({ config: { budget } })
    session.answer = auto
    session.spend(cost)
    await session.code(async (coder) => {
      await coder.read("src/math.js")
      coder.spend(cost)
      assert.match(await refused(coder.read("src/math.js"), /past its hard cap/), /End your turn/)
    })
    await refused(session.code(), /past its hard cap/)
    assert.match((await session.dag("next")).next, /pawl approve` to spend as much again/)
    assert.deepEqual(
      [project.run().spend.tokens, project.task().spend.tokens, project.task().attempts],
      [2000, 1000, 0],
    )
    project.pawl("approve")
    await session.goOn()
    assert.equal(project.run().phase, "done")
  })
}

test("a dispatch's time grows with its task's score, and past it the agent is told to wrap up", async () => {
  const minutesFor = async (desc) => {
    const { project, session } = await begun({ tasks: [task({ desc })], config: { approve: { plan: false } } })
    const began = Date.now()
    await session.code()
    return Math.round((project.events("dispatched")[0].deadline - began) / 60_000)
  }
  assert.deepEqual([await minutesFor("Fix a typo"), await minutesFor("Rewrite the parser")], [30, 70])
  const { session } = await begun({ config: { limits: { minutes_per_point: 0.00001 } } })
  await session.code(async (coder) => {
    await sleep(20)
    assert.match(await refused(coder.write("src/math.js", GOOD), /time for this task is up/), /End your turn/)
  })
})
