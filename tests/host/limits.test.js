import assert from "node:assert/strict"
import { copyFileSync, mkdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { test } from "node:test"
import { part } from "../support/parallel.js"
import { root } from "../support/places.js"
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

/** Each release's database stays here for good, with what that release printed for it. */
function withDatabase(version) {
  const { project, session } = opened()
  mkdirSync(project.path(".pawl"))
  copyFileSync(join(root, `tests/fixtures/${version}/pawl.db`), project.path(".pawl/pawl.db"))
  return { project, session, printed: JSON.parse(readFileSync(join(root, `tests/fixtures/${version}/printed.txt`))) }
}

/** Later releases may add fields. */
const within = (value, model) =>
  Array.isArray(value)
    ? value.map((item, index) => within(item, model?.[index]))
    : value && typeof value === "object" && model
      ? Object.fromEntries(Object.keys(model).map((key) => [key, within(value[key], model[key])]))
      : value

test("the database of 0.1.0 opens whole, and its unfinished run goes on", async () => {
  const { project, session, printed } = withDatabase("0.1.0")
  for (const [command, expected] of Object.entries(printed)) {
    assert.deepEqual(within(JSON.parse(project.pawl(...command.split(" "), "--json")), expected), expected, command)
  }
  await session.say("Go on")
  await session.follow(await session.state("resume"))
  assert.deepEqual([project.runs().length, project.run().phase], [printed.status.runs.length, "done"])
})

test("a newer database is refused, and left untouched", async () => {
  const { project, session } = withDatabase("0.1.0")
  project.sql("PRAGMA user_version = 999")
  const before = readFileSync(project.path(".pawl/pawl.db"))
  for (const command of ["status", "abort", "prune", "memory"]) project.fails([command], /written by a newer Pawl/)
  await refused(session.triage(), /written by a newer Pawl/)
  assert.ok(readFileSync(project.path(".pawl/pawl.db")).equals(before))
})
