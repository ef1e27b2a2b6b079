// What the person has set up in OpenCode, or gives it, holds for Pawl's agents too.
import assert from "node:assert/strict"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { test } from "node:test"
import { dag, dispatch, follow, lead, passing, triage, write } from "../support/model.js"
import { OpenCode, VERSIONS } from "../support/opencode.js"
import { UNASKED } from "../support/parallel.js"
import { freshFolder } from "../support/places.js"
import { GOOD, task, until } from "../support/project.js"
import { Window } from "../support/window.js"

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
const read = (filePath) => ["read", { filePath }]

for (const version of VERSIONS) {
  test(`OpenCode ${version}: the person's rules, instructions and picture hold in a worktree`, async () => {
    const scripts = {
      async *pawl() {
        assert.match(yield ["pawl_compress", { file: "private/keys.js" }], /own rules do not let you read/)
        yield ["pawl_compress", { query: "vault" }]
        yield* lead([task({ desc: "Add subtract, as in @.env and @private/keys.js" })])
      },
      async *coder({ prompt }) {
        // A picture comes back as a message, which starts the script anew.
        if (!prompt.includes("## Task")) return
        yield read("private/keys.js")
        assert.match(yield read("src/math.js"), /export const add.*Use tabs/s)
        yield write("src/math.js", GOOD)
        yield read(prompt.match(/\.pawl\/attached\/\S+\.png/)[0])
      },
      adversary: passing,
    }
    const opencode = await OpenCode.with(version, scripts, {
      config: { isolation: "worktree", ...UNASKED },
      files: {
        ".gitignore": ".env\n",
        ".env": "A=hush-hush\n",
        "private/keys.js": "const vault = 'hush-hush'\n",
        "src/AGENTS.md": "Use tabs.\n",
      },
      settings: { permission: { read: { "private/*": "deny" }, external_directory: "deny" } },
    })
    const picture = join(freshFolder(), "design.png")
    writeFileSync(picture, Buffer.from(PIXEL, "base64"))
    await opencode.run("Add subtract", { flags: ["--file", picture, "--title", "Subtract"] })
    assert.equal(opencode.project.run().phase, "done")
    assert.doesNotMatch(JSON.stringify(opencode.model.requests), /hush-hush/)
    assert.match(JSON.stringify(opencode.model.requests.findLast((it) => it.agent === "pawl-coder")), /Image read/i)
  })
}

test("OpenCode 1: a reminder keeps the model that the person picked", async (t) => {
  const opencode = await OpenCode.with(1, {
    async *pawl({ prompt }) {
      if (!prompt.includes("not finished")) yield triage()
    },
  })
  const window = await Window.open(opencode, t)
  const model = { providerID: "scripted", modelID: "gpt-5" }
  await window.call("POST", `/session/${window.id}/message`, {
    agent: "pawl",
    model,
    parts: [{ type: "text", text: "Add subtract" }],
  })
  await until(() => opencode.model.requests.length > 2)
  assert.deepEqual([...new Set(opencode.model.requests.map((it) => it.model))], ["gpt-5"])
})

test("OpenCode 2: a coder's command in the background costs no attempt", async () => {
  const opencode = await OpenCode.with(2, {
    async *pawl() {
      yield triage()
      yield dag("create", { tasks: [task()] })
      yield* follow(yield dispatch("pawl-coder", "t1: code"))
    },
    async *coder({ prompt }) {
      if (!prompt.includes("## Task")) return
      yield ["bash", { command: "sleep 1; echo done", background: true }]
      opencode.project.write("README.md", "The person's edit\n")
      yield write("src/math.js", GOOD)
    },
    adversary: passing,
  })
  await opencode.run("Add subtract")
  assert.deepEqual([opencode.project.run().phase, opencode.project.task().attempts], ["done", 0])
})
