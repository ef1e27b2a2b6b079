import assert from "node:assert/strict"
import { test } from "node:test"
import { ASSISTANTS } from "../support/assistants.js"
import { dag, dispatch, follow, ProviderFailure, passing, triage, write } from "../support/model.js"
import { GOOD, task } from "../support/project.js"

async function* obedient() {
  return yield* follow(yield triage())
}

async function* coder() {
  yield write("src/math.js", GOOD)
}

for (const kind of ASSISTANTS) {
  test(`${kind.name}: killed during a review, a new session resumes and redoes nothing`, async () => {
    let reviews = 0
    const scripts = {
      async *pawl({ prompt }) {
        yield* follow(
          prompt.includes("left unfinished") ? yield ["pawl_state", { action: "resume" }] : yield triage(),
          [task()],
        )
      },
      coder,
      async *adversary(context) {
        if (++reviews === 1) assistant.kill()
        yield* passing(context)
      },
    }
    const assistant = await kind.with(scripts, { config: { checks: { test: "echo ran >> .pawl/ran" } } })
    const { project, model } = assistant
    await assistant.run("Add subtract", { mayFail: true })
    await assistant.run("Continue")
    assert.deepEqual(
      project.runs().map(({ phase }) => phase),
      ["done"],
    )
    assert.deepEqual(
      [model.calls.filter(({ tool }) => tool === "write").length, project.read(".pawl/ran")],
      [1, "ran\n"],
    )
  })

  test(`${kind.name}: a provider's error costs no attempt`, async () => {
    let dispatches = 0
    const assistant = await kind.with({
      pawl: obedient,
      async *coder(context) {
        if (++dispatches === 1) throw new ProviderFailure("the model is gone")
        yield* coder(context)
      },
      adversary: passing,
    })
    await assistant.run("Add subtract", { mayFail: true })
    assert.deepEqual([assistant.project.run().phase, assistant.project.task().attempts, dispatches], ["done", 0, 2])
  })

  test(`${kind.name}: after compaction the orchestrator gets its place back, and a coder its brief`, async () => {
    const starts = { pawl: [], coder: [] }
    const assistant = await kind.with({
      async *pawl({ everything }) {
        if (starts.pawl.push(everything) > 1) return yield* follow(yield dispatch("pawl-coder", "t1: code"))
        yield triage()
        assistant.model.promptTokens = assistant.model.window - 1000
        yield dag("create", { tasks: [task()] })
      },
      async *coder(context) {
        if (starts.coder.push(context.everything) > 1) return yield* coder(context)
        assistant.model.promptTokens = assistant.model.window - 1000
        yield ["read", { filePath: "README.md" }]
      },
      adversary: passing,
    })
    await assistant.run("Add subtract")
    assert.match(starts.pawl[1], /Tasks: t1 running.\nNext: Dispatch the subagent pawl-coder/)
    assert.match(starts.coder[1], /Something was going on/)
    assert.match(starts.coder[1], /## Task t1\nAdd subtract[\s\S]*Files that you may write/)
    assert.equal(assistant.project.run().phase, "done")
  })
}
