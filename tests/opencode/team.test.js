import assert from "node:assert/strict"
import { test } from "node:test"
import { houseRules } from "../support/components.js"
import { dag, follow, lead, ProviderFailure, passing, triage, write } from "../support/model.js"
import { OpenCode, VERSIONS } from "../support/opencode.js"
import { fileOf, part, textOf, UNASKED } from "../support/parallel.js"
import { BUG_FILES, BUGGY, testOf } from "../support/plans.js"
import { ADD, GOOD, task } from "../support/project.js"
import { Window } from "../support/window.js"

const leading = (tasks) =>
  async function* () {
    return yield* lead(tasks)
  }

for (const version of VERSIONS) {
  test(`OpenCode ${version}: a role's text reaches only its task`, async () => {
    const files = { ".opencode/pawl/roles/poet.md": "Write in couplets.\n" }
    const scripts = {
      pawl: leading([{ ...part("a"), role: "poet", artifacts: ["verse"] }, part("b")]),
      async *coder({ task }) {
        yield write(fileOf(task), textOf(task))
        return "Verse: none"
      },
      adversary: passing,
    }
    const opencode = await OpenCode.with(version, scripts, { files, config: UNASKED })
    await opencode.run("Add a and b")
    const told = opencode.model.requests
      .map((request) => JSON.stringify(request))
      .filter((text) => text.includes("couplets"))
    assert.deepEqual([...new Set(told.map((text) => text.match(/## Task (\w+)/)?.[1]))], ["a"])
    assert.match(JSON.stringify(opencode.model.requests[0].tools), /poet/)
    assert.deepEqual(
      [opencode.project.run().phase, opencode.project.task("a").report_fields],
      ["done", [{ name: "verse", text: "none" }]],
    )
  })

  test(`OpenCode ${version}: a breaker moves work to the second model`, async () => {
    const used = []
    const scripts = {
      pawl: leading([task()]),
      async *coder({ model }) {
        used.push(model)
        if (model === "cheap") throw new ProviderFailure("out of order")
        yield write("src/math.js", GOOD)
      },
      adversary: passing,
    }
    const models = { cheap: ["scripted/cheap", "scripted/smart"], smart: "scripted/smart" }
    const opencode = await OpenCode.with(version, scripts, { config: { models } })
    await opencode.run("Add subtract")
    assert.deepEqual([used, opencode.project.run().phase], [["cheap", "cheap", "cheap", "smart"], "done"])
    assert.match(opencode.project.events("dispatched")[3].routing, /scripted\/cheap has an open breaker/)
  })

  test(`OpenCode ${version}: /pawl bug-fix refuses a test that passed before the fix`, async (context) => {
    const scripts = {
      async *pawl() {
        assert.match(yield triage("Make add add"), /saved plan bug-fix/)
        return yield* follow(yield dag("create", { files: BUG_FILES }))
      },
      async *coder({ prompt }) {
        yield write("src/math.js", ADD)
        yield write(BUG_FILES[1], testOf(2, prompt.includes("passed before the fix") ? 3 : 2))
      },
      adversary: passing,
    }
    const opencode = await OpenCode.with(version, scripts, BUGGY)
    await (await Window.open(opencode, context)).command("pawl", "bug-fix add multiplies")
    assert.deepEqual(
      [opencode.project.run().phase, opencode.project.task("fix").failures.map(({ fault }) => fault)],
      ["done", ["unproven"]],
    )
  })

  test(`OpenCode ${version}: the example gate blocks a change, and its tool answers`, async () => {
    const scripts = {
      pawl: leading([task()]),
      async *coder({ prompt }) {
        assert.match(yield ["pawl_owners", { file: "src/math.js" }], /@maths/)
        yield write("src/math.js", prompt.includes("is banned here") ? GOOD : `${GOOD}console.log(1)\n`)
      },
      adversary: passing,
      async *other() {},
    }
    const opencode = await OpenCode.with(version, scripts, houseRules())
    await opencode.run("Add subtract")
    assert.deepEqual(
      [opencode.project.run().phase, opencode.project.task().failures.map(({ fault }) => fault)],
      ["done", ["gate"]],
    )
    await opencode.run("Hello", { agent: "build" })
    assert.doesNotMatch(JSON.stringify(opencode.model.requests.at(-1).tools), /pawl_/)
  })
}
