// A throw-away git project, and the person who works in it.
import assert from "node:assert/strict"
import { execFileSync, spawn, spawnSync } from "node:child_process"
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { freshFolder, pawlBinary } from "./places.js"

export const ADD = "export const add = (a, b) => a + b\n"
export const GOOD = `${ADD}export const subtract = (a, b) => a - b\n`
export const BAD = `${ADD}export const subtract = (a, b) => a + b // BUG\n`
const CHECK = "if grep -rn BUG src; then echo 'FAIL: a bug is left'; exit 1; fi"
const FILES = { "src/math.js": ADD, "src/other.js": "export const other = 1\n", "README.md": "# Sample\n" }

export const task = (fields) => ({ id: "t1", desc: "Add subtract", tier: "cheap", files: ["src/math.js"], ...fields })

export class Project {
  /** `config: null` leaves out pawl.json. `inside` puts the project in a subfolder of its repository. */
  constructor({ files, config, commit = true, name = "project", inside = "", existing } = {}) {
    this.top = existing ?? freshFolder(name)
    this.dir = join(this.top, inside)
    if (existing) return
    mkdirSync(this.dir, { recursive: true })
    execFileSync("git", ["init", "--quiet", "--initial-branch=main"], { cwd: this.top })
    for (const [path, text] of Object.entries({ ...FILES, ...files })) this.write(path, text)
    if (config !== null) this.configure(config)
    if (commit) this.commit("start")
  }

  static at = (existing, inside) => new Project({ existing, inside })

  path = (path) => resolve(this.dir, path)
  read = (path) => readFileSync(this.path(path), "utf8")
  has = (path) => existsSync(this.path(path))
  git = (...args) => execFileSync("git", args, { cwd: this.dir, encoding: "utf8", stdio: "pipe" }).trimEnd()
  sh = (script) => execFileSync("sh", ["-c", script], { cwd: this.dir, encoding: "utf8", stdio: "pipe" })

  write(path, text) {
    mkdirSync(dirname(this.path(path)), { recursive: true })
    writeFileSync(this.path(path), text)
  }

  configure(config) {
    this.write("pawl.json", JSON.stringify({ checks: { test: CHECK }, ...config }, null, 2))
  }

  commit(message) {
    this.git("add", "--all")
    this.git("commit", "--quiet", "--allow-empty", "--message", message)
  }

  /** What Pawl promises to leave alone. */
  gitState() {
    const commands = [
      "ls-files --stage",
      "rev-parse HEAD",
      "symbolic-ref HEAD",
      "for-each-ref refs/heads",
      "stash list",
    ]
    return commands.map((command) => this.git(...command.split(" ")))
  }

  try(args, options) {
    const { status, stdout, stderr } = spawnSync(pawlBinary, args, { cwd: this.dir, encoding: "utf8", ...options })
    return { status, stdout, stderr }
  }

  start = (...args) => spawn(pawlBinary, args, { cwd: this.dir })

  pawl(...args) {
    const { status, stdout, stderr } = this.try(args)
    assert.equal(status, 0, `pawl ${args.join(" ")}: ${stdout}${stderr}`)
    return stdout
  }

  fails(args, pattern, options) {
    const { status, stdout, stderr } = this.try(args, options)
    assert.equal(status, 1, `pawl ${args.join(" ")}: ${stdout}${stderr}`)
    assert.match(stdout + stderr, pattern)
  }

  call = (tool, args) => JSON.parse(this.try(["call", tool, JSON.stringify(args)], { maxBuffer: 1 << 28 }).stdout)
  runs = () => JSON.parse(this.pawl("status", "--json")).runs
  run = () => this.runs()[0]
  task = (id = "t1") => this.run().tasks.find((task) => task.id === id)

  /** Reads the database from outside, with Python's SQLite. */
  sql(query) {
    const script =
      "import json, sqlite3, sys; print(json.dumps(sqlite3.connect(sys.argv[1], isolation_level=None).execute(sys.argv[2]).fetchall()))"
    return JSON.parse(execFileSync("python3", ["-c", script, this.path(".pawl/pawl.db"), query]))
  }

  /** The payloads of one kind of event, oldest first. */
  events(kind) {
    const lines = this.read(".pawl/debug.jsonl").trim().split("\n").map(JSON.parse)
    return lines.filter((line) => line.source === "state" && line.event === kind).map((line) => line.payload.data)
  }
}

export async function until(condition, what = String(condition)) {
  for (let tries = 0; tries < 3000; tries++) {
    const value = await condition()
    if (value) return value
    await sleep(20)
  }
  assert.fail(`waited in vain for ${what}`)
}

export function isAlive(pid) {
  const { stdout } = spawnSync("ps", ["-o", "stat=", "-p", String(pid).trim()], { encoding: "utf8" })
  return stdout.trim() !== "" && !stdout.includes("Z")
}
