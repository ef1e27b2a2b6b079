import assert from "node:assert/strict"
import { test } from "node:test"
import { built, houseRules, using } from "../support/components.js"
import { GOOD } from "../support/project.js"
import { begun, opened, refused, writes } from "../support/session.js"

const grants = ["files", "syntax"]

test("the example is a gate, a rule and a tool", async () => {
  const { project, session } = await begun(houseRules())
  project.pawl("validate")
  assert.deepEqual((await session.core.load()).tools.pawl_owners.input.required, ["file"])
  await refused(session.read("customers/list.csv"), /rule "privacy" says: customers\/ is private/)
  const outcome = await session.code(async (coder) => {
    await refused(coder.read("src/../customers/list.csv"), /is private/)
    await refused(coder.tool("pawl_compress", { file: "customers/list.csv" }), /is private/)
    assert.equal((await coder.tool("pawl_compress", { query: "names" })).content, "")
    await refused(coder.write("src/other.js", ""), /outside your task's files/)
    assert.equal((await coder.tool("pawl_owners", { file: "src/math.js" })).result, "@maths")
    await refused(coder.tool("pawl_owners", {}), /"file" is missing/)
    await coder.write("src/math.js", `${GOOD}console.log(1)\n`)
  })
  assert.match(outcome, /Attempt 1 at t1 failed.*src\/math.js:3: console.log is banned here \(tidy\)/s)
  await session.goOn()
  assert.equal(project.run().phase, "done")
})

for (const [how, cause] of [
  ["loop", /deadline/],
  ["eat", /memory cap/],
  ["trap", /unreachable/],
]) {
  test(`a component that would ${how} is refused by name, and the host lives on`, async () => {
    const { session } = opened(using(built("unruly"), { wild: { as: "rule", grants, settings: { how } } }))
    await session.triage()
    const hosts = session.hostIds()
    await refused(session.read("README.md"), new RegExp(`The "wild" component failed: .*${cause.source}`))
    assert.equal((await session.state("read")).phase, "triaged")
    assert.deepEqual(session.hostIds(), hosts)
  })
}

test("one that imports too much, targets another version or has another hash is refused by name", async () => {
  const newer = Buffer.from(built("unruly").toString("latin1").replaceAll("@1.0.0", "@2.0.0"), "latin1")
  for (const [bytes, use, cause] of [
    [built("unruly"), {}, /imports pawl:extension\/files@1.0.0, which it was not granted/],
    [built("unruly"), { grants: ["files"] }, /imports pawl:extension\/syntax/],
    [newer, { grants }, /targets pawl:extension\/\w+@2.0.0/],
    [built("unruly"), { grants, sha256: "0".repeat(64) }, /SHA-256 of tools\/own.wasm is \w{64}/],
    [Buffer.from("text"), {}, /no WASM component/],
    [Buffer.from("text"), { path: "gone.wasm" }, /can't read gone.wasm/],
  ]) {
    const { project, session } = opened(using(bytes, { wild: { as: "tool", ...use } }))
    const pattern = new RegExp(`The "wild" component is refused: .*${cause.source}`)
    project.fails(["validate"], pattern)
    await refused(session.tool("pawl_wild", {}), pattern)
  }
  opened(using(newer, { dag: { as: "tool" } })).project.fails(["validate"], /no tool of Pawl's has/)
})

test("grants reach the project's files and no further", async () => {
  const { session } = opened(using(built("unruly"), { count: { as: "tool", grants } }, { ".env": "A=1" }))
  assert.equal((await session.tool("pawl_count", { file: "src/math.js" })).result, "5 files, 5 names")
  await refused(session.tool("pawl_count", { file: ".env" }), /holds secrets/)
  await refused(session.tool("pawl_count", { file: "../other" }), /outside the project/)
})

test("a broken gate passes nothing and costs no attempt, until the person mends it", async () => {
  const { project, session } = await begun(
    using(built("unruly"), { wild: { as: "gate", grants, settings: { how: "trap" } } }),
  )
  assert.match(await session.code(writes(GOOD)), /"wild" component failed.*Stop and tell the person/s)
  await refused(session.review(), /has not passed its checks/)
  project.configure({})
  project.pawl("approve", "--reload-config")
  await session.goOn()
  assert.deepEqual([project.run().phase, project.task().attempts], ["done", 0])
})
