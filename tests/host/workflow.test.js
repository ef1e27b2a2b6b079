import assert from "node:assert/strict"
import { test } from "node:test"
import { BAD, GOOD, isAlive, task, until } from "../support/project.js"
import { begun, opened, ProviderError, passes, refused, rejects, writes } from "../support/session.js"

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

test("a diff too large for the brief names what it leaves out", async () => {
  const { session } = await begun({ tasks: [task({ files: ["src/math.js", "src/big.txt"] })] })
  await session.code(async (coder) => {
    await coder.write("src/math.js", GOOD)
    await coder.write("src/big.txt", `${"word ".repeat(2000)}\n`.repeat(20))
  })
  await session.review(({ brief }) =>
    assert.match(brief, /subtract[\s\S]*Too large to show.*\n.*big.txt.*\nRead each with/),
  )
})

test("failures move a cheap task to the smart tier, then to the person", async () => {
  const { project, session, reply } = await begun({ config: { limits: { max_review_retries: 2 } } })
  const coders = []
  const coder = (agent) => agent.write("src/math.js", `${BAD}// ${coders.push(agent.caller.agent)}\n`)
  assert.match(await session.follow(reply, { coder }), /failed 4 attempts.*`pawl approve t1`/)
  assert.deepEqual(coders, ["pawl-coder", "pawl-coder", "pawl-coder-hard", "pawl-coder-hard"])
  assert.equal((await session.gate()).decision, "escalate")
  project.pawl("approve")
  await session.goOn()
  assert.equal(project.run().phase, "done")
})

test("with escalation set to fail, dependents are skipped and the run is never done", async () => {
  const tasks = [task(), task({ id: "t2", deps: ["t1"] }), task({ id: "t3", deps: ["t2"] })]
  const config = { limits: { max_review_retries: 1, escalation: "fail" }, approve: { plan: false }, isolation: "none" }
  const { project, session, reply } = await begun({ tasks, config })
  assert.match(await session.follow(reply, { coder: writes(BAD) }), /the work is not done/)
  assert.equal(project.run().phase, "failed")
  assert.deepEqual(
    project.run().tasks.map(({ status }) => status),
    ["failed", "skipped", "skipped"],
  )
})

test("nothing that an agent calls wipes a failure", async () => {
  const { project, session } = await begun({
    tasks: [task({ tier: "smart" })],
    config: { limits: { max_review_retries: 2 } },
  })
  await session.code(writes(BAD), "t1", "pawl-coder-hard")
  await refused(session.dag("retriage", { task_id: "t1", retriage_tier: "cheap" }), /can no longer drop/)
  await session.dag("replan", { tasks: [task({ id: "fresh", desc: "Something else", replaces: "t1" })] })
  assert.deepEqual([project.task("fresh").attempts, project.task("fresh").tier], [1, "smart"])
  await session.state("reset")
  await session.triage()
  await session.dag("create", { tasks: [task()] })
  await refused(session.code(), /on the smart tier/)
  assert.equal(project.task().attempts, 1)
})

test("a verdict needs its own adversary, findings to fail, and is given once", async () => {
  const { session } = await begun()
  await session.code()
  await session.review(async (adversary) => {
    await refused(adversary.verdict({ passed: false }), /needs "findings"/)
    await refused(adversary.verdict({}), /needs "passed"/)
    await refused(adversary.verdict({ passed: true, task_id: "t2" }), /Only the adversary that was dispatched for t2/)
    await refused(adversary.tool("pawl_dag", { action: "complete", task_id: "t1" }), /Only the pawl orchestrator/)
    await refused(session.review(), /has all the reviewers that it gets/)
    await rejects(adversary)
    await refused(passes(adversary), /it stands/)
  })
  assert.deepEqual((await session.gate()).attempts, 1)
})

test("a crashing coder and a silent reviewer cost no attempt, and end at the person", async () => {
  const { project, session, reply } = await begun()
  let dispatches = 0
  const coder = (agent) => (++dispatches === 1 ? Promise.reject(new ProviderError("overloaded")) : writes(GOOD)(agent))
  const next = await session.follow(reply, { coder, adversary: () => "Looks good, passed!" })
  assert.match(next, /4 dispatches in a row .* gave no verdict/)
  assert.deepEqual([dispatches, project.task().attempts, project.task().status], [2, 0, "running"])
})

test("a blocked coder goes straight to the person, whose answer reaches the next", async () => {
  const { project, session, reply } = await begun()
  const coder = async (agent) => {
    await agent.blocked("The API key is missing")
    await refused(agent.write("src/math.js", GOOD), /waits for the person/)
  }
  assert.match(await session.follow(reply, { coder }), /blocked on task t1: The API key is missing/)
  assert.equal(project.task().attempts, 0)
  project.pawl("approve", "--reason", "It is in the vault")
  await session.code(({ brief }) => assert.match(brief, /It is in the vault/))
})

test("dispatches in the background, on another model or by a subagent are refused", async () => {
  const { session } = await begun()
  await refused(session.dispatch("pawl-coder", "t1: x", undefined, { background: true }), /background/)
  await refused(session.dispatch("pawl-coder", "t1: x", undefined, { model: "a/b" }), /choose its model/)
  await refused(session.code(undefined, "t9"), /no task "t9"/)
  await refused(session.write("src/math.js", GOOD), /orchestrator only reads/)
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

test("with no checks, every reply says that none ran", async () => {
  const { session, reply } = await begun({ config: { checks: {} } })
  assert.match(await session.code(), /no checks ran/)
  await session.review()
  for (const { checks } of [reply, await session.gate(), await session.complete()])
    assert.match(checks, /no checks ran/)
})

test("a run keeps the config that it started with", async () => {
  const { project, session } = await begun()
  project.configure({ checks: {} })
  assert.match(await session.code(writes(BAD)), /FAIL: a bug is left/)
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

test("a new run does not take up a pawl.json that an agent edited", async () => {
  const { session } = await begun()
  await session.code((coder) => coder.sh("echo BUG >> src/math.js; f=pawl.json; sed -i s/BUG/NOTHING/ $f"))
  await session.state("reset")
  await session.triage()
  await session.dag("create", { tasks: [task()] })
  assert.match(await session.code((coder) => coder.sh("f=pawl.json; sed -i s/NOTHING/BUG/ $f")), /FAIL: a bug is left/)
})

test("a failed review of an adopted change outlasts a reset", async () => {
  const { project, session } = opened()
  project.write("src/math.js", GOOD)
  await session.begin([task({ adopt: true })])
  await session.gate()
  await session.review(rejects)
  await session.state("reset")
  await session.triage()
  await session.dag("create", { tasks: [task({ adopt: true })] })
  assert.match((await session.gate()).reason, /already failed review/)
})

test("an exhausted task gets no more tries under another id or tier", async () => {
  for (const again of [task({ id: "t2" }), task({ tier: "smart" })]) {
    const config = {
      limits: { max_review_retries: 1, escalation: "user" },
      approve: { plan: false },
      isolation: "none",
    }
    const { session } = await begun({ config })
    await session.code(writes(BAD))
    if (again.id === "t1") await session.dag("fail", { task_id: "t1" })
    await session.dag("replan", { tasks: [again] })
    if (again.id === "t2") await session.dag("fail", { task_id: "t1" })
    assert.match(
      await session.follow(await session.dag("next"), { coder: assert.fail }),
      /^Stop and tell the person: Task t\d failed/,
    )
  }
})
