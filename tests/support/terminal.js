// A person at Claude Code's terminal interface, under tmux.
import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { TRUSTING } from "./claude.js"
import { freshFolder, pawlBinary } from "./places.js"
import { isAlive, until } from "./project.js"

export class Terminal {
  #socket = join(freshFolder(), "tmux")

  /** Starts `pawl claude` on a server of its own, which ends with the test. */
  static async open(claude, test, flags = TRUSTING) {
    const terminal = Object.assign(new Terminal(), { claude })
    const size = ["-x", "80", "-y", "60", "-c", claude.project.dir]
    terminal.#tmux("-f", "/dev/null", "new-session", "-d", ...size, pawlBinary, "claude", ...flags)
    const pid = terminal.#tmux("display-message", "-p", "#{pane_pid}")
    test.after(async () => {
      terminal.#tmux("kill-server")
      await until(() => !isAlive(pid))
    })
    await terminal.see(/❯/)
    return terminal
  }

  #tmux = (...args) =>
    execFileSync("tmux", ["-u", "-S", this.#socket, ...args], { env: this.claude.env, encoding: "utf8" })

  get screen() {
    return this.#tmux("capture-pane", "-p", "-J", "-S", "-200")
  }

  /** Waits for anything, and says what was on the screen if that is in vain. */
  async until(condition) {
    try {
      await until(() => this.claude.model.error || condition(), String(condition))
    } catch (error) {
      throw new Error(`${error.message}\n${this.screen}`)
    }
    if (this.claude.model.error) throw this.claude.model.error
  }

  see = (pattern) => this.until(() => pattern.test(this.screen))

  /** Keys that come too close together are taken for a paste. */
  async press(...keys) {
    for (const key of keys) {
      await sleep(300)
      this.#tmux("send-keys", key)
    }
  }

  async say(text) {
    this.#tmux("send-keys", "-l", text)
    await this.until(() => this.screen.includes(`❯\u00a0${text}`) || this.screen.includes(`❯ ${text}`))
    await this.press("Enter")
  }

  /** Waits for one of Pawl's questions, reads it and accepts. Gives the whole of it. */
  async accept(action) {
    const dialog = () => this.screen.replace(/\s+/g, " ").match(/requests your input.*Accept ❯ Decline/)?.[0]
    await this.until(() => dialog()?.includes(`Accept to ${action}`))
    const [, file] = dialog().match(/All of this is in (\S+)/) ?? []
    const whole = file ? this.claude.project.read(file) : dialog()
    await this.press("Left", "Enter")
    return whole
  }
}
