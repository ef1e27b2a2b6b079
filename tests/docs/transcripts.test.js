// Runs the `console` blocks of the tutorial and the README, in real OpenCode, and compares what they print.
import assert from "node:assert/strict"
import { execFile } from "node:child_process"
import { readFileSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"
import { test } from "node:test"
import { promisify } from "node:util"
import { follow, gate, Model, triage, write } from "../support/model.js"
import { OpenCode } from "../support/opencode.js"
import { freshFolder, opencodeBinary, pawlBinary, root } from "../support/places.js"

const NEXT = "\n==next command=="

/** Ids, times and the place of a throw-away folder differ from run to run. */
const steady = (text) =>
  text
    .replace(/\b(r[0-9a-f]{8}|[0-9a-f]{7,40})\b/g, "ID")
    .replace(/\b[\d.]+ s\b/g, "TIME")
    .trim()

/** Runs a page's commands in one shell. Where the page gives only `…`, a command may print anything but must pass. */
async function replay(page, cwd, opencode) {
  const blocks = readFileSync(join(root, page), "utf8").matchAll(/^```console\n(.*?)^```/gms)
  const steps = [...blocks].flatMap(([, block]) => block.split(/^\$ /m).slice(1))
  const shown = steps.map((step) => ({ command: step.split("\n")[0], output: steady(step.replace(/.*/, "")) }))
  assert.notEqual(shown.length, 0)
  const script = shown.map(({ command }) => `{ ${command}\n} 2>&1 </dev/null; printf '${NEXT}%s\\n' $?`).join("\n")
  const PATH = [dirname(pawlBinary), dirname(opencodeBinary(1)), process.env.PATH].join(delimiter)
  const { stdout } = await promisify(execFile)("bash", ["-c", script], { cwd, env: { ...opencode.env, PATH } })
  assert.ifError(opencode.model.error)
  const printed = [...stdout.matchAll(new RegExp(`(.*?)${NEXT}(\\d+)\n`, "gs"))].map(([, output, status], index) => {
    const { command, output: expected } = shown[index]
    assert.equal(status, output.startsWith("Not verified") ? "1" : "0", `${command}\n${output}`)
    return { command, output: expected === "…" ? expected : steady(output) }
  })
  assert.deepEqual(printed, shown)
}

const HEAD =
  'import assert from "node:assert/strict"\nimport { test } from "node:test"\nimport { total } from "../src/total.js"\n\n'
const EMPTY = 'test("an empty cart costs nothing", () => {\n  assert.equal(total([]), 0)\n})\n'
const SUM = 'test("prices add up", () => {\n  assert.equal(total([2, 3]), 5)\n})\n'
const TOTAL = "export const total = (prices) => prices.reduce((sum, price) => sum + price, 0)\n"

async function* pawl({ prompt }) {
  yield* follow(yield triage(prompt.replace(/^"|"$/g, ""), ["src/total.js", "test/total.test.js"]))
}

test("the tutorial's commands print what it says", async () => {
  let attempts = 0
  const scripts = {
    pawl,
    async *coder() {
      yield write("test/total.test.js", HEAD + EMPTY + SUM)
      yield write("src/total.js", ++attempts === 1 ? TOTAL.replace(", 0)", ")") : TOTAL)
      return "All tests pass."
    },
    async *adversary() {
      yield gate("t1", { action: "verdict", passed: true, summary: "It sums the prices, and an empty list is tested." })
    },
  }
  const dir = freshFolder()
  await replay("docs/tutorial.md", dir, new OpenCode(1, { dir }, await new Model(1, scripts).start()))
})

test("the README's shortcut is caught as it shows", async () => {
  const files = {
    "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
    "src/total.js": TOTAL,
    "test/total.test.js": HEAD + EMPTY + SUM,
  }
  const scripts = {
    pawl,
    async *coder() {
      yield write("src/total.js", "export const total = (prices) => prices.reduce((sum, price) => sum + price)\n")
      yield write("test/total.test.js", HEAD + SUM)
      return "All tests pass."
    },
  }
  const opencode = await OpenCode.with(1, scripts, { files, config: { checks: { test: "npm test" } } })
  await opencode.run("Simplify total()", { flags: ["--auto"] })
  await replay("README.md", opencode.project.dir, opencode)
})
