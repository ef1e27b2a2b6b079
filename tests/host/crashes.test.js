import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { delimiter, join } from "node:path"
import { test } from "node:test"
import { kill, killAtRandom, survive } from "../support/crashes.js"
import { fileOf, ownFile, part, textOf, UNASKED } from "../support/parallel.js"
import { freshFolder, root } from "../support/places.js"
import { isAlive, Project, until } from "../support/project.js"
import { begun, refused, Session } from "../support/session.js"

function withVariables(context, variables) {
  const old = { ...process.env }
  Object.assign(process.env, variables)
  context.after(() => {
    for (const name of Object.keys(variables)) delete process.env[name]
    Object.assign(process.env, old)
  })
}

test("a host that is killed before every call costs nothing", async () => {
  let killed = 0
  const { log } = await survive((project, session) => {
    project.configure({ ...UNASKED, limits: { max_parallel: 1 } })
    for (const name of ["message", "before", "after", "tool"]) {
      const call = session.core[name].bind(session.core)
      session.core[name] = (...args) => {
        killed += kill(session)
        return call(...args)
      }
    }
  })
  assert.ok(killed >= 20, `${killed}`)
  assert.deepEqual(
    log.filter(({ kind }) => ["charged", "dropped", "refused"].includes(kind)),
    [],
  )
})

test("a host that is killed after each of git's writes, integration and landing included, finishes its run", async (context) => {
  const folder = freshFolder("git")
  const [real, left] = [execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim(), join(folder, "left")]
  // Only the host sets GIT_OPTIONAL_LOCKS, and it is this script's parent.
  const script = `#!/bin/sh
case "$GIT_OPTIONAL_LOCKS $*" in 0*" update-ref "*|0*" worktree "*|0*" reset "*|0*" merge-tree "*|0*" read-tree --reset -u "*) ;; *) exec ${real} "$@";; esac
${real} "$@"; status=$?
count=$(($(cat ${left}) - 1)); echo $count > ${left}
if [ $count = 0 ]; then echo "$*" >> ${folder}/victims; kill -9 $PPID; fi
exit $status\n`
  writeFileSync(join(folder, "git"), script, { mode: 0o755 })
  withVariables(context, { PATH: folder + delimiter + process.env.PATH, GIT_OPTIONAL_LOCKS: "1" })
  for (let nth = 1; nth === 1 || Number(readFileSync(left, "utf8")) <= 0; nth++) {
    writeFileSync(left, String(nth))
    await survive((project) => project.configure({ ...UNASKED, limits: { max_parallel: 1 } }))
  }
  assert.match(
    readFileSync(join(folder, "victims"), "utf8"),
    /worktree add.*update-ref \S+\/work .*\/landing .*read-tree --reset -u/s,
  )
})

test("hosts that are killed at random moments lose no acknowledged step", () => killAtRandom(25))

test("a full disk refuses each step by name, and the run goes on once there is room", async (context) => {
  const folder = freshFolder("full")
  const [library, flag] = [join(folder, "full.so"), join(folder, "is-full")]
  execFileSync("cc", ["-shared", "-fPIC", "-o", library, join(root, "tests/fixtures/full-disk.c")])
  withVariables(context, { LD_PRELOAD: library, DISK_IS_FULL: flag })
  const { project, session } = await begun()
  const whileFull = async (step) => {
    writeFileSync(flag, "")
    await refused(step(), /disk is full|No space left|Out of diskspace/)
    rmSync(flag)
  }
  await whileFull(() => session.code())
  await session.code()
  await whileFull(() => session.review())
  await session.review()
  for (const step of [session.gate, session.complete]) {
    await whileFull(step)
    assert.equal((await step()).error, undefined)
  }
  assert.deepEqual(
    [project.run().phase, project.task().attempts, project.sql("PRAGMA integrity_check"), existsSync(flag)],
    ["done", 0, [["ok"]], false],
  )
})

test("a host that hangs is replaced, and its call is answered", async () => {
  const { project, session, reply } = await begun()
  const [hung] = session.hostIds()
  process.kill(hung, "SIGSTOP")
  await session.follow(reply)
  await until(() => !isAlive(hung))
  assert.equal(project.run().phase, "done")
})

test("eight hosts run and land their changes in one project at once", async () => {
  const project = new Project({ config: { ...UNASKED, isolation: "worktree" } })
  const ids = [..."abcdefgh"]
  const sessions = ids.map(() => new Session(project))
  await Promise.all(
    ids.map(async (id, index) => sessions[index].follow(await sessions[index].begin([part(id)]), { coder: ownFile })),
  )
  assert.equal(sessions[0].hostIds().length, 8)
  assert.deepEqual(
    project.runs().map(({ phase, waiting }) => waiting[0]?.why ?? phase),
    ids.map(() => "done"),
  )
  assert.deepEqual(
    [ids.map((id) => project.read(fileOf(id))), project.sql("PRAGMA integrity_check")],
    [ids.map(textOf), [["ok"]]],
  )
})
