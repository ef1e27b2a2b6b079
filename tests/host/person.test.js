import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { test } from "node:test"
import { setTimeout as sleep } from "node:timers/promises"
import { pawlBinary } from "../support/places.js"
import { ADD, BAD, GOOD, task, until } from "../support/project.js"
import { begun, opened, passes, refused, rejects, Session, writes } from "../support/session.js"

const ONE_TRY = { limits: { max_review_retries: 1, escalation: "user" } }

function seesSubtract(adversary) {
  assert.match(adversary.brief, /\+export const subtract/)
  return passes(adversary)
}

test("a file that the person saves while the coder works is listed as theirs", async () => {
  const { project, session, reply } = await begun()
  const coder = async (agent) => {
    project.write("README.md", "mine\n")
    await sleep(50)
    await agent.sh("echo '// more' >> src/math.js")
    project.write("notes.txt", "mine\n")
  }
  await session.follow(reply, { coder })
  const { phase, edited_by_the_person, tasks } = project.run()
  assert.deepEqual([phase, edited_by_the_person, tasks[0].attempts], ["done", ["README.md", "notes.txt"], 0])
})

test("after Esc nothing goes on until the person writes", async () => {
  const { project, session } = await begun()
  await session.code(async (coder) => {
    session.interrupt()
    await refused(session.dag("next"), /interrupted/)
    await refused(coder.write("src/math.js", GOOD), /no running task/)
  })
  assert.match(await refused(session.code(), /interrupted/), /^Stop/)
  assert.equal(await session.idle(), undefined)
  await session.goOn()
  assert.deepEqual([project.run().phase, project.task().attempts], ["done", 0])
})

test("a commit mid-run is fine, even of the coder's work", async () => {
  const { project, session } = await begun()
  const result = await session.code()
  project.commit("work in progress")
  await session.follow(result, { adversary: seesSubtract })
  assert.equal(project.run().phase, "done")
})

for (const [script, why] of [
  ["git switch -q side", /switched from branch main to branch side/],
  ["git merge -q side", /moved the branch \(merge side/],
  ["git rebase -q side", /moved the branch \(rebase/],
  ["git merge -q --no-ff --no-commit side", /a merge is under way/],
]) {
  test(`\`${script}\` pauses the run and says why`, async () => {
    const { project, session } = opened()
    project.sh("git switch -qc side; echo side > side.txt; git add .; git commit -qm side; git switch -q main")
    await session.begin()
    project.sh(script)
    await refused(session.code(), why)
    assert.match(project.pawl("status"), why)
    if (project.has(".git/MERGE_HEAD")) project.git("commit", "--no-edit")
    project.pawl("approve")
    await session.goOn()
    assert.deepEqual([project.run().phase, project.task().changed.length], ["done", 1])
  })
}

test("back on their branch, the run goes on by itself", async () => {
  const { project, session } = await begun()
  project.git("switch", "-c", "side")
  await refused(session.code(), /switched/)
  project.git("switch", "main")
  await session.goOn()
  assert.equal(project.run().phase, "done")
})

test("a task adopts changes that are already in the tree, and goes straight to checks and review", async () => {
  const { project, session } = opened()
  project.write("src/math.js", GOOD)
  const reply = await session.begin([task({ desc: "Review my change", adopt: true })], "Review my change")
  await session.follow(reply, { coder: () => assert.fail("no coder is needed"), adversary: seesSubtract })
  assert.deepEqual([project.run().phase, project.task().checks], ["done", [{ name: "test", status: "passed" }]])
  assert.match(project.pawl("verify"), /^Verified/)
})

test("the person can accept such edits as their own, or see and revert them", async () => {
  for (const [command, left] of [
    [["waive", "--reason", "I read it"], BAD],
    [["revert", "t1"], ADD],
  ]) {
    const { project, session } = await begun({ config: { checks: {} } })
    await session.code(writes(BAD))
    project.pawl("abort")
    assert.match(project.pawl("diff", "t1"), /^\+.*BUG$/m)
    project.pawl(...command)
    assert.equal(project.read("src/math.js"), left)
    await session.begin([task({ files: ["README.md"] })])
    assert.match(await session.code(writes("new", "README.md")), /t1 changed README.md\. /)
  }
})

test("revert loses no later edit of the person's", async () => {
  const { project, session, reply } = await begun()
  await session.follow(reply)
  project.write("src/math.js", `${GOOD}// mine\n`)
  project.fails(["revert"], /later edits would be lost in: src\/math.js/)
  project.write("src/math.js", GOOD)
  const before = project.gitState()
  project.pawl("revert")
  assert.deepEqual([project.read("src/math.js"), project.run().phase, project.gitState()], [ADD, "aborted", before])
})

test("a waiver needs a reason, shows in every report, and does not verify", async () => {
  const { project, session, reply } = await begun({ config: ONE_TRY })
  await session.follow(reply, { adversary: rejects })
  project.pawl("waive", "--reason", "NaN can't occur")
  await session.goOn()
  assert.equal(project.run().phase, "done")
  for (const report of [project.pawl("status"), (await session.dag("next")).waived])
    assert.match(report, /NaN can't occur/)
  project.fails(["verify"], /only by a waiver/)
  project.pawl("verify", "--allow-waived")
})

test("approve --reload-config takes up a mended pawl.json, and refuses a broken one", async () => {
  const { project, session, reply } = await begun({ config: { checks: { test: "no-such-command" } } })
  assert.match(await session.follow(reply), /already red/)
  project.write("pawl.json", "{")
  project.fails(["approve", "--reload-config"], /pawl.json, line 1/)
  project.configure({ checks: { test: "true" } })
  project.pawl("approve", "--reload-config")
  await session.goOn()
  assert.deepEqual([project.run().phase, project.task().attempts], ["done", 0])
})

test("verify passes only while the tree is what was proven", async () => {
  const { project, session, reply } = await begun()
  await session.follow(reply)
  assert.deepEqual(JSON.parse(project.pawl("verify", "--json")), {
    verified: true,
    proven: ["src/math.js"],
    problems: [],
  })
  project.write("src/math.js", BAD)
  project.fails(["verify"], /src\/math.js: no finished task left it like this/)
})

test("a run is held while its process lives, and is then resumed with nothing redone", async () => {
  const { project, session } = await begun()
  await session.code()
  await session.killHost()
  await session.state("read")
  const later = new Session(project)
  await refused(later.state("resume"), /still open/)
  await session.close()
  assert.match(await later.say("Where were we?"), /left unfinished.*resume/)
  await later.follow(await later.state("resume"), { coder: assert.fail })
  assert.deepEqual([project.run().phase, later.calls, project.events("examined").length], ["done", 1, 1])
})

test("two processes keep separate runs, and one task works in place at a time", async () => {
  const { project, session, reply } = await begun()
  const other = new Session(project)
  const waiting = await other.begin([task({ files: ["src/other.js"] })])
  assert.match(waiting.next, /is working in this tree from another session/)
  await session.follow(reply)
  await other.goOn({ coder: writes(GOOD, "src/other.js") })
  assert.deepEqual(
    project.runs().map(({ phase }) => phase),
    ["done", "done"],
  )
})

test("a plugin and a host of different versions say so", () => {
  const { project } = opened()
  const request = JSON.stringify({ id: 1, session: "s", agent: "pawl", method: "idle" })
  const script = `(echo '${request}'; until test -s answer; do sleep 0.05; done) | "$0" serve --plugin-version 9.9.9 > answer`
  execFileSync("sh", ["-c", script, pawlBinary], { cwd: project.dir })
  assert.match(
    JSON.parse(project.read("answer")).error,
    /plugin is version 9\.9\.9, and the pawl binary is version .*pawl update/,
  )
})

test("files that the person saves while checks run are theirs too", async () => {
  const wait = "test -d .pawl || exit 0; touch .pawl/running; until test -e .pawl/go; do sleep 0.02; done"
  const { project, session } = await begun({ config: { checks: { test: wait } } })
  const coding = session.code()
  await until(() => project.has(".pawl/running"))
  for (const path of ["README.md", "src/mine.js", ".pawl/go"]) project.write(path, "mine\n")
  await session.follow(await coding)
  assert.deepEqual([project.run().edited_by_the_person, project.task().attempts], [["README.md", "src/mine.js"], 0])
})

test("a file that the person renames is not charged to a later command in its folder", async () => {
  const { project, session } = await begun()
  const said = await session.code(async (coder) => {
    project.sh("mv src/other.js src/renamed.js")
    await sleep(50)
    await coder.sh("sed -i s/a/x/ src/math.js")
  })
  assert.match(said, /t1 changed src\/math.js\./)
})

test("revert spares what the person wrote after interrupting the task", async () => {
  const { project, session } = await begun({ tasks: [task({ files: ["src"] })] })
  await session.code(writes(BAD))
  project.write("src/mine.js", "mine")
  project.pawl("revert")
  assert.deepEqual([project.read("src/math.js"), project.has("src/mine.js")], [ADD, true])
})
