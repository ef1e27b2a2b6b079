// What models send in place of what the schemas ask for.
import assert from "node:assert/strict"
import { test } from "node:test"
import { PAIR, UNASKED } from "../support/parallel.js"
import { GOOD } from "../support/project.js"
import { begun, opened, refused } from "../support/session.js"

test("lists and booleans may come as strings, and empty arguments count as absent", async () => {
  const { project, session } = opened({ config: UNASKED })
  await session.say("Add two parts")
  const files = JSON.stringify(["src/a.js", "src/b.js"])
  assert.equal((await session.tool("pawl_triage", { request: "Add two parts", files, review: "" })).error, undefined)
  const tasks = JSON.stringify(
    PAIR.map((it) => ({ ...it, files: it.files[0], deps: null, replaces: "", adopt: "false" })),
  )
  const reply = await session.dag("create", { tasks, task_id: "", retriage_tier: "", reason: null, files: [] })
  assert.deepEqual([reply.error, project.task("b").files], [undefined, ["src/b.js"]])
  await session.code((coder) => coder.write("src/a.js", GOOD), "a")
  const findings = JSON.stringify([{ file: "src/a.js", line: "2", issue: "NaN slips by" }])
  await session.review((reviewer) => reviewer.verdict({ passed: "False", summary: "No.", findings }), "a")
  assert.equal(project.task("a").attempts, 1)
})

test("what could mean two things is still refused by name", async () => {
  const { session } = await begun()
  await refused(session.tool("pawl_triage", { request: "More", files: "a.js, b.js" }), /"files" must be/)
  await session.code()
  await session.review((reviewer) =>
    refused(reviewer.verdict({ passed: "mostly", summary: "Hm." }), /"passed" must be/),
  )
})

test("an invented task_id on a dispatch is dropped, and a real session's is refused", async () => {
  const { session } = await begun()
  const args = { subagent_type: "pawl-coder", description: "t1: code", prompt: "Go." }
  await refused(session.use("task", { ...args, task_id: "ses_1a2b3c4d5e6f7g8h9i0j1k2l3m" }), /resum/i)
  await session.use("task", { ...args, task_id: "t1" }, (sent) => assert.equal(sent.task_id, undefined))
})

test("a long reply fits OpenCode's limit, and ends with the next step", async () => {
  const lines = Array.from({ length: 9000 }, (_, index) => `export const value${index} = "é${index}"\n`)
  const { session } = opened({ files: { "src/long.js": lines.join("") } })
  const reply = await session.tool("pawl_compress", { file: "src/long.js", mode: "full", max_tokens: 100_000 })
  assert.ok(Buffer.byteLength(JSON.stringify(reply)) < 50_000)
  assert.match(reply.content, /value0 /)
  assert.deepEqual(Object.keys(reply).slice(-2), ["cut", "next"])
})

test("a shell that the guard can't judge is refused before a run starts, with the way out", async () => {
  const { project, session } = opened()
  session.core.shell = "C:\\Program Files\\PowerShell\\7\\pwsh.exe"
  await refused(session.triage(), /pwsh.*"shell" in opencode.json.*Git Bash/)
  await refused(session.sh("Remove-Item -Recurse src"), /Git Bash/)
  assert.match(await session.read("README.md"), /Sample/)
  assert.deepEqual(project.runs(), [])
})
