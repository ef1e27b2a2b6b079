// Reads the next step out of a reply, as a model that does only what it is told would.

export function nextOf(reply) {
  if (typeof reply !== "string") return reply.next
  return reply.startsWith("{") ? JSON.parse(reply).next : reply.slice(reply.lastIndexOf("\nNext: ") + 7)
}

/** Of the results of calls that were made together, the next step of the one that names it. */
export function nextAmong(results) {
  const named = results.map(nextOf).filter((next) => !next.startsWith("Wait for the other subagents"))
  if (named.length === 0) throw new Error(`no next step in: ${results.join("\n")}`)
  return named.at(-1)
}

/** The calls that a next step asks for: none where it says to stop. `tasks` is the plan, for when it asks for one. */
export function callsFor(next, tasks) {
  if (/^(Stop|To change anything|Do as the person said|Call pawl_dag with action "replan")/.test(next)) return []
  if (next.startsWith('Call pawl_dag with action "create"')) return [["pawl_dag", { action: "create", tasks }]]
  const call = next.match(/^(?:Once .*, c|C)all (pawl_\w+) (\{.*\})$/)
  if (call) return [[call[1], JSON.parse(call[2])]]
  const dispatches = [...next.matchAll(/the subagent (\S+) with description "([^"]*)"/g)]
  if (dispatches.length === 0) throw new Error(`no next step in: ${next}`)
  return dispatches.map(([, agent, description]) => ["task", { subagent_type: agent, description, prompt: "Go." }])
}

/** The task that a brief is about. */
export const taskIn = (brief) => brief.match(/^## Task (\S+)$/m)?.[1]
