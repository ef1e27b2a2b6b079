// `pawl_compress`: a warm query against ripgrep, and how much smaller signatures are.
import { execFileSync } from "node:child_process"
import { cpSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { opened } from "../support/session.js"
import { crates, race, ratio, report, ripgrep } from "./measure.js"

const REQUESTS = [
  "parse the escape sequence of a string literal",
  "retry a connection after a timeout",
  "register allocation spill slots",
]

const { project, session } = opened()
const files = ripgrep(crates, "--files", "--sort=path", "-trust", "--max-filesize=200K").trim().split("\n")
for (let index = 0; index < 5000; index++) {
  const file = files[Math.floor((index * files.length) / 5000)]
  cpSync(join(crates, file), project.path(file))
}
project.commit("5,000 files")
const pattern = (request) => request.match(/\w{5,}/g).join("|")
const took = await race(30, {
  async query(round) {
    const { content, error } = await session.tool("pawl_compress", { query: REQUESTS[round % 3] })
    if (!content) throw new Error(error)
  },
  ripgrep: (round) => ripgrep(project.dir, "-ci", pattern(REQUESTS[round % 3])),
})
ratio("query on 5,000 files / ripgrep for its words", took.query, took.ripgrep, 3)

const library = execFileSync("python3", ["-c", "import os; print(os.path.dirname(os.__file__))"], {
  encoding: "utf8",
}).trim()
let [before, after] = [0, 0]
const modules = readdirSync(library).filter((name) => name.endsWith(".py"))
for (const file of modules) {
  cpSync(join(library, file), project.path(file), { dereference: true })
  before += project.read(file).length
  after += (await session.tool("pawl_compress", { file })).content.length
}
report(
  "share that signatures save on Python's standard library",
  1 - after / before,
  { atLeast: 0.8 },
  `${modules.length} modules`,
)
