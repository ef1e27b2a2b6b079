// Whether a `pawl_compress` query on a published package leads with the code asked for. The queries are model-labelled.
import { execFileSync } from "node:child_process"
import { cpSync, readdirSync } from "node:fs"
import { dirname, join } from "node:path"
import { freshFolder } from "../support/places.js"
import { Project } from "../support/project.js"
import { crates, jsonLines, report, ripgrep } from "./measure.js"

/** @param {string} cwd @param {string} program @param {string[]} args */
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", maxBuffer: 1 << 28 })

/** @param {string} source `npm:`, `pip:` or `crate:` and a name. A crate is one of Pawl's dependencies. */
function unpacked(source) {
  const [registry, name] = source.split(":")
  const project = new Project({ commit: false })
  project.sh("rm -r src README.md")
  if (registry === "crate") {
    const [manifest] = ripgrep(crates, "--files", "--sort=path", "-g", `*/${name}-[0-9]*/Cargo.toml`).split("\n")
    cpSync(join(crates, dirname(manifest)), project.dir, { recursive: true })
  } else {
    const folder = freshFolder()
    if (registry === "npm") run(folder, "npm", "pack", "--silent", name)
    else run(folder, "python3", "-m", "pip", "download", "-q", "--no-deps", "--no-binary", name.split("==")[0], name)
    run(project.dir, "tar", "xf", join(folder, readdirSync(folder)[0]), "--strip-components=1")
  }
  project.commit(source)
  return project
}

const queries = jsonLines("queries.jsonl")
const projects = new Map([...new Set(queries.map(({ source }) => source))].map((it) => [it, unpacked(it)]))
for (const set of ["tuning", "held out"]) {
  const places = queries
    .filter((it) => it.set === set)
    .map(({ source, query, path, code }) => {
      const { content } = projects.get(source).call("compress", { query })
      const parts = content.split(/^(?=## \S+(?::\d+| \([a-z ]+\)|: .*)?$)/m)
      /** @param {string} part */
      const isCode = (part) => part.startsWith(`## ${path}`) && /^## \S+(:\d+| \(whole\))\n/.test(part)
      return parts.findIndex((part) => isCode(part) && code.some((line) => part.includes(line)))
    })
  for (const [what, limit] of Object.entries({ first: 1, "in the first three parts": 3, anywhere: Infinity })) {
    const count = places.filter((place) => place >= 0 && place < limit).length
    report(`${set}: the code is ${what}`, count / places.length, {}, `${count} of ${places.length}`)
  }
}
