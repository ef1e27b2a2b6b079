import assert from "node:assert/strict"
import { rmSync } from "node:fs"
import { test } from "node:test"
import { Project } from "../support/project.js"
import { opened, person, Session } from "../support/session.js"

const NODE_TEST = `import assert from "node:assert"
import { test } from "node:test"
import { add } from "./add.mjs"
test("adds", () => assert.equal(add(1, 2), 3))
`
const NODE = { "add.mjs": "export const add = (a, b) => a + b\n", "add.test.mjs": NODE_TEST }
const PYTHON_TEST = `import unittest
from add import add
class T(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(1, 2), 3)
`
const STARTS = {
  "npm test": { ...NODE, "package.json": '{"scripts":{"test":"node --test"}}' },
  "node --test": NODE,
  "python3 -m unittest": { "add.py": "def add(a, b):\n    return a + b\n", "test_add.py": PYTHON_TEST },
}

const writesAll = (files) => async (coder) => {
  for (const [path, text] of Object.entries(files)) await coder.write(path, text)
}

function emptyFolder() {
  const project = new Project({ config: null, commit: false })
  for (const path of ["src", "README.md"]) rmSync(project.path(path), { recursive: true })
  project.pawl("init", "--yes")
  const session = Object.assign(new Session(project), { answer: person })
  return { project, session }
}

for (const [command, files] of Object.entries(STARTS)) {
  test(`an empty folder gains \`${command}\` with one answer, and ends verified`, async () => {
    const { project, session } = emptyFolder()
    await session.say("Start a calculator")
    await session.follow(await session.triage("Start a calculator", []), { coder: writesAll(files) })
    assert.deepEqual(
      session.questions.map(({ why }) => why),
      [`Task t1 adds what Pawl could run as a check on every change: test (\`${command}\`).`],
    )
    assert.deepEqual(JSON.parse(project.read("pawl.json")).checks, { test: command })
    assert.match(project.pawl("verify"), /^Verified/)
  })
}

test("a plan in worktrees from an empty folder ends verified too", async () => {
  const { project, session } = emptyFolder()
  const parts = { t1: STARTS["npm test"], t2: { "README.md": "# Add\n" } }
  const tasks = Object.entries(parts).map(([id, files]) => ({ id, desc: id, tier: "cheap", files: Object.keys(files) }))
  await session.follow(await session.begin(tasks), { coder: (coder) => writesAll(parts[coder.task])(coder) })
  assert.match(project.pawl("verify"), /^Verified/)
})

test("a runner is offered with the first test, and not before", async () => {
  const { project, session } = emptyFolder()
  const parts = {
    t1: { "pyproject.toml": "[project]\nname = 'add'\n", "tests/__init__.py": "" },
    t2: { "add.py": STARTS["python3 -m unittest"]["add.py"], "tests/test_add.py": PYTHON_TEST },
  }
  const tasks = Object.entries(parts).map(([id, files]) => ({ id, desc: id, tier: "cheap", files: Object.keys(files) }))
  tasks[1].deps = ["t1"]
  await session.follow(await session.begin(tasks), { coder: (coder) => writesAll(parts[coder.task])(coder) })
  assert.deepEqual(JSON.parse(project.read("pawl.json")).checks, { test: "python3 -m unittest" })
  assert.match(project.pawl("verify"), /^Verified/)
})

test("a test script that had nothing to run is offered too, and an undo says that it stays", async () => {
  const { project, session } = emptyFolder()
  project.write("package.json", STARTS["npm test"]["package.json"])
  project.commit("Start")
  await session.say("Start a calculator")
  await session.follow(await session.triage("Start a calculator", []), { coder: writesAll(NODE) })
  assert.match(project.pawl("verify"), /^Verified/)
  await session.say("Undo that")
  assert.match((await session.state("undo")).result, /pawl.json keeps the checks that it added: test\./)
})

test("a first linter is added from the command line, and pawl.json keeps its comments", async () => {
  const { project, session } = opened({ files: { "package.json": '{"scripts":{"typecheck":"false"}}' } })
  project.write("pawl.json", '{\r\n  // Ours\r\n  "checks": {\r\n    "unit": "true # tests"\r\n  }\r\n}\r\n')
  project.commit("Comment")
  await session.say("Add a linter")
  await session.triage("Add a linter", ["package.json"])
  await session.code(writesAll({ "package.json": '{"scripts":{"typecheck":"false","lint":"true","test":"false"}}' }))
  assert.match(project.pawl("approve"), /pawl.json now has these checks: lint\./)
  assert.match(project.read("pawl.json"), /\/\/ Ours\r\n.*tests",\r\n {4}"lint": "npm run lint"\r\n/s)
  await session.goOn()
  assert.match(project.pawl("verify"), /^Verified/)
})
