// Judging a change on the dashboard: its diff, its tests, its receipt, and whether the tree verifies.
import assert from "node:assert/strict"
import { test } from "node:test"
import { cellsOf, dashboard } from "../support/browser.js"
import { ONCE, work } from "../support/evidence.js"
import { ADD, GOOD, Project, task } from "../support/project.js"
import { begun, opened, rejects } from "../support/session.js"

/** Each line of a file's diff with its sign, and each finding. */
async function linesOf(change, path) {
  const diff = change.getByLabel(`diff of ${path}`)
  await diff.waitFor()
  const shown = (all) => all.map((it) => ({ INS: "+", DEL: "-", SPAN: " ", DIV: "!" })[it.tagName] + it.textContent)
  return diff.locator(".line, .finding, .remark").evaluateAll(shown)
}

for (const isolation of ["none", "worktree"]) {
  test(`the run's diff joins its tasks, by file, with findings on their lines (isolation ${isolation})`, async (context) => {
    const { project, session, reply } = await begun({
      inside: "app",
      files: { "q.sql": "-- old\nselect 1;\n", "é b.c": "a\r\nb\r\n", "old_one.md": "one\ntwo\nthree\n" },
      config: { ...ONCE, isolation },
      tasks: [
        task({ files: ["q.sql", "é b.c", "old_one.md", "new.md", "logo.bin"] }),
        task({ id: "t2", files: ["q.sql"], deps: ["t1"] }),
      ],
    })
    const coder = async (agent) => {
      if (agent.task === "t2") return agent.write("q.sql", "-- new\nselect 2;\nselect 3;\n")
      await agent.write("q.sql", "select 2;\n")
      await agent.write("é b.c", "a\r\n++ i; // \u202e\r\ndiff --git a/x b/x\r\n")
      await agent.sh("mv old_one.md new.md; printf '\\0\\1\\2\\377' > logo.bin")
    }
    const findings = {
      t1: [
        { file: "q.sql", line: 1, issue: "Early" },
        { file: "é b.c", line: 2, issue: "Why?" },
      ],
      t2: [
        { file: "./q.sql", line: 2, issue: "Two" },
        { file: "src/math.js", line: 1, issue: "Elsewhere" },
      ],
    }
    const adversary = (agent) => agent.verdict({ passed: true, summary: "Fine.", findings: findings[agent.task] })
    await session.follow(reply, { coder, adversary })
    project.write("q.sql", "the person's, later\n")

    const { part, isClean } = await dashboard(context, project)
    const change = part("The run's change")
    const withoutPawls = (lines) => lines.filter((it) => !it.startsWith("!Pawl"))
    assert.deepEqual(withoutPawls(await linesOf(change, "app/q.sql")), [
      "!Reviewer, in t1: q.sql:1 (as that task saw it) Early",
      "--- old",
      "-select 1;",
      "+-- new",
      "+select 2;",
      "!Reviewer, in t2: Two",
      "+select 3;",
    ])
    assert.deepEqual(withoutPawls(await linesOf(change, "app/é b.c")), [
      " a",
      "-b",
      "+++ i; // ‹U+202E›",
      "!Reviewer, in t1: Why?",
      "+diff --git a/x b/x",
    ])
    assert.match((await linesOf(change, "app/logo.bin")).join(), /Binary file differs/)
    assert.match(await change.textContent(), /src\/math.js:1 Elsewhere.*app\/new.mdwas app\/old_one.md/s)
    assert.doesNotMatch(await change.textContent(), /other edits|has not passed/)
    assert.equal(await change.locator(".added .hljs-keyword").first().textContent(), "select")
    isClean()
  })
}

test("a file with an edit of the person's between two tasks is marked", async (context) => {
  const tasks = [task(), task({ id: "t2", deps: ["t1"] })]
  const { project, session } = await begun({ config: { ...ONCE, isolation: "none" }, tasks })
  await session.code()
  await session.review()
  project.write("src/math.js", `${GOOD}// mine\n`)
  await session.code((coder) => coder.write("src/math.js", `${GOOD}// mine\n// theirs\n`), "t2")
  await session.review(undefined, "t2")
  const { part } = await dashboard(context, project)
  assert.match(await part("The run's change").locator("summary").textContent(), /merged with other edits/)
})

test("a review that failed shows its findings, and a file too long to show names its own run's command", async (context) => {
  const { project, session } = opened({ config: ONCE })
  project.write("src/math.js", GOOD)
  project.write("src/long.js", ADD.repeat(15_000))
  await session.say("Review")
  await session.follow(await session.tool("pawl_triage", { request: "Review", review: "HEAD" }), { adversary: rejects })
  const { part } = await dashboard(context, project)
  const change = part("The run's change")
  assert.equal((await linesOf(change, "src/math.js")).at(-1), "!Reviewer: NaN slips by")
  const command = await change.getByLabel("diff of src/long.js").locator(".remark code").textContent()
  assert.match(project.sh(`${command} --stat`), /src\/long.js +\| 15000/)
})

const HEAD =
  'const { test } = require("node:test")\nconst assert = require("node:assert")\nconst m = require("../src/m.js")\n'
const testOf = (name, value) => `test("${name}", () => {\n  assert.equal(m.${name}, ${value})\n})\n`

test("each test has its result on the old code and the new, and a hidden one counts as caught", async (context) => {
  const project = new Project({
    files: { "src/m.js": "exports.a = 1\nexports.b = 2\n", "test/m.test.js": HEAD + testOf("a", 1) + testOf("b", 2) },
    config: { ...ONCE, checks: { test: "node --test test/m.test.js" } },
  })
  project.pawl("check")
  const coder = async (agent) => {
    await agent.write("src/m.js", "exports.a = 1\nexports.c = 3\n")
    await agent.write("test/m.test.js", HEAD + testOf("c", 3) + testOf("a", 1))
  }
  await work(project, coder, { files: ["."] })
  const { page, part } = await dashboard(context, project)
  const table = part("Checks and tests").getByRole("table")
  assert.deepEqual(await cellsOf(table), [
    ["The whole check", "passed", "failed", "failed", "passed"],
    ["b", "passed", "failed", "not run", "not run"],
    ["c", "not run", "not run", "failed", "passed"],
    ["a", "passed", "passed", "passed", "passed"],
  ])
  assert.deepEqual((await table.locator("th").allTextContents()).slice(1), [
    "Old tests, old code",
    "Old tests, new code",
    "New tests, old code",
    "With this change",
  ])
  const change = await linesOf(part("The run's change"), "test/m.test.js")
  assert.equal(
    change[change.indexOf('-test("b", () => {') + 1],
    '!Pawl: the test "b" fails on the new code, and no longer runs',
  )
  assert.equal(await page.locator(".figures div", { hasText: "Hidden tests" }).textContent(), "Hidden tests1")
})

test("it shows the receipt and whether the files verify now, and writes nothing to find out", async (context) => {
  const { project, session, reply } = await begun({ config: { models: { smart: "p/large" } } })
  await session.follow(reply)
  await session.close()
  const { part } = await dashboard(context, project)
  const receipt = await part("Receipt").textContent()
  assert.ok(receipt.includes(`Tree after${project.task().receipt.after}`))
  assert.match(receipt, /passed test: if grep -rn BUG.*passed by p\/large/)
  await part("Your files now").getByText("verified", { exact: true }).waitFor()

  const stored = () => project.sh("find .git .pawl -type f ! -name 'pawl.db-*' | sort | xargs cksum")
  const before = stored()
  project.write("notes.csv", "mine\n")
  await part("Your files now").getByText("not verified", { exact: true }).waitFor()
  const shown = await part("Your files now").locator("p").first().textContent()
  assert.equal(stored(), before)
  assert.equal(shown, project.try(["verify"]).stdout.trim().replaceAll("`", ""))
})
