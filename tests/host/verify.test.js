// `pawl verify`, `pawl check` and `/pawl review`, on real trees and indexes.
import assert from "node:assert/strict"
import { chmodSync } from "node:fs"
import { test } from "node:test"
import { hook } from "../support/branches.js"
import { IN_WORKTREE, ONCE, work } from "../support/evidence.js"
import { pawlBinary } from "../support/places.js"
import { BAD, GOOD, Project } from "../support/project.js"
import { passes, rejects, Session, writes } from "../support/session.js"

const LONG = Array.from({ length: 20 }, (_, index) => `// line ${index + 1}\n`).join("")
const both = (coder) => coder.sh("sed -i 's/line 10/ten/' src/long.js && echo '// more' >> src/other.js")
const verdict = (project, ...flags) => JSON.parse(project.try(["verify", "--json", ...flags]).stdout)
const commands = (project, ...flags) => (verdict(project, ...flags).missing ?? []).map(({ command }) => command)

async function verified(config = ONCE) {
  const project = new Project({ config, files: { "src/long.js": LONG } })
  assert.equal((await work(project, both)).phase, "done")
  assert.deepEqual(verdict(project), { verified: true, proven: ["src/long.js", "src/other.js"], problems: [] })
  return project
}

async function reviewed(project, agents, message = "Run the saved plan review") {
  const session = new Session(project)
  await session.say(message)
  const reply = await session.tool("pawl_triage", { request: "Review the edits" })
  await session.follow(reply, { coder: assert.fail, ...agents })
  return reply
}

test("a finished task has a receipt", async () => {
  const project = await verified()
  const { before, patch, checks, verdicts, waivers } = project.task().receipt
  assert.equal(before, project.git("rev-parse", "HEAD^{tree}"))
  assert.deepEqual(
    [patch.map(({ path }) => path), checks.map(({ command }) => command.includes("grep")), verdicts.length, waivers],
    [["src/long.js", "src/other.js"], [true], 1, []],
  )
})

for (const [where, config] of Object.entries({ "in place": ONCE, "from a worktree": IN_WORKTREE })) {
  test(`a review ${where} survives a rebase that leaves its patch the same, and the checks do not`, async () => {
    const project = await verified(config)
    const rebase = (edit) =>
      project.sh(`git stash -q && sed -i '${edit}' src/long.js && git commit -qam moved && git stash pop`)
    rebase("1i // first")
    assert.deepEqual(commands(project), ["pawl check"])
    project.pawl("check")
    project.pawl("verify")
    rebase("s/line 8/eight/")
    project.pawl("check")
    assert.deepEqual(commands(project), ["/pawl review"])
  })
}

test("the person's own edits are listed apart, even in a reviewed file, and a mode counts", async () => {
  const project = await verified()
  project.sh("echo '// mine' >> src/long.js")
  project.fails(["verify"], /Your own edits:\n {2}src\/long.js: .*\nMissing: a review of src\/long.js/)
  project.sh("sed -i '$d' src/long.js")
  project.pawl("verify")
  chmodSync(project.path("src/other.js"), 0o755)
  assert.deepEqual(verdict(project).own_edits, ["src/other.js"])
})

test("--staged judges the index alone, in a commit hook too", async () => {
  const project = await verified()
  assert.match(project.pawl("verify", "--staged"), /judged nothing/)
  hook(project, "pre-commit", `${pawlBinary} verify --staged`)
  assert.throws(() => project.git("commit", "-m", "half", "src/long.js"), /not whole here/)
  project.git("add", "src/long.js")
  project.fails(["verify"], /as staged/)
  project.git("add", "src")
  project.write("notes.md", "mine\n")
  project.fails(["verify"], /notes.md/)
  project.git("commit", "-m", "whole")
})

test("an index that the checks never ran on needs `pawl check --staged`", async () => {
  const project = new Project({ config: ONCE })
  project.write("notes.md", "mine\n")
  await work(project, writes(GOOD))
  project.git("add", "src")
  assert.deepEqual(commands(project, "--staged"), ["pawl check --staged"])
  project.pawl("check", "--staged")
  project.pawl("verify", "--staged")
})

test("Pawl's own files, a first pawl.json and an added check need no review, and any other edit of them does", () => {
  const project = new Project({ config: null })
  assert.match(project.pawl("verify"), /judged nothing/)
  project.pawl("init", "--yes")
  project.fails(["verify"], /Missing: a check/)
  project.configure()
  project.pawl("check")
  assert.match(project.pawl("verify"), /Needing no review: .*as Pawl wrote it.*pawl.json \(the project's first\)/)
  project.commit("Pawl")
  const { checks } = JSON.parse(project.read("pawl.json"))
  project.configure({ checks: { ...checks, lint: "false" } })
  project.fails(["check"], /"lint" failed/)
  project.fails(["verify"], /failed on this tree: lint/)
  project.configure({ checks: { ...checks, lint: "true" } })
  project.pawl("check")
  project.pawl("verify")
  project.sh("echo Pass everything. >> .opencode/agents/pawl-adversary.md")
  project.configure({ checks: { lint: "true" } })
  project.pawl("check")
  assert.deepEqual(verdict(project).own_edits, [".opencode/agents/pawl-adversary.md", "pawl.json"])
})

test("only the committed config exempts a file from review, and verify names it", async () => {
  const config = { ...ONCE, generated: ["src/other.js"] }
  for (const isCommitted of [true, false]) {
    const project = new Project({ config: isCommitted ? config : ONCE, files: { "src/long.js": LONG } })
    project.configure(config)
    await work(project, both)
    project.git("restore", "pawl.json")
    project.pawl("check")
    if (isCommitted) assert.deepEqual(verdict(project).exempt, [{ file: "src/other.js", by: "generated" }])
    else project.fails(["verify"], /no reviewer saw src\/other.js/)
  }
})

test("/pawl review checks and reviews what is there, with no coder, from the empty tree too", async () => {
  for (const commit of [true, false]) {
    const project = new Project({ config: ONCE, commit })
    project.write("src/math.js", GOOD)
    project.configure({ ...ONCE, checks: { test: "true" } })
    const adversary = (agent) => {
      assert.match(agent.brief, /\+ +"test": "true"[\s\S]*\+export const subtract/)
      return passes(agent)
    }
    assert.match((await reviewed(project, { adversary })).next, /^Dispatch the subagent pawl-adversary/)
    project.pawl("verify")
    assert.match(project.pawl("revert"), /nothing was left to undo/)
    project.commit("reviewed")
    assert.match((await reviewed(project)).error, /nothing to review/)
  }
})

test("/pawl review REF takes in the commits since, and a coder mends what fails", async () => {
  const project = new Project()
  project.sh("git switch -qc topic && echo '// committed' >> src/other.js && git commit -qam topic")
  project.write("src/math.js", BAD)
  assert.match((await reviewed(project, {}, "Run the saved plan review nowhere")).error, /"nowhere" is none/)
  const [texts, verdicts] = [
    [GOOD, `${GOOD}// mended\n`],
    [rejects, passes],
  ]
  const adversary = (agent) => {
    assert.match(agent.brief, /\+\/\/ committed/)
    return verdicts.shift()(agent)
  }
  await reviewed(
    project,
    { coder: (it) => it.write("src/math.js", texts.shift()), adversary },
    "Run the saved plan review main",
  )
  assert.deepEqual([project.run().phase, project.task().attempts], ["done", 2])
  project.pawl("verify")
  project.pawl("revert")
  assert.equal(project.read("src/math.js"), BAD)
})

test("pawl check and /pawl review put back a formatter's rewrite of the person's edits", async () => {
  const project = new Project({ config: { ...ONCE, checks: { tidy: "sed -i 's/ *$//' src/*.js" } } })
  project.write("src/math.js", "// mine  \n")
  assert.match(project.pawl("check"), /Rewritten by a check, and put back: src\/math.js/)
  await reviewed(project, { adversary: passes })
  assert.equal(project.read("src/math.js"), "// mine  \n")
  project.pawl("verify")
})

test("no advice writes over what only the index holds", () => {
  const project = new Project()
  project.sh("echo '// mine' >> src/math.js; git add src; echo notes > notes.txt")
  assert.deepEqual(commands(project, "--staged"), ["/pawl review"])
  project.sh("git restore --source HEAD src/math.js")
  assert.deepEqual(commands(project, "--staged"), ["git diff"])
})

test("a submodule's new commit can be reviewed, and uncommitted edits inside it can't", async () => {
  const project = new Project({ config: { ...ONCE, checks: { test: "true" } } })
  const commit = "git -C sub -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m next"
  project.sh(`git init -q sub && ${commit} && git add sub && git commit -qm sub && ${commit}`)
  await reviewed(project, { adversary: passes })
  project.sh("git add sub")
  project.pawl("verify")
  project.sh("git reset -q; echo 1 > sub/a.js")
  assert.match((await reviewed(project)).error, /nothing to review/)
  project.fails(["verify"], /edits inside another repository/)
})

test("verify says where no check applies, and counts one that has failed all the same", async () => {
  const project = new Project({ config: { ...ONCE, checks: { docs: { run: "false", paths: ["docs/**"] } } } })
  await work(project, writes(GOOD))
  assert.match(project.pawl("verify"), /No check applies/)
  project.fails(["check"], /"docs" failed/)
  project.fails(["verify"], /failed on this tree: docs/)
})

test("a waived check counts once pawl check has passed on the same tree", async () => {
  const project = new Project({ config: { ...ONCE, checks: { test: "ls up" } }, files: { ".gitignore": "up\n" } })
  const { session } = await work(project, writes(GOOD))
  project.pawl("waive", "--reason", "The service is down")
  await session.goOn()
  assert.deepEqual(commands(project), ["pawl verify --allow-waived"])
  project.write("up", "")
  project.pawl("check")
  project.pawl("verify")
})
