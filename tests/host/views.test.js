import assert from "node:assert/strict"
import { join } from "node:path"
import { test } from "node:test"
import { marked } from "marked"
import { newPage } from "../support/browser.js"
import { ownFile, PAIR, part } from "../support/parallel.js"
import { root } from "../support/places.js"
import { task, until } from "../support/project.js"
import { begun, opened, rejects } from "../support/session.js"
import { eventful } from "../support/story.js"

test("the report tells each task's story as text, in diagrams that mermaid draws", async (context) => {
  const { project } = await eventful()
  const report = project.pawl("report")
  assert.match(report, /is \*\*done\*\*: 4 of 4 tasks, in .*, for \$4.00/)
  assert.match(
    report,
    /### b: Add b\n.*for \$1.50\n- Changed: src\/b.js \(\+2 -0\)\n- Checks: test passed\n- Review: passed. Fine.\n- Attempt 1 failed/s,
  )
  assert.match(report, /Refused calls: 1\n\n- By .*pawl-coder: .*push/)
  assert.doesNotMatch(marked.parse(report), /<img|<a |<h1/)
  const page = await newPage(context)
  await page.addScriptTag({ path: join(root, "node_modules/mermaid/dist/mermaid.min.js") })
  const draw = async (source) => {
    const { diagramType, svg } = await globalThis.mermaid.render("diagram", source)
    document.body.innerHTML = svg
    return {
      diagramType,
      images: document.images.length,
      text: [...document.querySelectorAll("text, .nodeLabel")].map((it) => it.textContent).join("\n"),
    }
  }
  const [graph, timeline] = [...report.matchAll(/```mermaid\n(.*?)```/gs)].map(([, source]) => source)
  const [first, second] = [await page.evaluate(draw, graph), await page.evaluate(draw, timeline)]
  assert.deepEqual([first.diagramType, first.images, second.diagramType], ["flowchart-v2", 0, "gantt"])
  assert.match(first.text, /a - <img src=x ?onerror="window.hit=1">/)
  assert.match(first.text, /c - Set ?direction ?TB/)
  assert.doesNotMatch(report.replace(/```mermaid.*?```/gs, ""), /GH-12|:tada:/)
  assert.equal(second.text.match(/^(coder|adversary) [a-d]/gm).length, 11)
})

test("status, log and insights add up, and steer no terminal", async () => {
  const { project } = await eventful()
  assert.match(
    project.pawl("status"),
    /4 of 4 tasks, score \d+, \$4.00\).*\n {2}└ b .*1 failed, \$1.50.*\n {4}└ d .*after b, c/s,
  )
  for (const command of ["status", "log", "report", "insights"])
    assert.ok(!project.pawl(command).includes("\u001b"), command)
  const kinds = (...flags) =>
    project
      .pawl("log", "--json", ...flags)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).kind)
  assert.deepEqual(kinds("--task", "a", "--kind", "charged,returned,completed"), [
    "returned",
    "charged",
    "returned",
    "returned",
    "completed",
  ])
  assert.deepEqual(kinds("-n", "1"), ["ended"])
  assert.match(project.pawl("log", "--kind", "refused"), /^\d{4}-\d\d-\d\d [\d:]{8} r\w+ refused +d pawl-coder .*push/)
  project.fails(["log", "--run", "r0"], /no run r0/)
  const { by_model, by_role } = JSON.parse(project.pawl("insights", "--json"))
  const figures = ({ name, agent, dispatches, first_pass_rate, usd }) => [name, agent, dispatches, first_pass_rate, usd]
  assert.deepEqual(by_model.map(figures), [
    ["p/large", "adversary", 5, null, 2.5],
    ["p/small", "coder", 6, 0.5, 1.5],
  ])
  assert.deepEqual(figures(by_role.at(-1)), ["api", "coder", 2, 0, 0.5])
})

test("a large plan that waits fits one screen, with the command to give", async () => {
  const { project } = await begun({ tasks: Array.from({ length: 200 }, (_, index) => part(`t${index}`)) })
  const lines = project.pawl("status").trimEnd().split("\n")
  assert.ok(lines.length <= 24, lines.join("\n"))
  assert.match(lines.join("\n"), /Waiting for you.*`pawl approve` to start the plan/s)
})

test("--watch and --follow keep up, from before there is any history", async (context) => {
  const { project, session } = opened()
  const heard = ["", ""]
  for (const [index, args] of [
    ["status", "--watch"],
    ["log", "--follow"],
  ].entries()) {
    const child = project.start(...args)
    child.stdout.on("data", (data) => (heard[index] += data))
    context.after(() => child.kill())
  }
  await until(() => heard[0].includes("No runs yet"))
  await session.follow(await session.begin())
  await until(() => heard[0].includes(": done") && heard[1].includes(" ended "))
  assert.equal(heard[1].match(/ triaged /g).length, 1)
})

test("prune drops ended runs with their refs, and keeps what is open or young", async () => {
  const { project, session, reply } = await begun()
  await session.follow(reply)
  await session.begin([task({ files: ["src/other.js"] })])
  const [open, done] = project.runs().map(({ id }) => id)
  const prune = (...flags) => JSON.parse(project.pawl("prune", "--json", ...flags))
  assert.deepEqual(
    [prune().pruned, prune("--keep", "2").pruned, prune("--keep", "0", "--dry-run").pruned],
    [[], [], [done]],
  )
  assert.deepEqual(prune("--older-than", "0"), { pruned: [done], kept: [open], dry_run: false })
  assert.deepEqual([project.runs().length, project.git("for-each-ref", `refs/pawl/${done}`)], [1, ""])
  await session.goOn({ coder: (coder) => coder.write("src/other.js", "export const other = 2\n") })
  assert.equal(project.run().phase, "done")
})

test("the commands that status gives work where several tasks wait, and a waiver is no second attempt", async () => {
  const config = { approve: { plan: false }, limits: { max_review_retries: 1, escalation: "user" } }
  const { project, session, reply } = await begun({ tasks: PAIR, config })
  await session.follow(reply, { coder: ownFile, adversary: rejects })
  for (const _ of PAIR)
    project.pawl(
      ...project
        .pawl("status")
        .match(/`pawl (waive .*)` to/)[1]
        .split(" "),
    )
  await session.goOn()
  const { attempts } = JSON.parse(project.pawl("report", "--json"))
  assert.deepEqual(
    attempts.map(({ passed, waived }) => [passed, waived]),
    [
      [false, true],
      [false, true],
    ],
  )
  const [, ref] = project.pawl("uninstall", "--yes").match(/Kept (\S+) in git/)
  assert.match(project.git("show", `${ref}:src/a.js`), /const a/)
})
