// `pawl mcp` with a client that has no hooks: the official SDK's.
import assert from "node:assert/strict"
import { test } from "node:test"
import { setTimeout as sleep } from "node:timers/promises"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js"
import { houseRules } from "../support/components.js"
import { PAIR, UNASKED } from "../support/parallel.js"
import { freshFolder, pawlBinary } from "../support/places.js"
import { BAD, GOOD, isAlive, Project, task, until } from "../support/project.js"

const TOOLS = ["triage", "dag", "review_gate", "state", "memory", "compress"].map((name) => `pawl_${name}`)
const REQUEST = { request: "Add subtract", files: ["src/math.js"] }

/** `person` answers Pawl's questions. Without one, the client says that it can't ask. */
async function connect(context, cwd, person) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: person ? { elicitation: {} } : {} })
  if (person) client.setRequestHandler(ElicitRequestSchema, ({ params }, extra) => person(params.message, extra))
  await client.connect(new StdioClientTransport({ command: pawlBinary, args: ["mcp"], cwd, env: process.env }))
  context.after(() => client.close())
  const call = async (tool, args, options) => {
    const { content, isError } = await client.callTool({ name: `pawl_${tool}`, arguments: args }, undefined, options)
    const reply = JSON.parse(content[0].text)
    assert.equal(isError, "error" in reply)
    return reply
  }
  const tools = async () => (await client.listTools()).tools.map(({ name }) => name)
  return { client, call, tools }
}

test("a client is offered the six tools and the project's own, and nothing is written until it calls one", async (t) => {
  const project = new Project()
  const { client, tools } = await connect(t, project.path("src"))
  assert.deepEqual([client.getServerVersion().name, await tools(), project.has(".pawl")], ["pawl", TOOLS, false])
  assert.match(client.getInstructions(), /can't tell who reviewed/)
  await assert.rejects(client.callTool({ name: "hook", arguments: {} }), /Pawl has no tool "hook"/)
  const { call, ...own } = await connect(t, new Project(houseRules()).dir)
  assert.deepEqual(await own.tools(), [...TOOLS, "pawl_owners"])
  assert.match(JSON.stringify(await call("owners", { file: "src/math.js" })), /@maths/)
})

test("it gets triage, memory, compress and the checks, and its work is never done or verified", async (t) => {
  const project = new Project({ config: { review: { always_adversary: false } } })
  const { call } = await connect(t, project.dir)
  const triaged = await call("triage", REQUEST)
  assert.equal(triaged.complexity, "simple")
  assert.match(triaged.review, /can't tell who wrote or who reviewed/)
  assert.match(triaged.next, /^Make the change yourself.*pawl_review_gate \{"task_id":"t1"\}$/)
  await call("memory", { action: "store", content: "Prices are in cents." })
  assert.match(project.pawl("memory"), /Prices are in cents/)
  assert.match(JSON.stringify(await call("compress", { file: "src/math.js" })), /add/)

  project.write("src/math.js", BAD)
  const red = await call("review_gate", { task_id: "t1" })
  assert.deepEqual([red.checks_passed, red.next.startsWith("Mend")], [false, true])
  assert.match(red.results[0].output, /FAIL: a bug is left/)
  project.write("src/math.js", GOOD)
  const green = await call("review_gate", { task_id: "t1" })
  assert.deepEqual(green.results, [{ name: "test", status: "passed" }])
  assert.match(green.next, /passed the checks but has had no review/)
  assert.doesNotMatch(JSON.stringify(green), /done|verified/i)
  assert.deepEqual(project.runs(), [])

  await call("dag", { action: "create", tasks: [task()] })
  for (const [tool, args] of [
    ["review_gate", { task_id: "t1", action: "verdict", passed: true }],
    ["dag", { action: "complete", task_id: "t1" }],
    ["state", { action: "resume" }],
  ]) {
    assert.match((await call(tool, args)).error, /has no hooks/)
  }
  await call("review_gate", { task_id: "t1", passed: true })
  assert.match((await call("dag", { action: "next" })).next, /the plan is kept as run/)
  assert.deepEqual([project.run().phase, project.run().assistants], ["executing", ["mcp_client"]])
  project.fails(["verify"], /Not verified[\s\S]*src\/math.js/)
})

test("a slow check shows progress, and cancelling it ends its process and records nothing", async (t) => {
  const project = new Project({ config: { checks: { slow: "echo $$ > .pawl/pid; sleep 300" } } })
  const { call } = await connect(t, project.dir)
  const [progress, stopping] = [[], new AbortController()]
  const options = { signal: stopping.signal, onprogress: (note) => progress.push(note) }
  const checking = call("review_gate", { task_id: "t1" }, options)
  await until(() => progress.length > 1 && project.has(".pawl/pid"))
  assert.match(progress[0].message, /slow/)
  assert.ok(progress[1].progress > progress[0].progress)
  assert.equal((await call("state", { action: "read" })).phase, "idle")
  stopping.abort()
  await assert.rejects(checking)
  await until(() => !isAlive(project.read(".pawl/pid")))
  project.write("notes.md", "Mine\n")
  assert.doesNotMatch(project.try(["verify"]).stdout, /fail/)
})

test("a plan is put to the person, and the log says whether one answered", async (t) => {
  const answering = (action, millis) => (message) => {
    assert.match(message, /The plan \(2 tasks.*Accept to [\s\S]*src\/b.js/)
    return sleep(millis, { action })
  }
  for (const [person, phase, decided, next] of [
    [answering("accept", 600), "executing", ["approve prompt"], /the plan is kept/],
    [answering("accept", 0), "executing", ["approve automatic"], /the plan is kept/],
    [answering("decline", 600), "awaiting_plan_approval", [], /you have their no/],
    [answering("cancel", 0), "awaiting_plan_approval", [], /They can run `pawl approve`/],
    [undefined, "awaiting_plan_approval", [], /They can run `pawl approve`/],
  ]) {
    const project = new Project()
    const { call } = await connect(t, project.dir, person)
    await call("triage", REQUEST)
    const reply = await call("dag", { action: "create", tasks: PAIR })
    assert.equal(reply.phase, phase)
    assert.match(reply.next, next)
    assert.deepEqual(
      project.events("decided").map(({ choice, via }) => `${choice} ${via}`),
      decided,
    )
  }
})

test("each request has its own plan, complex ones too, and a plan that is reset is out of the way", async (t) => {
  const project = new Project({ config: UNASKED })
  const { call } = await connect(t, project.dir)
  for (const request of ["Rewrite the auth database schema for security", "Add subtract"]) {
    await call("triage", { request })
    assert.match((await call("dag", { action: "create", tasks: PAIR })).next, /kept as run .*"reset"\}$/)
  }
  assert.match((await call("state", { action: "reset" })).next, /^Make the change yourself/)
  assert.deepEqual(
    project.runs().map(({ phase }) => phase),
    ["aborted", "executing"],
  )
})

test("a call that is cancelled takes its question back", async (t) => {
  const [project, stopping] = [new Project(), new AbortController()]
  const asked = []
  const { call } = await connect(t, project.dir, (_, { signal }) => {
    // The SDK passes over the cancellation of a request whose id is 0.
    if (asked.push(signal) === 1) return { action: "cancel" }
    stopping.abort()
    return new Promise(() => {})
  })
  await call("triage", REQUEST)
  await call("dag", { action: "create", tasks: PAIR })
  await assert.rejects(call("dag", { action: "next" }, { signal: stopping.signal }))
  await until(() => asked[1].aborted)
  assert.equal(project.run().phase, "awaiting_plan_approval")
})

test("wrong arguments, a broken pawl.json and a folder outside git are each named", async (t) => {
  const project = new Project()
  const { call } = await connect(t, project.dir)
  assert.match((await call("triage", { files: 3 })).error, /request|files/)
  project.write("pawl.json", "{")
  assert.match((await call("triage", REQUEST)).error, /pawl.json/)
  const outside = await connect(t, freshFolder())
  assert.deepEqual(await outside.tools(), TOOLS)
  assert.match((await outside.call("triage", REQUEST)).error, /git/)
})
