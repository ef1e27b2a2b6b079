import assert from "node:assert/strict"
import { readFileSync, rmSync, symlinkSync } from "node:fs"
import { test } from "node:test"
import { GOOD, Project, task } from "../support/project.js"
import { begun, opened, refused, Session } from "../support/session.js"

for (const [what, options] of Object.entries({
  "no commit": { commit: false },
  "a project in a subfolder": { inside: "packages/app" },
  "spaces and accents in its path": { name: "mon projet é", inside: "ü b" },
  "no pawl.json": { config: null },
})) {
  test(`a run finishes in a repository with ${what}`, async () => {
    const tasks = [task({ files: ["src/café au lait.js"] })]
    const { project, session, reply } = await begun({ tasks, ...options })
    await session.follow(reply, { coder: (coder) => coder.write("src/café au lait.js", GOOD) })
    assert.equal(project.run().phase, "done")
    assert.deepEqual(project.task().changed, [{ path: "src/café au lait.js", added: 2, removed: 0 }])
  })
}

test("uncommitted work is no part of the change, and is left as it was", async () => {
  const { project, session } = opened()
  project.sh(
    "echo stashed >> README.md; git stash -q; echo '// mine' >> src/math.js; echo staged > s.txt; git add s.txt",
  )
  const before = project.gitState()
  const coder = (agent) => agent.sh("echo 'export const one = 1' >> src/math.js")
  await session.follow(await session.begin(), { coder })
  assert.deepEqual(project.task().changed, [{ path: "src/math.js", added: 1, removed: 0 }])
  assert.deepEqual(project.gitState(), before)
})

test("OpenCode may be opened below the project's root", async () => {
  const project = new Project()
  const session = new Session(project, { directory: project.path("src") })
  await session.begin()
  await session.code(async (coder) => {
    await coder.use("write", { filePath: "math.js" })
    await refused(coder.use("write", { filePath: "other.js" }), /src\/other.js is outside/)
  })
})

test("a path counts where it really leads", async () => {
  const { project, session } = await begun({ tasks: [task({ files: ["lib"] })], files: { "lib/a.js": "" } })
  symlinkSync("../src", project.path("lib/folder"))
  symlinkSync("../nowhere.js", project.path("lib/dangling"))
  await session.code(async (coder) => {
    for (const path of ["lib/folder/math.js", "lib/dangling", "lib/folder/../x.js", "lib2/a.js", "../x", "/x"]) {
      await refused(coder.use("write", { filePath: path }), /is outside your task's files/)
    }
    await refused(coder.use("write", { filePath: "lib/.git/config" }), /belongs to Pawl or git/)
    await coder.write("src/../lib/new/b.js", "")
  })
})

test("a stray edit fails the gate by name until it is put back, which is always allowed", async () => {
  const { session } = await begun()
  const result = await session.code(async (coder) => {
    await coder.write("src/math.js", GOOD)
    await coder.sh("rm README.md; touch extra.txt")
  })
  assert.match(result, /Stray edits outside the task's files: README.md, extra.txt/)
  const again = await session.code(async (coder) => {
    await coder.write("README.md", "# Sample\n")
    await coder.sh("rm extra.txt")
  })
  assert.match(again, /t1 changed src\/math.js. Checks: test passed/)
})

test("a broken pawl.json is named by its line, and works once mended, however it is saved", async () => {
  const { project, session } = opened()
  project.write("pawl.json", '{\n  "chekcs": {}\n}')
  await refused(session.triage(), /pawl.json, line 2: "chekcs" is not a known key: did you mean "checks"/)
  project.fails(["status"], /line 2/)
  project.write("pawl.json", '\ufeff{\r\n  // réglages\r\n  "checks": { "é": "echo é", },\r\n}\r\n')
  await session.begin()
  assert.match(await session.code(), /é passed/)
})

test("a damaged database is named and left alone, and agents can still read", async () => {
  const { project, session } = opened()
  project.write(".pawl/pawl.db", "not a database ".repeat(100))
  await refused(session.triage(), /pawl.db is damaged.*move it aside/)
  project.fails(["status"], /is damaged/)
  assert.match(await session.read("README.md"), /Sample/)
  assert.equal(readFileSync(project.path(".pawl/pawl.db"), "utf8"), "not a database ".repeat(100))
})

test("outside git, Pawl says that it needs a repository", async () => {
  const { project, session } = opened()
  rmSync(project.path(".git"), { recursive: true })
  await refused(session.triage(), /needs a git repository.*git init/)
  project.fails(["init", "--yes"], /needs a git repository/)
  project.git("init", "--quiet")
  assert.equal((await session.triage()).error, undefined)
})
