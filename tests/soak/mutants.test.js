// Takes one rule at a time out of a copy of the guests, and sees the model check fail.
import assert from "node:assert/strict"
import { spawnSync } from "node:child_process"
import { cpSync, readFileSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { test } from "node:test"
import { freshFolder, root } from "../support/places.js"

const MUTANTS = [
  [
    "an edit voids the evidence",
    "dag/src/progress.rs",
    "!change::is_unchanged(turn, world.git, id)?",
    "false",
    /done only on passing evidence/,
  ],
  [
    "a pass needs a verdict",
    "workflow/src/run.rs",
    "&& self.judgement(task) == Judgement::Passed",
    "",
    /done only on passing evidence/,
  ],
  [
    "an escalated task goes to the other coder",
    "workflow/src/next.rs",
    "agent_for(task.spec.tier)",
    '"pawl-coder"',
    /next step/,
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

for (const [rule, path, old, mutated, law] of MUTANTS) {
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
    const { stdout, stderr } = spawnSync("cargo", ["test", ...options, "one_task_in_place"], {
      cwd: copy,
      encoding: "utf8",
    })
    writeFileSync(file, source)
    assert.match(stdout.match(/This breaks the law.*/)?.[0] ?? stdout + stderr, law)
  })
}
