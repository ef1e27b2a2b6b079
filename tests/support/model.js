// A scripted chat model on loopback, speaking OpenAI's streaming API. `claude-model.js` replaces its public methods.
//
// A script is a generator per role. It yields a call `[tool, arguments]`, or a list of them to make in parallel, is
// given the result or results, and returns its last words. Tools are spelt as in OpenCode 1.
import { once } from "node:events"
import { readdirSync, readFileSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { json } from "node:stream/consumers"
import { callsFor, nextAmong, nextOf, taskIn } from "./next.js"
import { root } from "./places.js"

const SECOND_SPELLING = {
  bash: "shell",
  task: "subagent",
  apply_patch: "patch",
  filePath: "path",
  subagent_type: "agent",
}
const SUMMARY = "## Objective\n- Something was going on.\n## Next Move\n- Go on."
const ROLES = { pawl: "pawl", "pawl-planner": "planner", "pawl-adversary": "adversary" }
const PROMPTS = readdirSync(join(root, "agents")).map((file) => ({
  agent: file.replace(".md", ""),
  prompt: readFileSync(join(root, "agents", file), "utf8")
    .split("---\n")[2]
    .trim(),
}))

export const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "")

/** OpenCode 2 gives a failed call's message inside JSON. */
const unwrapped = (result) => (result.startsWith('{"error":{') ? JSON.parse(result).error.message : result)

/** Thrown by a script, it makes the provider answer with an error that OpenCode does not retry. */
export class ProviderFailure extends Error {}

export class Model {
  /** Every request that offered tools, as `{agent, model, tools, messages, written}`, with the size of its answer. */
  requests = []
  /** Every finished call, as `{agent, tool, args, result}`. */
  calls = []
  /** The first error that a script threw. */
  error
  /** How many tokens its context holds. */
  window = 200_000
  #waiting = new Map()
  #lastId = 0

  constructor(version, scripts) {
    Object.assign(this, { version, scripts })
  }

  async start() {
    this.server = createServer(async (request, response) => {
      const isForReply = /\/(completions|messages)(\?|$)/.test(request.url)
      return isForReply ? this.#respond(await json(request), response) : response.writeHead(404).end()
    })
    await once(this.server.listen(0, "127.0.0.1").unref(), "listening")
    this.url = `http://127.0.0.1:${this.server.address().port}/v1`
    return this
  }

  async #respond(body, response) {
    let delta
    try {
      delta = await this.#think(this.heard(body))
    } catch (error) {
      if (!(error instanceof ProviderFailure)) this.error ??= error
      return this.refuse(response, error.message)
    }
    const usage = { prompt_tokens: this.promptTokens ?? 1000, completion_tokens: 100 }
    this.promptTokens = undefined
    this.send(response, body, delta, usage)
  }

  /** A request, in OpenAI's shape. */
  heard(body) {
    return body
  }

  isForSummary = (last) => last.includes("## Objective") && !last.includes(SUMMARY)

  /** A script's call, as the assistant has it. */
  spelt([tool, args]) {
    const spell = (name) => (this.version === 2 && SECOND_SPELLING[name]) || name
    return [spell(tool), Object.fromEntries(Object.entries(args).map(([key, argument]) => [spell(key), argument]))]
  }

  refuse(response, message) {
    response.writeHead(400, { "content-type": "application/json" })
    response.end(JSON.stringify({ error: { message } }))
  }

  send(response, body, delta, usage) {
    const chunks = [
      { choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: delta.tool_calls ? "tool_calls" : "stop" }], usage },
    ]
    const lines = [...chunks.map((chunk) => JSON.stringify({ id: "scripted", model: body.model, ...chunk })), "[DONE]"]
    response.writeHead(200, { "content-type": "text/event-stream" })
    response.end(lines.map((line) => `data: ${line}\n\n`).join(""))
  }

  async #think({ model, tools = [], messages }) {
    if (tools.length === 0 || this.isForSummary(textOf(messages.at(-1)))) return { content: SUMMARY }
    const system = messages
      .filter(({ role }) => role === "system")
      .map(textOf)
      .join("\n")
    const agent = PROMPTS.find(({ prompt }) => system.includes(prompt))?.agent ?? "other"
    const request = { agent, model, tools, messages }
    this.requests.push(request)
    const delta = await this.#answer(request)
    request.written = JSON.stringify(delta).length
    return delta
  }

  #answer(request) {
    const { agent, model, messages } = request
    const sinceAssistant = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
    const results = new Map(
      sinceAssistant.filter(({ role }) => role === "tool").map((it) => [it.tool_call_id, textOf(it)]),
    )
    const paused = messages.at(-1).role === "tool" && this.#waiting.get([...results.keys()][0])
    if (paused) {
      const texts = paused.ids.map((id) => unwrapped(results.get(id)))
      this.calls.push(...paused.calls.map(([tool, args], index) => ({ agent, tool, args, result: texts[index] })))
      return this.#advance(request, paused.script, paused.isParallel ? texts : texts[0])
    }
    const prompt = sinceAssistant
      .filter(({ role }) => role === "user")
      .map(textOf)
      .join("\n")
    const script = this.scripts[ROLES[agent] ?? (agent === "other" ? "other" : "coder")]
    if (!script) throw new Error(`no script for ${agent}`)
    const everything = messages.map(textOf).join("\n")
    return this.#advance(request, script({ agent, model, prompt, everything, task: taskIn(everything) }))
  }

  async #advance(request, script, result) {
    const { value, done } = await script.next(result)
    if (done) return { content: value ?? "Finished." }
    const isParallel = Array.isArray(value[0])
    const calls = isParallel ? value : [value]
    const ids = calls.map(() => `call_${++this.#lastId}`)
    for (const id of ids) this.#waiting.set(id, { script, calls, ids, isParallel })
    const toolCall = (call, index) => {
      const [name, args] = this.spelt(call, request)
      return { index, id: ids[index], type: "function", function: { name, arguments: JSON.stringify(args) } }
    }
    return { tool_calls: calls.map(toolCall) }
  }
}

export const dispatch = (agent, description, more) => [
  "task",
  { subagent_type: agent, description, prompt: "Go.", ...more },
]
export const dag = (action, fields) => ["pawl_dag", { action, ...fields }]
export const gate = (id = "t1", fields) => ["pawl_review_gate", { task_id: id, ...fields }]
export const write = (filePath, content) => ["write", { filePath, content }]
export const bash = (command) => ["bash", { command }]
export const triage = (request = "Add subtract", files = ["src/math.js"]) => ["pawl_triage", { request, files }]

/** Does what each reply says until one says to stop, and gives that one's next step. */
export async function* follow(reply, tasks) {
  let next = nextOf(reply)
  for (let steps = 0; steps < 100; steps++) {
    const calls = callsFor(next, tasks)
    if (calls.length === 0) return next
    const results = yield calls
    const isUnexplained = (result) => !result.startsWith("{") && !result.includes("\nNext: ")
    next = results.some(isUnexplained) ? 'Call pawl_dag {"action":"next"}' : nextAmong(results)
  }
  throw new Error(`no end in sight: ${next}`)
}

/** Triages, sets this plan, and follows it. */
export async function* lead(tasks) {
  yield triage()
  return yield* follow(yield dag("create", { tasks }))
}

export async function* passing({ task }) {
  yield gate(task, { action: "verdict", passed: true, summary: "Fine." })
}
