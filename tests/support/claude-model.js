// The scripted model, speaking Anthropic's API. It spells a script's calls as Claude Code's tools, and gives each its
// result together with what hooks have added to it.
import { isAbsolute } from "node:path"
import { Model, textOf } from "./model.js"

const NAMES = { bash: "Bash", read: "Read", write: "Write", edit: "Edit", task: "Agent", db_query: "mcp__db__query" }
const KEYS = { filePath: "file_path", oldString: "old_string", newString: "new_string" }
const CONTEXT = /^PostTool\w+(?::(\w+))? hook additional context: /m

const blocksOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content)

/** The results of one turn. Each of Pawl's notes joins the next call of its tool that was let through. */
function resultsIn(message, notes, toolOf) {
  const results = blocksOf(message)
    .filter(({ type }) => type === "tool_result")
    .map((block) => ({ role: "tool", tool_call_id: block.tool_use_id, content: textOf(block) }))
  const waiting = results.filter(({ content }) => !/^PreToolUse:\w+ hook error: /.test(content))
  const [, ...parts] = notes.split(new RegExp(CONTEXT, "gm"))
  while (parts.length > 0) {
    const [tool, text] = parts.splice(0, 2)
    const at = waiting.findIndex(({ tool_call_id }) => !tool || toolOf(tool_call_id) === tool)
    const [result = results.at(-1)] = waiting.splice(at, 1)
    result.content += `\n\n${text.match(/^[\s\S]*\nNext: .*/)?.[0] ?? text}`
  }
  return results.map((it) => ({ ...it, content: it.content.replace(/^PreToolUse:\w+ hook error: /, "") }))
}

export class ClaudeModel extends Model {
  window = 1_000_000
  #tools = new Map()

  constructor(scripts) {
    super(undefined, scripts)
  }

  heard({ model, tools, system, messages }) {
    const all = [{ role: "system", content: textOf({ content: system }) }]
    messages.forEach((message, index) => {
      const added = messages[index + 1]?.role === "system" ? textOf(messages[index + 1]) : ""
      const text = `${textOf(message)}\n${added}`
      const results = message.role === "user" ? resultsIn(message, text, (id) => this.#tools.get(id)) : []
      // After a summary a script starts anew, as it must in OpenCode.
      const startsAnew = this.isForSummary(text) || /^SessionStart.* hook additional context/m.test(text)
      if (results.length > 0 && !startsAnew) all.push(...results)
      else if (message.role === "user") all.push({ role: "user", content: text.trim() })
      else if (message.role === "assistant") {
        all.push({ role: "assistant", content: textOf(message) }, ...(added ? [{ role: "user", content: added }] : []))
      }
    })
    return { model, tools, messages: all }
  }

  isForSummary = (last) => last.includes("a <summary> block")

  spelt([tool, args], { messages }) {
    const [, folder] =
      messages
        .map(textOf)
        .join("\n")
        .match(/Primary working directory: (.*)/) ?? []
    if (tool === "grep") return ["Bash", { command: `grep -rn '${args.pattern}' "$PWD"` }]
    const { workdir, ...rest } = args
    if (workdir) rest.command = `cd ${workdir} && ${rest.command}`
    if (rest.filePath && !isAbsolute(rest.filePath)) rest.filePath = `${folder}/${rest.filePath}`
    const input = Object.fromEntries(Object.entries(rest).map(([key, value]) => [KEYS[key] ?? key, value]))
    return [NAMES[tool] ?? tool.replace(/^pawl_/, "mcp__pawl__$&"), input]
  }

  refuse(response, message) {
    response.writeHead(400, { "content-type": "application/json" })
    response.end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message } }))
  }

  send(response, { model, stream }, { content, tool_calls }, { prompt_tokens, completion_tokens }) {
    for (const { id, function: call } of tool_calls ?? []) this.#tools.set(id, call.name)
    const blocks = tool_calls?.map(({ id, function: call }) => [
      { type: "tool_use", id, name: call.name, input: {} },
      { type: "input_json_delta", partial_json: call.arguments },
    ]) ?? [
      [
        { type: "text", text: "" },
        { type: "text_delta", text: content },
      ],
    ]
    const usage = { input_tokens: prompt_tokens, output_tokens: completion_tokens }
    const message = { id: `msg_${crypto.randomUUID()}`, type: "message", role: "assistant", model, content: [], usage }
    if (!stream) return this.refuse(response, "The scripted model only streams.")
    const events = [
      { type: "message_start", message: { ...message, usage: { ...usage, output_tokens: 1 } } },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: tool_calls ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ]
    response.writeHead(200, { "content-type": "text/event-stream" })
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""))
  }
}
