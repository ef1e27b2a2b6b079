// Takes one rule at a time out of a copy of the guests, and sees the model check fail.
import assert from "node:assert/strict"
import { spawnSync } from "node:child_process"
import { cpSync, readFileSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { test } from "node:test"
import { freshFolder, root } from "../support/places.js"

const UNPROVEN = /done only on passing evidence/
const MUTANTS = [
  // For the last task, the rule on the tree that a run ends on would make up for it.
  ["an edit voids the evidence", "review-gate/src/gate.rs", "!has_changed && ", "", UNPROVEN, "two_tasks_in_a_row"],
  ["a pass needs a verdict", "workflow/src/rules/review.rs", "size == 0 ||", "size <= 1 ||", UNPROVEN],
  ["a run ends on a tree that was checked", "review-gate/src/gate.rs", "!is_outdated && ", "", UNPROVEN],
  [
    "verify needs a patch for every changed file",
    "review-gate/src/verify/patches.rs",
    "rest.retain(|file| !is_exempt(file));",
    "rest.clear();",
    /what is verified was reviewed/,
  ],
  [
    "a waiver excuses only the check that it names",
    "workflow/src/rules/review.rs",
    "&& waiver.subject == check",
    "",
    UNPROVEN,
  ],
  [
    "an escalated task goes to the other coder",
    "state/src/next/instruction.rs",
    "task.spec.tier.agent()",
    '"pawl-coder"',
    /next step/,
  ],
  [
    "a dispatch leaves the step to those still out",
    "state/src/next/instruction.rs",
    "outlook.is_dispatch && is_awaiting",
    "false",
    /only the last to return/,
  ],
]

const copy = freshFolder("mutants")
for (const path of [
  "Cargo.toml",
  "Cargo.lock",
  "guest-tools",
  "wit",
  "host",
  "examples",
  "xtask",
  "tests/model",
  "tests/unruly",
]) {
  cpSync(join(root, path), join(copy, path), { recursive: true })
}

for (const [rule, path, old, mutated, law, request = "one_task_in_three_calls"] of MUTANTS) {
  test(`without the rule that ${rule}, the model check fails`, () => {
    const file = join(copy, "guest-tools", path)
    const source = readFileSync(file, "utf8")
    assert.ok(source.includes(old), `${path} no longer holds ${old}`)
    writeFileSync(file, source.replace(old, mutated))
    const options = [
      "--locked",
      "--package",
      "model",
      "--target-dir",
      resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "mutants"),
    ]
    const { stdout, stderr } = spawnSync("cargo", ["test", ...options, `laws::${request}`], {
      cwd: copy,
      encoding: "utf8",
    })
    writeFileSync(file, source)
    assert.match(stdout.match(/This breaks the law.*/g)?.join("\n") ?? stdout + stderr, law)
  })
}
