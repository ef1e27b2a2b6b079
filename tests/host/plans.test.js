import assert from "node:assert/strict"
import { test } from "node:test"
import { GOOD, Project, task } from "../support/project.js"
import { begun, opened, person, refused } from "../support/session.js"

const TWO = [task(), task({ id: "t2", files: ["src/other.js"] })]

test("triage is the same each time, and lists what moved the score", () => {
  const project = new Project({ files: { "src/big.js": "x".repeat(150_000) } })
  const triage = (request, ...files) => JSON.parse(project.pawl("call", "triage", JSON.stringify({ request, files })))
  const signals = ["a small change to text (+0)"]
  const small = { complexity: "simple", risk: "low", suggested_tier: "cheap", score: 1, signals }
  assert.deepEqual(triage("Fix a typo", "README.md"), small)
  assert.match(triage("Add a function", "src/big.js").signals.join(), /150 kB to read/)
  const large = triage("Migrate the auth database", "db/schema.sql", "api/auth.js", "ui/login.tsx")
  assert.deepEqual([large.score, large.complexity, large.risk, large.suggested_tier], [13, "complex", "high", "smart"])
  assert.match(large.signals.join(), /3 files.*3 new files.*layers: api, data, ui.*risk words.*auth or security/)
  assert.ok(!project.has(".pawl"))
})

test("a broken plan is refused by name", async () => {
  const { session } = opened()
  await session.triage()
  const chain = (...deps) => deps.map((dep, index) => task({ id: `t${index + 1}`, deps: [dep] }))
  for (const [tasks, pattern] of [
    [[task(), task()], /"t1": duplicate id/],
    [chain("t7"), /"t1": unknown dependency "t7"/],
    [chain("t2", "t3", "t1"), /cycle t1 -> t2 -> t3 -> t1/],
    [chain("t1"), /cycle t1 -> t1/],
    [[], /needs "tasks"/],
    [[task({ files: ["../x"] })], /outside the project/],
    [[task({ files: ["./pawl.json", ".git/hooks"] })], /pawl.json belongs to Pawl or git.*.git\/hooks belongs/],
    [[task({ tier: "best" })], /"tasks.0.tier" must be one of "cheap", "smart", not "best"/],
    [[{ id: "t1" }], /"tasks.0.desc" is missing/],
    ["t1", /"tasks" must be an array/],
  ]) {
    assert.match(await refused(session.dag("create", { tasks }), pattern), /action "create"/)
  }
  assert.deepEqual((await session.dag("create", { tasks: [task({ deps: null })] })).ready, ["t1"])
})

test("the person approves at the prompt, which shows the plan", async () => {
  const { project, session } = opened()
  session.answer = () => {
    assert.equal(project.run().phase, "awaiting_plan_approval")
    return person()
  }
  assert.equal((await session.begin(TWO)).phase, "executing")
  assert.match(session.questions[0].detail, /^t1 \(cheap\): Add subtract \[src\/math.js\]\nt2/)
  assert.equal(project.events("decided")[0].via, "prompt")
})

test("a refused prompt leaves the run waiting, a smaller plan is no way round, and only reject rejects", async () => {
  const { project, session, reply } = await begun({ tasks: TWO })
  assert.match(reply.next, /^Stop.*`pawl approve`.*`pawl reject`.*`pawl abort`/)
  assert.equal((await session.dag("create", { tasks: [task()] })).phase, "awaiting_plan_approval")
  await refused(session.code(), /needs approval/)
  project.fails(["approve"], /refused from an agent's shell/, { env: { ...process.env, PAWL_AGENT: "pawl-coder" } })
  project.pawl("reject", "--reason", "Too small")
  assert.match((await session.dag("next")).rejected, /Too small/)
  project.pawl("abort")
  assert.equal(project.run().phase, "aborted")
  project.fails(["approve"], /Nothing waits for you/)
})

test("a weakening that was approved, and then dropped by a replan, leaves the work verified", async () => {
  const { project, session } = opened({ files: { "tests/a.test.js": "1\n" } })
  const other = task({ id: "t2", files: ["src/other.js"] })
  const coder = (agent) => agent.write(agent.task === "t1" ? "src/math.js" : "src/other.js", GOOD)
  session.answer = () => (session.questions.length === 2 ? Promise.reject({ feedback: "Spare the test" }) : person())
  const weakening = { ...other, files: [...other.files, "tests/a.test.js"], weakens: ["tests/a.test.js"] }
  await session.follow(await session.begin([task(), weakening]), { coder })
  await session.follow(await session.dag("replan", { tasks: [other] }), { coder })
  assert.match(project.pawl("verify"), /^Verified/)
  assert.match(project.pawl("status"), /\n {2}Allowed: weakening tests\/a.test.js \(declared in the approved plan\)/)
})
