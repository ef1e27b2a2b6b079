import assert from "node:assert/strict"
import { rmSync } from "node:fs"
import { test } from "node:test"
import { beBusy, DIAMOND, ownFile, PAIR, part, textOf, UNASKED } from "../support/parallel.js"
import { ADD, task } from "../support/project.js"
import { begun, opened, refused, Session } from "../support/session.js"

const start = (tasks, config, options) => begun({ tasks, config: { ...UNASKED, ...config }, ...options })

async function pass(session, id, work = ownFile) {
  await session.code(work, id)
  await session.review(undefined, id)
  assert.equal((await session.gate(id)).decision, "pass")
  return session.complete(id)
}

test("a diamond builds on finished work, and reaches the person's files only once they approve", async () => {
  const { project, session } = opened({ config: { approve: { plan: false } } })
  const before = beBusy(project)
  const seen = {}
  const coder = async (agent) => {
    seen[agent.task] = { listing: await agent.sh("ls src; cat notes.txt"), brief: agent.brief }
    await ownFile(agent)
    return `I made ${agent.task}.`
  }
  const next = await session.follow(await session.begin(DIAMOND), { coder })
  assert.match(next, /The result \(4 files, \+4 -0; test passed; cost \$0.00\) needs approval/)
  assert.match(session.questions.at(-1).detail, /d: Add d \[src\/d.js \(\+1 -0\)\]/)
  assert.equal(seen.c.listing, "a.js\nmath.js\nother.js\nmine\n")
  assert.equal(seen.d.listing, "a.js\nb.js\nc.js\nmath.js\nother.js\nmine\n")
  assert.match(seen.d.brief, /I made b\.\n.*I made c\./)
  const { phase, unlanded } = project.run()
  assert.deepEqual([phase, project.has("src/a.js")], ["awaiting_merge_approval", false])
  assert.match(project.git("log", "--format=%s", unlanded), /^d: Add d\n[bc]: .*\n[bc]: .*\na: Add a\nUncommitted work/)
  assert.match(project.pawl("approve"), /in your files, uncommitted/)
  assert.deepEqual([project.run().phase, project.read("src/d.js")], ["done", textOf("d")])
  assert.deepEqual(project.gitState(), before)
  assert.equal(project.git("worktree", "list").split("\n").length, 1)
})

test("the project's absolute path leads into the worktree, for a coder and for its reviewer", async () => {
  const { project, session } = await start(PAIR, {}, { name: "my project", inside: "app" })
  const escaped = project.dir.replace(" ", "\\ ")
  await session.code(async (coder) => {
    await coder.sh(`cd "${project.dir}" && echo one > src/a.js`)
    await coder.sh(`echo two >> ${escaped}/src/a.js`)
    assert.equal(await coder.read(project.path("src/a.js")), "one\ntwo\n")
    await coder.sh(`ln -s "$(echo ${project.top.slice(0, -1).replace(" ", "\\ ")}?)" home`)
    await refused(coder.sh("cd home/app && touch src/a.js"), /the person's own tree/)
    await refused(coder.sh("echo x > home/app/src/a.js"), /the person's own tree/)
    await refused(coder.write("home/app/src/a.js", "x"), /outside your task's files/)
    await coder.sh("rm home")
  }, "a")
  await session.review(async (adversary) => assert.equal(await adversary.sh("cat src/a.js"), "one\ntwo\n"), "a")
  assert.equal(project.git("status", "--porcelain"), "")
})

test("a conflict goes back to its task with the hunks, and costs no attempt", async () => {
  const { project, session } = await start(PAIR, { generated: ["list.txt"] }, { files: { "list.txt": "start\n" } })
  const work = (coder) => coder.sh(`echo ${coder.task} | tee src/${coder.task}.js >> list.txt`)
  await session.code(work, "b")
  await pass(session, "a", work)
  await session.review(undefined, "b")
  await session.gate("b")
  assert.match(await refused(session.complete("b"), /conflicts .* in list.txt/), /pawl-coder/)
  assert.match(
    await session.code((coder) => assert.match(coder.brief, /\+<{7}.*\n a\n\+={7}\n\+b/), "b"),
    /conflict markers/,
  )
  await pass(session, "b", (coder) => coder.write("list.txt", "start\na\nb\n"))
  assert.deepEqual(
    [project.run().phase, project.read("list.txt"), project.task("b").attempts],
    ["done", "start\na\nb\n", 1],
  )
})

test("a worktree that was deleted comes back with its task's edits", async () => {
  const { project, session } = await start(PAIR)
  let folder
  await session.code(async (coder) => {
    await ownFile(coder)
    folder = (await coder.sh("pwd")).trim()
  }, "a")
  assert.ok(!folder.startsWith(project.top))
  rmSync(folder, { recursive: true })
  await session.goOn({ coder: ownFile })
  assert.deepEqual([project.run().phase, project.task("a").attempts], ["done", 0])
})

test("two processes run side by side, and both land", async () => {
  const { project, session, reply } = await start(PAIR)
  const other = new Session(project)
  const second = await other.begin([part("c"), part("d")])
  await Promise.all([session.follow(reply, { coder: ownFile }), other.follow(second, { coder: ownFile })])
  assert.deepEqual(
    project.runs().map(({ phase }) => phase),
    ["done", "done"],
  )
  assert.equal(project.sh("cat src/[a-d].js src/math.js"), [..."abcd"].map(textOf).join("") + ADD)
})

test("what can't land is refused in the plan: an ignored file, and adopting nothing", async () => {
  const { session } = opened({ files: { ".gitignore": ".env\n" } })
  await session.triage()
  await refused(session.dag("create", { tasks: [task({ files: [".env"] }), part("a")] }), /Git ignores .env/)
  await refused(session.dag("create", { tasks: [task({ adopt: true }), part("a")] }), /no uncommitted edits to adopt/)
})

test("the combined result is checked without what coders did to ignored files", async () => {
  const files = { ".gitignore": "node_modules\n", "node_modules/dep": "old" }
  const checks = { test: "test ! -e src/a.js || grep -q patched node_modules/dep" }
  const { project, session } = await start([part("a")], { isolation: "worktree", checks }, { files })
  const reply = await pass(session, "a", (coder) => coder.sh("echo 1 > src/a.js; echo patched > node_modules/dep"))
  assert.deepEqual([reply.ready, project.has("src/a.js")], [["repair1"], false])
})

test("a very large untracked file is there for every task, and never enters git", async () => {
  const { project, session } = opened({ config: { ...UNASKED, checks: { test: "test -s data.db" } } })
  project.write("data.db", "x".repeat(21 << 20))
  await session.follow(await session.begin(DIAMOND), { coder: ownFile })
  assert.deepEqual([project.run().phase, project.read("data.db").length], ["done", 21 << 20])
  assert.doesNotMatch(project.git("cat-file", "--batch-all-objects", "--batch-check"), / \d{8}$/m)
})

test("a change may not name its worktree", async () => {
  const { project, session } = await start(PAIR)
  assert.match(
    await session.code((coder) => coder.sh(`echo ${project.dir}/data > src/a.js`), "a"),
    /names its worktree/,
  )
})

test("the finished part of a failed run can be taken as a branch", async () => {
  const { project, session } = await start(PAIR)
  await pass(session, "a")
  assert.match((await session.dag("fail", { task_id: "b" })).next, /pawl approve --branch/)
  project.pawl("approve", "--branch", "part")
  assert.deepEqual([project.git("diff", "--name-only", "main", "part"), project.run().phase], ["src/a.js", "failed"])
})
