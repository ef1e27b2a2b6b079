import assert from "node:assert/strict"
import { test } from "node:test"
import { part } from "../support/parallel.js"
import { task } from "../support/project.js"
import { begun, opened, refused } from "../support/session.js"

test("a call, a plan and a task past their limits are refused by name, and those at them are not", async () => {
  const { session } = opened()
  await refused(session.triage("x".repeat(17 << 20)), /limit of 16 MB/)
  await session.triage()
  const many = (length, make) => Array.from({ length }, (_, index) => make(`t${index}`))
  await refused(session.dag("create", { tasks: many(2001, part) }), /at most 2000 tasks/)
  await refused(session.dag("create", { tasks: [task({ files: many(2001, String) })] }), /1 to 2000 files/)
  const { phase } = await session.dag("create", {
    tasks: [...many(1999, part), task({ id: "wide", files: many(2000, String) })],
  })
  assert.equal(phase, "awaiting_plan_approval")
})

for (const [what, script] of [
  ["5001 files", "cd out && seq 5001 | xargs touch"],
  ["200001 lines", "seq 200001 > out/numbers.txt"],
  ["64 MB", "for n in $(seq 9); do head -c 8000000 /dev/zero | tr '\\0' $n > out/$n.txt; done"],
]) {
  test(`a change of ${what} is refused before any check or review`, async () => {
    const { project, session } = await begun({ tasks: [task({ files: ["out"] })] })
    assert.match(
      await session.code((coder) => coder.sh(`mkdir out; ${script}`)),
      new RegExp(`too large to review.*${what}`, "s"),
    )
    project.fails(["waive", "--reason", "Fine"], /can't be waived/)
    await session.follow(await session.code((coder) => coder.sh("rm -r out; mkdir out; echo 1 > out/one.txt")))
    assert.equal(project.run().phase, "done")
  })
}
