import assert from "node:assert/strict"
import { test } from "node:test"
import { GOOD, task } from "../support/project.js"
import { begun, passes, refused, rejects, writes } from "../support/session.js"

const RISKY = { request: "Rewrite the auth database schema for security", config: { approve: { plan: false } } }

for (const [verdicts, decision] of [
  [[passes, rejects, passes], "pass"],
  [[rejects, passes, rejects], "retry"],
]) {
  test(`score 13 gets three reviewers who can't see each other, and two decide: ${decision}`, async () => {
    const { project, session } = await begun(RISKY)
    assert.match(await session.code(), /Dispatch in parallel (.*pawl-adversary){3}/)
    for (const [seat, verdict] of verdicts.entries()) {
      if (seat > 0) await refused(session.gate(), /no deciding verdict/)
      const result = await session.review(async (adversary) => {
        assert.doesNotMatch(adversary.brief, /NaN|Fine/)
        await refused(adversary.read(".pawl/debug.jsonl"), /does not read Pawl's records/)
        await refused(adversary.sh("grep passed .pawl/debug.jsonl"), /does not read Pawl's records/)
        await verdict(adversary)
        return "My own words"
      })
      assert.equal(result.includes("My own words"), seat === 2)
    }
    await refused(session.review(), /all the reviewers|needs a coder first/)
    assert.deepEqual(
      [(await session.gate()).decision, project.task().attempts],
      [decision, decision === "pass" ? 0 : 1],
    )
  })
}

test("with the panel off, score 13 gets one reviewer", async () => {
  const { session } = await begun({ ...RISKY, config: { ...RISKY.config, review: { panel: false } } })
  await session.code()
  await session.review()
  assert.equal((await session.gate()).decision, "pass")
})

test("with always_adversary off, only a small, safe change passes on its checks", async () => {
  const review = { always_adversary: false }
  const { project, session, reply } = await begun({ config: { review } })
  await session.follow(reply, { adversary: assert.fail })
  assert.equal(project.run().phase, "done")
  for (const [config, path, text] of [
    [{ review, checks: {} }, "src/math.js", GOOD],
    [{ review }, "src/auth.js", GOOD],
    [{ review }, "src/math.js", GOOD.repeat(200)],
  ]) {
    const { session } = await begun({ config, tasks: [task({ files: [path] })] })
    assert.match(await session.code(writes(text, path)), /Next: Dispatch the subagent pawl-adversary/)
  }
})

test("when retries run out, status holds both sides of the dispute", async () => {
  const { project, session, reply } = await begun({ config: { limits: { max_review_retries: 2, escalation: "user" } } })
  let attempt = 0
  const coder = async (agent) => {
    await agent.write("src/math.js", `${GOOD}// ${++attempt}\n`)
    return attempt === 1 ? "Added it." : "NaN is the caller's business."
  }
  await session.follow(reply, { coder, adversary: rejects })
  const sides =
    /Waiting for you[\s\S]*math.js:2: NaN slips by[\s\S]*the caller's business[\s\S]*math.js \(\+2 -0\).*pawl diff t1/
  assert.match(project.pawl("status"), sides)
  assert.match(session.questions[0].detail, /NaN slips by[\s\S]*the caller's business/)
})

test("an orchestrator that stops early is reminded twice in a row at most, without the person's words", async () => {
  const { session } = await begun()
  assert.match(
    await session.idle(),
    /not finished.*\nNext: Dispatch the subagent pawl-coder with description "t1: code"$/,
  )
  assert.ok(await session.idle())
  assert.equal(await session.idle(), undefined)
  await session.code()
  await session.follow(await session.idle())
  assert.equal(await session.idle(), undefined)
})

test("there is no reminder while the run waits for the person", async () => {
  const { session } = await begun()
  await session.code((coder) => coder.blocked("No key"))
  assert.equal(await session.idle(), undefined)
})
