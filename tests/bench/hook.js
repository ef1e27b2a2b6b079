// The hook's cost, against an echo over the same pipe and against OpenCode's own steps.
import { execFileSync } from "node:child_process"
import { Core } from "../../opencode-plugin/src/core.js"
import { Host } from "../../opencode-plugin/src/host.js"
import { OpenCode, VERSIONS } from "../support/opencode.js"
import { part, UNASKED } from "../support/parallel.js"
import { opencodeBinary } from "../support/places.js"
import { begun, closeAll, opened } from "../support/session.js"
import { median, race, ratio, time } from "./measure.js"

const COMMAND = "cd src && npm test -- --grep add 2>&1 | tail -20"
const plan = (size) =>
  Array.from({ length: size }, (_, index) => (index < 10 ? part(`t${index}`) : part(`t${index}`, `t${index - 10}`)))

/** A coder that stays at work on the last task that can start, in a worktree. */
async function seated(size) {
  const { project, session, reply } = await begun({ tasks: plan(size).reverse(), config: UNASKED })
  const id = reply.ready.at(-1)
  const { core, caller } = await new Promise((seat) => session.code((coder) => new Promise(() => seat(coder)), id))
  const edit = () => core.before(caller, "call", "edit", { filePath: `src/${id}.js` })
  return { project, edit, shell: () => core.before(caller, "call", "bash", { command: COMMAND }) }
}

const [small, large] = [await seated(4), await seated(1000)]
large.project.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
  INSERT INTO events (run, number, at, kind, payload) SELECT run, number + i, at, 'spent',
  '{"agent":"pawl","session":"s","spend":{"usd":0,"tokens":1,"steps":1}}' FROM n, (SELECT * FROM events ORDER BY id DESC LIMIT 1)`)
const pipe = new Host(small.project.dir)
const took = await race(5000, {
  echo: () => pipe.request({ method: "ping" }),
  edit: small.edit,
  largeEdit: large.edit,
  shell: small.shell,
  largeShell: large.shell,
})
pipe.stop()
ratio("decision on an edit / echo", took.edit, took.echo, 8)
ratio("decision on a command / echo", took.shell, took.echo, 8)
ratio("edit, with 1,000 tasks and 100,000 events / with 4", took.largeEdit, took.edit, 1.2)
ratio("command, with 1,000 tasks and 100,000 events / with 4", took.largeShell, took.shell, 1.2)

async function creating(size) {
  const { session } = opened({ config: UNASKED })
  await session.triage()
  return time(() => session.dag("create", { tasks: plan(size) }))
}
const created = { 100: [], 1000: [] }
for (let round = 0; round < 7; round++) for (const size of [100, 1000]) created[size].push(await creating(size))
ratio("creating 1,000 tasks / 100", median(created[1000]), median(created[100]), 10)
closeAll()

for (const version of VERSIONS) {
  const [starts, steps] = [[], []]
  let last
  const opencode = await OpenCode.with(version, {
    async *other() {
      starts.push(performance.now() - last)
      for (let step = 0; step < 20; step++) {
        last = performance.now()
        yield ["read", { filePath: "README.md", offset: 1, limit: step + 1 }]
        steps.push(performance.now() - last)
      }
    },
  })
  for (let round = 0; round < 4; round++) {
    last = performance.now()
    await opencode.run("Hello", { agent: "build" })
  }
  const { dir } = opencode.project
  const load = `const start = performance.now(); await (await import("./.opencode/plugins/pawl.js")).default.server({ directory: process.cwd() }); console.log(performance.now() - start)`
  const loading = () =>
    Number(execFileSync(opencodeBinary(1), ["-e", load], { cwd: dir, env: { ...process.env, BUN_BE_BUN: "1" } }))
  const { first } = await race(10, {
    async first() {
      const core = new Core(dir)
      await core.before({ agent: "pawl", session: "s" }, "call", "edit", { filePath: "README.md" }).catch(() => {})
      core.stop()
    },
  })
  ratio(`OpenCode ${version}: the slower decision / one step`, Math.max(took.edit, took.shell), median(steps), 0.02)
  ratio(
    `OpenCode ${version}: loading the plugin / one step`,
    median(Array.from({ length: 7 }, loading)),
    median(steps),
    1,
  )
  ratio(`OpenCode ${version}: first decision of a new host / its start`, first, Math.min(...starts), 0.1)
}
