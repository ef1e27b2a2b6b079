import assert from "node:assert/strict"
import { test } from "node:test"
import { ASSISTANTS } from "../support/assistants.js"
import { bash, follow, gate, passing, triage, write } from "../support/model.js"
import { BAD, GOOD } from "../support/project.js"

async function* obedient() {
  return yield* follow(yield triage())
}

for (const kind of ASSISTANTS) {
  test(`${kind.name}: a model that only follows the next step finishes in three calls`, async () => {
    const assistant = await kind.with({
      pawl: obedient,
      async *coder() {
        yield write("src/math.js", GOOD)
        assert.match(yield bash("echo agent=$PAWL_AGENT"), /agent=pawl/)
      },
      adversary: passing,
    })
    const { project, model } = assistant
    const before = project.gitState()
    await assistant.run("Add subtract")
    assert.equal(project.run().phase, "done")
    assert.equal(project.read("src/math.js"), GOOD)
    assert.deepEqual(project.gitState(), before)
    assert.equal(model.calls.filter(({ agent }) => agent === "pawl").length, 3)
    assert.match(model.calls.at(-1).result, /The run is done\.\nNext: Stop and tell the person what changed/)
    const models = Object.fromEntries(model.requests.map(({ agent, model }) => [agent, model]))
    const { smart, cheap } = assistant.models
    assert.deepEqual(models, { pawl: smart, "pawl-coder": cheap, "pawl-adversary": smart })
  })

  test(`${kind.name}: a red check and a failed review each lead to a retry that knows why`, async () => {
    const briefs = []
    let reviews = 0
    const assistant = await kind.with({
      pawl: obedient,
      async *coder({ prompt }) {
        briefs.push(prompt)
        yield ["read", { filePath: "src/math.js" }]
        yield write("src/math.js", [BAD, GOOD, `${GOOD}// Checked for NaN.\n`][briefs.length - 1])
      },
      async *adversary({ prompt }) {
        assert.match(prompt, /^\+export const subtract = \(a, b\) => a - b$/m)
        const findings = [{ file: "src/math.js", line: 2, issue: "NaN slips by" }]
        yield gate("t1", { action: "verdict", passed: ++reviews > 1, summary: "Read it.", findings })
      },
    })
    await assistant.run("Add subtract")
    assert.equal(assistant.project.run().phase, "done")
    assert.deepEqual([assistant.project.task().attempts, reviews], [2, 2])
    assert.match(briefs[1], /FAIL: a bug is left/)
    assert.match(briefs[2], /src\/math.js:2: NaN slips by/)
  })
}
