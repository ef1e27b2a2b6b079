// The person's own permission rules: reading them, and having them hold in worktrees.
import { existsSync, realpathSync } from "node:fs"
import { basename, dirname, join, posix, relative, sep } from "node:path"

/**
 * @typedef {{ action: string, resource: string, effect: "allow" | "ask" | "deny" }} Rule The last that fits holds.
 * @typedef {Record<string, ReadonlyArray<Rule>>} RulesByAgent
 */

/** `*` and `?` stand for anything, a slash too. @param {string} pattern @param {string} text */
function fits(pattern, text) {
  const parts = [...pattern].map(
    (char) => ({ "*": ".*", "?": "." })[char] ?? char.replace(/[^\w\s\x80-\uffff-]/, "\\$&"),
  )
  return new RegExp(`^${parts.join("")}$`, "s").test(text)
}

/** @param {ReadonlyArray<Rule>} rules @param {string} action @param {string} resource */
export const effectOf = (rules, action, resource) =>
  rules.findLast((rule) => fits(rule.action, action) && fits(rule.resource, resource))?.effect ?? "ask"

/** What the host needs to know of them. @param {string} base @param {RulesByAgent} all */
export function forReading(base, all) {
  const own = (/** @type {ReadonlyArray<Rule>} */ rules) =>
    rules.filter(({ action }) => fits(action, "read")).map(({ resource, effect }) => [resource, effect === "allow"])
  return { base, agents: Object.fromEntries(Object.entries(all).map(([agent, rules]) => [agent, own(rules)])) }
}

/** Patterns for this project's worktrees, which lie outside it, where its own rules fit no path. */
export class Worktrees {
  #top
  #base

  /** @param {string} base The folder that OpenCode's rules count from. */
  constructor(base) {
    const folder = realpathSync(base)
    let top = folder
    while (!existsSync(join(top, ".git")) && top !== dirname(top)) top = dirname(top)
    // See `host/src/capabilities/places.rs`.
    this.#top = `*/pawl*/worktrees/*/${basename(top)}`
    this.#base = posix.join(this.#top, relative(top, folder).replaceAll(sep, "/"))
  }

  /** All that is in them. */
  get inside() {
    return `${this.#top}/*`
  }

  /** The patterns that stand for this one, in the project and in them. @param {string} action @param {string} resource */
  twins(action, resource) {
    const isAboutFiles = (fits(action, "read") || fits(action, "edit")) && !/^([*/~]|\w:)/.test(resource)
    return isAboutFiles ? [resource, posix.join(this.#base, resource)] : [resource]
  }

  /** The rules that let an agent in, and hold it there as these do in the project. @param {ReadonlyArray<Rule>} rules @returns {Rule[]} */
  rulesFor(rules) {
    const moved = ["read", "edit"].flatMap((action) =>
      rules
        .filter((rule) => fits(rule.action, action) && !/^([/~]|\w:)/.test(rule.resource))
        .map(({ resource, effect }) => ({ action, resource: posix.join(this.#base, resource), effect })),
    )
    return [...moved, { action: "external_directory", resource: this.inside, effect: "allow" }]
  }
}
