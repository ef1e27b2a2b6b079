// Whole runs on a real repository, and what git makes of their result.
import { spawnSync } from "node:child_process"
import { freshFolder } from "./places.js"
import { task } from "./project.js"
import { passes, Session } from "./session.js"

export const ONCE = { limits: { max_review_retries: 1, escalation: "fail" }, approve: { plan: false, merge: false } }
export const IN_WORKTREE = { ...ONCE, isolation: "worktree" }

/** Follows one task to wherever it stops. `briefs` are the reviewers', and `meanwhile` happens during a review. */
export async function work(project, coder, { files = ["src"], meanwhile, answer, ...fields } = {}) {
  const [session, briefs] = [new Session(project), []]
  session.answer = answer ?? session.answer
  const adversary = async (agent) => {
    briefs.push(agent.brief)
    await meanwhile?.()
    await passes(agent)
  }
  const agents = { coder, adversary }
  const next = await session.follow(await session.begin([task({ files, ...fields })]), agents)
  const run = project.run()
  return { session, agents, next, briefs, run, phase: run.phase, attempts: run.tasks[0].attempts }
}

export const pointedOut = (brief) => brief.match(/## Pawl points out\n([\s\S]*?)\n\n## /)?.[1] ?? ""

/** Runs a command in a fresh clone of all that `git add --all` would commit. */
export function inFreshClone(project, command) {
  const script = `cp -a . "$0/a" && cd "$0/a" && git add -A && git commit -qm all --allow-empty && git clone -q . ../b && cd ../b && ${command}`
  return spawnSync("sh", ["-c", script, freshFolder("clone")], { cwd: project.top, encoding: "latin1" })
}
