// Branches whose commits carry receipts, and the clones that judge them.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { chmodSync } from "node:fs"
import { pathToFileURL } from "node:url"
import { ONCE, work } from "./evidence.js"
import { freshFolder } from "./places.js"
import { Project } from "./project.js"
import { passes, Session } from "./session.js"

export const LONG = Array.from({ length: 40 }, (_, index) => `// line ${index + 1}\n`).join("")

/** A run that ends done, whose coder gives this command. */
export async function finish(project, command) {
  const result = await work(project, (coder) => coder.sh(command))
  assert.equal(result.phase, "done", result.next)
  return result
}

export const withLongFile = ({ config, files, ...options } = {}) =>
  new Project({ config: { ...ONCE, ...config }, files: { "src/long.js": LONG, ...files }, ...options })

/** On the branch `topic`, with two commits of Pawl's beyond `main`. */
export async function topic(options) {
  const project = withLongFile(options)
  await finish(project, "sed -i 's/line 10$/ten/' src/long.js")
  project.pawl("commit", "--branch", "topic", "-m", "Spell ten")
  await finish(project, "echo '// more' >> src/other.js")
  project.pawl("commit", "-m", "Say more")
  return project
}

/** `main` gets a commit by hand. */
export const moveMain = (project, script) =>
  project.sh(`git switch -q main && ${script} && git add -A && git commit -qm moved && git switch -q -`)

export function hook(project, name, script) {
  project.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`)
  chmodSync(project.path(`.git/hooks/${name}`), 0o755)
}

export function cloneOf(folder, ...flags) {
  const clone = freshFolder("clone")
  execFileSync("git", ["clone", "--quiet", ...flags, pathToFileURL(folder).href, clone], { stdio: "pipe" })
  return Project.at(clone)
}

/** A bare repository that the project has as `origin`, with its `main` and no other branch. */
export function withRemote(project) {
  const remote = freshFolder("remote")
  project.git("init", "--quiet", "--bare", "--initial-branch=main", remote)
  project.git("remote", "add", "origin", remote)
  project.sh("git push -q origin main && git remote set-head origin main")
  return remote
}

/** `/pawl review REF`, followed to its end. */
export async function review(project, ref, answer, adversary = passes) {
  const session = new Session(project)
  session.answer = answer ?? session.answer
  await session.say(`Run the saved plan review ${ref}`)
  await session.follow(await session.tool("pawl_triage", { request: "Review the edits" }), {
    coder: assert.fail,
    adversary,
  })
  assert.equal(project.run().phase, adversary === passes ? "done" : "failed")
  return session
}
