// Claude Code's terminal, which would run subagents in the background, and in which there is a person to ask.
import assert from "node:assert/strict"
import { test } from "node:test"
import { setTimeout as sleep } from "node:timers/promises"
import { ClaudeCode } from "../support/claude.js"
import { bash, dag, follow, lead, passing, triage, write } from "../support/model.js"
import { fileOf, PAIR, textOf } from "../support/parallel.js"
import { freshFolder } from "../support/places.js"
import { GOOD, isAlive, Project } from "../support/project.js"
import { Terminal } from "../support/terminal.js"

test("a day in the terminal: a plan, Esc twice, a message meanwhile, landing and a commit", async (context) => {
  const marks = Project.at(freshFolder())
  const once = (mark) => `test -e ${marks.path(mark)} || { echo $$ > ${marks.path(mark)}; sleep 300; }`
  const scripts = {
    async *pawl({ prompt }) {
      if (prompt.includes("Commit it")) return yield bash("pawl commit -m 'Add two parts'")
      return yield* prompt.includes("Add two parts") ? lead(PAIR) : follow(yield dag("next"))
    },
    async *coder({ task }) {
      yield write(fileOf(task), textOf(task))
      if (task === "a") yield bash(once("coding"))
    },
    async *adversary(brief) {
      if (brief.task === "a" && !marks.has("reviewing")) {
        marks.write("reviewing", "")
        await terminal.until(() => marks.has("typed"))
      }
      yield* passing(brief)
    },
  }
  const claude = await ClaudeCode.with(scripts, {
    config: { checks: { test: `! test -e src/a.js || ${once("checking")}` } },
  })
  const { project } = claude
  const terminal = await Terminal.open(claude, context)
  await terminal.say("Add two parts")
  assert.match(await terminal.accept("start the plan"), /2 tasks[\s\S]*src\/b.js[\s\S]*estimate/)

  await terminal.until(() => marks.has("coding") && marks.read("coding"))
  await terminal.press("Escape")
  await terminal.until(() => !isAlive(marks.read("coding")) && project.run().paused)
  await terminal.say("Go on")

  await terminal.until(() => marks.has("checking") && marks.read("checking"))
  await terminal.say("Try that again")
  await terminal.press("Escape")
  await terminal.until(() => !isAlive(marks.read("checking")))

  await terminal.until(() => marks.has("reviewing"))
  await terminal.say("Keep it simple")
  // Outside Pawl, this key moves the session to the background.
  await terminal.press("Left", "Left")
  marks.write("typed", "")
  assert.match(await terminal.accept("apply it to your files"), /src\/a.js/)
  await terminal.see(/Pawl: Done in[\s\S]*Review: passed/)
  assert.deepEqual(
    project.run().tasks.map(({ attempts }) => attempts),
    [0, 0],
  )
  assert.equal(project.events("paused").length, 2)
  assert.deepEqual(
    project.events("decided").map(({ via }) => via),
    ["prompt", "prompt"],
  )

  project.write("README.md", "Mine\n")
  await terminal.say("Commit it")
  assert.match(await terminal.accept("run it"), /It commits the reviewed work[\s\S]*README.md: an edit that no review/)
  await terminal.until(() => project.git("log", "-1", "--format=%s") === "Add two parts")
  assert.match(project.pawl("verify", "--base", "HEAD~"), /^Verified: 1 commit/)
})

test("what the person saves while Claude Code asks about a command stays theirs, and stopping a coder pauses", async (context) => {
  const marks = Project.at(freshFolder())
  const scripts = {
    async *pawl({ prompt }) {
      if (prompt.includes("Go on")) return yield* follow(yield dag("next"))
      assert.doesNotMatch(yield bash("python3 -c 'print(0)'"), /Files changed/)
      return yield* follow(yield triage())
    },
    async *coder() {
      if (marks.has("stopped")) return yield write("src/math.js", GOOD)
      assert.doesNotMatch(yield bash("python3 -c 'print(1)'"), /outside your task/)
      const strayed = yield bash(`python3 -c 'open("made.txt", "w")'`)
      assert.deepEqual(strayed.match(/\w+\.txt(?=:)/g), ["made.txt"], strayed)
      yield bash("rm made.txt")
      marks.write("stopped", "")
      await terminal.until(() => project.run().paused)
    },
    adversary: passing,
  }
  const claude = await ClaudeCode.with(scripts)
  const { project } = claude
  const terminal = await Terminal.open(claude, context, ["--permission-mode=acceptEdits"])
  await terminal.say("Add subtract")
  const answers = { "print\\(0": ["Enter"], "print\\(1": ["Up", "Enter"], "made.txt": ["Enter"] }
  for (const [index, [command, keys]] of Object.entries(answers).entries()) {
    await terminal.see(new RegExp(`Bash command[\\s\\S]*${command}[\\s\\S]*Do you want to proceed`))
    project.write(`mine${index}.txt`, "Mine\n")
    await sleep(700)
    await terminal.press(...keys)
  }
  await terminal.until(() => marks.has("stopped"))
  await terminal.press("Down", "Down", "x")
  await terminal.see(/The run goes on with the person's/)
  await terminal.say("Go on")
  await terminal.see(/Pawl: Done in/)
  assert.deepEqual([project.task().attempts, project.task().changed.map(({ path }) => path)], [0, ["src/math.js"]])
  assert.equal(project.git("status", "-s"), " M src/math.js\n?? mine0.txt\n?? mine1.txt\n?? mine2.txt")
})
