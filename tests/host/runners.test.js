// Results by test, from each real runner. Every suite has a test that passes, one that fails and one that is skipped.
import assert from "node:assert/strict"
import { delimiter, join } from "node:path"
import { test } from "node:test"
import { cache, root } from "../support/places.js"
import { Project } from "../support/project.js"

process.env.PATH += [join(root, "node_modules/.bin"), join(cache, "runners/bin")].map((it) => delimiter + it).join("")

const SUITE = `describe("sums", () => {
  it("adds", () => console.log("not ok 9 - printed"))
  it("takes #1 away", () => { throw new Error("ok 8 - thrown") })
  it.skip("waits", () => {})
})
`
const NODE = { "a.test.js": `const { describe, it } = require("node:test")\n${SUITE}` }
const JEST = { "package.json": "{}", "a.test.js": SUITE, "b.test.js": "require('./missing')\n" }
const PYTEST = {
  "tests/test_a.py":
    "import pytest\ndef test_adds(): pass\nclass TestA:\n    def test_takes(self): assert 0\n@pytest.mark.skip\ndef test_waits(): pass\n",
  "more/test_b.py": "def test_more(): pass\n",
}
const CARGO = {
  ".gitignore": "target\nCargo.lock\n",
  "Cargo.toml": '[package]\nname = "sums"\nedition = "2021"\n[lib]\ndoctest = false\n',
  "src/lib.rs": "#[test]\nfn adds() {}\n#[test]\nfn takes() { panic!() }\n#[test]\n#[ignore]\nfn waits() {}\n",
}
const GO = {
  "go.mod": "module sums\n\ngo 1.21\n",
  "a_test.go":
    'package sums\nimport "testing"\nfunc TestAdds(t *testing.T) {}\nfunc TestTakes(t *testing.T) { t.Fail() }\nfunc TestWaits(t *testing.T) { t.Skip() }\n',
  "sub/b_test.go": "package sub\nvar a int = missing\n",
}
const JUNIT = {
  ".gitignore": "target\n",
  "sample.txt":
    '<?xml version="1.0"?>\n<testsuite><testcase classname="Sums" name="adds"/><testcase classname="Sums" name="takes &amp; gives"><error/></testcase><testcase name="waits"><skipped/></testcase></testsuite>\n',
}

const RUNNERS = [
  ["node --test --test-reporter=tap", NODE, 1, ["sums > takes #1 away"]],
  ["node --test --test-reporter=spec", NODE, 1, ["sums > takes #1 away"]],
  ["node --test --test-reporter=tap || true", NODE, 1, ["sums > takes #1 away"]],
  ["node --test", { "a.test.js": "require('./missing')\n" }, 0, ["a.test.js"]],
  ["jest", JEST, 1, ["a.test.js > sums > takes #1 away", "b.test.js"]],
  ["vitest run --globals", JEST, 1, ["a.test.js > sums > takes #1 away", "b.test.js"]],
  ["pytest -q tests", PYTEST, 1, ["tests.test_a.TestA::test_takes"]],
  ["pytest more && pytest tests > /dev/null", PYTEST, 2, ["tests.test_a.TestA::test_takes"]],
  ["pytest --junitxml=junit.xml", PYTEST, 2, ["tests.test_a.TestA::test_takes"]],
  ["env -u CARGO_TARGET_DIR cargo test --offline", CARGO, 1, ["sums::takes"]],
  ["env -u CARGO_TARGET_DIR cargo nextest run --offline --no-fail-fast", CARGO, 1, ["sums::takes"]],
  ["go test ./...", GO, 1, ["sums/sub", "sums::TestTakes"]],
  ["go test -json .", GO, 1, ["sums::TestTakes"]],
  [
    "mkdir -p target/surefire-reports; cp sample.txt target/surefire-reports/a.xml; false",
    JUNIT,
    1,
    ["Sums::takes & gives"],
  ],
  ["cat sample.txt; false", JUNIT, 1, ["Sums::takes & gives"]],
]

function checked(run, files) {
  const project = new Project({ files, config: { checks: { test: run } } })
  const { status, stdout } = project.try(["check", "--json"])
  assert.equal(project.git("status", "--short"), "")
  return { status, ...JSON.parse(stdout).checks[0] }
}

for (const [run, files, passed, failed] of RUNNERS) {
  test(`results by test from ${run}`, () => {
    const { status, tests, output } = checked(run, files)
    assert.deepEqual([status, tests?.passed, tests?.failed.sort()], ["failed", passed, failed], output)
  })
}

test("where a runner names only some tests, the exit code decides, and Pawl says so", () => {
  assert.equal(checked("env -u CARGO_TARGET_DIR cargo test --offline --quiet", CARGO).tests, null)
  assert.match(new Project().pawl("check"), /test: passed \(by exit code, with no results by test\)/)
})

test("a runner that fails on purpose inside a passing test does not turn the check red", () => {
  const outer =
    'require("node:test")("fails", () => { require("node:child_process").spawnSync("pytest", ["tests"]) })\n'
  assert.equal(checked("node --test a.test.js", { ...PYTEST, "a.test.js": outer }).status, "passed")
})
