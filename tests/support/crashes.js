// A run of two tasks in worktrees that is driven on whatever becomes of its host.
import assert from "node:assert/strict"
import { setTimeout as sleep } from "node:timers/promises"
import { beBusy, fileOf, ownFile, PAIR, textOf, UNASKED } from "./parallel.js"
import { opened, passes } from "./session.js"

const IS_DOWN = /host stopped|Pawl can't go on|no next step in/

/** `trouble` gets the project and its session, and gives what to call once the run has ended. */
export async function survive(trouble) {
  const { project, session } = opened({ config: UNASKED })
  const before = beBusy(project)
  const calm = trouble(project, session)
  const acknowledged = { tickets: [], verdicts: 0 }
  const noting = (work) => async (agent) => {
    acknowledged.tickets.push(Number(agent.brief.match(/\/(\d+)\]$/)[1]))
    await work(agent).catch((error) => assert.match(error.message, /^Pawl (refused|can't go on)/))
  }
  const work = {
    tasks: PAIR,
    coder: noting(ownFile),
    adversary: noting((it) => passes(it).then(({ recorded }) => recorded && acknowledged.verdicts++)),
  }
  const stops = []
  while (!/^Stop and tell the person what changed/.test(stops.at(-1))) {
    assert.ok(stops.length < 60, stops.join("\n"))
    await session.idle()
    await session.say("Add a and b")
    const { phase } = await session.state("read")
    if (phase === "done") break
    if (phase === "idle") await session.triage()
    const isPlanned = phase !== "idle" && phase !== "triaged"
    const reply = await (isPlanned ? session.dag("next") : session.dag("create", { tasks: PAIR }))
    stops.push(
      await session.follow(reply, work).catch((error) => assert.match(error.message, IS_DOWN) ?? error.message),
    )
    // Subagents that were dispatched side by side with one that failed.
    await Promise.allSettled(session.dispatches)
    if (/pawl approve/.test(stops.at(-1))) project.try(["approve"])
  }
  await calm?.()
  await session.close()

  const log = project.pawl("log", "--json", "-n", "100000").trim().split("\n").map(JSON.parse)
  const payloads = (wanted) => log.filter(({ kind }) => kind === wanted).map(({ payload }) => payload)
  const tickets = payloads("dispatched").map(({ ticket }) => ticket)
  assert.deepEqual(
    acknowledged.tickets.filter((ticket) => !tickets.includes(ticket)),
    [],
  )
  assert.ok(payloads("reviewed").length >= acknowledged.verdicts)
  assert.deepEqual(payloads("completed").sort(), ["a", "b"], "each task is completed once")
  assert.deepEqual(project.sql("PRAGMA integrity_check"), [["ok"]])
  assert.deepEqual(
    [project.runs().map(({ phase }) => phase), ...["a", "b"].map((id) => project.read(fileOf(id)))],
    [["done"], textOf("a"), textOf("b")],
  )
  assert.deepEqual([project.gitState(), project.read("notes.txt")], [before, "mine\n"])
  return { log, stops }
}

export function kill(session) {
  const ids = session.hostIds()
  for (const id of ids) process.kill(id, "SIGKILL")
  return ids.length
}

/** Kills hosts at seeded moments, a few in each run, until `total` have died. */
export async function killAtRandom(total) {
  let [seed, killed] = [1, 0]
  const random = () => {
    seed = (seed * 48271) % 2147483647
    return seed / 2147483647
  }
  while (killed < total) {
    await survive((_, session) => {
      let isOver = false
      const killing = (async () => {
        for (let left = 6; left > 0 && !isOver; left--) {
          await sleep(random() * 500)
          killed += kill(session)
        }
      })()
      return () => {
        isOver = true
        return killing
      }
    })
  }
}
