import assert from "node:assert/strict"
import { test } from "node:test"
import { bash, follow, lead, passing, write } from "../support/model.js"
import { OpenCode, VERSIONS } from "../support/opencode.js"
import { beBusy, DIAMOND, fileOf, PAIR, RED_TOGETHER, textOf, UNASKED } from "../support/parallel.js"
import { freshFolder } from "../support/places.js"
import { ADD, task, until } from "../support/project.js"

async function* ownFile({ task }) {
  yield write(fileOf(task), textOf(task))
}

/** Gives the scenario an OpenCode, and holds it to leaving the person's git state alone. */
function scenario(title, play) {
  for (const version of VERSIONS) {
    test(`OpenCode ${version}: ${title}`, async () => {
      let project, before
      await play(async (tasks, coder, config, scripts) => {
        async function* pawl({ prompt }) {
          const isResumed = prompt.includes('"resume"')
          return yield* isResumed ? follow(yield ["pawl_state", { action: "resume" }]) : lead(tasks)
        }
        const all = { pawl, coder, adversary: passing, ...scripts }
        const opencode = await OpenCode.with(version, all, { config: { ...UNASKED, ...config } })
        project = opencode.project
        before = beBusy(project)
        return opencode
      })
      assert.deepEqual(project.gitState(), before)
    })
  }
}

scenario("the middle tasks of a diamond overlap in time, each in its own worktree", async (open) => {
  const meeting = freshFolder()
  async function* coder({ task }) {
    yield bash(`cd ${opencode.project.dir} && echo '${textOf(task).trim()}' > ${fileOf(task)}`)
    assert.match(yield ["read", { filePath: opencode.project.path(fileOf(task)) }], /export const/)
    assert.match(yield ["grep", { pattern: `const ${task} ` }], /pawl\/worktrees/)
    if (!"bc".includes(task)) return
    const both = `test -e ${meeting}/b -a -e ${meeting}/c`
    assert.match(
      yield bash(`touch ${meeting}/${task}; for i in $(seq 600); do ${both} && echo met && break; sleep 0.1; done`),
      /met/,
    )
    assert.ok(!opencode.project.has("src/a.js"))
  }
  async function* adversary(context) {
    assert.match(yield ["read", { filePath: fileOf(context.task) }], /export const/)
    yield* passing(context)
  }
  const opencode = await open(DIAMOND, coder, { approve: {} }, { adversary })
  await opencode.run("Add four parts", { flags: ["--auto"] })
  const run = opencode.project.run()
  assert.deepEqual([run.phase, opencode.project.read("src/d.js")], ["done", textOf("d")])
  assert.ok(run.tasks.every(({ spend }) => spend.usd > 0))
  // The calls before triage and the last words belong to no run, or are priced as OpenCode exits.
  assert.ok(Math.abs(run.spend.steps - opencode.model.requests.length) <= 2, JSON.stringify(run.spend))
})

scenario("a failed task's edits never appear in the project", async (open) => {
  async function* coder({ task }) {
    yield write(fileOf(task), task === "a" ? "BUG\n" : textOf(task))
    assert.ok(!opencode.project.has("src/a.js"))
  }
  const opencode = await open(PAIR, coder, { limits: { max_review_retries: 1, escalation: "fail" } })
  await opencode.run("Add two parts")
  const { project } = opencode
  assert.deepEqual([project.run().phase, project.task("b").status, project.has("src/a.js")], ["failed", "done", false])
})

scenario("green apart and red together is repaired before it lands", async (open) => {
  async function* coder(context) {
    if (context.task !== "repair1") return yield* ownFile(context)
    assert.ok(!opencode.project.has("src/a.js"))
    yield ["read", { filePath: "src/b.js" }]
    yield ["edit", { filePath: "src/b.js", oldString: "1", newString: "2" }]
  }
  const opencode = await open(PAIR, coder, { checks: { test: RED_TOGETHER } })
  await opencode.run("Add two parts")
  assert.deepEqual([opencode.project.run().phase, opencode.project.read("src/b.js")], ["done", "export const b = 2\n"])
})

scenario("the result lands on a tree that was edited meanwhile", async (open) => {
  async function* coder() {
    opencode.project.write("src/math.js", `// Mine.\n${ADD}`)
    yield [
      "apply_patch",
      { patchText: `*** Begin Patch\n*** Update File: src/math.js\n@@\n ${ADD}+// Theirs.\n*** End Patch` },
    ]
  }
  const opencode = await open([task()], coder, { isolation: "worktree", models: { cheap: "scripted/gpt-5" } })
  await opencode.run("Add a comment")
  assert.equal(opencode.project.read("src/math.js"), `// Mine.\n${ADD}// Theirs.\n`)
})

scenario("the hard cap stops a coder that is at work", async (open) => {
  async function* coder() {
    opencode.model.promptTokens = 150_000
    for (let calls = 0; calls < 20; calls++) if ((yield bash("true")).includes("past its hard cap")) return
    assert.fail("never refused")
  }
  const opencode = await open([task()], coder, { budget: { hard_usd: 0.15 } })
  await opencode.run("Add subtract", { flags: ["--auto"] })
  const { waiting, tasks } = opencode.project.run()
  assert.deepEqual([waiting[0].kind, tasks[0].attempts, opencode.project.events("dispatched").length], ["budget", 0, 1])
})

scenario("killed mid-batch, it resumes with no finished task redone", async (open) => {
  const coded = []
  let isKilled = false
  async function* coder(context) {
    coded.push(context.task)
    yield* ownFile(context)
    if (context.task !== "a") await until(() => isKilled)
  }
  const opencode = await open(DIAMOND, coder)
  const first = opencode.run("Add four parts", { mayFail: true })
  await until(() => coded.length === 3)
  opencode.kill()
  await first
  isKilled = true
  await opencode.run("Go on")
  assert.deepEqual([opencode.project.runs().length, opencode.project.run().phase], [1, "done"])
  assert.deepEqual(coded.sort().join(""), "abbccd")
})
