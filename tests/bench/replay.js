// Replays a repository's own commits as honest work, and counts the prompts, the tiers and the attempts.
// PAWL_BENCH_REPOSITORY names the repository, by default this one, and PAWL_BENCH_CHECK a check for it.
import { execFileSync } from "node:child_process"
import { root } from "../support/places.js"
import { Project } from "../support/project.js"
import { closeAll, person, Session } from "../support/session.js"
import { report } from "./measure.js"

const SOURCE = process.env.PAWL_BENCH_REPOSITORY ?? root
const CHECK = process.env.PAWL_BENCH_CHECK ?? "true"
const SMALL_LINES = 60
const LARGE_LINES = 500
const MOST = { small: 100, large: 20 }

const git = (...args) => execFileSync("git", args, { cwd: SOURCE, encoding: "utf8", maxBuffer: 1 << 28 })

/** The latest commits that change text, newest first. */
function commits() {
  const log = git(
    "log",
    "-n1000",
    "--no-merges",
    "--min-parents=1",
    "--no-renames",
    "-z",
    "--numstat",
    "--format=%x01%H%x02%B%x02",
  )
  return log
    .split("\x01")
    .slice(1)
    .map((entry) => {
      const [id, message, rest] = entry.split("\x02")
      const rows = [...rest.matchAll(/(\d+|-)\t(\d+|-)\t([^\0]+)/g)]
      const lines = rows.reduce((sum, [, added, removed]) => sum + Number(added) + Number(removed), 0)
      return { id, request: message.trim(), files: rows.map((row) => row[3]), lines }
    })
    .filter(({ lines }) => lines > 0)
}

async function replay(project, { id, request, files }) {
  project.git("checkout", "--quiet", "--force", "--detach", `${id}~`)
  project.git("clean", "--quiet", "--force", "-d", "--exclude=pawl.json")
  const session = new Session(project)
  session.answer = person
  await session.say(request)
  const triage = await session.triage(request, files)
  const coder = (agent) =>
    agent.use("bash", { command: "true" }, () => project.git("restore", `--source=${id}`, "--", ...files))
  const tasks = [{ id: "t1", desc: request, tier: triage.suggested_tier, files }]
  await session.follow(triage, { coder, tasks })
  closeAll()
  const { phase, tasks: [task] = [] } = project.run()
  const outcome = {
    "prompt or need a planner": session.questions.length > 0 || triage.complexity === "complex",
    "get the smart tier": task.tier === "smart",
    "cost an attempt": task.attempts > 0,
    "end done": phase === "done",
  }
  if (process.env.VERBOSE)
    console.log(
      id.slice(0, 8),
      triage.signals,
      session.questions.map(({ why }) => why),
      task.attempts,
    )
  return outcome
}

const all = commits()
const chosen = {
  small: all.filter(({ lines }) => lines <= SMALL_LINES),
  large: all.filter(({ lines }) => lines >= LARGE_LINES),
}
const TARGETS = { "prompt or need a planner": { atMost: 0.05 }, "get the smart tier": { atMost: 0.15 } }
for (const [size, fitting] of Object.entries(chosen)) {
  const project = new Project({ config: { checks: { test: CHECK }, memory: { enabled: false } }, commit: false })
  project.git("fetch", "--quiet", "--update-shallow", SOURCE, "HEAD")
  const outcomes = []
  for (const commit of fitting.slice(0, MOST[size])) outcomes.push(await replay(project, commit))
  for (const name of Object.keys(outcomes[0] ?? {})) {
    const count = outcomes.filter((outcome) => outcome[name]).length
    const target = size === "small" ? TARGETS[name] : {}
    report(`share of ${size} commits that ${name}`, count / outcomes.length, target, `${count} of ${outcomes.length}`)
  }
}
