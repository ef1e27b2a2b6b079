// Plays OpenCode's part around the plugin's own core: the real host decides, and the calls really happen.
import assert from "node:assert/strict"
import { execFile, execFileSync } from "node:child_process"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { afterEach } from "node:test"
import { setTimeout as sleep } from "node:timers/promises"
import { Core } from "../../opencode-plugin/src/core.js"
import { callsFor, nextAmong, nextOf, taskIn } from "./next.js"
import { GOOD, isAlive, Project, task, until } from "./project.js"

let count = 0
const open = new Set()
export function closeAll() {
  for (const core of open) core.stop()
  open.clear()
}
// The benchmarks use this file too, under Bun and outside any test.
if (!process.versions.bun) afterEach(closeAll)

/** Answers to OpenCode's prompt. */
export const person = () => sleep(550)
export const auto = async () => {}
const nobody = () => Promise.reject(new Error("rejected"))

export const writes =
  (text, path = "src/math.js") =>
  (coder) =>
    coder.write(path, text)
export const passes = (adversary) => adversary.verdict({ passed: true, summary: "Fine." })
export const rejects = (adversary) =>
  adversary.verdict({
    passed: false,
    summary: "No.",
    findings: [{ file: "src/math.js", line: 2, issue: "NaN slips by" }],
  })

/** For a hook's refusal, which is thrown, and a tool's, which is a reply. Gives its next step. */
export async function refused(promise, pattern) {
  const outcome = await promise.catch((error) => error)
  const reason = outcome instanceof Error ? outcome.message : outcome?.error
  assert.ok(reason, `not refused: ${JSON.stringify(outcome)}`)
  assert.match(reason, pattern)
  const next = outcome instanceof Error ? reason.match(/\nNext: (.+)$/s)?.[1] : outcome.next
  assert.ok(next, `no next step in: ${reason}`)
  return next
}

class Agent {
  answer = nobody
  questions = []

  constructor(project, core, agent, session = `session${++count}`) {
    Object.assign(this, { project, core, caller: { session, agent } })
  }

  async tool(name, args) {
    const ask = (question) => {
      this.questions.push(question)
      return this.answer(question)
    }
    const context = { ask, progress() {}, signal: new AbortController().signal }
    return JSON.parse(await this.core.tool(this.caller, name, args, context))
  }

  /** Any other tool: `work` gets the arguments as the hook left them. */
  async use(tool, args, work = () => "") {
    const call = `call${++count}`
    const reply = await this.core.before(this.caller, call, tool, args)
    let outcome
    try {
      outcome = { report: (await work(args, reply)) ?? "" }
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error
      outcome = { report: "", error: error.message }
    }
    const { text, replaces } = await this.core.after(this.caller, call, outcome)
    return [!replaces && outcome.report, text].filter(Boolean).join("\n\n")
  }

  read = (filePath) => this.use("read", { filePath }, (args) => readFileSync(this.project.path(args.filePath), "utf8"))

  write = (filePath, content) =>
    this.use("write", { filePath, content }, (args) => {
      mkdirSync(dirname(this.project.path(args.filePath)), { recursive: true })
      writeFileSync(this.project.path(args.filePath), content)
    })

  sh = (command) =>
    this.use("bash", { command }, (args) => {
      const options = {
        cwd: resolve(this.project.dir, args.workdir ?? ""),
        env: { ...process.env, PAWL_AGENT: "test" },
      }
      return new Promise((done) => execFile("bash", ["-c", args.command], options, (_, out, err) => done(out + err)))
    })

  spend = (cost, input = 1000, model) =>
    this.core.spent(this.caller, { cost, tokens: { input, output: 0, reasoning: 0, cache: { write: 0 } } }, model)

  verdict = (fields) => this.tool("pawl_review_gate", { action: "verdict", task_id: this.task, ...fields })
  blocked = (summary) => this.tool("pawl_review_gate", { action: "blocked", task_id: this.task, summary })
}

/** Thrown by a subagent's work, it ends the dispatch as a failing provider does. */
export class ProviderError extends Error {}

/** The orchestrator's session, in an OpenCode process of its own. */
export class Session extends Agent {
  dispatches = []

  constructor(project, { session, directory = project.dir } = {}) {
    super(project, new Core(directory), "pawl", session)
    open.add(this.core)
  }

  say = async (text) => (await this.core.message(this.caller, text)).text ?? ""
  triage = (request = "Add subtract", files = ["src/math.js"]) => this.tool("pawl_triage", { request, files })
  dag = (action, fields) => this.tool("pawl_dag", { action, ...fields })
  state = (action, fields) => this.tool("pawl_state", { action, ...fields })
  gate = (id = "t1") => this.tool("pawl_review_gate", { task_id: id })
  complete = (id = "t1") => this.dag("complete", { task_id: id })
  code = (work = writes(GOOD), id = "t1", agent = "pawl-coder") => this.dispatch(agent, `${id}: code`, work)
  review = (work = passes, id = "t1") => this.dispatch("pawl-adversary", `${id}: review`, work)
  idle = () => this.core.idle(this.caller)
  interrupt = () => this.core.interrupted(this.caller)

  dispatch(agent, description, work = () => {}, more = {}) {
    const dispatched = this.use(
      "task",
      { subagent_type: agent, description, prompt: "Go.", ...more },
      async ({ prompt }) => {
        const child = new Agent(this.project, this.core, agent)
        const { model } = await this.core.message(child.caller, prompt)
        const report = await work(Object.assign(child, { brief: prompt, task: taskIn(prompt), model }))
        return typeof report === "string" && report ? report : "Finished."
      },
    )
    this.dispatches.push(dispatched)
    return dispatched
  }

  /** Asks, triages and plans. Gives the reply to `create`. */
  async begin(tasks = [task()], request = "Add subtract") {
    await this.say(request)
    const { next } = await this.triage(request, tasks[0].files.slice(0, 1))
    if (next.includes("pawl-planner")) await this.dispatch("pawl-planner", "plan")
    return this.dag("create", { tasks })
  }

  /** Does what each reply says until one says to stop, and gives that one's next step. */
  async follow(reply, { coder = writes(GOOD), adversary = passes, tasks = [task()] } = {}) {
    const work = { "pawl-coder": coder, "pawl-coder-hard": coder, "pawl-adversary": adversary }
    const make = ([tool, args]) =>
      tool === "task"
        ? this.dispatch(args.subagent_type, args.description, work[args.subagent_type]).catch(refusalText)
        : this.tool(tool, args)
    let next = nextOf(reply)
    for (this.calls = 0; this.calls < 200; ) {
      const calls = callsFor(next, tasks)
      if (calls.length === 0) return next
      this.calls += calls.length
      next = nextAmong(await Promise.all(calls.map(make)))
    }
    assert.fail(`no end in sight: ${next}`)
  }

  /** Picks the run up after the person's next message, and follows it. */
  async goOn(work, message = "Go on") {
    await this.say(message)
    return this.follow(await this.dag("next"), work)
  }

  /** The hosts that this test process started for the project. */
  hostIds() {
    const listed = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).split("\n")
    const isOwn = ([, parent, ...args]) => Number(parent) === process.pid && args.includes(this.project.dir)
    return listed
      .map((line) => line.trim().split(/\s+/))
      .filter(isOwn)
      .map(([pid]) => Number(pid))
  }

  async killHost() {
    const ids = this.hostIds()
    assert.equal(ids.length, 1)
    process.kill(ids[0], "SIGKILL")
    await until(() => !isAlive(ids[0]))
  }

  /** OpenCode exits. */
  async close() {
    const before = this.hostIds().length
    this.core.stop()
    await until(() => before === 0 || this.hostIds().length < before)
  }
}

function refusalText(error) {
  if (!error.message.startsWith("Pawl refused")) throw error
  return error.message
}

export function opened(options) {
  const project = new Project(options)
  return { project, session: new Session(project) }
}

/** A project whose plan has just been made. */
export async function begun({ tasks, request, ...options } = {}) {
  const { project, session } = opened(options)
  const reply = await session.begin(tasks, request)
  assert.equal(reply.error, undefined)
  return { project, session, reply }
}
