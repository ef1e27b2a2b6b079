import assert from "node:assert/strict"
import { test } from "node:test"
import { playHistories } from "../support/histories.js"

test("in random histories, done and verified are true, the person's work survives, and honest runs finish", async () => {
  const seen = await playHistories(1, 12)
  assert.deepEqual(
    ["done", "stopped", "verified"].filter((it) => !seen.has(it)),
    [],
  )
})
