import assert from "node:assert/strict"
import { test } from "node:test"
import { ASSISTANTS } from "../support/assistants.js"
import { goOnline } from "../support/embeddings.js"
import { follow, passing, triage, write } from "../support/model.js"
import { GOOD, task } from "../support/project.js"

for (const kind of ASSISTANTS) {
  test(`${kind.name}: a decision stored in one run reaches the coder of the next`, async () => {
    goOnline()
    const briefs = []
    const assistant = await kind.with({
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
    await assistant.run("Add subtract")
    await assistant.run("Now the bill")
    assert.deepEqual(
      assistant.project.runs().map(({ phase }) => phase),
      ["done", "done"],
    )
    assert.match(briefs[1], /Money is kept in cents: Prices are integers/)
    const { results } = assistant.project.call("memory", { action: "list" })
    assert.match(results[0].content, /^t1: Work out .* Its coder said: [^<>]+$/)
  })
}
