// A person at OpenCode's interface, through the server API that the interface itself uses.
import assert from "node:assert/strict"
import { setTimeout as sleep } from "node:timers/promises"
import { until } from "./project.js"

const PASSWORD = "test"
const headers = { "content-type": "application/json", authorization: `Basic ${btoa(`opencode:${PASSWORD}`)}` }

export class Window {
  /** Starts a server that ends with the test, and opens a session in it. */
  static async open(opencode, test) {
    Object.assign(opencode.env, { OPENCODE_SERVER_PASSWORD: PASSWORD, OPENCODE_PASSWORD: PASSWORD })
    const { pid } = opencode.spawn(["serve", "--hostname", "127.0.0.1", "--port", "0"])
    test.after(() => process.kill(-pid, "SIGKILL"))
    const [url] = await until(() => opencode.output.match(/http:\/\/127\.0\.0\.1:\d+/))
    const window = Object.assign(new Window(), { opencode, url, isFirst: opencode.version === 1 })
    const location = { directory: opencode.project.dir }
    window.id = (await window.call("POST", "/session", window.isFirst ? {} : { agent: "pawl", location })).id
    return window
  }

  async call(method, path, body) {
    const response = await fetch(`${this.url}${this.isFirst ? "" : "/api"}${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    })
    const text = await response.text()
    assert.ok(response.ok, `${path}: ${response.status} ${text}`)
    const parsed = text && JSON.parse(text)
    return parsed.data ?? parsed
  }

  /** Sends a message, and resolves when the session is idle again. */
  async say(text) {
    if (this.isFirst) {
      await this.call("POST", `/session/${this.id}/message`, { agent: "pawl", parts: [{ type: "text", text }] })
    } else {
      await this.call("POST", `/session/${this.id}/prompt`, { text })
      await this.call("POST", `/experimental/session/${this.id}/wait`)
    }
    if (this.opencode.model.error) throw this.opencode.model.error
  }

  async command(name, text) {
    await this.call(
      "POST",
      `/session/${this.id}/command`,
      this.isFirst ? { command: name, arguments: text } : { name, text },
    )
    if (!this.isFirst) await this.call("POST", `/experimental/session/${this.id}/wait`)
    if (this.opencode.model.error) throw this.opencode.model.error
  }

  /** Gathers, in `text`, all that the interface is told from now on. */
  async listen(context) {
    const [heard, stopping] = [{ text: "" }, new AbortController()]
    context.after(() => stopping.abort())
    const { body } = await fetch(`${this.url}${this.isFirst ? "" : "/api"}/event`, { headers, signal: stopping.signal })
    const gather = async () => {
      for await (const chunk of body) heard.text += Buffer.from(chunk)
    }
    gather().catch(() => {})
    return heard
  }

  pressEscape = () => this.call("POST", `/session/${this.id}/${this.isFirst ? "abort" : "interrupt"}`)

  /** Waits for a prompt, reads it and answers it. Gives what it showed. */
  async answer(decision, message) {
    const listed = this.isFirst ? "/permission" : `/session/${this.id}/permission`
    const prompt = await until(async () => (await this.call("GET", listed))[0], "a prompt")
    await sleep(600)
    await this.call("POST", `${listed}/${prompt.id}/reply`, {
      [this.isFirst ? "reply" : "decision"]: decision,
      message,
    })
    return JSON.stringify(prompt)
  }

  /** OpenCode's undo, back to before the first message. */
  async undo() {
    const messages = await this.call("GET", `/session/${this.id}/message${this.isFirst ? "" : "?order=asc"}`)
    const messageID = this.isFirst ? messages[0].info.id : messages.find(({ type }) => type === "user").id
    await this.call("POST", `/session/${this.id}/revert${this.isFirst ? "" : "/stage"}`, { messageID })
  }
}
