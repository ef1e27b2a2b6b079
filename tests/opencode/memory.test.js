import assert from "node:assert/strict"
import { test } from "node:test"
import { goOnline } from "../support/embeddings.js"
import { follow, passing, triage, write } from "../support/model.js"
import { OpenCode, VERSIONS } from "../support/opencode.js"
import { GOOD, task } from "../support/project.js"

for (const version of VERSIONS) {
  test(`OpenCode ${version}: a decision stored in one run reaches the coder of the next`, async () => {
    goOnline()
    const briefs = []
    const opencode = await OpenCode.with(version, {
      async *pawl({ prompt }) {
        const desc = prompt.includes("subtract") ? "Add subtract" : "Work out the currency amount that a customer owes"
        const reply = yield triage(desc)
        if (briefs.length === 0)
          yield ["pawl_memory", { action: "store", title: "Money is kept in cents", content: "Prices are integers." }]
        return yield* follow(reply, [task({ desc })])
      },
      async *coder({ prompt }) {
        briefs.push(prompt)
        assert.match(yield ["pawl_compress", { file: "src/math.js", mode: "minimal" }], /exports: add/)
        yield write("src/math.js", GOOD.repeat(briefs.length))
      },
      adversary: passing,
    })
    await opencode.run("Add subtract")
    await opencode.run("Now the bill")
    assert.deepEqual(
      opencode.project.runs().map(({ phase }) => phase),
      ["done", "done"],
    )
    assert.match(briefs[1], /Money is kept in cents: Prices are integers/)
    const { results } = opencode.project.call("memory", { action: "list" })
    assert.match(results[0].content, /^t1: Work out .* Its coder said: [^<>]+$/)
  })
}
