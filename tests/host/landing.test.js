import assert from "node:assert/strict"
import { chmodSync } from "node:fs"
import { test } from "node:test"
import { beBusy, ownFile, PAIR, part, textOf } from "../support/parallel.js"
import { task, until } from "../support/project.js"
import { opened, passes, person } from "../support/session.js"

const lines = (first, last) => `${first}\n2\n3\n4\n5\n${last}\n`

/** A run that has changed the first line of src/long.js, and waits to land. */
async function waiting(config) {
  const { project, session } = opened({
    files: { "src/long.js": lines(1, 6) },
    config: { approve: { plan: false }, ...config },
  })
  const before = beBusy(project)
  const coder = (agent) => (agent.task === "t1" ? agent.write("src/long.js", lines("agent", 6)) : ownFile(agent))
  await session.follow(await session.begin([task({ files: ["src/long.js"] }), part("a"), part("z")]), { coder })
  assert.equal(project.run().phase, "awaiting_merge_approval")
  return { project, session, before }
}

test("the result is merged with what the person edited meanwhile", async () => {
  const { project, before } = await waiting()
  project.write("src/long.js", lines(1, "person"))
  project.pawl("approve")
  assert.deepEqual([project.run().phase, project.read("src/long.js")], ["done", lines("agent", "person")])
  assert.deepEqual(project.gitState(), before)
})

test("a merged result that is red does not land", async () => {
  const { project } = await waiting({
    checks: { test: "! { grep -q agent src/long.js && grep -q person src/long.js; }" },
  })
  project.write("src/long.js", lines(1, "person"))
  assert.match(project.pawl("approve"), /it fails a check together with edits made meanwhile/)
  assert.ok(!project.has("src/a.js"))
  project.write("src/long.js", lines(1, "mended"))
  project.pawl("approve")
  assert.equal(project.read("src/long.js"), lines("agent", "mended"))
})

async function conflicted() {
  const all = await waiting()
  all.project.write("src/long.js", lines("person", 6))
  assert.match(all.project.pawl("approve"), /conflicts with edits made meanwhile in src\/long.js.*--branch.*--markers/)
  assert.deepEqual([all.project.read("src/long.js"), all.project.has("src/a.js")], [lines("person", 6), false])
  return all
}

test("a conflict can be taken with markers, which verify does not pass", async () => {
  const { project, before } = await conflicted()
  project.pawl("approve", "--markers")
  assert.match(project.read("src/long.js"), /^<{7} .*\nperson\n={7}\nagent\n>{7}/)
  assert.deepEqual([project.read("src/a.js"), project.gitState()], [textOf("a"), before])
  project.fails(["verify"], /src\/long.js/)
})

test("a conflict can be taken as a branch, without the person's uncommitted files", async () => {
  const { project } = await conflicted()
  project.fails(["approve", "--branch", "main"], /already exists/)
  assert.match(project.pawl("approve", "--branch", "result"), /on the branch result/)
  assert.equal(project.git("diff", "--name-only", "main", "result"), "src/a.js\nsrc/long.js\nsrc/z.js")
  assert.deepEqual([project.run().phase, project.has("src/a.js")], ["done", false])
})

test("a rejected result stays reachable, and is listed", async () => {
  const { project } = await waiting()
  project.pawl("reject")
  project.git("gc", "--quiet", "--prune=now")
  const [, ref] = project.pawl("status").match(/git log -p (\S+)/)
  assert.equal(`${project.git("show", `${ref}:src/a.js`)}\n`, textOf("a"))
  assert.deepEqual([project.has("src/a.js"), project.git("worktree", "list").split("\n").length], [false, 1])
})

test("a landing that is killed halfway is carried through", async () => {
  const { project, session, before } = await waiting()
  // The filter stalls git at the last file, until the host is dead, and then fails it.
  project.write(
    ".pawl/stall",
    "#!/bin/sh\ntouch .pawl/stalled\nwhile test ! -e .pawl/dead; do sleep 0.05; done\nexit 1\n",
  )
  chmodSync(project.path(".pawl/stall"), 0o755)
  project.write(".git/info/attributes", "src/z.js filter=stall\n")
  project.sh(
    "git config filter.stall.smudge .pawl/stall; git config filter.stall.clean cat; git config filter.stall.required true",
  )
  const approving = project.start("approve")
  await until(() => project.has(".pawl/stalled"))
  approving.kill("SIGKILL")
  project.write(".pawl/dead", "")
  project.write(".git/info/attributes", "")
  assert.deepEqual([project.has("src/a.js"), project.has("src/z.js")], [true, false])
  project.fails(["abort"], /would leave half of it/)
  await session.say("What happened?")
  assert.deepEqual([project.run().phase, project.read("src/z.js"), project.gitState()], ["done", textOf("z"), before])
})

test("a replan takes the place of the question to land, and rejecting it brings that back", async () => {
  const { project, session } = await waiting()
  project.configure({})
  project.pawl("approve", "--reload-config", "--task", "a")
  await session.say("Also add c")
  await session.dag("replan", { tasks: [part("c")] })
  assert.deepEqual(
    project.run().waiting.map(({ kind }) => kind),
    ["plan"],
  )
  project.pawl("reject")
  assert.deepEqual(
    project.run().waiting.map(({ kind }) => kind),
    ["merge"],
  )
})

test("a conflict that can have no markers is named, and the work stays listed", async () => {
  const { project } = await waiting()
  project.write("src/long.js", "\0binary")
  project.pawl("approve")
  assert.match(project.pawl("approve", "--markers"), /conflicts .* in src\/long.js/)
  assert.match(project.run().unlanded, /^refs\/pawl/)
})

test("a branch that builds on an uncommitted edit holds no other file of the person's", async () => {
  const { project, session } = opened({ config: { approve: { plan: false }, isolation: "worktree" } })
  project.sh("echo mine > src/math.js; echo private > notes.txt")
  await session.follow(await session.begin())
  project.write("src/math.js", "mine again\n")
  project.pawl("approve")
  project.pawl("approve", "--branch", "result")
  assert.equal(project.git("diff", "--name-only", "main", "result"), "src/math.js")
})

test("parallel calls ask about the landing once", async () => {
  const { project, session } = opened({ config: { approve: { plan: false } } })
  await session.begin(PAIR)
  for (const id of ["a", "b"]) await session.code(ownFile, id)
  for (const id of ["a", "b"]) await session.review(passes, id)
  session.answer = person
  await Promise.all(["a", "b"].map(session.complete))
  assert.deepEqual([session.questions.length, project.run().phase], [1, "done"])
})
