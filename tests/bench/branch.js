// `pawl verify --base` on 1,000 commits in a fresh clone, against `git log -p` over them.
import { execFileSync } from "node:child_process"
import { cloneOf, review } from "../support/branches.js"
import { goOffline } from "../support/embeddings.js"
import { ONCE } from "../support/evidence.js"
import { Project } from "../support/project.js"
import { closeAll } from "../support/session.js"
import { race, ratio } from "./measure.js"

goOffline()
const [COMMITS, FILES] = [1000, 20]
const texts = Array.from({ length: FILES }, () => Array.from({ length: 200 }, (_, at) => `export const a${at} = 0\n`))
const files = Object.fromEntries(texts.map((lines, file) => [`src/file${file}.js`, lines.join("")]))
const project = new Project({ files, config: { ...ONCE, checks: { test: "true" } } })

/** Each changes one line, which is the least that git can have to do. @param {number} number */
function commit(number) {
  const [file, at] = [number % FILES, (number * 7) % 200]
  texts[file][at] = `export const a${at} = ${number + 1}\n`
  const data = (/** @type {string} */ text) => `data ${text.length}\n${text}\n`
  const head = `commit refs/heads/topic\ncommitter test <test@example.com> ${1.7e9 + number} +0000\n`
  const from = number === 0 ? "from refs/heads/main\n" : ""
  return `${head}${data(`Change ${number}`)}${from}M 100644 inline src/file${file}.js\n${data(texts[file].join(""))}`
}

const input = Array.from({ length: COMMITS }, (_, number) => commit(number)).join("")
execFileSync("git", ["fast-import", "--quiet"], { cwd: project.dir, input })
project.git("switch", "topic")
await review(project, "main")
closeAll()
project.pawl("approve", "--receipts")

const clone = cloneOf(project.top)
const { verify, log } = await race(15, {
  verify: () => clone.pawl("verify", "--base", "origin/main"),
  log: () => execFileSync("git", ["log", "-p", "origin/main.."], { cwd: clone.dir, maxBuffer: 1 << 28 }),
})
ratio(`verify --base on ${COMMITS} commits, against git log -p`, verify, log, 5)
