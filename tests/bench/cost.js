// The same small fix, made by OpenCode's `build` agent on the smart model and by Pawl.
import assert from "node:assert/strict"
import { bash, follow, passing } from "../support/model.js"
import { MODELS, OpenCode, VERSIONS } from "../support/opencode.js"
import { ADD } from "../support/project.js"
import { report, shown } from "./measure.js"

const REQUEST = "subtract adds its arguments. Make it subtract."
const HELPERS = Array.from(
  { length: 40 },
  (_, it) => `/** Scales by ${it}. */\nexport function scale${it}(value) {\n  return value * ${it}\n}\n`,
)
const FILES = { "src/math.js": `${ADD}${HELPERS.join("\n")}export const subtract = (a, b) => a + b // BUG\n` }
/** A smart model's price, in a cheap one's. What a model writes costs as many times what it reads. */
const TIMES = 5

async function* fix(runsTests) {
  yield ["grep", { pattern: "subtract" }]
  yield ["read", { filePath: "src/math.js" }]
  yield ["edit", { filePath: "src/math.js", oldString: "a + b // BUG", newString: "a - b" }]
  if (runsTests) yield bash("! grep -rn BUG src")
  return "subtract in src/math.js now subtracts."
}

/** `runsTests` is whether the one who edits runs them, which Pawl's coder is told to leave to Pawl. */
async function measure(version, agent, runsTests) {
  const opencode = await OpenCode.with(
    version,
    {
      async *pawl() {
        yield* follow(yield ["pawl_triage", { request: REQUEST }])
        return "subtract in src/math.js now subtracts. The tests and the review passed."
      },
      coder: () => fix(runsTests),
      other: () => fix(runsTests),
      adversary: passing,
    },
    { files: FILES },
  )
  await opencode.run(REQUEST, { agent })
  const { project, model } = opencode
  assert.match(project.read("src/math.js"), /a - b/)
  if (agent === "pawl") project.pawl("verify")
  const sum = (of) => model.requests.reduce((total, request) => total + of(request), 0)
  const bytes = ({ tools, messages }) => Buffer.byteLength(JSON.stringify({ tools, messages }))
  const price = ({ model }) => (MODELS.smart.endsWith(model) ? TIMES : 1)
  return {
    requests: model.requests.length,
    bytes: sum(bytes),
    cost: sum((request) => price(request) * (bytes(request) + TIMES * request.written)),
  }
}

for (const version of VERSIONS) {
  const build = await measure(version, "build", true)
  for (const runsTests of [false, true]) {
    const pawl = await measure(version, "pawl", runsTests)
    const what = `OpenCode ${version}${runsTests ? ", the coder tests too" : ""}`
    for (const [name, atMost] of Object.entries({ requests: 2, bytes: 1.3, cost: 0.8 })) {
      const detail = `${shown(pawl[name])} against ${shown(build[name])}`
      report(`${what}: ${name} / build's`, pawl[name] / build[name], version === 1 ? { atMost } : {}, detail)
    }
  }
}
