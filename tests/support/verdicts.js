// What `pawl verify --base main` says of a branch.
import assert from "node:assert/strict"
import { cloneOf } from "./branches.js"

export const VERIFY = ["verify", "--base", "main"]
export const verdict = (project, ...flags) => JSON.parse(project.try([...VERIFY, "--json", ...flags]).stdout)
export const commands = (project) => (verdict(project).missing ?? []).map(({ command }) => command)
export const fresh = (project, ...flags) => {
  const clone = cloneOf(project.top, ...flags)
  clone.git("branch", "main", "origin/main")
  return clone
}

/** The files of the last commit fail for this reason. */
export function assertLastFails(project, files, why) {
  const { problems } = verdict(project)
  const own = problems.filter(({ commit, file }) => commit === project.git("rev-parse", "HEAD") && file !== ".")
  assert.deepEqual(
    own.map(({ file }) => file),
    files,
  )
  assert.match(own[0].problem, why)
  project.fails(VERIFY, new RegExp(`${project.git("rev-parse", "--short=10", "HEAD")} .*files: ${files[0]}`, "s"))
}
