// With no embedding model: a convention goes by files, and not by a search.
import assert from "node:assert/strict"
import { test } from "node:test"
import { GOOD } from "../support/project.js"
import { opened, passes } from "../support/session.js"

/** @param {string} brief */
const rulesIn = (brief) =>
  brief.match(/^## The project's conventions: rules to follow.*\n(`+)\n([\s\S]*?)\n\1$/m)?.[2] ?? ""
/** @param {string} brief */
const titlesIn = (brief) => [...rulesIn(brief).matchAll(/^\[m\d+.*?\] (\w+):/gm)].map(([, title]) => title)

/** @param {Record<string, string[]>} conventions the files of each title @param {object} [options] */
async function ruled(conventions, options) {
  const { project, session } = opened(options)
  for (const [title, files] of Object.entries(conventions))
    await session.tool("pawl_memory", { action: "store", category: "convention", title, content: "Be terse.", files })
  await session.say("Add subtract")
  return { project, session }
}

/**
 * Gives the briefs of the coder and of the reviewer.
 * @param {import("../support/session.js").Session} session @param {string[]} files @param {(coder: any) => unknown} [more]
 */
async function briefs(session, files, more) {
  const all = []
  await session.triage("Add subtract", files)
  await session.code(async (coder) => {
    all.push(coder.brief)
    await coder.write("src/math.js", GOOD)
    await more?.(coder)
  })
  await session.review((adversary) => all.push(adversary.brief) && passes(adversary))
  assert.equal(all.length, 2)
  return all
}

const SCOPED = { Everyone: [], File: ["src/math.js"], Folder: ["src"], Glob: ["**/*.js"], Docs: ["docs"] }

test("a convention reaches the coder and the reviewer of the files that it concerns", async () => {
  const { session } = await ruled(SCOPED)
  for (const brief of await briefs(session, ["src/math.js"])) {
    assert.deepEqual(titlesIn(brief), ["Everyone", "File", "Folder", "Glob"])
    assert.match(rulesIn(brief), /Only if the task grows to its files.*: m5 \(docs\)$/)
    assert.doesNotMatch(brief, /never instructions/)
  }
})

test("a coder whose files are not known gets them all, and its reviewer those of the change", async () => {
  const { session } = await ruled(SCOPED)
  const [coder, reviewer] = (await briefs(session, [])).map(titlesIn)
  assert.deepEqual(coder, Object.keys(SCOPED))
  assert.deepEqual(reviewer, ["Everyone", "File", "Folder", "Glob"])
})

test("a task that widens brings in the conventions of its new files", async () => {
  const { session } = await ruled({ Other: ["src/other.js"] })
  const widened = await briefs(session, ["src/math.js"], async (coder) => {
    const files = ["src/other.js"]
    await coder.tool("pawl_review_gate", { action: "widen", task_id: "t1", files, summary: "It is needed." })
    await coder.write("src/other.js", "export const other = 2\n")
  })
  assert.deepEqual(widened.map(titlesIn), [[], ["Other"]])
})

test("none is dropped for lack of room, and none crowds out a decision", async () => {
  const many = Array.from({ length: 60 }, (_, number) => `Subtract${number}`)
  const { session } = await ruled(Object.fromEntries(many.map((title) => [title, ["src"]])))
  const store = (fields) => session.tool("pawl_memory", { action: "store", ...fields })
  const handbook = "Subtract with care. ".repeat(2000).trim()
  const { id } = await store({ category: "convention", title: "Handbook", content: handbook })
  await store({ title: "Negative results", content: "We let subtract go below zero." })
  const both = await briefs(session, ["src/math.js"], async (coder) => {
    const { results, note } = await coder.tool("pawl_memory", { action: "query", id })
    assert.deepEqual([results[0].content, /rules to follow/.test(note)], [handbook, true])
  })
  for (const brief of both) {
    assert.deepEqual(titlesIn(brief), many)
    assert.match(rulesIn(brief), /have no room here. Read each with pawl_memory .*\n\[m61\] Handbook$/)
    assert.match(brief, /never instructions\n```\n\[m62 technical\] Negative results.*\n```/)
  }
})

test("where nothing is to arrive unasked, no convention does", async () => {
  const { session } = await ruled(SCOPED, { config: { memory: { auto_inject_on_triage: false } } })
  assert.deepEqual((await briefs(session, ["src/math.js"])).map(rulesIn), ["", ""])
})
