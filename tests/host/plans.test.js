import assert from "node:assert/strict"
import { test } from "node:test"
import { Project, task } from "../support/project.js"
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

test("the person's own words are scored, and a complex request gets its planner first", async () => {
  const { session } = opened()
  await session.say("Refactor the security layer")
  assert.equal((await session.triage("Fix a typo")).complexity, "complex")
  assert.match(await refused(session.dag("create", { tasks: [task()] }), /planner goes first/), /pawl-planner/)
  await session.dispatch("pawl-planner", "plan", (planner) => refused(planner.write("src/math.js", ""), /only reads/))
  assert.equal((await session.dag("create", { tasks: [task()] })).phase, "awaiting_plan_approval")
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
    [[], /"tasks" is empty/],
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
  await refused(session.code(), /needs the person's approval/)
  project.fails(["approve"], /refused from an agent's shell/, { env: { ...process.env, PAWL_AGENT: "pawl-coder" } })
  project.pawl("reject", "--reason", "Too small")
  assert.match((await session.dag("next")).rejected, /Too small/)
  project.pawl("abort")
  assert.equal(project.run().phase, "aborted")
  project.fails(["approve"], /Nothing waits for you/)
})

test("one task that may write more than 20 files needs approval", async () => {
  const files = Object.fromEntries(Array.from({ length: 21 }, (_, index) => [`lib/${index}.js`, ""]))
  const { reply } = await begun({ files, tasks: [task({ files: ["src/math.js", "lib"] })] })
  assert.equal(reply.phase, "awaiting_plan_approval")
})

test("retriage widens a task, and a scope that grows large is judged again", async () => {
  const { project, session } = await begun()
  await session.dag("retriage", { task_id: "t1", files: ["README.md"] })
  assert.match(await session.code((coder) => coder.write("README.md", "new")), /t1 changed README.md/)
  assert.equal((await session.dag("retriage", { task_id: "t1", files: ["."] })).phase, "awaiting_plan_approval")
  assert.deepEqual(project.task().files, ["src/math.js", "README.md"])
})

test("a plan that grows by replanning needs the approval that it would have needed at first", async () => {
  const { session } = await begun()
  assert.equal((await session.dag("replan", { tasks: [task({ id: "t2" })] })).phase, "awaiting_plan_approval")
})
