// What Pawl adds to OpenCode 1's config, and what it reads from there.
import { AGENTS, isPawls } from "./core.js"
import { Worktrees } from "./rules.js"
import TOOLS from "./tools.json" with { type: "json" }

/** @param {unknown} rules @returns {Record<string, unknown>} */
const asRules = (rules) => (typeof rules === "string" ? { "*": rules } : { ...(rules ?? {}) })

/**
 * Worktrees lie outside the project, where OpenCode would ask about every file, and no rule on a file would hold.
 * @param {Record<string, any>} config @param {Worktrees} worktrees
 */
function extendToWorktrees(config, worktrees) {
  const own = AGENTS.map((name) => config.agent?.[name]?.permission).filter(Boolean)
  for (const permission of [config.permission, ...own]) {
    for (const [action, rules] of Object.entries(permission)) {
      if (typeof rules === "string") continue
      const twinned = Object.entries(asRules(rules)).flatMap(([pattern, effect]) =>
        worktrees.twins(action, pattern).map((twin) => [twin, effect]),
      )
      permission[action] = Object.fromEntries(twinned)
    }
  }
  for (const permission of own) {
    permission.external_directory = { ...asRules(permission.external_directory), [worktrees.inside]: "allow" }
  }
}

/** @param {Record<string, any>} config @param {string[]} tools */
function allowExtraTools(config, tools) {
  for (const { permission } of AGENTS.map((name) => config.agent?.[name] ?? {})) {
    for (const tool of tools) if (permission && !(tool in TOOLS)) permission[tool] ??= "allow"
  }
}

/** Only OpenCode's own agents may ask a question by default. @param {Record<string, any>} config */
function allowQuestions(config) {
  const [own, persons] = [config.agent?.pawl?.permission, asRules(config.permission)]
  if (own && !("question" in persons || "*" in persons)) own.question ??= "allow"
}

/** Denies Pawl's tools and subagents to everyone. Its own agents' files allow them again. @param {Record<string, any>} config */
function hideFromOtherAgents(config) {
  const permission = asRules(config.permission)
  config.permission = { ...permission, task: { ...asRules(permission.task), "pawl-*": "deny" }, "pawl_*": "deny" }
}

/** @param {Record<string, any>} config @param {string} base @param {string[]} tools */
export function configure(config, base, tools) {
  allowQuestions(config)
  hideFromOtherAgents(config)
  extendToWorktrees(config, new Worktrees(base))
  allowExtraTools(config, tools)
}

/** As OpenCode has merged them with its defaults. @param {any} client @returns {Promise<import("./rules.js").RulesByAgent>} */
export async function rulesOf(client) {
  /** @type {{ name: string, permission: { permission: string, pattern: string, action: import("./rules.js").Rule["effect"] }[] }[]} */
  const agents = (await client.app?.agents({ throwOnError: true }))?.data ?? []
  const own = agents.filter(({ name }) => isPawls(name))
  return Object.fromEntries(
    own.map(({ name, permission }) => [
      name,
      permission.map((rule) => ({ action: rule.permission, resource: rule.pattern, effect: rule.action })),
    ]),
  )
}

/** The shell that OpenCode will pick, until it has said which it did. It passes over fish and nu. @param {string} [configured] */
export function likelyShell(configured) {
  const named = configured || process.env.SHELL
  if (named && !/\b(fish|nu)(\.exe)?$/.test(named)) return named
  return process.platform === "win32" ? "powershell" : "sh"
}

/** The files of instructions that it takes. */
export function instructionNames() {
  const isOff = ["", "_PROMPT"].some((end) =>
    /^(1|true)$/i.test(process.env[`OPENCODE_DISABLE_CLAUDE_CODE${end}`] ?? ""),
  )
  return ["AGENTS.md", ...(isOff ? [] : ["CLAUDE.md"]), "CONTEXT.md"]
}
