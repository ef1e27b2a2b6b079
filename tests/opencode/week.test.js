import assert from "node:assert/strict"
import { join } from "node:path"
import { test } from "node:test"
import { bash, follow, lead, passing, triage, write } from "../support/model.js"
import { OpenCode, VERSIONS } from "../support/opencode.js"
import { freshFolder } from "../support/places.js"
import { ADD, GOOD, isAlive, task, until } from "../support/project.js"
import { Window } from "../support/window.js"

const TWO = [task(), task({ id: "t2", files: ["src/other.js"], deps: ["t1"] })]

/** Starts on the first message, and goes on from where Pawl says on any later one. */
const orchestrator = (tasks) => {
  let turns = 0
  return async function* ({ prompt }) {
    if (turns++ > 0) return yield* follow(prompt)
    return yield* tasks ? lead(tasks) : follow(yield triage())
  }
}

async function* coder({ task }) {
  yield write(task === "t2" ? "src/other.js" : "src/math.js", GOOD)
}

for (const version of VERSIONS) {
  test(`OpenCode ${version}: Esc ends a running check and pauses the run until the next message`, async (t) => {
    const checks = { test: "test -e .pawl/check || { echo $$ > .pawl/check; sleep 300; }" }
    const opencode = await OpenCode.with(
      version,
      { pawl: orchestrator(), coder, adversary: passing },
      { config: { checks } },
    )
    const { project, model } = opencode
    const window = await Window.open(opencode, t)
    const turn = window.say("Add subtract")
    await until(() => project.has(".pawl/check") && project.read(".pawl/check"))
    await window.pressEscape()
    await turn
    await until(() => !isAlive(project.read(".pawl/check")) && project.run().paused)
    await window.say("Go on")
    assert.deepEqual([project.run().phase, project.task().attempts], ["done", 0])
    assert.equal(model.calls.filter(({ tool }) => tool === "write").length, 1)
  })

  test(`OpenCode ${version}: Esc while a coder works costs nothing`, async (t) => {
    const scripts = {
      pawl: orchestrator(),
      async *coder(context) {
        yield bash("grep -q busy src/math.js || { echo '// busy' >> src/math.js; sleep 300; }")
        yield* coder(context)
      },
      adversary: passing,
    }
    const opencode = await OpenCode.with(version, scripts)
    const { project } = opencode
    const window = await Window.open(opencode, t)
    const turn = window.say("Add subtract")
    await until(() => project.read("src/math.js").includes("busy"))
    await window.pressEscape()
    await turn
    await until(() => project.run().paused)
    assert.deepEqual(project.events("reminded"), [])
    assert.equal(project.events("dispatched").length, 1)
    await window.say("Go on")
    assert.deepEqual([project.run().phase, project.task().attempts], ["done", 0])
  })

  test(`OpenCode ${version}: the person approves a plan and waives a red check at the prompt`, async (t) => {
    const config = { checks: { old: "echo long broken; exit 1" }, isolation: "none" }
    const opencode = await OpenCode.with(version, { pawl: orchestrator(TWO), coder, adversary: passing }, { config })
    const { project, model } = opencode
    const window = await Window.open(opencode, t)
    let turn = window.say("Add subtract")
    assert.match(await window.answer("reject", "Let me think"), /t2 \(cheap, after t1\): Add subtract/)
    await turn
    assert.equal(project.run().phase, "awaiting_plan_approval")
    assert.match(model.calls.at(-1).result, /Let me think/)
    turn = window.say("Ask me again")
    await window.answer("always")
    assert.match(await window.answer("once"), /already red/)
    await turn
    assert.equal(project.run().phase, "done")
    assert.deepEqual(
      project.events("decided").map(({ choice, via }) => `${choice} ${via}`),
      ["approve prompt", "waive prompt"],
    )
  })

  test(`OpenCode ${version}: after its undo, the work is no longer called done`, async (t) => {
    const opencode = await OpenCode.with(version, { pawl: orchestrator(), coder, adversary: passing })
    const { project } = opencode
    const window = await Window.open(opencode, t)
    await window.say("Add subtract")
    await window.undo()
    assert.equal(project.read("src/math.js"), ADD)
    await window.say("Is it done?")
    assert.match(project.run().reason, /t1 was undone/)
    assert.notEqual(project.run().phase, "done")
  })

  test(`OpenCode ${version}: with --auto the log says that no person approved`, async () => {
    const scripts = { pawl: orchestrator(TWO), coder, adversary: passing }
    const opencode = await OpenCode.with(version, scripts, { config: { isolation: "none" } })
    await opencode.run("Add subtract", { flags: ["--auto"] })
    assert.equal(opencode.project.events("decided")[0].via, "automatic")
    assert.match(opencode.project.pawl("verify"), /^Verified/)
  })
}

/** Another plugin, which holds OpenCode once as it prepares a step, from the second step on. */
const HOLDING = `import { existsSync, writeFileSync } from "node:fs"
export const Slow = async ({ directory }) => ({
  "experimental.chat.messages.transform": async (_, { messages }) => {
    if (messages.length < 2 || existsSync(directory + "/.pawl/held")) return
    writeFileSync(directory + "/.pawl/held", "")
    await new Promise(() => {})
  },
})`

async function escapeWhenHeld(window, text) {
  const { project } = window.opencode
  const turn = window.say(text)
  await until(() => project.has(".pawl/held"))
  await window.pressEscape()
  await turn
}

test("OpenCode 1: Esc before a step, which it does not report, pauses the run", async (t) => {
  const scripts = { pawl: orchestrator(), coder, adversary: passing }
  const opencode = await OpenCode.with(1, scripts, { files: { ".opencode/plugins/slow.js": HOLDING } })
  const { project } = opencode
  const window = await Window.open(opencode, t)
  // First between two steps, then between the person's message and its first step.
  for (const [index, text] of ["Add subtract", "Go on"].entries()) {
    project.sh("rm -f .pawl/held")
    await escapeWhenHeld(window, text)
    await until(() => project.events("paused").length > index || project.events("reminded").length > 0)
    assert.deepEqual(project.events("reminded"), [])
  }
  await window.say("Go on")
  assert.deepEqual([project.run().phase, project.task().attempts], ["done", 0])
})

test("OpenCode 1: a turn that the person ends by refusing one of its prompts pauses the run", async (t) => {
  const outside = join(freshFolder(), "notes.txt")
  const opencode = await OpenCode.with(1, {
    async *pawl() {
      yield triage()
      yield ["read", { filePath: outside }]
    },
  })
  const { project } = opencode
  const window = await Window.open(opencode, t)
  const turn = window.say("Add subtract")
  assert.match(await window.answer("reject"), /external_directory/)
  await turn
  await until(() => project.run().paused || project.events("reminded").length > 0)
  assert.deepEqual(project.events("reminded"), [])
})
