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
    'package sums\nimport "testing"\nfunc TestAdds(t *testing.T) {}\nfunc TestTakes(t *testing.T) { print("no line end"); t.Fail() }\nfunc TestWaits(t *testing.T) { t.Skip() }\n',
  "sub/b_test.go": "package sub\nvar a int = missing\n",
}
const JUNIT = {
  ".gitignore": "target\n",
  "sample.txt":
    '<?xml version="1.0"?>\n<testsuite><testcase classname="Sums" name="adds"/><testcase classname="Sums" name="takes &amp; gives"><error/></testcase><testcase name="waits"><skipped/></testcase></testsuite>\n',
}

const UNHANDLED = { "package.json": "{}", "a.test.js": `${SUITE}Promise.reject(new Error("stray"))\n` }
const UNLOADABLE = { ...PYTEST, "tests/test_0.py": "import missing\n" }
const TWO_PROGRAMS = { ...CARGO, "tests/more.rs": "#[test]\nfn more() {}\n" }

const RUNNERS = [
  ["node --test --test-reporter=tap", NODE, 1, ["sums > takes #1 away"]],
  ["node --test --test-reporter=spec", NODE, 1, ["sums > takes #1 away"]],
  ["node --test --test-reporter=tap || true", NODE, 1, ["sums > takes #1 away"]],
  ["node --test", { "a.test.js": "require('./missing')\n" }, 0, ["a.test.js"]],
  ["jest", JEST, 1, ["a.test.js > sums > takes #1 away", "b.test.js"]],
  ["vitest run --globals", JEST, 1, ["a.test.js > sums > takes #1 away", "b.test.js"]],
  ["vitest run --globals a", UNHANDLED, 1, ["a.test.js > sums > takes #1 away", "an unhandled error"]],
  ["pytest tests", UNLOADABLE, 1, ["tests.test_0", "tests.test_a.TestA::test_takes"]],
  ["pytest -q tests", PYTEST, 1, ["tests.test_a.TestA::test_takes"]],
  ["pytest more && pytest tests > /dev/null", PYTEST, 2, ["tests.test_a.TestA::test_takes"]],
  ["pytest --junitxml=junit.xml", PYTEST, 2, ["tests.test_a.TestA::test_takes"]],
  ["env -u CARGO_TARGET_DIR cargo test --offline", TWO_PROGRAMS, 2, ["sums::takes"]],
  ["env -u CARGO_TARGET_DIR cargo nextest run --offline", CARGO, 1, ["sums::takes"]],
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

test("nor does one whose output the passing test shows", () => {
  const outer =
    'import subprocess, time\ndef test_outer():\n    assert subprocess.run(["pytest", "tests"]).returncode\n    time.sleep(0.5)\n'
  assert.equal(checked("pytest -s test_outer.py", { ...PYTEST, "test_outer.py": outer }).status, "passed")
})

test("a runner that stops at its first failure is said to", () => {
  const project = new Project({ files: PYTEST, config: { checks: { test: "pytest -x tests" } } })
  project.fails(["check"], /test_takes\. It stopped there/)
})

test("asking for results by test turns no check red", () => {
  const config = 'export default { test: { globals: true, reporters: [["junit", { outputFile: "junit.xml" }]] } }\n'
  const vitest = { "package.json": "{}", "a.test.js": 'it("adds", () => {})\n', "vitest.config.mjs": config }
  for (const [run, files] of [
    ["vitest run && grep adds junit.xml", vitest],
    ["sh run.sh", { ...PYTEST, "run.sh": "pytest -p no:junitxml more\n" }],
    ["! go test -run Adds . | grep -v ^ok", GO],
  ]) {
    assert.equal(checked(run, files).status, "passed", run)
  }
})
