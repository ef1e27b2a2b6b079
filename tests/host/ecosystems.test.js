// Real projects with real package managers. In each, the checks must see the worktree's code and not the original's.
import assert from "node:assert/strict"
import { delimiter, join } from "node:path"
import { test } from "node:test"
import { root } from "../support/places.js"
import { Project, task } from "../support/project.js"
import { Session } from "../support/session.js"

process.env.PATH += delimiter + join(root, "node_modules/.bin")
const json = JSON.stringify

/** The test wants `source` to give 1. A coder breaks that and must be caught, then mends it and must pass. */
async function prove({ files, install, source, giving, proposal, meanwhile }) {
  const project = new Project({ config: null, commit: false, files: { ...files, [source]: giving(1) } })
  project.sh(install)
  project.pawl("init", "--yes")
  const config = JSON.parse(project.read("pawl.json"))
  assert.deepEqual(config.worktree, proposal)
  project.configure({ ...config, isolation: "worktree", approve: { merge: false, plan: false } })
  project.commit("start")
  const session = new Session(project)
  await session.begin([task({ files: [source, "package.json"] })])
  assert.match(
    await session.code((coder) => coder.write(source, giving(2))),
    /Attempt 1 at t1 failed. The check "test"/,
  )
  const coder = async (agent) => {
    await agent.write(source, giving("0 + 1"))
    await meanwhile?.(agent, project)
  }
  await session.goOn({ coder })
  assert.deepEqual([project.run().phase, project.task().attempts, project.read(source)], ["done", 1, giving("0 + 1")])
}

test("an npm project with dependencies, where an install leaves the person's alone", () =>
  prove({
    files: {
      ".gitignore": "node_modules\n",
      "package.json": json({ name: "app", scripts: { test: "node test.cjs" }, dependencies: { ms: "2.1.3" } }),
      "test.cjs": 'require("assert").equal(require("ms")(require("./value.cjs") + "s"), 1000)\n',
    },
    install: "npm install --no-audit --no-fund",
    source: "value.cjs",
    giving: (value) => `module.exports = ${value}\n`,
    proposal: { copy: ["**/node_modules"], setup: "npm install --prefer-offline --no-audit --no-fund" },
    async meanwhile(coder, project) {
      assert.match(
        await coder.sh("npm install --no-audit --no-fund ms@2.1.2 && cat node_modules/ms/package.json"),
        /2\.1\.2/,
      )
      assert.match(project.read("node_modules/ms/package.json"), /"version": "2\.1\.3"/)
    },
  }))

test("a pnpm workspace, where one package imports another", () =>
  prove({
    files: {
      ".gitignore": "node_modules\n",
      "package.json": json({ name: "all", scripts: { test: "node packages/app/test.cjs" } }),
      "pnpm-workspace.yaml": "packages: [packages/*]\n",
      "packages/lib/package.json": json({ name: "lib", version: "1.0.0", main: "index.cjs" }),
      "packages/app/package.json": json({ name: "app", dependencies: { lib: "workspace:*", ms: "2.1.3" } }),
      "packages/app/test.cjs": 'require("assert").equal(require("ms")(require("lib") + "s"), 1000)\n',
    },
    install: "pnpm install",
    source: "packages/lib/index.cjs",
    giving: (value) => `module.exports = ${value}\n`,
    proposal: { copy: ["**/node_modules"], setup: "pnpm install --prefer-offline" },
  }))

test("a Python project with a virtual environment and an editable install", () =>
  prove({
    files: {
      ".gitignore": ".venv\n*.egg-info\n__pycache__\n",
      "pyproject.toml": '[project]\nname = "lib"\nversion = "1"\n[tool.setuptools.packages.find]\nwhere = ["src"]\n',
      "tests/test_lib.py":
        "import unittest, lib\nclass T(unittest.TestCase):\n  def test_it(self): self.assertEqual(lib.VALUE, 1)\n",
    },
    install: "python3 -m venv .venv && .venv/bin/pip install --quiet --editable .",
    source: "src/lib/__init__.py",
    giving: (value) => `VALUE = ${value}\n`,
    proposal: { copy: [".venv", "src/lib.egg-info"] },
    async meanwhile(coder) {
      assert.match(
        await coder.sh(".venv/bin/pip --version; . .venv/bin/activate; which python"),
        /worktrees.*\n.*worktrees/,
      )
    },
  }))

test("a Cargo project that has been built", () => {
  delete process.env.CARGO_TARGET_DIR
  return prove({
    files: {
      ".gitignore": "target\n",
      "Cargo.toml": '[package]\nname = "lib"\nversion = "1.0.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
      "tests/value.rs": "#[test]\nfn is_one() { assert_eq!(lib::VALUE, 1); }\n",
    },
    install: "cargo test --quiet",
    source: "src/lib.rs",
    giving: (value) => `pub const VALUE: u8 = ${value};\n`,
    proposal: undefined,
  })
})

test("link shares a folder, copy does not, and a failing setup is named", async () => {
  const files = { ".gitignore": "data\n.env\nskipped\n", "data/big": "1", ".env": "A=1", skipped: "" }
  const worktree = { link: ["data"], copy: [".env"], setup: "echo no network; exit 3" }
  const project = new Project({ files, config: { isolation: "worktree", worktree } })
  const session = new Session(project)
  await session.begin()
  await assert.rejects(session.code(), /worktree.setup in pawl.json.*failed.*no network/s)
  project.configure({ isolation: "worktree", worktree: { ...worktree, setup: "echo B=2 >> .env" } })
  project.pawl("approve", "--reload-config")
  await session.code(async (coder) => {
    assert.equal(await coder.sh("test -L data && test ! -e skipped && cat data/big .env"), "1A=1B=2\n")
  })
  assert.equal(project.read(".env"), "A=1")
})
