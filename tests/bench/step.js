// The hooks' cost on a write inside real OpenCode, where a whole step runs between two calls and leaves them cold.
import assert from "node:assert/strict"
import { renameSync } from "node:fs"
import { join } from "node:path"
import { follow, passing, triage, write } from "../support/model.js"
import { OpenCode, VERSIONS } from "../support/opencode.js"
import { freshFolder } from "../support/places.js"
import { GOOD } from "../support/project.js"
import { median, ratio, shown } from "./measure.js"

const WRITES = 50
const ROUNDS = 3

/**
 * Stands in for the plugin, and adds up the time that its hooks before and after each write take. OpenCode calls a hook
 * with work of its own queued, which runs at the first wait of any hook or tool. That is let through first, and timed
 * apart.
 */
const stopwatch = (log) => `
import { writeFileSync } from "node:fs"
import { setImmediate } from "node:timers/promises"
import plugin from "../timed.js"

const times = {}
const timed = (hook) => async (call, output) => {
  const called = performance.now()
  await setImmediate()
  const start = performance.now()
  await hook(call, output)
  const end = performance.now()
  if (call.tool !== "write") return writeFileSync(${JSON.stringify(log)}, JSON.stringify(Object.values(times)))
  const write = (times[call.callID ?? call.id] ??= { queued: start - called, hooks: 0 })
  write.hooks += end - start
}
const replacing = (object, key, value) =>
  new Proxy({}, { get: (_, wanted) => (wanted === key ? value : object[wanted]) })

export default {
  ...plugin,
  async server(input) {
    const hooks = await plugin.server(input)
    for (const name of ["tool.execute.before", "tool.execute.after"]) hooks[name] = timed(hooks[name])
    return hooks
  },
  setup(context) {
    const { tool } = context
    const hook = (name, run) => tool.hook(name, timed(run))
    return plugin.setup(tool ? replacing(context, "tool", replacing(tool, "hook", hook)) : context)
  },
}
`

/** The times of one coder's steps, and of the hooks within them. */
async function run(version) {
  const steps = []
  const opencode = await OpenCode.with(version, {
    async *pawl() {
      return yield* follow(yield triage())
    },
    async *coder() {
      for (let step = 0; step < WRITES; step++) {
        const start = performance.now()
        yield write("src/math.js", `${GOOD}// ${step}\n`)
        steps.push(performance.now() - start)
      }
    },
    adversary: passing,
  })
  const { project } = opencode
  const log = join(freshFolder(), "times.json")
  renameSync(project.path(".opencode/plugins/pawl.js"), project.path(".opencode/timed.js"))
  project.write(".opencode/plugins/pawl.js", stopwatch(log))
  project.commit("Time the hooks")
  await opencode.run("Add subtract")
  const writes = JSON.parse(project.read(log))
  assert.deepEqual([project.run().phase, writes.length], ["done", WRITES])
  return writes.map((times, index) => ({ ...times, step: steps[index] }))
}

for (const version of VERSIONS) {
  const writes = []
  for (let round = 0; round < ROUNDS; round++) writes.push(...(await run(version)))
  const [queued, hooks, step] = ["queued", "hooks", "step"].map((kind) => median(writes.map((times) => times[kind])))
  ratio(`OpenCode ${version}: the hooks on a write / its step`, hooks, step, 0.01)
  console.log(`  after ${shown(queued)} ms of OpenCode's own queued work`)
}
