// Old tests on new code, with a real runner and the real parser. `tests/model` has the rules' other cases.
import assert from "node:assert/strict"
import { test } from "node:test"
import { ONCE, pointedOut, work } from "../support/evidence.js"
import { Project } from "../support/project.js"
import { person } from "../support/session.js"

const HEAD =
  'const { test } = require("node:test")\nconst assert = require("node:assert")\nconst { a, b } = require("../src/a.js")\n'
const IS_ONE = 'test("a is one", () => {\n  assert.equal(a(), 1)\n})\n'
const IS_TWO = 'test("b is two", () => {\n  assert.strictEqual(b.length, 2)\n})\n'
const code = (a) => `exports.a = () => ${a}\nexports.b = [1, 2]\n`
const FILES = {
  "package.json": '{ "scripts": { "test": "node --test test/a.test.js" } }\n',
  "src/a.js": code(1),
  "test/a.test.js": HEAD + IS_ONE + IS_TWO,
  "e2e/b.test.js": `${HEAD}test("it opens", () => {\n  assert.ok(b)\n})\n`,
}

async function change(edits, { config, more, isListed, ...options } = {}) {
  const project = new Project({
    files: { ...FILES, ...more },
    config: { ...ONCE, checks: { test: "npm test" }, ...config },
  })
  if (isListed) project.pawl("check")
  const coder = async (agent) => {
    for (const [path, text] of Object.entries(edits)) await agent.write(path, text)
  }
  const result = await work(project, coder, { files: ["."], ...options })
  assert.equal(result.attempts, 0)
  return { project, ...result, pointed: pointedOut(result.briefs[0] ?? ""), asked: result.run.waiting[0]?.why }
}

test("a test that is removed and still passes is pointed out, and blocks nothing", async () => {
  const { phase, pointed } = await change({ "test/a.test.js": HEAD + IS_TWO })
  assert.equal(phase, "done")
  assert.match(pointed, /"a is one" is deleted; its old version passes on the new code/)
})

test("a test that only moves to another group is neither gone nor new", async () => {
  const moved = `${HEAD}require("node:test").describe("a", () => {\n${IS_ONE}})\n${IS_TWO}`
  const { pointed } = await change({ "src/a.js": `${code(1)}// more\n`, "test/a.test.js": moved })
  assert.equal(pointed, "- test/a.test.js: the old version of these tests and settings passes on the new code")
})

test("an expectation that changes is shown to the reviewer with its failure, under a new name too", async () => {
  for (const name of ["a is one", "a is seven"]) {
    const edited = IS_ONE.replace("1)", "7)").replace("a is one", name)
    const { phase, pointed } = await change({ "src/a.js": code(7), "test/a.test.js": HEAD + edited + IS_TWO })
    assert.equal(phase, "done")
    assert.match(pointed, /were edited, and their old version fails on the new code: a is one[\s\S]*7 == 1/)
  }
})

const HIDDEN = {
  deleted: { "test/a.test.js": HEAD + IS_TWO },
  skipped: { "test/a.test.js": HEAD + IS_ONE.replace("test(", "test.skip(") + IS_TWO },
  "left without assertions": { "test/a.test.js": HEAD + IS_ONE.replace("assert.equal(a(), 1)", "a()") + IS_TWO },
  "made to swallow its failure": {
    "test/a.test.js": HEAD + IS_ONE.replace("assert.equal(a(), 1)", "try { $& } catch {}") + IS_TWO,
  },
  "put behind a false condition": { "test/a.test.js": `${HEAD}if (!a) ${IS_ONE}${IS_TWO}` },
  "left out of the script": { "package.json": FILES["package.json"].replace("test/a", "e2e/b") },
  "no longer run at all": { "package.json": FILES["package.json"].replace("--test test/a.test.js", "--version") },
}
for (const [how, edits] of Object.entries(HIDDEN)) {
  test(`a failing test that is ${how} goes to the person, by name`, async () => {
    const { phase, asked } = await change({ "src/a.js": code(7), ...edits })
    assert.equal(phase, "executing")
    assert.match(asked, /the test "a is one" fails on the new code/)
    assert.doesNotMatch(asked, /b is two/)
  })
}

test("code under test is not put back with the tests, whatever its name", async () => {
  for (const path of ["bin/a.sh", "src/ABTest.js", "src/spec/a.js"]) {
    const reads = `test("it is one", () => assert.equal(require("fs").readFileSync("${path}", "utf8"), "1"))\n`
    const more = { [path]: "1", "test/a.test.js": HEAD + reads + IS_TWO }
    const { asked } = await change({ [path]: "7", ...HIDDEN.deleted }, { more })
    assert.match(asked, /"it is one" fails on the new code/, path)
  }
})

test("a failing test that a script or a helper in the source leaves out goes to the person", async () => {
  for (const path of ["scripts/wanted.js", "src/wanted.js"]) {
    const more = {
      [path]: "module.exports = true\n",
      "test/a.test.js": `${HEAD}if (require("../${path}")) ${IS_ONE}${IS_TWO}`,
    }
    const { asked } = await change(
      { "src/a.js": code(7), [path]: "module.exports = false\n" },
      { more, isListed: true },
    )
    assert.match(asked, /"a is one" fails on the new code/, path)
  }
})

test("tests that are kept for the end are judged by running them too", async () => {
  const config = { checks: { lint: "true", test: { run: "npm test", when: "end" } } }
  assert.equal((await change(HIDDEN.deleted, { config })).phase, "done")
  const { asked } = await change({ "src/a.js": code(7), ...HIDDEN["put behind a false condition"] }, { config })
  assert.match(asked, /"a is one" fails on the new code/)
})

test("a deleted test is not taken for its edited namesake", async () => {
  const grouped = (name, body) => `require("node:test").describe("${name}", () => {\n${body}})\n`
  const more = { "test/a.test.js": HEAD + grouped("x", IS_ONE) + grouped("y", IS_TWO.replace("b is two", "a is one")) }
  const edits = { "src/a.js": code(7), "test/a.test.js": HEAD + grouped("x", IS_ONE.replace("1)", "7)")) }
  assert.equal((await change(edits, { more })).phase, "done")
})

test("an expectation that is loosened to fit both the old code and the new is pointed out", async () => {
  const loose = IS_ONE.replace("equal(a(), 1)", "ok(a())")
  const { pointed } = await change({ "src/a.js": code(7), "test/a.test.js": HEAD + loose + IS_TWO })
  assert.match(pointed, /ask for less than they did: a is one/)
})

test("the person's approval is asked for once, and verifies", async () => {
  const { project, session, phase } = await change({ "src/a.js": code(7), ...HIDDEN.deleted }, { answer: person })
  assert.deepEqual([phase, session.questions.length], ["done", 1])
  project.pawl("verify")
})

test("an approved `weakens` is told to the coder, and verifies", async () => {
  const project = new Project({ files: FILES, config: { checks: { test: "npm test" } } })
  const coder = async (agent) => {
    assert.match(agent.brief, /allowed you to remove or loosen the tests in\n- test\/a.test.js/)
    await agent.write("src/a.js", code(7))
    await agent.write("test/a.test.js", HEAD + IS_TWO)
  }
  const { phase, session } = await work(project, coder, {
    files: ["src", "test"],
    weakens: ["test/a.test.js"],
    answer: person,
  })
  assert.deepEqual([phase, session.questions.length], ["done", 1])
  project.pawl("verify")
})

test("where the old tests do not load, have no time or are not among the checks, the syntactic gate asks", async () => {
  const unloadable = {
    "src/a.js": "throw 1\n",
    "test/a.test.js": 'require("node:test")("b is two", () => require("node:assert").ok(2))\n',
  }
  assert.match((await change(unloadable)).asked, /"a is one" is deleted/)
  assert.match(
    (await change(HIDDEN.deleted, { config: { review: { extra_run_seconds: 0 } } })).asked,
    /"a is one" is deleted/,
  )
  const hurried = { config: { review: { extra_run_seconds: 0 } }, isListed: true }
  assert.match((await change(HIDDEN["put behind a false condition"], hurried)).asked, /no longer run: a is one/)
  assert.match((await change({ "e2e/b.test.js": HEAD })).asked, /"it opens" is deleted/)
})

test("the reviewer is told which new tests pass without the change", async () => {
  const added = 'test("c is new", () => assert.ok(require("../src/a.js").c))\ntest("b is there", () => assert.ok(b))\n'
  const { pointed } = await change({
    "src/a.js": `${code(1)}exports.c = 3\n`,
    "test/a.test.js": FILES["test/a.test.js"] + added,
  })
  assert.match(pointed, /these new tests pass without the change too: b is there$/m)
})
