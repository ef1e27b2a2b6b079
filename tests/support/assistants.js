// Every assistant that has hooks, each as `{name, with}`. `with` gives it a project and a scripted model.
import { ClaudeCode } from "./claude.js"
import { OpenCode, VERSIONS } from "./opencode.js"

export const ASSISTANTS = [
  ...VERSIONS.map((version) => ({ name: `OpenCode ${version}`, with: (...rest) => OpenCode.with(version, ...rest) })),
  { name: "Claude Code", with: ClaudeCode.with },
]
