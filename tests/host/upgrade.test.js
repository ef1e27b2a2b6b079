// What an earlier release stored opens whole, and its runs go on. tests/fixtures/0.1.0/make.js made the archives.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { basename, join } from "node:path"
import { test } from "node:test"
import { ownFile, textOf } from "../support/parallel.js"
import { freshFolder, root } from "../support/places.js"
import { ADD, GOOD, Project } from "../support/project.js"
import { opened, passes, person, refused, Session, writes } from "../support/session.js"

/** Each release's database stays here for good, with what that release printed for it. */
function withDatabase(version) {
  const { project, session } = opened()
  mkdirSync(project.path(".pawl"))
  copyFileSync(join(root, `tests/fixtures/${version}/pawl.db`), project.path(".pawl/pawl.db"))
  return { project, session, printed: JSON.parse(readFileSync(join(root, `tests/fixtures/${version}/printed.txt`))) }
}

/** Later releases may add fields. */
const within = (value, model) =>
  Array.isArray(value)
    ? value.map((item, index) => within(item, model?.[index]))
    : value && typeof value === "object" && model
      ? Object.fromEntries(Object.keys(model).map((key) => [key, within(value[key], model[key])]))
      : value

test("the database of 0.1.0 opens whole, and its unfinished run goes on", async () => {
  const { project, session, printed } = withDatabase("0.1.0")
  for (const [command, expected] of Object.entries(printed)) {
    assert.deepEqual(within(JSON.parse(project.pawl(...command.split(" "), "--json")), expected), expected, command)
  }
  await session.say("Go on")
  await session.follow(await session.state("resume"))
  assert.deepEqual([project.runs().length, project.run().phase], [printed.status.runs.length, "done"])
})

test("a newer database is refused, and left untouched", async () => {
  const { project, session } = withDatabase("0.1.0")
  project.sql("PRAGMA user_version = 999")
  const before = readFileSync(project.path(".pawl/pawl.db"))
  for (const command of ["status", "abort", "prune", "memory"]) project.fails([command], /written by a newer Pawl/)
  await refused(session.triage(), /written by a newer Pawl/)
  assert.ok(readFileSync(project.path(".pawl/pawl.db")).equals(before))
})

const FIXTURES = join(root, "tests/fixtures/0.1.0")
const folders = (path) => (existsSync(path) ? readdirSync(path) : [])

/** Unpacks an archive. Without `worktrees`, git still lists them, but their folders are gone. */
function restored(name, { worktrees = true } = {}) {
  const unpacked = freshFolder("archive")
  execFileSync("tar", ["-xzf", join(FIXTURES, `${name}.tar.gz`), "--no-same-owner", "-C", unpacked])
  const project = new Project({ commit: false })
  rmSync(project.top, { recursive: true })
  cpSync(join(unpacked, "project"), project.top, { recursive: true })
  for (const run of folders(join(unpacked, "worktrees"))) {
    for (const place of folders(join(unpacked, "worktrees", run))) {
      const stored = join(unpacked, "worktrees", run, place)
      const folder = join(process.env.XDG_DATA_HOME, "pawl/worktrees", run, place, basename(project.top))
      const gitFolder = project.path(`.git/worktrees/${readFileSync(join(stored, ".git"), "utf8")}`)
      writeFileSync(join(gitFolder, "gitdir"), `${folder}/.git\n`)
      writeFileSync(join(stored, ".git"), `gitdir: ${gitFolder}\n`)
      if (worktrees) cpSync(stored, folder, { recursive: true })
    }
  }
  return { project, printed: JSON.parse(readFileSync(join(unpacked, "printed.json"))) }
}

for (const file of readdirSync(FIXTURES).filter((file) => file.endsWith(".tar.gz"))) {
  const name = basename(file, ".tar.gz")
  test(`0.1.0, ${name}: it opens whole`, () => {
    const { project, printed } = restored(name)
    for (const [command, before] of Object.entries(printed)) {
      const { status, stdout, stderr } = project.try(command.split(" "))
      assert.equal(status, before.status, `${command}: ${stdout}${stderr}`)
      if (!command.endsWith("--json")) continue
      const expected = JSON.parse(before.stdout)
      assert.deepEqual(within(JSON.parse(stdout), expected), expected, command)
    }
  })
}

/** It gives the right file only where the failed attempt's edit is still there. */
const mends = (path) => (coder) => {
  assert.match(coder.brief, /a bug is left/)
  return coder.sh(`sed -e 's|a + b // BUG|a - b|' -e 's| // BUG||' ${path} > mended && mv mended ${path}`)
}

async function finishes(coder) {
  assert.equal(await coder.read("src/math.js"), `${ADD}export const subtract =\n`)
  await coder.write("src/math.js", GOOD)
}

const ONE = { files: { "src/math.js": GOOD }, coder: writes(GOOD) }
const TWO = { files: { "src/a.js": textOf("a"), "src/b.js": textOf("b") }, coder: ownFile, inWorktrees: true }

/** `codes` and `reviews` are the tasks that still need one. `mend` is what the person does first. */
const UNFINISHED = {
  triaged: { ...ONE, codes: ["t1"], reviews: ["t1"] },
  planned: { ...ONE, codes: ["t1"], reviews: ["t1"] },
  "cut-off": { ...ONE, codes: ["t1"], reviews: ["t1"], coder: finishes },
  "failed-attempt": { ...ONE, codes: ["t1"], reviews: ["t1"], coder: mends("src/math.js") },
  "in-review": { ...ONE, reviews: ["t1"] },
  reviewed: ONE,
  "gate-passed": ONE,
  "awaiting-plan": { ...TWO, codes: ["a", "b"], reviews: ["a", "b"], inWorktrees: false },
  "red-check": { ...ONE, reviews: ["t1"], mend: (project) => project.write("service.log", "up\n") },
  "worktrees-in-review": { ...TWO, reviews: ["b"] },
  "worktrees-failed-attempt": {
    ...TWO,
    codes: ["a", "b"],
    reviews: ["a", "b"],
    coder: (coder) => (coder.task === "a" ? mends("src/a.js") : ownFile)(coder),
  },
  "awaiting-landing": TWO,
  "conflicted-landing": {
    ...TWO,
    mend(project) {
      project.sh("rm src/a.js")
      project.pawl("approve")
    },
  },
}

/** A new session takes the run up. The person approves in a prompt, or by command where the run stops for that. */
async function goOn(project, work) {
  const session = new Session(project)
  session.answer = person
  await session.say("Go on")
  const isDone = () => project.run().phase === "done"
  if (isDone()) return
  const stop = await session.follow(await session.state("resume"), work)
  if (isDone()) return
  assert.match(stop, /pawl approve/)
  project.pawl("approve")
  if (!isDone()) await session.goOn(work)
}

for (const [name, { files, coder, codes = [], reviews = [], mend, inWorktrees }] of Object.entries(UNFINISHED)) {
  for (const worktrees of inWorktrees ? [true, false] : [true]) {
    test(`0.1.0, ${name}${worktrees ? "" : ", its worktrees deleted"}: it goes on to done, with nothing redone`, async () => {
      const { project, printed } = restored(name, { worktrees })
      const [before] = JSON.parse(printed["status --json"].stdout).runs
      const gitState = project.gitState()
      mend?.(project)
      const made = { codes: [], reviews: [] }
      const noting = (tasks, work) => (agent) => {
        tasks.push(agent.task)
        return work(agent)
      }
      await goOn(project, { coder: noting(made.codes, coder), adversary: noting(made.reviews, passes) })

      assert.deepEqual(
        project.runs().map(({ id, phase }) => [id, phase]),
        [[before.id, "done"]],
      )
      assert.deepEqual([made.codes.sort(), made.reviews.sort()], [codes, reviews])
      for (const { id, attempts } of before.tasks) assert.equal(project.task(id).attempts, attempts)
      for (const [path, text] of Object.entries(files)) assert.equal(project.read(path), text)
      assert.deepEqual(JSON.parse(project.try(["verify", "--json"]).stdout).proven, Object.keys(files))
      assert.deepEqual(
        [project.gitState(), project.read("README.md"), project.read("notes.txt")],
        [gitState, "# Sample\nstaged\n", "mine\n"],
      )
      assert.equal(project.git("worktree", "list").split("\n").length, 1)
    })
  }
}

test("0.1.0, conflicted-landing: approving in the prompt takes it as a branch", async () => {
  const { project } = restored("conflicted-landing")
  await goOn(project, { coder: assert.fail, adversary: assert.fail })
  const { id, phase } = project.run()
  assert.deepEqual(
    [phase, project.read("src/a.js"), `${project.git("show", `pawl/${id}:src/a.js`)}\n`],
    ["done", "mine\n", textOf("a")],
  )
})
