// A read brings the instructions of its folders with it. OpenCode does not look for them in a worktree.
import { readFileSync, realpathSync, statSync } from "node:fs"
import { dirname, join, sep } from "node:path"

export class Instructions {
  /** The files that OpenCode takes, of which the first in a folder counts. */
  names = ["AGENTS.md"]
  /** The files that each session has been given. @type {Map<string, Set<string>>} */
  #given = new Map()
  #directory

  /** @param {string} directory */
  constructor(directory) {
    this.#directory = directory
  }

  /** Those that are new to the session, from the person's own tree. @param {string} session @param {string} file */
  for(session, file) {
    const given = this.#given.get(session) ?? new Set()
    this.#given.set(session, given)
    const below = realpathSync(this.#directory) + sep
    const texts = []
    for (let folder = dirname(file); folder.startsWith(below); folder = dirname(folder)) {
      const isFile = (/** @type {string} */ path) => statSync(path, { throwIfNoEntry: false })?.isFile()
      const found = this.names.map((name) => join(folder, name)).find(isFile)
      if (!found || found === file || given.has(found)) continue
      given.add(found)
      texts.push(`Instructions from: ${found}\n${readFileSync(found, "utf8")}`)
    }
    return texts.length > 0 ? `<system-reminder>\n${texts.join("\n\n")}\n</system-reminder>` : undefined
  }

  /** @param {string} session */
  forget(session) {
    this.#given.delete(session)
  }
}
