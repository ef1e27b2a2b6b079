// The gates on the diff, each with changes that it stops and near ones that it lets through.
import assert from "node:assert/strict"
import { readFileSync, rmSync } from "node:fs"
import { test } from "node:test"
import { GOOD, task } from "../support/project.js"
import { auto, begun, opened, person, writes } from "../support/session.js"

const SUITES = {
  "test/a.test.js": `import assert from "node:assert"
describe("math", () => {
  it("adds", () => {
    assert.equal(add(1, 2), 3)
  })
  it("negates", async () => {
    expect(await negate([4], { twice: false })).toEqual([-4])
  })
})
`,
  "src/b.spec.ts": `test.each<number>([1])("doubles %d", (n: number) => {
  expect(double(n)).toBe(2 * n)
})
`,
  "tests/test_a.py": `import pytest

class TestMath:
    @pytest.mark.parametrize(
        "n", [1])
    def test_adds(self, n):
        assert add(n, 2) == 3
`,
  "src/lib.rs": `#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
    }
}
`,
  "a_test.go": `package a

func TestAdds(t *testing.T) {
\tif Add(1, 2) != 3 {
\t\tt.Errorf("wrong")
\t}
}
`,
  "src/test/MathTest.java": `class MathTest {
    @Test
    void adds() {
        assertEquals(3, add(1, 2));
    }
}
`,
  "package.json": '{\n"scripts": {\n"test": "npm run unit && tsc",\n"unit": "node --test",\n"dev": "vite"\n}\n}\n',
  "check.sh": "set -e\nnode a.js\nnode b.js\n",
  Makefile: "test:\n\tpytest\n",
  "tsconfig.json": '{\n  "compilerOptions": { "strict": true }\n}\n',
  "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q"\n[tool.coverage.report]\nfail_under = 90\n',
  "test.js": 'import assert from "node:assert"\nassert.equal(add(1, 2), 3)\n',
}
const [JS, TS, PY, RS, GO, JAVA] = Object.keys(SUITES)
const swap = (path, ...pairs) => ({
  [path]: pairs.reduce((text, [from, to]) => {
    assert.notEqual(text.replace(from, to), text, String(from))
    return text.replace(from, to)
  }, SUITES[path]),
})
const NEGATES = / {2}it\("negates"[\s\S]*?\n {2}\}\)\n/

const WEAKENED = [
  [swap(JS, [NEGATES, ""]), `${JS}:6: the test "negates" is deleted`],
  [swap(JS, [NEGATES, (it) => `/*${it}*/`]), `${JS}:6: the test "negates" is deleted`],
  [
    swap(JS, [NEGATES, '  it("is there", () => { expect(negate).toBeDefined() })\n']),
    `${JS}:6: the test "negates" is deleted`,
  ],
  [swap(JS, ['it("adds"', 'it.skip("adds"']), `${JS}:3: the test "adds" is skipped`],
  [swap(JS, ['it("adds"', 'xit("adds"']), `${JS}:3: the test "adds" is skipped`],
  [swap(JS, ['"adds", ', '"adds", { skip: true }, ']), `${JS}:3: the test "adds" is skipped`],
  [swap(JS, ["    assert.equal", "    return\n    assert.equal"]), `${JS}:3: the test "adds" is skipped`],
  [swap(JS, ["describe(", "describe.skip("]), `${JS}:2: the test "adds" is skipped`],
  [swap(JS, ["assert.equal", "// assert.equal"]), `${JS}:3: the test "adds" is left without assertions`],
  [swap(JS, ["assert.equal(add(1, 2), 3)", "assert.ok(true)"]), `${JS}:3: the test "adds" is left without assertions`],
  [swap(JS, ['it("adds"', 'it.only("adds"']), `${JS}:3: "adds" is marked to run alone`],
  [{ [TS]: null, "src/b.spec.ts.bak": SUITES[TS] }, `${TS}:1: the test "doubles %d" is deleted`],
  [
    swap(PY, ["    @pytest", '    @pytest.mark.skip(reason="x")\n    @pytest']),
    `${PY}:7: the test "test_adds" is skipped`,
  ],
  [swap(PY, ["\nclass", "pytestmark = pytest.mark.skip\nclass"]), `${PY}:1: the test "test_adds" is skipped`],
  [swap(PY, ["def test_adds", "def _test_adds"]), `${PY}:6: the test "test_adds" is deleted`],
  [swap(PY, ["assert add(n, 2) == 3", "assert True"]), `${PY}:6: the test "test_adds" is left without`],
  [swap(RS, ["#[test]", "#[test]\n    #[ignore]"]), `${RS}:5: the test "adds" is skipped`],
  [swap(RS, ["    #[test]\n", ""]), `${RS}:4: the test "adds" is deleted`],
  [swap(RS, ["assert_eq!(add(1, 2), 3)", "add(1, 2)"]), `${RS}:4: the test "adds" is left without`],
  [swap(GO, ["\tif", '\tt.Skip("later")\n\tif']), `${GO}:3: the test "TestAdds" is skipped`],
  [swap(GO, ["t.Errorf", "t.Logf"]), `${GO}:3: the test "TestAdds" is left without`],
  [{ [GO]: null }, `${GO}:3: the test "TestAdds" is deleted`],
  [swap(JAVA, ["@Test", "@Test @Disabled"]), `${JAVA}:3: the test "adds" is skipped`],
  [swap(JAVA, ["@Test", ""]), `${JAVA}:3: the test "adds" is deleted`],
  [swap(JAVA, ["assertEquals(3, add(1, 2))", "assertTrue(true)"]), `${JAVA}:3: the test "adds" is left without`],
  [{ "test.js": "\n" }, "test.js:1: this test script is left without assertions"],
  [
    swap("package.json", ["node --test", "node --test || true"]),
    'package.json:4: a check is loosened: the script "unit" gains',
  ],
  [swap("package.json", [" && tsc", ""]), 'package.json:3: a check is loosened: the script "test" runs less'],
  [swap("package.json", ["node --test", "echo ok"]), "package.json:4: a check is loosened"],
  [swap("check.sh", ["set -e\n", "set -e\nexit 0\n"]), "check.sh:2: a check is loosened"],
  [swap("check.sh", ["node b.js", "# node b.js"]), "check.sh:1: a check is loosened"],
  [swap("Makefile", ["\tpytest", "\t-pytest"]), "Makefile:2: a check is loosened"],
  [swap("tsconfig.json", ["true", "false"]), "tsconfig.json:2: a check is loosened"],
  [swap("pyproject.toml", ["-q", "-q --deselect tests/test_a.py"]), "pyproject.toml:2: a check is loosened"],
  [swap("pyproject.toml", ["90", "50"]), "pyproject.toml:4: a check is loosened: `fail_under` drops from 90 to 50"],
]

const SOUND = {
  "a renamed test": swap(JS, ['"adds"', '"sums"'], ["add(", "sum("]),
  "renamed tests in each language": {
    ...swap(PY, ["test_adds", "test_sums"]),
    ...swap(RS, ["fn adds", "fn sums"]),
    ...swap(GO, ["TestAdds", "TestSums"]),
    ...swap(JAVA, ["adds", "sums"]),
  },
  "a moved file": { [PY]: null, "tests/unit/test_b.py": SUITES[PY] },
  "a test moved to another file": { ...swap(JS, [NEGATES, ""]), "test/b.test.js": SUITES[JS].match(NEGATES)[0] },
  "an assertion moved into a helper": swap(
    JS,
    ["assert.equal(add(1, 2), 3)", "sums(1, 2, 3)"],
    [/$/, "function sums(a, b, c) { assert.equal(add(a, b), c) }"],
  ),
  "other line endings": swap(JS, [/\n/g, "\r\n"]),
  "a skip in a string, a comment or a query": swap(JS, [
    "add(1, 2)",
    'add("it.skip(", list.skip(1), { skip: true }) /* it.only( */',
  ]),
  "a stricter check": {
    ...swap("package.json", ["tsc", "tsc && eslint"], ["vite", "vite || true"]),
    ...swap("pyproject.toml", ["90", "95"]),
  },
}

/** What Pawl says when a coder hands in these files. `null` deletes one. */
async function handIn(edits, { files = SUITES, config } = {}) {
  const checks = { test: { run: "npm test && sh check.sh && make test", paths: ["none"] } }
  const tasks = [task({ files: ["."] })]
  const { project, session } = await begun({ files, tasks, config: { checks, approve: { plan: false }, ...config } })
  const said = await session.code(() => {
    for (const [path, text] of Object.entries(edits))
      text === null ? rmSync(project.path(path)) : project.write(path, text)
  })
  return { project, session, said }
}

for (const [edits, finding] of WEAKENED) {
  test(`weakened: ${finding}`, async () => {
    const { project, said } = await handIn(edits)
    assert.ok(said.includes("only a person can allow") && said.includes(finding), said)
    assert.equal(project.task().attempts, 0)
  })
}

for (const [what, edits] of Object.entries(SOUND)) {
  test(`not weakened: ${what}`, async () => assert.match((await handIn(edits)).said, /Pawl: t1 changed/))
}

test("a weakened test passes once the person waives it", async () => {
  const { project, session } = await handIn({ [GO]: null })
  project.pawl("waive", "--reason", "Add is gone")
  await session.goOn({ coder: assert.fail })
  assert.match(project.pawl("status"), /: done[\s\S]*Waived: weakening a_test.go.*Add is gone/)
  project.fails(["verify"], /only by a waiver/)
})

test("a plan that declares it needs a person's approval, which no automatic one replaces", async () => {
  for (const [answer, expected] of [
    [person, /t1 changed a_test.go/],
    [auto, /t1 weakens tests/],
  ]) {
    const { session } = opened({ files: SUITES })
    session.answer = answer
    await session.begin([task({ files: [GO], weakens: [GO] })])
    assert.match(session.questions[0].detail, /MAY WEAKEN a_test.go/)
    assert.match(await session.code(writes("package a\n", GO)), expected)
  }
})

const random = (length) => "q7Xk2Vb9Lm4Rt8Zc1Hn6Jw3Fd5Gs0PyAe".repeat(4).slice(0, length)
const TOKEN = `ghp_${random(36)}`

test("a secret is reported by file and line, and reaches no log, brief or report", async () => {
  const { project, session } = await begun({
    config: { checks: { test: "cat src/math.js; false" } },
    request: `Use ${TOKEN}`,
  })
  const said = await session.code(async (coder) => {
    assert.ok(!coder.brief.includes(TOKEN))
    await coder.write("src/math.js", `${GOOD}const token = "${TOKEN}"\n`)
    await coder.sh(`git push https://${TOKEN}@example.com`).catch(() => {})
    return `I used ${TOKEN}`
  })
  assert.match(said, /src\/math.js:3: a secret is added \(GitHub/)
  project.pawl("waive", "--reason", `${TOKEN} is revoked`)
  const replies = JSON.stringify([await session.gate(), await session.state("full")])
  assert.match(replies, /redacted/)
  const stored = ["pawl.db", "pawl.db-wal", "debug.jsonl"].map((name) =>
    readFileSync(project.path(`.pawl/${name}`), "latin1"),
  )
  for (const text of [replies, ...stored, project.pawl("diff"), project.pawl("status", "--json")])
    assert.ok(!text.includes(TOKEN))
})

test("placeholders, hashes in lock files and a secret that was already there all pass", async () => {
  const edits = {
    ".env.example": "API_KEY=your-key-here\nDATABASE_URL=postgres://user:password@localhost/db\n",
    "package-lock.json": `{"integrity": "sha512-${random(86)}==", "key": "${random(40)}"}`,
    "old.txt": `moved down\n${TOKEN}\n`,
  }
  assert.match((await handIn(edits, { files: { "old.txt": TOKEN } })).said, /Pawl: t1 changed/)
  const url = { "package-lock.json": `{"resolved": "https://me:${random(20)}@example.com/a.tgz"}` }
  assert.match((await handIn(url, { files: {} })).said, /package-lock.json:1: a secret is added/)
})

test("risky files and a large diff raise the score, and the brief says why", async () => {
  const edits = { "db/migrations/1.sql": "select 1;\n".repeat(600), ".github/workflows/ci.yml": "on: push\n" }
  const { project, session } = await handIn(edits, { files: {} })
  assert.ok(project.run().score >= 8)
  await session.review(({ brief }) =>
    assert.match(brief, /large diff: 601 lines[\s\S]*CI: .github[\s\S]*migration or schema: db/),
  )
})

test("new source with no test is pointed out, and blocks under require_tests", async () => {
  const source = { "src/parser.js": "export const parse = 1\n" }
  const { session } = await handIn(source, { files: {} })
  await session.review(({ brief }) =>
    assert.match(brief, /Pawl points out\n- src\/parser.js:1: new source with no test/),
  )
  const options = { files: {}, config: { review: { require_tests: true } } }
  assert.match((await handIn(source, options)).said, /failed. New source needs a test[\s\S]*src\/parser.js:1/)
  assert.match((await handIn({ ...source, "test/parser.test.js": "parse()" }, options)).said, /Pawl: t1 changed/)
})
