import assert from "node:assert/strict"
import { test } from "node:test"
import { ASSISTANTS } from "../support/assistants.js"
import { bash, follow, lead, passing, write } from "../support/model.js"
import { beBusy, DIAMOND, fileOf, PAIR, RED_TOGETHER, textOf, UNASKED } from "../support/parallel.js"
import { freshFolder } from "../support/places.js"
import { ADD, task, until } from "../support/project.js"

async function* ownFile({ task }) {
  yield write(fileOf(task), textOf(task))
}

/** Gives the scenario an assistant, and holds it to leaving the person's git state alone. */
function scenario(title, play) {
  for (const kind of ASSISTANTS) {
    test(`${kind.name}: ${title}`, async () => {
      let project, before
      await play(async (tasks, coder, config, scripts) => {
        async function* pawl({ prompt }) {
          const isResumed = prompt.includes('"resume"')
          return yield* isResumed ? follow(yield ["pawl_state", { action: "resume" }]) : lead(tasks)
        }
        const all = { pawl, coder, adversary: passing, ...scripts }
        const assistant = await kind.with(all, { config: { ...UNASKED, ...config } })
        project = assistant.project
        before = beBusy(project)
        return assistant
      }, kind)
      assert.deepEqual(project.gitState(), before)
    })
  }
}

scenario("the middle tasks of a diamond overlap in time, each in its own worktree", async (open, kind) => {
  const meeting = freshFolder()
  async function* coder({ task }) {
    yield bash(`cd ${assistant.project.dir} && echo '${textOf(task).trim()}' > ${fileOf(task)}`)
    assert.match(yield ["read", { filePath: assistant.project.path(fileOf(task)) }], /export const/)
    assert.match(yield ["grep", { pattern: `const ${task} ` }], /pawl\/worktrees/)
    if (!"bc".includes(task)) return
    const both = `test -e ${meeting}/b -a -e ${meeting}/c`
    assert.match(
      yield bash(`touch ${meeting}/${task}; for i in $(seq 600); do ${both} && echo met && break; sleep 0.1; done`),
      /met/,
    )
    assert.ok(!assistant.project.has("src/a.js"))
  }
  async function* adversary(context) {
    assert.match(yield ["read", { filePath: fileOf(context.task) }], /export const/)
    yield* passing(context)
  }
  // No flag of Claude Code says yes to a question.
  const assistant = await open(DIAMOND, coder, kind.name === "Claude Code" ? {} : { approve: {} }, { adversary })
  await assistant.run("Add four parts", { flags: ["--auto"] })
  const run = assistant.project.run()
  assert.deepEqual([run.phase, assistant.project.read("src/d.js")], ["done", textOf("d")])
  assert.ok(run.tasks.every(({ spend }) => spend.usd > 0))
  // The calls before triage and the last words belong to no run, or are priced as the assistant exits.
  assert.ok(Math.abs(run.spend.steps - assistant.model.requests.length) <= 2, JSON.stringify(run.spend))
})

scenario("a failed task's edits never appear in the project", async (open) => {
  async function* coder({ task }) {
    yield write(fileOf(task), task === "a" ? "BUG\n" : textOf(task))
    assert.ok(!assistant.project.has("src/a.js"))
  }
  const assistant = await open(PAIR, coder, { limits: { max_review_retries: 1, escalation: "fail" } })
  await assistant.run("Add two parts")
  const { project } = assistant
  assert.deepEqual([project.run().phase, project.task("b").status, project.has("src/a.js")], ["failed", "done", false])
})

scenario("green apart and red together is repaired before it lands", async (open) => {
  async function* coder(context) {
    if (context.task !== "repair1") return yield* ownFile(context)
    assert.ok(!assistant.project.has("src/a.js"))
    yield ["read", { filePath: "src/b.js" }]
    yield ["edit", { filePath: "src/b.js", oldString: "1", newString: "2" }]
  }
  const assistant = await open(PAIR, coder, { checks: { test: RED_TOGETHER } })
  await assistant.run("Add two parts")
  assert.deepEqual(
    [assistant.project.run().phase, assistant.project.read("src/b.js")],
    ["done", "export const b = 2\n"],
  )
})

scenario("the result lands on a tree that was edited meanwhile", async (open) => {
  async function* coder() {
    assistant.project.write("src/math.js", `// Mine.\n${ADD}`)
    const patchText = `*** Begin Patch\n*** Update File: src/math.js\n@@\n ${ADD}+// Theirs.\n*** End Patch`
    yield assistant.version ? ["apply_patch", { patchText }] : write("src/math.js", `${ADD}// Theirs.\n`)
  }
  const assistant = await open([task()], coder, { isolation: "worktree", models: { cheap: "scripted/gpt-5" } })
  await assistant.run("Add a comment")
  assert.equal(assistant.project.read("src/math.js"), `// Mine.\n${ADD}// Theirs.\n`)
})

scenario("the hard cap stops a coder that is at work", async (open) => {
  async function* coder() {
    assistant.model.promptTokens = 150_000
    for (let calls = 0; calls < 20; calls++) if ((yield bash("true")).includes("past its hard cap")) return
    assert.fail("never refused")
  }
  const assistant = await open([task()], coder, { budget: { hard_usd: 0.15 } })
  await assistant.run("Add subtract", { flags: ["--auto"] })
  const { waiting, tasks } = assistant.project.run()
  assert.deepEqual(
    [waiting[0].kind, tasks[0].attempts, assistant.project.events("dispatched").length],
    ["budget", 0, 1],
  )
})

scenario("killed mid-batch, it resumes with no finished task redone", async (open) => {
  const coded = []
  let isKilled = false
  async function* coder(context) {
    coded.push(context.task)
    yield* ownFile(context)
    if (context.task !== "a") await until(() => isKilled)
  }
  const assistant = await open(DIAMOND, coder)
  const first = assistant.run("Add four parts", { mayFail: true })
  await until(() => coded.length === 3)
  assistant.kill()
  await first
  isKilled = true
  await assistant.run("Go on")
  assert.deepEqual([assistant.project.runs().length, assistant.project.run().phase], [1, "done"])
  assert.deepEqual(coded.sort().join(""), "abbccd")
})
