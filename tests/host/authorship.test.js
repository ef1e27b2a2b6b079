// After "done", a reviewer has seen all that git would commit, and a fresh clone of it passes the checks.
import assert from "node:assert/strict"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { test } from "node:test"
import { gzipSync } from "node:zlib"
import { IN_WORKTREE, inFreshClone, ONCE, work } from "../support/evidence.js"
import { freshFolder } from "../support/places.js"
import { GOOD, Project } from "../support/project.js"
import { writes } from "../support/session.js"

const withCheck = (test, config = ONCE, files = {}) => new Project({ config: { ...config, checks: { test } }, files })
const NEEDS = "cat src/*.js | sed -n 's/^.. needs //p' | xargs -r ls"
const needing = (path) => (coder) =>
  coder.sh(`mkdir -p $(dirname ${path}) && echo 1 > ${path} && echo '// needs ${path}' >> src/math.js`)
const PLACES = Object.entries({ "in place": ONCE, "in a worktree": IN_WORKTREE })

for (const [where, config] of PLACES) {
  test(`what a generator writes ${where} is reviewed and lands, and a report is removed`, async () => {
    const check = "mkdir -p lib coverage; wc -l < src/math.js > lib/lines.js; date +%N > coverage/lcov.info"
    const project = withCheck(check, config)
    const { phase, attempts, briefs } = await work(project, writes(GOOD))
    assert.deepEqual([phase, attempts, briefs.length, project.has("coverage")], ["done", 0, 1, false])
    assert.match(briefs[0], /lib\/lines.js: a check or a tool wrote to it[\s\S]*\+\+\+ b\/lib\/lines.js/)
    project.pawl("verify")
  })

  test(`a coder who runs the generator itself ${where} is charged nothing for what it writes`, async () => {
    const check = "wc -l < src/math.js > lines.txt"
    const project = withCheck(check, config, { "lines.txt": "1\n" })
    const { phase, briefs } = await work(project, (coder) => coder.sh(`echo >> src/math.js; ${check}`))
    assert.deepEqual([phase, project.read("lines.txt")], ["done", "2\n"])
    assert.match(briefs[0], /\+\+\+ b\/lines.txt/)
  })

  test(`a formatter's rewrite of the person's file ${where} is put back`, async () => {
    const project = withCheck("sed -i 's/ *$//' src/*.js", config)
    project.write("src/other.js", "// mine  \n")
    const { phase } = await work(project, writes("// tidy  \n"))
    assert.deepEqual(
      [phase, project.read("src/math.js"), project.read("src/other.js")],
      ["done", "// tidy\n", "// mine  \n"],
    )
  })

  test(`a check that needs an ignored file of the coder's ${where} is not done`, async () => {
    const project = withCheck(NEEDS, config, { ".gitignore": "dist\n" })
    const { phase, run } = await work(project, needing("dist/built.js"))
    assert.notEqual(phase, "done")
    assert.match(JSON.stringify(run.tasks), /dist\/built.js.: No such file/)
  })
}

test("what a check at the end writes on the combined result is reviewed before it lands", async () => {
  const project = withCheck({ run: "wc -l < src/math.js > lines.js", when: "end" }, IN_WORKTREE)
  const { phase, briefs } = await work(project, writes(GOOD))
  assert.deepEqual([phase, briefs.length, project.read("lines.js")], ["done", 2, "2\n"])
  assert.match(briefs[1], /\+\+\+ b\/lines.js/)
  project.pawl("verify")
})

test("a path that the coder adds to .gitignore fails its task, and the run that takes the edits over", async () => {
  const project = withCheck(NEEDS)
  const hiding = async (coder) => {
    await coder.write(".gitignore", "src/data\n")
    await needing("src/data/a.txt")(coder)
  }
  const { run } = await work(project, hiding, { files: ["."] })
  assert.match(run.reason, /git would not commit.*src\/data\/a.txt/)
  assert.equal((await work(project, writes("// more\n", "src/other.js"))).phase, "failed")
})

test("nor is one that needs an ignored log, vendored code or an empty folder of the coder's", async () => {
  const empty = (coder) => coder.sh("mkdir src/uploads; echo '// needs src/uploads' >> src/math.js")
  const vendored = async (coder) => {
    await coder.write("package.json", "{}\n")
    await needing("src/vendor/a.js")(coder)
  }
  for (const coder of [needing("src/sample.log"), vendored, empty]) {
    const project = withCheck(NEEDS, ONCE, { ".gitignore": "*.log\nvendor\n" })
    assert.match((await work(project, coder, { files: ["."] })).run.reason, /git would not commit/)
  }
})

test("nor one that needs an untracked file of the person's, which the coder has git ignore", async () => {
  const project = withCheck(NEEDS)
  project.write("src/mine.txt", "mine\n")
  const coder = (agent) => agent.sh("echo mine.txt > .gitignore; echo '// needs src/mine.txt' >> src/math.js")
  assert.match((await work(project, coder, { files: ["."] })).run.reason, /git would not commit.*src\/mine.txt/)
})

test("a check that ends in git diff --exit-code sees only what it wrote itself", async () => {
  const project = withCheck("wc -l < src/math.js > lines.txt && git diff --exit-code", ONCE, { "lines.txt": "1\n" })
  const { phase, attempts } = await work(project, writes(GOOD))
  assert.deepEqual([phase, attempts, project.read("lines.txt")], ["done", 0, "2\n"])
  project.write("lines.txt", "9\n")
  project.fails(["check"], /"test" failed/)
})

test("an ignored file that the checks do not need costs nothing", async () => {
  const project = withCheck("true", ONCE, { ".gitignore": "dist\n" })
  assert.equal((await work(project, needing("dist/built.js"))).phase, "done")
})

test("what a coder's own test run leaves is removed, and source under a cache's name is reviewed", async () => {
  const project = withCheck(NEEDS)
  const { phase, briefs } = await work(project, async (coder) => {
    await coder.sh("echo 'a = 1' > src/m.py; python3 -m compileall -q src; echo mode: set > coverage.out")
    await needing("src/__pycache__/a.js")(coder)
  })
  assert.equal(phase, "done")
  assert.match(briefs[0], /\+\+\+ b\/src\/__pycache__\/a.js/)
  assert.equal(inFreshClone(project, `${NEEDS} && git ls-files '*.pyc' '*.out'`).stdout, "src/__pycache__/a.js\n")
})

test("a check's git lists new files and not deleted ones, but only in this repository", async () => {
  const check =
    'git ls-files src > .pawl/listed; d=$(mktemp -d); git init -q "$d"; git -C "$d" ls-files >> .pawl/listed; rm -r "$d"'
  const project = withCheck(check)
  const before = project.gitState()
  await work(project, (coder) => coder.sh("mv src/other.js src/new.js"))
  assert.deepEqual([project.read(".pawl/listed"), project.gitState()], ["src/math.js\nsrc/new.js\n", before])
})

test("text is shown whatever hides it from git, and other files are named", async () => {
  const project = new Project({ config: ONCE, files: { ".gitattributes": "*.cfg filter=rot\n" } })
  for (const way of ["clean", "smudge"]) project.git("config", `filter.rot.${way}`, "tr a-z n-za-m")
  const files = {
    "nul.txt": "stray \0 zero\n",
    "cars.csv": "BMW,1\0\nAudi,2\0\nSaab,3\0\n",
    "late.txt": `${"line\n".repeat(2000)}late \0 zero\n`,
    "wide.txt": Buffer.from("\ufeffwide text\n", "utf16le"),
    "bare.txt": Buffer.from("bare text\n", "utf16le"),
    "a.cfg": "plain text\n",
    "a.png": Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"),
    "a.gz": gzipSync("packed"),
  }
  const { briefs } = await work(project, () => {
    for (const [name, bytes] of Object.entries(files)) writeFileSync(project.path(`src/${name}`), bytes)
  })
  const shown = [
    "+stray ␀ zero",
    "+Saab,3␀",
    "+late ␀ zero",
    "+wide text",
    "+bare text",
    "+plain text",
    "image/png",
    "application/gzip",
  ]
  assert.deepEqual(
    shown.filter((it) => !briefs[0].includes(it)),
    [],
  )
})

test("a small fix runs each check once", async () => {
  const files = { "a.test.js": 'require("node:test")("works", () => {})\n' }
  const project = new Project({ files })
  const log = join(freshFolder(), "ran")
  project.configure({ ...ONCE, checks: { lint: `echo lint >> ${log}`, test: `echo test >> ${log}; node --test` } })
  project.commit("checks")
  for (const text of [GOOD, `${GOOD}// again\n`]) await work(project, writes(text))
  assert.equal(project.read(log), "lint\ntest\nlint\ntest\n")
})

test("what an assistant's killed write left in a worktree is removed, and costs no attempt", async () => {
  const project = new Project({ config: IN_WORKTREE })
  const coder = (agent) => agent.sh("echo // > src/math.js; echo / > src/math.js.tmp.29951.f9be008e8c19")
  const { phase, attempts } = await work(project, coder, { files: ["src/math.js"] })
  assert.deepEqual([phase, attempts, project.git("status", "--short")], ["done", 0, " M src/math.js"])
})
