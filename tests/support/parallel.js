// Plans of several tasks, in which each task writes the file that bears its name.
import { task } from "./project.js"

export const fileOf = (id) => `src/${id}.js`
export const textOf = (id) => `export const ${id} = 1\n`
export const part = (id, ...deps) => task({ id, desc: `Add ${id}`, files: [fileOf(id)], deps })
export const DIAMOND = [part("a"), part("b", "a"), part("c", "a"), part("d", "b", "c")]
export const PAIR = [part("a"), part("b")]
export const UNASKED = { approve: { plan: false, merge: false } }
export const RED_TOGETHER = "if grep -q 1 src/a.js && grep -q 1 src/b.js; then echo 'FAIL: a and b clash'; exit 1; fi"

export const ownFile = (coder) => coder.write(fileOf(coder.task), textOf(coder.task))

/** Gives the person a stash, a staged edit and an untracked file. Gives what must then stay as it is. */
export function beBusy(project) {
  project.sh("echo stashed >> README.md && git stash -q && echo staged >> README.md && git add README.md")
  project.write("notes.txt", "mine\n")
  return project.gitState()
}
