import assert from "node:assert/strict"
import { test } from "node:test"
import { setTimeout as sleep } from "node:timers/promises"
import { PAIR } from "../support/parallel.js"
import { GOOD, task } from "../support/project.js"
import { auto, begun, opened, refused } from "../support/session.js"

const models = { cheap: "p/cheap", smart: "p/smart" }

test("past the soft cap coders get the cheap model, and reviewers keep theirs", async () => {
  const { session } = await begun({ tasks: [task({ tier: "smart" })], config: { models, budget: { soft_usd: 1 } } })
  session.spend(1.5)
  const used = []
  await session.code((coder) => used.push(coder.model) && coder.write("src/math.js", GOOD), "t1", "pawl-coder-hard")
  await session.review((adversary) => used.push(adversary.model))
  assert.deepEqual(used, ["p/cheap", "p/smart"])
})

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
    assert.match((await session.dag("next")).next, /pawl approve` to allow as much again/)
    assert.deepEqual(
      [project.run().spend.tokens, project.task().spend.tokens, project.task().attempts],
      [2000, 1000, 0],
    )
    project.pawl("approve")
    await session.goOn()
    assert.equal(project.run().phase, "done")
  })
}

test("plan approval shows an estimate from what the run's model calls have cost", async () => {
  const { session } = opened()
  await session.triage()
  session.spend(0.05)
  await session.dag("create", { tasks: PAIR })
  assert.match(session.questions[0].detail, /Rough estimate: 36 model calls, about \$1.80. The hard cap is \$50.00/)
})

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
