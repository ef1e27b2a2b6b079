// What `/pawl review REF` gives to the commits of a branch, and what it takes from them.
import assert from "node:assert/strict"
import { test } from "node:test"
import { finish, moveMain, review, topic, withLongFile, withRemote } from "../support/branches.js"
import { auto, passes, person, rejects, Session } from "../support/session.js"
import { assertLastFails, commands, fresh, VERIFY } from "../support/verdicts.js"

const faults = (file) => (adversary) =>
  adversary.verdict({ passed: false, summary: "No.", findings: [{ file, line: 1, issue: "Wrong" }] })

async function ask(project) {
  const session = new Session(project)
  session.answer = person
  await session.say("Run the saved plan review main")
  return [session, await session.tool("pawl_triage", { request: "Review the edits" })]
}

test("/pawl review REF rewrites messages only with the person's yes, and nothing else of the commits", async () => {
  const project = await topic()
  withRemote(project)
  project.sh(`echo 1 > a.js && git add a.js && git commit -qm 'By hand' --author 'Zoë <z@example.com>' --date 2020-01-02
    echo 2 > b.js && git add b.js && git commit -qm Again && git push -q origin topic`)
  const ids = () => project.git("rev-list", "main..").split("\n")
  const kept = () => project.git("log", "--format=%T %an %ae %ad %s")
  const [before, was] = [ids(), kept()]
  const { questions } = await review(project, "main", auto)
  assert.match(JSON.stringify(questions), /messages of 2 commits.*must be forced/)
  assert.deepEqual(ids(), before)
  assert.match(project.pawl("approve", "--receipts"), /Added a receipt to 2 commits.*--force-with-lease/)
  assert.deepEqual([kept(), ids().slice(2), project.git("status", "--short")], [was, before.slice(2), ""])
  fresh(project).pawl(...VERIFY)

  // The reviewer saw the two as one change.
  project.git("reset", "--hard", "HEAD~")
  project.pawl("check")
  assertLastFails(project, ["a.js"], /reviewed as one change/)
})

test("a commit that the review saw undone does not count when it comes again", async () => {
  const project = withLongFile()
  project.sh("git switch -qc topic && echo 1 > a.js && git add a.js && git commit -qm a && git revert HEAD --no-edit")
  assert.equal(commands(project)[0], "git rebase -i main")
  project.sh("echo 2 > b.js && git add b.js && git commit -qm b")
  await review(project, "main", person)
  project.pawl(...VERIFY)
  project.git("cherry-pick", "HEAD~2")
  project.pawl("check")
  assertLastFails(project, ["a.js"], /repeated/)
  await review(project, "main", person)
  fresh(project).pawl(...VERIFY)
})

for (const [how, commit] of Object.entries({ "by hand": "git commit -qam undo", "after the review": "true" })) {
  test(`an edit that takes a reviewed one back, committed ${how}, does not count once that one has landed`, async () => {
    const project = await topic()
    project.sh(`git checkout -q main -- src/long.js && sed -i 's/line 30$/thirty/' src/long.js && ${commit}`)
    await review(project, "main", person)
    if (project.git("status", "--short")) project.pawl("commit")
    fresh(project).pawl(...VERIFY)
    project.git("branch", "-f", "main", "HEAD~2")
    assertLastFails(project, ["src/long.js"], /reviewed as one change/)
    await review(project, "main", person)
    project.pawl(...VERIFY)
  })
}

test("a commit by hand in other files still counts once the commits below it have landed", async () => {
  const project = await topic()
  project.sh("echo 1 > a.js && git add a.js && git commit -qm a")
  await review(project, "main", person)
  project.git("branch", "-f", "main", "HEAD~")
  fresh(project).pawl(...VERIFY)
})

test("a review that fails outweighs an earlier pass, until the file passes again", async () => {
  const project = withLongFile()
  const failed = /a later review, in run .*, failed src\/math.js/
  await finish(project, "echo '// more' | tee -a src/math.js >> src/other.js")
  await review(project, "HEAD", person, rejects)
  for (const command of ["verify", "commit"]) project.fails([command], failed)
  await review(project, "HEAD")
  project.pawl("commit", "--branch", "topic")

  await review(project, "main", person, rejects)
  assertLastFails(project, ["src/math.js", "src/other.js"], failed)
  await finish(project, "echo '// mended' >> src/math.js")
  project.pawl("commit")
  project.pawl(...VERIFY)
})

test("a review of another branch's commits needs that branch checked out, and carries git's notes over", async () => {
  const project = withLongFile()
  project.sh(`git switch -qc topic && echo 1 > a.js && git add a.js && git commit -qm a
    git notes add -m mine && git config notes.rewriteRef refs/notes/commits && git switch -q main`)
  project.fails([...VERIFY, "--tip", "topic"], /a review of 1 commit, with topic checked out/)
  project.git("switch", "topic")
  await review(project, "main", person)
  assert.match(project.git("log", "-1", "--format=%B%N"), /Pawl-Receipt.*mine/s)
})

test("a base that is behind is named, and the remote's commits are not rewritten", async () => {
  const project = await topic()
  withRemote(project)
  moveMain(project, "echo more >> README.md")
  project.sh("git push -q origin main && git merge main && git branch -f main main~")
  project.fails(VERIFY, /try `--base origin\/HEAD`/)
  const before = project.gitState()
  await review(project, "main", person)
  project.fails(["approve", "--receipts"], /is on origin\/HEAD already/)
  project.git("remote", "rename", "origin", "upstream")
  project.fails(["approve", "--receipts"], /is on upstream\/HEAD already/)
  assert.deepEqual(project.gitState(), before)
})

test("a review of commits and uncommitted edits together holds once all are committed", async () => {
  const project = withLongFile()
  project.sh("git switch -qc topic && echo 1 > a.js && git add a.js && git commit -qm a && echo 2 >> a.js")
  await review(project, "main", person)
  project.fails(VERIFY, /uncommitted.*a commit of a.js, which the review took in.*Run `pawl commit`/s)
  project.pawl("commit")
  fresh(project).pawl(...VERIFY)
})

test("a commit that is changed after its review gets no receipt", async () => {
  const project = withLongFile()
  project.sh("git switch -qc topic && echo 1 > a.js && git add a.js && git commit -qm a")
  await review(project, "main")
  project.sh("echo 2 >> a.js && git commit -qam b")
  project.fails(["approve", "--receipts"], /does not cover them whole: a.js/)
})

test("a failed review that git can't read is an error, and lets no earlier pass count", async () => {
  const project = withLongFile()
  await finish(project, "echo '// more' >> src/math.js")
  project.write("note.txt", "mine\n")
  await review(project, "HEAD", person, rejects)
  project.sh("rm note.txt")
  const { tree } = project.events("triaged").at(-1).review
  const failing = `case "$*" in *diff-tree*${tree}*) echo "Out of memory" >&2; exit 128 ;; esac`
  project.write(".git/shim/git", `#!/bin/sh\n${failing}\nexec ${project.sh("command -v git").trim()} "$@"\n`)
  project.sh("chmod +x .git/shim/git")
  const env = { ...process.env, PATH: `${project.path(".git/shim")}:${process.env.PATH}` }
  project.fails(["verify"], /git diff-tree failed: Out of memory/, { env })
})

test("a failed review follows its patch through a rebase, and ends with it", async () => {
  const project = await topic()
  await review(project, "main", person, faults("src/long.js"))
  project.git("switch", "-qc", "other", "main")
  await finish(project, "sed -i 's/line 30$/thirty/' src/long.js")
  project.pawl("commit")
  project.pawl(...VERIFY)
  project.sh("git branch -f main other && git rebase -q main topic")
  project.pawl("check")
  project.fails(VERIFY, /a later review, in run .*, failed src\/long.js/)
  project.git("revert", "--no-edit", "HEAD~")
  await review(project, "main", person)
  project.pawl(...VERIFY)
})

test("a failed review stands whatever its coder tries, until the fix is committed", async () => {
  const project = await topic({ config: { limits: {} } })
  const [session, triaged] = await ask(project)
  const verdicts = [faults("src/long.js"), faults("src/long.js"), passes]
  const edits = ["echo '// try' >> src/long.js", "sed -i -e 's/ten/line 10/' -e '/try/d' src/long.js"]
  const seen = []
  const adversary = (agent) => {
    seen.push(project.try(VERIFY).status)
    return verdicts.shift()(agent)
  }
  await session.follow(triaged, { adversary, coder: (coder) => coder.sh(edits.shift()) })
  assert.deepEqual([seen, project.run().phase], [[0, 1, 1], "done"])
  assert.deepEqual(commands(project), ["pawl commit"])
  assert.match(project.pawl("commit", "-m", "Take ten back"), /Changed: src\/long.js/)
  project.pawl(...VERIFY)
  fresh(project).pawl(...VERIFY)
})

test("where the base and the branch have each merged a part of the other, a review waits for a merge", async () => {
  const project = await topic()
  moveMain(project, "echo more >> README.md")
  project.sh(`git branch lower && git merge -q --no-edit main && echo '// mine' >> src/other.js && git commit -qam mine
    git switch -q main && git merge -q --no-edit lower && git switch -q topic`)
  assert.equal(commands(project)[0], "git merge main")
  assert.match((await ask(project))[1].error, /must run `git merge main` first/)
  project.git("merge", "--no-edit", "main")
  await review(project, "main", person)
  fresh(project).pawl(...VERIFY)
})
