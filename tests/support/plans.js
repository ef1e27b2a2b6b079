// A project with a real bug and real tests, for the bug-fix plan.
export const BUGGY = {
  files: {
    "package.json": '{"type": "module"}',
    "src/math.js": "export const add = (a, b) => a * b\n",
    "test/old.test.js": 'import { add } from "../src/math.js"\nif (add(0, 0) !== 0) throw new Error("zero")\n',
  },
  config: { checks: { test: "for file in test/*.js; do node $file || exit 1; done" } },
}
export const BUG_FILES = ["src/math.js", "test/add.test.js"]
export const testOf = (a, b) =>
  `import assert from "node:assert"\nimport { add } from "../src/math.js"\nassert.equal(add(${a}, ${b}), ${a + b})\n`
