import assert from "node:assert/strict"
import { once } from "node:events"
import { createServer } from "node:http"
import { test } from "node:test"
import { bash, dag, follow, passing, triage, write } from "../support/model.js"
import { OpenCode, VERSIONS } from "../support/opencode.js"
import { fileOf, textOf } from "../support/parallel.js"
import { ADD, GOOD, task } from "../support/project.js"
import { Window } from "../support/window.js"

const SKILL = {
  ".opencode/skills/release/SKILL.md": "---\nname: release\ndescription: Releases\n---\nFeed the otter.\n",
}

/** In OpenCode 1 a hook can't ask, so the refusal names the call that does. */
async function* commits(command) {
  const result = yield bash(command)
  if (!result.includes('Next: Call pawl_state {"action":"ask"}')) return result
  const reply = yield ["pawl_state", { action: "ask" }]
  return JSON.parse(reply).allowed ? yield bash(command) : reply
}

for (const version of VERSIONS) {
  test(`OpenCode ${version}: a day of looking, changing, undoing and committing`, async (context) => {
    const page = createServer((_, response) => response.end("The docs say heron."))
    await once(page.listen(0, "127.0.0.1").unref(), "listening")
    const scripts = {
      async *pawl({ prompt }) {
        if (prompt.includes("Look")) {
          assert.match(yield bash("node -e 'console.log(6 * 7)'"), /42/)
          assert.match(yield bash("echo secret"), /rule|denied/i)
          assert.match(yield ["webfetch", { url: `http://127.0.0.1:${page.address().port}`, format: "text" }], /heron/)
          assert.match(yield ["skill", { name: "release", id: "release" }], /otter/)
        } else if (prompt.includes("Undo")) assert.match(yield ["pawl_state", { action: "undo" }], /Reverted t1/)
        else if (prompt.includes("Commit")) yield* commits("pawl commit --branch topic")
        else yield* follow(yield triage())
      },
      async *coder({ prompt }) {
        yield write("src/math.js", prompt.includes("What came before") ? `${GOOD}// More\n` : GOOD)
      },
      async *adversary(brief) {
        assert.match(yield bash("node -p 'fs.rmSync(`src/other.js`), fs.readdirSync(`src`)'"), /\[ 'math.js' \]/)
        yield* passing(brief)
      },
    }
    const settings = { permission: { bash: { "echo secret": "deny" } } }
    const opencode = await OpenCode.with(version, scripts, { files: SKILL, settings })
    const { project, model } = opencode
    const window = await Window.open(opencode, context)
    const events = await window.listen(context)
    await window.say("Look around")
    assert.deepEqual(project.runs(), [])
    assert.ok(model.requests[0].tools.some((tool) => tool.function.name === "question"))
    await window.say("Add subtract")
    assert.match(events.text, /Reviewing t1; test passed; [\d.]+ s and \$0\.\d+ so far/)
    const summary = /Pawl: Done in .*Changed: src\/math.js \(\+1 -0\).*Checks: test passed.*Review: passed.*Cost: \$0/
    assert.match(JSON.stringify(await window.call("GET", `/session/${window.id}/message`)), summary)
    await window.say("Also add a comment")
    await window.say("Undo that")
    assert.equal(project.read("src/math.js"), GOOD)
    const saying = window.say("Commit it")
    assert.match(await window.answer("once"), /pawl commit.*It commits the reviewed work: src\/math.js/)
    await saying
    assert.deepEqual([project.git("log", "-1", "--format=%s"), project.git("status", "-s")], ["add subtract", ""])
    assert.match(project.pawl("verify", "--base", "main"), /Verified: 1 commit/)
    // Neither the briefs nor the notes to the person are sent to the orchestrator's model.
    assert.doesNotMatch(JSON.stringify(model.requests.at(-1).messages), /Brief from Pawl|Done in|showed the person/)
    const { by_model } = JSON.parse(project.pawl("insights", "--json"))
    assert.equal(by_model.find(({ agent }) => agent === "orchestrator").name, "scripted/smart")
  })

  test(`OpenCode ${version}: --auto allows no commit`, async () => {
    const opencode = await OpenCode.with(version, {
      async *pawl() {
        assert.match(yield* commits("git commit -qam Mine"), /automatic/)
      },
    })
    opencode.project.write("src/math.js", `${ADD}// Mine\n`)
    await opencode.run("Commit it", { flags: ["--auto"] })
    assert.equal(opencode.project.git("log", "-1", "--format=%s"), "Set up Pawl")
  })

  test(`OpenCode ${version}: a long plan is shown whole, and a typed rejection mends one task of it`, async (context) => {
    const ids = Array.from({ length: 40 }, (_, it) => `t${it}`)
    const tasks = ids.map((id) => task({ id, desc: `${"Say a lot. ".repeat(20)}${textOf(id)}`, files: [fileOf(id)] }))
    const scripts = {
      async *pawl() {
        yield triage()
        const reply = JSON.parse(yield dag("create", { tasks }))
        assert.equal(reply.rejected, "The person rejected it: Leave t1's file alone")
        assert.match(reply.next, /^Call pawl_dag with action "replan"/)
        assert.match(yield dag("replan", { tasks: [{ ...tasks[1], files: ["src/else.js"] }] }), /you have their no/)
      },
    }
    const opencode = await OpenCode.with(version, scripts)
    const window = await Window.open(opencode, context)
    const events = await window.listen(context)
    const saying = window.say("Add them all")
    assert.match(await window.answer("reject", "Leave t1's file alone"), /All of it is in the conversation above/)
    assert.match(events.text, /Pawl: The plan \(40 tasks.*\[src\/t39.js\].*Rough estimate/)
    assert.match(await window.answer("reject"), /40 tasks.*\[src\/else.js\]/)
    await saying
    assert.equal(opencode.project.run().phase, "awaiting_plan_approval")
  })
}
