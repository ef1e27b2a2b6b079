import assert from "node:assert/strict"
import { test } from "node:test"
import { GOOD, isAlive, until } from "../support/project.js"
import { begun, opened, passes, refused } from "../support/session.js"

test("the coder's brief follows the orchestrator's prompt, and the adversary's holds the real diff", async () => {
  const { session } = await begun({
    config: { models: { cheap: "a/cheap", smart: "a/smart" }, adversary_model: "b/other" },
  })
  await session.code(async (coder) => {
    assert.match(
      coder.brief,
      /^Go\.\n\n# Brief from Pawl\n.*unverified[\s\S]*## Task t1\nAdd subtract[\s\S]*- src\/math.js/,
    )
    assert.equal(coder.model, "a/cheap")
    await coder.write("src/math.js", GOOD)
  })
  const result = await session.review((adversary) => {
    assert.match(adversary.brief, /test passed[\s\S]*\n\+export const subtract/)
    assert.equal(adversary.model, "b/other")
    return passes(adversary)
  })
  assert.match(result, /is recorded: passed/)
})

test("dispatches in the background, on another model or by a subagent are refused", async () => {
  const { session } = await begun()
  await refused(session.dispatch("pawl-coder", "t1: x", undefined, { background: true }), /background/)
  await refused(session.dispatch("pawl-coder", "t1: x", undefined, { model: "a/b" }), /choose its model/)
  await refused(session.code(undefined, "t9"), /no task "t9"/)
  await refused(session.write("src/math.js", GOOD), /edits nothing/)
  await session.dispatch("pawl-coder", "add the function", async (coder) => {
    assert.equal(coder.task, "t1")
    await refused(
      coder.use("task", { subagent_type: "pawl-adversary", description: "t1" }),
      /Only the pawl orchestrator/,
    )
    await refused(session.code(), /already at work/)
  })
})

test("a check that hangs is ended with all that it started", async () => {
  const run = "grep -q subtract src/math.js || exit 0; sleep 300 & echo $! > .pawl/child; wait"
  const { project, session } = await begun({ config: { checks: { test: { run, timeout_seconds: 1 } } } })
  assert.match(await session.code(), /Attempt 1 at t1 failed. The check "test" timed out after 1 s/)
  await until(() => !isAlive(project.read(".pawl/child")))
})

test("a flood of output is cut to the failure", async () => {
  const test =
    "grep -q subtract src/math.js || exit 0; seq 50000; printf '\\033[31mError: got 5\\033[0m\\n'; seq 50000; exit 3"
  const result = await (await begun({ config: { checks: { test } } })).session.code()
  assert.match(result, /exit code 3[\s\S]*\nError: got 5\n/)
  assert.ok(result.length < 7000)
})

test("a question needs no run, and the log has the documented shape", async () => {
  const { project, session } = opened()
  assert.equal(await session.say("What does add do?"), "")
  assert.match(await session.read("src/math.js"), /a \+ b/)
  assert.deepEqual([(await session.state("read")).phase, project.runs()], ["idle", []])
  await session.begin()
  for (const line of project.read(".pawl/debug.jsonl").trim().split("\n")) {
    assert.deepEqual(Object.keys(JSON.parse(line)), ["ts", "source", "event", "payload"])
  }
  assert.equal(project.git("status", "--short"), "")
})

test("a coder can restore what its command wrote and could not claim", async () => {
  const { session, project } = await opened({ config: { triage: { simple_max_files: 2 } } })
  await session.say("Add subtract")
  await session.triage("Add subtract", [])
  const result = await session.code(async (coder) => {
    assert.match(await coder.sh("echo // >> src/other.js; touch a.js b.js"), /needs the person's approval/)
    await coder.sh("git restore src/other.js && git clean -f a.js b.js")
    await coder.write("src/math.js", GOOD)
  })
  assert.match(result, /t1 changed src\/math.js\. Checks: test passed/)
  assert.equal(project.git("diff", "--name-only").trim(), "src/math.js")
})
