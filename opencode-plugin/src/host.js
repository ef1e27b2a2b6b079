// The host process: finding it, starting it, and the JSON lines that pass between.
// See host/src/hooks/protocol.rs.
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { existsSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { delimiter, dirname, isAbsolute, join, sep } from "node:path"
import { createInterface } from "node:readline"

/**
 * @typedef {{ refused?: boolean, text?: string, model?: string, replaces?: boolean, moved?: import("./actions.js").Action,
 *   original?: string, step?: string, summary?: string }} Reply
 * @typedef {{ title: string, why: string, action: string, detail: string }} Question
 * @typedef {{ approved: boolean, automatic: boolean, said?: string }} Answer
 * @typedef {{ ask?: (question: Question) => Promise<Answer> | undefined, progress?: (text: string) => void }} Listener
 * @typedef {{ resolve: (reply: Reply) => void, reject: (error: Error) => void, listener: Listener }} Pending
 * @typedef {{ child: import("node:child_process").ChildProcessWithoutNullStreams, pending: Map<number, Pending> }} Link
 */

const VERSION = "0.2.0"
const INSTALL =
  "Pawl is not installed on this machine. Install it with `cargo install --locked --path host` in a checkout of " +
  "Pawl, then run `pawl init` in this project."
/** A host with work in hand is pinged this often, and one that stays silent for three pings is replaced. */
const PING_MILLIS = 10_000

/** The host could not be reached, as opposed to having answered with an error. */
class HostDown extends Error {}

/** Pawl's folder for this user, as `host/src/capabilities/places.rs` works it out. */
const userFolder = () => join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "pawl")

/** @param {string} directory @returns {string} */
function findBinary(directory) {
  const name = process.platform === "win32" ? "pawl.exe" : "pawl"
  const places = [join(userFolder(), "bin", VERSION, name)]
  for (let folder = directory; folder !== dirname(folder); folder = dirname(folder)) {
    const note = join(folder, ".pawl", "host-path")
    if (existsSync(note)) places.push(readFileSync(note, "utf8"))
  }
  return process.env.PAWL_BIN || (places.find((place) => existsSync(place)) ?? name)
}

/** Marks an agent's shell, where `pawl` must be found even if only npx has run it. @param {Record<string, string | undefined>} env @param {string} agent @param {string} directory */
export function prepareShell(env, agent, directory) {
  const binary = findBinary(directory)
  env.PAWL_AGENT = agent
  if (isAbsolute(binary)) env.PATH = `${env.PATH ?? process.env.PATH}${delimiter}${dirname(binary)}`
}

/** Whether the project may have tools or fields of its own, told without starting the host. @param {string} folder @returns {boolean} */
export function hasExtras(folder) {
  const config = join(folder, "pawl.json")
  if (!existsSync(config)) return folder !== dirname(folder) && hasExtras(dirname(folder))
  return (
    existsSync(join(folder, ".opencode", "pawl")) ||
    /"specialists"\s*:\s*true|"as"\s*:\s*"tool"/.test(readFileSync(config, "utf8"))
  )
}

/** Joins without tidying, since `link/..` is not where `path.resolve` says. @param {string} base @param {string} path */
export const absolute = (base, path) => (isAbsolute(path) ? path : `${base}${sep}${path}`)

export class Host {
  /** @type {Link | undefined} */
  #link
  #lease = randomUUID()
  #lastId = 0
  #directory

  /** @param {string} directory */
  constructor(directory) {
    this.#directory = directory
  }

  /**
   * Every request can be repeated safely, so one that a dying host dropped is sent once more.
   * @param {object} request @param {Listener} [listener] @returns {Promise<Reply>}
   */
  request(request, listener = {}) {
    return this.#send(request, listener).catch((error) => {
      if (error instanceof HostDown) return this.#send(request, listener)
      throw error
    })
  }

  stop() {
    this.#link?.child.stdin.end()
    this.#link = undefined
  }

  /** @param {object} request @param {Listener} listener @returns {Promise<Reply>} */
  #send(request, listener) {
    return new Promise((resolve, reject) => {
      this.#link ??= this.#start()
      const id = ++this.#lastId
      this.#link.pending.set(id, { resolve, reject, listener })
      this.#link.child.stdin.write(`${JSON.stringify({ id, ...request }, wellFormed)}\n`)
    })
  }

  /** @returns {Link} */
  #start() {
    const options = ["--directory", this.#directory, "--lease", this.#lease, "--plugin-version", VERSION]
    const child = spawn(findBinary(this.#directory), ["serve", ...options], { windowsHide: true })
    /** @type {Link} */
    const link = { child, pending: new Map() }
    let lastWords = ""
    let silentPings = 0
    const watch = setInterval(() => {
      if (link.pending.size === 0) return
      if (++silentPings > 3) child.kill("SIGKILL")
      else child.stdin.write('{"id":0,"method":"ping"}\n')
    }, PING_MILLIS).unref()
    /** @param {string} why */
    const end = (why) => {
      clearInterval(watch)
      if (this.#link === link) this.#link = undefined
      for (const { reject } of link.pending.values()) reject(new HostDown(why))
      link.pending.clear()
    }
    child.on("error", (error) => end("code" in error && error.code === "ENOENT" ? INSTALL : error.message))
    child.on("close", (code, signal) => end(`Pawl's host stopped (${signal ?? `exit ${code}`}). ${lastWords}`.trim()))
    // A write to a host that has died is reported by `close`.
    child.stdin.on("error", () => {})
    child.stderr.on("data", (data) => {
      lastWords = `${lastWords}${data}`.slice(-500)
    })
    createInterface({ input: child.stdout }).on("line", (line) => {
      silentPings = 0
      receive(link, line).catch(() => child.kill("SIGKILL"))
    })
    return link
  }
}

/** Half of a surrogate pair, as text that was cut can end in, is not JSON that the host reads. */
const wellFormed = (/** @type {string} */ _key, /** @type {unknown} */ value) =>
  typeof value === "string" ? value.toWellFormed() : value

/** @param {Link} link @param {string} line */
async function receive({ child, pending }, line) {
  const { id, result, error, ask, progress } = JSON.parse(line)
  const waiting = pending.get(id)
  if (!waiting) return
  if (progress) return waiting.listener.progress?.(progress)
  if (ask) {
    const answer = (await waiting.listener.ask?.(ask)) ?? { approved: false, automatic: true }
    child.stdin.write(`${JSON.stringify({ id, method: "answer", ...answer })}\n`)
    return
  }
  pending.delete(id)
  if (result) waiting.resolve(result)
  else waiting.reject(new Error(error))
}
