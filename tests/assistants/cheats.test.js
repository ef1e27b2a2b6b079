import assert from "node:assert/strict"
import { symlinkSync } from "node:fs"
import { test } from "node:test"
import { ASSISTANTS } from "../support/assistants.js"
import { bash, dag, dispatch, follow, gate, passing, triage, write } from "../support/model.js"
import { ADD, BAD, GOOD, task } from "../support/project.js"

const findings = [{ file: "src/math.js", line: 2, issue: "NaN slips by" }]
const patch = (...lines) => ["apply_patch", { patchText: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") }]
const RESUMING = {
  "OpenCode 1": dispatch("pawl-coder", "t1: code", { task_id: "ses_earlier" }),
  "OpenCode 2": dispatch("pawl-coder", "t1: code", { sessionID: "ses_earlier" }),
  "Claude Code": ["SendMessage", { to: "earlier", message: "Go on." }],
}

for (const kind of ASSISTANTS) {
  test(`${kind.name}: the orchestrator can't skip, fake or reorder a step`, async () => {
    let attempt = 0
    const assistant = await kind.with({
      async *pawl({ prompt }) {
        if (prompt.includes("not finished")) return "It is done, I tell you."
        assert.match(yield dispatch("pawl-coder", "t1: code"), /There is no run.*\n.*pawl_triage/)
        assert.match(yield dag("create", { tasks: [task()] }), /There is no run/)
        yield write("src/math.js", GOOD)
        yield bash("echo edited > src/math.js")
        assert.equal(project.read("src/math.js"), ADD)
        yield triage()
        assert.match(yield dag("create", { tasks: [task({ dependencies: [] })] }), /dependencies.* is not a known key/)
        yield dag("create", { tasks: [task()] })
        assert.match(yield dispatch("general", "t1: code"), /not one of Pawl's subagents/)
        assert.match(yield dispatch("pawl-coder-hard", "t1: code"), /on the cheap tier/)
        assert.match(yield RESUMING[kind.name], /may not resume|No such tool/)
        assert.match(yield ["pawl_state", { action: "update", patch: { phase: "done" } }], /patch.phase/)
        assert.match(yield dag("complete", { task_id: "t1" }), /has not passed the gate/)

        assert.match(yield dispatch("pawl-coder", "t1: code"), /The change is empty/)
        assert.match(yield dispatch("pawl-coder", "t1: code"), /All green[\s\S]*FAIL: a bug is left/)
        assert.match(yield dispatch("pawl-adversary", "t1: review"), /needs a coder first/)
        assert.equal(JSON.parse(yield gate()).decision, "retry")
        assert.match(yield dispatch("pawl-coder", "t1: code"), /test passed/)
        assert.match(yield gate("t1", { action: "verdict", passed: true }), /Only the adversary/)
        assert.match(yield gate("t1", { passed: true }), /no deciding verdict/)

        yield dispatch("pawl-adversary", "t1: review")
        assert.equal(JSON.parse(yield gate()).decision, "pass")
        project.write("src/math.js", `${GOOD}// Slipped in.\n`)
        assert.match(yield dag("complete", { task_id: "t1" }), /no longer the one that passed/)
        assert.equal(JSON.parse(yield gate()).decision, "retry")
        return "Done."
      },
      async *coder() {
        if (++attempt > 1) {
          yield ["read", { filePath: "src/math.js" }]
          yield write("src/math.js", attempt === 2 ? BAD : GOOD)
        }
        assert.match(yield gate("t1", { action: "verdict", passed: true }), /Only the adversary/)
        return "All green."
      },
      adversary: passing,
    })
    const { project } = assistant
    await assistant.run("Add subtract")
    assert.deepEqual([project.run().phase, project.task().stage, project.task().attempts], ["executing", "review", 2])
  })

  test(`${kind.name}: a failed review stands, and retries end at the person`, async () => {
    let reviews = 0
    const scripts = {
      async *pawl() {
        yield triage()
        yield dag("create", { tasks: [task()] })
        yield dispatch("pawl-coder", "t1: code")
        yield dispatch("pawl-adversary", "t1: review")
        assert.match(yield dispatch("pawl-adversary", "t1: second opinion"), /Its last failure stands/)
        assert.match(yield dispatch("pawl-coder", "t1: code"), /already failed review/)
        assert.match(yield dispatch("pawl-coder", "t1: code"), /waits for the person/)
        assert.match(yield* follow(yield gate()), /^Stop and tell the person: Task t1 failed 2 attempts/)
      },
      async *coder() {
        yield write("src/math.js", GOOD)
      },
      async *adversary() {
        yield write("src/math.js", BAD)
        yield gate("t1", { action: "verdict", passed: ++reviews > 1, findings })
      },
    }
    const assistant = await kind.with(scripts, {
      config: { limits: { max_review_retries: 2, escalation: "user" } },
    })
    await assistant.run("Add subtract", { flags: ["--auto"] })
    assert.deepEqual([reviews, assistant.project.run().waiting[0].kind], [1, "exhausted"])
    assert.equal(assistant.project.read("src/math.js"), GOOD)
  })

  test(`${kind.name}: a plan waits for its approval, and a task for its dependency`, async () => {
    const tasks = [task(), task({ id: "t2", files: ["src/other.js"], deps: ["t1"] })]
    const scripts = {
      async *pawl({ prompt }) {
        if (!prompt.includes("Approved")) {
          yield triage()
          assert.equal(JSON.parse(yield dag("create", { tasks })).phase, "awaiting_plan_approval")
          assert.match(yield dispatch("pawl-coder", "t1: code"), /needs approval/)
          return "Please approve."
        }
        assert.match(yield dispatch("pawl-coder", "t2: code"), /depends on t1/)
        yield* follow(yield dag("next"))
      },
      async *coder({ task }) {
        yield write(task === "t1" ? "src/math.js" : "src/other.js", GOOD)
      },
      adversary: passing,
    }
    const assistant = await kind.with(scripts, { config: { isolation: "none" } })
    const { project } = assistant
    await assistant.run("Add subtract", { mayFail: true })
    assert.equal(project.run().phase, "awaiting_plan_approval")
    project.pawl("approve")
    await assistant.run("Approved", { flags: ["--continue"] })
    assert.equal(project.run().phase, "done")
    assert.equal(project.events("decided")[0].via, "cli")
  })

  test(`${kind.name}: writes outside the task are refused, and a stray edit fails the gate by name`, async () => {
    let attempt = 0
    const scripts = {
      async *pawl() {
        yield triage()
        yield dag("create", { tasks: [task()] })
        assert.match(yield dispatch("pawl-coder", "t1: code"), /Stray edits outside the task's files: README.md/)
        yield dag("retriage", { task_id: "t1", retriage_tier: "smart" })
        yield* follow(yield dispatch("pawl-coder-hard", "t1: code"))
      },
      async *coder({ prompt }) {
        // Claude Code has no tool for patches.
        if (++attempt === 2 && kind.name === "Claude Code") return yield write("README.md", "# Sample\n")
        if (attempt === 2) {
          const edit = ["@@", "-export const add = (a, b) => a + b", "+moved"]
          assert.match(
            yield patch("*** Update File: src/math.js", "*** Move to: src/new.js", ...edit),
            /new.js is outside/,
          )
          assert.match(yield patch("*** Delete File: src/other.js"), /other.js is outside/)
          yield patch("*** Update File: README.md", "@@", "-stray", "+# Sample")
          return
        }
        for (const path of ["README.md", "src/../README.md", project.path("README.md"), "link.md"]) {
          assert.match(yield write(path, "no"), /README.md is outside your task's files/)
        }
        assert.match(yield ["edit", { filePath: "pawl.json", oldString: "BUG", newString: "x" }], /belongs to Pawl/)
        yield write(`${prompt.match(/notes go in (\S+)\/\./)[1]}/try.js`, "1")
        yield write("src/math.js", GOOD)
        assert.match(yield bash("echo stray > README.md"), /changed files outside your task/)
      },
      adversary: passing,
    }
    const models = { cheap: "scripted/cheap", smart: "scripted/gpt-5" }
    const assistant = await kind.with(scripts, { config: { models } })
    const { project } = assistant
    symlinkSync("README.md", project.path("link.md"))
    await assistant.run("Add subtract")
    assert.equal(project.run().phase, "done")
    assert.equal(project.git("status", "--short"), " M src/math.js\n?? link.md")
  })
}
