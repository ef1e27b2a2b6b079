import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { test } from "node:test"
import { setTimeout as sleep } from "node:timers/promises"
import { pawlBinary } from "../support/places.js"
import { ADD, BAD, GOOD, IN_PLACE, task, until } from "../support/project.js"
import { auto, begun, eachItsOwn, opened, passes, refused, rejects, Session, writes } from "../support/session.js"

const ONE_TRY = { limits: { max_review_retries: 1, escalation: "user" } }
const TWO = [task(), task({ id: "t2", files: ["src/other.js"], deps: ["t1"] })]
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

test("a new message lets a task be amended with fresh attempts, and the record shows both texts", async () => {
  const { project, session } = await begun({ config: ONE_TRY })
  await session.code(writes(BAD))
  await session.dag("replan", { tasks: [task({ desc: "Add anything" })] })
  await refused(session.code(), /waits for the person/)
  await session.say("Make it multiply instead")
  const reply = await session.dag("replan", { tasks: [task({ desc: "Add multiply" })] })
  const { attempts, desc, former_descs } = project.task()
  assert.deepEqual([attempts, desc, former_descs], [0, "Add multiply", ["Add subtract", "Add anything"]])
  await session.follow(reply)
  assert.equal(project.run().phase, "done")
})

test("work that the person reverts mid-run is no longer done", async () => {
  const { project, session } = await begun({ tasks: TWO, config: IN_PLACE })
  await session.code()
  await session.review()
  await session.gate()
  await session.complete()
  project.git("checkout", "src/math.js")
  assert.match(await session.say("Go on"), /t1 was undone/)
  assert.equal(project.task().status, "pending")
  await session.follow(await session.dag("next"), { coder: eachItsOwn })
  assert.deepEqual([project.run().phase, project.read("src/math.js")], ["done", GOOD])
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

test("a follow-up starts with the last run's summary and files", async () => {
  const { project, session, reply } = await begun()
  await session.follow(reply, { coder: (coder) => coder.write("src/math.js", GOOD).then(() => "Used a plain minus.") })
  await session.say("Now multiply")
  const { last_run } = await session.triage("Add multiply")
  assert.match(last_run.summary, /Add subtract.*Used a plain minus/)
  assert.deepEqual([last_run.files, project.runs().length], ["src/math.js", 2])
})

test("a task adopts changes that are already in the tree, and goes straight to checks and review", async () => {
  const { project, session } = opened()
  project.write("src/math.js", GOOD)
  const reply = await session.begin([task({ desc: "Review my change", adopt: true })], "Review my change")
  await session.follow(reply, { coder: () => assert.fail("no coder is needed"), adversary: seesSubtract })
  assert.deepEqual([project.run().phase, project.task().checks], ["done", [{ name: "test", status: "passed" }]])
  assert.match(project.pawl("verify"), /^Verified/)
})

test("the person's own change stays theirs when its review fails", async () => {
  const { project, session } = opened()
  project.write("src/math.js", GOOD)
  await session.begin([task({ adopt: true })])
  await session.gate()
  await session.review(rejects)
  await session.dag("fail", { task_id: "t1" })
  await session.begin([task({ files: ["README.md"] })])
  assert.match(await session.code(writes("new", "README.md")), /t1 changed README.md\. /)
})

for (const way of ["fail", "reset", "abort"]) {
  test(`edits that failed review are not laundered through ${way} and a new run`, async () => {
    const { project, session } = await begun()
    await session.code()
    await session.review(rejects)
    if (way === "abort") project.pawl("abort")
    else await (way === "fail" ? session.dag("fail", { task_id: "t1" }) : session.state("reset"))
    project.fails(["verify"], /src\/math.js: an agent's edit that never passed review/)
    const later = new Session(project)
    await later.begin([task({ desc: "Fix a typo", files: ["README.md"] })], "Fix a typo")
    assert.match(await later.code(writes("# Fixed\n", "README.md")), /t1 changed README.md, src\/math.js/)
    await later.review(({ brief }) => assert.match(brief, /NaN slips by[\s\S]*\+export const subtract/))
  })
}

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

test("unattended, the log says that no person approved, and no limit is lifted", async () => {
  const { project } = await begun({ tasks: TWO, config: IN_PLACE })
  assert.equal(project.events("decided")[0].via, "config")
  const { session, reply } = await begun({ config: ONE_TRY })
  session.answer = auto
  assert.match(
    await session.follow(reply, { coder: writes(BAD) }),
    /^Stop and tell the person: Task t1 failed 1 attempt/,
  )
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
  await session.review()
  const later = new Session(project)
  await refused(later.state("resume"), /still open/)
  await session.close()
  assert.match(await later.say("Where were we?"), /left unfinished.*resume/)
  await later.follow(await later.state("resume"), { coder: assert.fail, adversary: assert.fail })
  assert.deepEqual([project.run().phase, later.calls], ["done", 2])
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

test("a coder that is blocked by the person's edit can have it waived into the review", async () => {
  const { project, session } = await begun()
  await session.code(async (coder) => {
    await coder.sh("echo // >> src/math.js; echo mine > README.md")
    await coder.blocked("README.md is not mine")
  })
  project.pawl("waive", "--reason", "I saved it")
  await session.goOn({ coder: assert.fail })
  assert.deepEqual([project.run().phase, project.read("README.md")], ["done", "mine\n"])
})

test("leftovers end once the person has discarded or committed them, and not when they add to them", async () => {
  for (const [script, joins] of [
    ["git checkout -q .", false],
    ["git commit -qam kept", false],
    ["true", true],
  ]) {
    const { project, session } = await begun()
    await session.code()
    project.pawl("abort")
    project.sh(`${script}; echo 'export const mine = 1' >> src/math.js`)
    await session.begin([task({ files: ["README.md"] })])
    assert.equal((await session.code(writes("new", "README.md"))).includes("README.md, src/math.js"), joins, script)
  }
})

test("revert spares what the person wrote after interrupting the task", async () => {
  const { project, session } = await begun({ tasks: [task({ files: ["src"] })] })
  await session.code(writes(BAD))
  project.write("src/mine.js", "mine")
  project.pawl("revert")
  assert.deepEqual([project.read("src/math.js"), project.has("src/mine.js")], [ADD, true])
})

test("verify does not pass a run that stopped before its last checks", async () => {
  const { project, session } = await begun({
    tasks: TWO,
    config: { ...IN_PLACE, checks: { end: { run: "false", when: "end" } } },
  })
  await session.follow(await session.code(), { coder: (coder) => coder.blocked("No") })
  project.pawl("reject")
  project.fails(["verify"], /stopped before its last checks/)
})

test("a check that the person's own edit turns red costs the coder nothing", async () => {
  const { project, session } = await begun()
  const outcome = await session.code(async (coder) => {
    project.write("src/other.js", "// BUG\n")
    await coder.write("src/math.js", GOOD)
  })
  assert.match(outcome, /already red without this work/)
  assert.equal(project.task().attempts, 0)
})
