import assert from "node:assert/strict"
import { test } from "node:test"
import fc from "fast-check"
import { UNASKED } from "../support/parallel.js"
import { closeAll, opened, passes } from "../support/session.js"

const WORDS = [
  "t1",
  "t2",
  "",
  " ",
  ".",
  "..",
  "/",
  "src",
  "src/math.js",
  "**",
  "{a,",
  "[",
  "!x",
  "\0",
  "\ud800",
  "é",
  "m1",
  "bug-fix",
  "{{files}}",
  "x".repeat(30_000),
]
const text = fc.oneof({ arbitrary: fc.constantFrom(...WORDS), weight: 3 }, fc.fullUnicodeString())

/** Mostly valid, so that calls get past the schema and into the guests. */
function valuesOf({ type, enum: options, items, properties = {}, required = [] }) {
  const fields = () => Object.fromEntries(Object.entries(properties).map(([key, schema]) => [key, valuesOf(schema)]))
  const valid = {
    string: () => (options ? fc.constantFrom(...options) : text),
    integer: () => fc.constantFrom(1, 2, 999, 1e6),
    boolean: fc.boolean,
    array: () => fc.array(valuesOf(items), { maxLength: 3 }),
    object: () => fc.record(fields(), { requiredKeys: required }),
  }
  return fc.oneof({ arbitrary: valid[type](), weight: 40 }, fc.jsonValue({ maxDepth: 2 }))
}

test("random arguments, from any role, trap no guest and stop no host, and the log replays to the live state", async () => {
  const { project, session } = opened({ config: { ...UNASKED, specialists: true } })
  const { tools } = await session.core.load()
  const calls = fc.oneof(
    ...Object.entries(tools).map(([name, { input }]) => fc.tuple(fc.constant(name), valuesOf(input))),
  )
  const shell = fc.array(
    fc.constantFrom(..."rm git -rf cd sh -c ' \" $( ) ` | && ; > << \\ * { } é ../ x= xargs find -exec \n".split(" ")),
  )
  const [hosts, replies] = [session.hostIds(), []]
  const fuzz = (seed) => async (agent) => {
    for (const [name, args] of fc.sample(calls, { seed, numRuns: 500 })) replies.push(await agent.tool(name, args))
    for (const words of fc.sample(shell, { seed, numRuns: 300 })) {
      await agent
        .use("bash", { command: words.join(" ") })
        .catch((error) => assert.match(error.message, /^Pawl refused/))
    }
  }
  await session.begin()
  await session.code()
  await session.review(fuzz(1))
  await session.say("Again")
  await session.state("reset")
  await session.say("Once more")
  await session.begin()
  await session.code(fuzz(2))
  await fuzz(3)(session)
  assert.deepEqual(
    replies.filter(
      ({ error, next }) => !next || /component failed|hit a bug|malformed|unlawful|host stopped/.test(error),
    ),
    [],
  )
  assert.ok(replies.filter(({ error }) => !error).length > 100)
  assert.deepEqual(session.hostIds(), hosts)
  const { next, checks, ...live } = await session.state("full")
  assert.deepEqual(live, Object.fromEntries(Object.entries(project.run()).filter(([, value]) => value !== null)))
})

test("tasks that run together share no file, wait for their dependencies and keep to the limit", async () => {
  const REACH = {
    "a/1.js": [1],
    "a/2.js": [2],
    "b/3.js": [3],
    "b/4.md": [4],
    a: [1, 2],
    "./b/": [3, 4],
    "a/*.js": [1, 2],
    "**/*.js": [1, 2, 3],
    "*/*.md": [4],
    "{a/1,b/3}.js": [1, 3],
  }
  const PATHS = [undefined, "a/1.js", "a/2.js", "b/3.js", "b/4.md"]
  const shape = fc.record({ file: fc.constantFrom(...Object.keys(REACH)), after: fc.option(fc.nat(), { freq: 2 }) })
  let widest = 0
  const property = fc.asyncProperty(fc.array(shape, { minLength: 3, maxLength: 6 }), async (shapes) => {
    const tasks = shapes.map(({ file, after }, index) => ({
      id: `t${index}`,
      desc: "Write",
      tier: "cheap",
      files: [file],
      deps: index && after !== null ? [`t${after % index}`] : [],
    }))
    const { project, session } = opened({ config: { ...UNASKED, limits: { max_parallel: 3 } } })
    const [done, reach] = [[], (id) => REACH[shapes[id.slice(1)].file]]
    for (let { ready } = await session.begin(tasks); ready.length > 0; ) {
      const files = ready.flatMap(reach)
      assert.ok(new Set(files).size === files.length && ready.length <= 3, ready.join())
      assert.ok(ready.every((id) => tasks[id.slice(1)].deps.every((dep) => done.includes(dep))))
      widest = Math.max(widest, ready.length)
      const id = ready.at(-1)
      await session.code((coder) => coder.write(PATHS[reach(id)[0]], `// ${id}\n`), id)
      await session.review(passes, id)
      await session.gate(id)
      ready = (await session.complete(id)).ready
      done.push(id)
    }
    assert.equal(project.run().phase, "done")
    closeAll()
  })
  await fc.assert(property, { seed: 1, numRuns: 12, endOnFailure: true })
  assert.ok(widest > 1)
})
