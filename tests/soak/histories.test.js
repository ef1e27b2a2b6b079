import assert from "node:assert/strict"
import { test } from "node:test"
import { playHistories } from "../support/histories.js"

test("300 random histories keep every promise", async () => {
  const seen = await playHistories(Number(process.env.PAWL_SEED ?? 2), 300)
  assert.deepEqual([...seen].sort(), ["careless and done", "done", "given back", "reverted", "stopped", "verified"])
})
