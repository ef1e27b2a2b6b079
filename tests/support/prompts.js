// What a provider is sent before the conversation, by the orchestrator at each turn and by OpenCode's own agent.
import { follow, passing, triage, write } from "./model.js"
import { OpenCode } from "./opencode.js"
import { GOOD } from "./project.js"

export async function promptSizes(version) {
  const opencode = await OpenCode.with(version, {
    async *pawl() {
      return yield* follow(yield triage())
    },
    async *coder() {
      yield write("src/math.js", GOOD)
    },
    adversary: passing,
    async *other() {},
  })
  await opencode.run("Add subtract")
  await opencode.run("Hello", { agent: "build" })
  const prefix = ({ tools, messages }) => JSON.stringify([tools, messages.filter(({ role }) => role === "system")])
  const of = (name) => opencode.model.requests.filter(({ agent }) => agent === name).map(prefix)
  return { pawl: of("pawl"), build: of("other")[0] }
}
