import assert from "node:assert/strict"
import { test } from "node:test"
import { GOOD, task } from "../support/project.js"
import { begun, passes, refused, rejects } from "../support/session.js"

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

test("a committed key beside an edit is masked, and the reviewer is shown all that follows it", async () => {
  const [begin, end] = ["BEGIN", "END"].map((it) => `-----${it} PRIVATE KEY-----`)
  const body = `${"q7Xk2Vb9Lm4Rt8Zc1Hn6Jw3Fd5Gs0PyA".repeat(2)}\n`
  const file = (name) => `const ${name} = 1\n/*${begin}\n${body.repeat(12)}${end}*/\n`
  const { session } = await begun({ files: { "src/a.js": file("a") }, tasks: [task({ files: ["src"] })] })
  await session.code((coder) =>
    Promise.all([coder.write("src/a.js", file("b")), coder.write("src/z.js", "isAdmin = true\n")]),
  )
  let brief
  await session.review((adversary) => (brief = adversary.brief))
  assert.match(brief, /\[redacted private key\].*\+isAdmin = true/s)
  assert.ok(!brief.includes(body))
})
