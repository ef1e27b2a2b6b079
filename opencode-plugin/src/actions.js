// What each of OpenCode's tools does, in either version's spelling, as one of the host's few kinds of action.
import { absolute } from "./host.js"

/**
 * @typedef {Record<string, any>} Arguments
 * @typedef {{ kind: "read" | "write", paths: string[] }
 *   | { kind: "shell", command: string, folder: string, background: boolean }
 *   | { kind: "dispatch", agent: string, description: string, resumes: boolean, overrides_model: boolean, background: boolean }
 *   | { kind: "other", name: string }} Action
 */

const READING = ["read", "glob", "grep", "list", "lsp"]
const WRITING = ["edit", "write", "multiedit"]
const PATCHING = ["apply_patch", "patch"]
const SHELLS = ["bash", "shell"]
export const DISPATCHING = ["task", "subagent"]
/** They touch no file of the project's. `invalid` is how version 1 tells a model of a call that it could not place. */
const HARMLESS = ["todowrite", "todoread", "question", "skill", "webfetch", "websearch", "codesearch", "invalid"]
const PATH_KEYS = ["filePath", "path"]
const PATCH_HEADER = /^(\s*\*\*\* (?:Add File|Update File|Delete File|Move to):)(.*)$/gm

/**
 * Some models fill in every field of a dispatch. Only the id of a session resumes one, and they take `task_id` for the
 * plan's task.
 * @param {Arguments} args
 */
export function dropFillers(args) {
  for (const key of ["task_id", "sessionID"]) if (!/^ses_/.test(args[key])) delete args[key]
  for (const key of ["model", "background", "command"]) if ([null, "", "false"].includes(args[key])) delete args[key]
}

/** @param {string} tool @param {Arguments} args @param {string} directory @returns {Action} */
export function actionOf(tool, args, directory) {
  const text = (/** @type {unknown} */ value) => (typeof value === "string" ? value : "")
  const paths = PATH_KEYS.filter((key) => text(args[key])).map((key) => absolute(directory, args[key]))
  if (HARMLESS.includes(tool)) return { kind: "read", paths: [] }
  if (READING.includes(tool)) return { kind: "read", paths: paths.length > 0 ? paths : [directory] }
  if (WRITING.includes(tool)) return { kind: "write", paths }
  if (PATCHING.includes(tool)) {
    const headers = [...text(args.patchText).matchAll(PATCH_HEADER)]
    return { kind: "write", paths: headers.map(([, , path]) => absolute(directory, text(path).trim())) }
  }
  const background = Boolean(args.background)
  if (SHELLS.includes(tool)) {
    return { kind: "shell", command: text(args.command), folder: absolute(directory, text(args.workdir)), background }
  }
  if (DISPATCHING.includes(tool)) {
    return {
      kind: "dispatch",
      agent: text(tool === "task" ? args.subagent_type : args.agent),
      description: text(args.description),
      resumes: Boolean(args.task_id || args.sessionID),
      overrides_model: Boolean(args.model),
      background,
    }
  }
  return { kind: "other", name: tool }
}

/** Makes the call do `action` instead, which is its own in another folder. @param {string} tool @param {Arguments} args @param {Action} action */
export function redirect(tool, args, action) {
  if (action.kind === "shell") Object.assign(args, { command: action.command, workdir: action.folder })
  if (action.kind !== "read" && action.kind !== "write") return
  const paths = [...action.paths]
  if (PATCHING.includes(tool)) {
    args.patchText = String(args.patchText).replace(PATCH_HEADER, (_, header) => `${header} ${paths.shift()}`)
    return
  }
  const keys = PATH_KEYS.filter((key) => args[key])
  for (const key of keys.length > 0 ? keys : ["path"]) if (paths.length > 0) args[key] = paths.shift()
}

const BRIEF = /\n\n# Brief from Pawl\n[\s\S]*\[pawl ticket [^\]]*\]$/

/** @param {string} prompt */
export const hasBrief = (prompt) => BRIEF.test(prompt)

/**
 * A past call's arguments as its model wrote them. OpenCode keeps a dispatch with its brief, and would send that to the
 * orchestrator at every later turn.
 * @param {string} tool @param {Arguments} args @returns {Arguments}
 */
export function withoutBrief(tool, args) {
  const hasOne = DISPATCHING.includes(tool) && typeof args?.prompt === "string"
  return hasOne ? { ...args, prompt: args.prompt.replace(BRIEF, "") } : args
}
