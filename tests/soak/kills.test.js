import { test } from "node:test"
import { killAtRandom } from "../support/crashes.js"

test("1,000 hosts that are killed at random moments lose no acknowledged step", () => killAtRandom(1000))
