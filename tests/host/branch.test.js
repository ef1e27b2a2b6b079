// `pawl verify --base`, `pawl report --base` and `/pawl review REF`, on real branches.
import assert from "node:assert/strict"
import { test } from "node:test"
import { cloneOf, finish, moveMain, review, topic, withLongFile, withRemote } from "../support/branches.js"
import { ONCE, work } from "../support/evidence.js"
import { GOOD } from "../support/project.js"
import { auto, person, rejects, writes } from "../support/session.js"

const VERIFY = ["verify", "--base", "main"]
const verdict = (project, ...flags) => JSON.parse(project.try([...VERIFY, "--json", ...flags]).stdout)
const commands = (project) => (verdict(project).missing ?? []).map(({ command }) => command)
const fresh = (project, ...flags) => {
  const clone = cloneOf(project.top, ...flags)
  clone.git("branch", "main", "origin/main")
  return clone
}

/** The files of the last commit fail for this reason. */
function assertLastFails(project, files, why) {
  const { problems } = verdict(project)
  const own = problems.filter(({ commit, file }) => commit === project.git("rev-parse", "HEAD") && file !== ".")
  assert.deepEqual(
    own.map(({ file }) => file),
    files,
  )
  assert.match(own[0].problem, why)
  project.fails(VERIFY, new RegExp(`${project.git("rev-parse", "--short=10", "HEAD")} .*files: ${files[0]}`, "s"))
}

test("a plain clone verifies, whatever git's settings, and is left as it was", async () => {
  const project = withLongFile()
  await finish(project, "mv src/other.js 'src/é t\"wo.js'; chmod +x src/math.js; printf 'a\\r\\n\\377' > src/raw.txt")
  project.pawl("commit", "--branch", "topic")
  const clone = fresh(project)
  const settings = "noprefix=true context=9 algorithm=patience renames=copies suppressBlankEmpty=true external=false"
  for (const setting of settings.split(" ")) clone.git("config", ...`diff.${setting}`.split("="))
  clone.sh("git config core.quotePath false && git config color.ui always && echo '* -diff' > .git/info/attributes")
  assert.match(clone.pawl(...VERIFY), /^Verified: 1 commit since main/)
  assert.equal(clone.sh("git status --porcelain --ignored; git for-each-ref refs/pawl"), "")
  assert.match(clone.pawl("verify", "--base", "HEAD"), /judged nothing/)
  clone.fails(["verify", "--base", "nowhere"], /"nowhere" names no commit/)
})

test("a commit by hand, an amended one and a copied or edited receipt each fail", async () => {
  const project = await topic()
  const tip = project.git("rev-parse", "HEAD")
  const edit = (words) => `git log -1 --format=%B | sed '${words}' | git commit -q --amend -F -`
  for (const [script, files, why] of [
    ["echo 1 > a.js && git add a.js && git commit -qm a", ["a.js"], /no receipt/],
    ["echo 1 > a.js && git add a.js && git commit -qC HEAD", ["a.js"], /copied/],
    ["echo 1 > a.js && git add a.js && git commit -qC HEAD --amend", ["a.js", "src/other.js"], /amended/],
    ["sed -i 's/ more/  more/' src/other.js && git commit -qaC HEAD --amend", ["src/other.js"], /amended/],
    ["chmod +x src/other.js && git commit -qaC HEAD --amend", ["src/other.js"], /amended/],
    [edit("/^Pawl-Review/d"), ["src/other.js"], /edited or cut short/],
    [edit("s/Receipt: 1/Receipt: 7/"), ["src/other.js"], /version 7/],
  ]) {
    project.sh(script)
    assertLastFails(project, files, why)
    project.git("reset", "--hard", tip)
  }
  project.sh(`${edit("1s/.*/Other words/")} && git commit -qm empty --allow-empty`)
  project.pawl(...VERIFY)
})

test("a rebase keeps the review where the patch stays the same, and needs the checks", async () => {
  const project = await topic()
  moveMain(project, "sed -i '1i // first' src/long.js")
  project.pawl(...VERIFY)
  project.git("rebase", "main")
  const clone = fresh(project)
  assert.deepEqual(commands(clone), ["pawl check"])
  clone.pawl("check")
  clone.pawl(...VERIFY)

  project.git("switch", "main")
  project.fails([...VERIFY, "--tip", "topic"], /Run `pawl check --base main --tip topic`/)
  project.pawl("check", "--base", "main", "--tip", "topic")
  project.pawl(...VERIFY, "--tip", "topic")
  project.git("switch", "topic")
  await review(project, "main", person)
  fresh(project).pawl(...VERIFY)

  moveMain(project, "echo '// BUG' > src/new.js")
  project.git("rebase", "main")
  project.fails(["check"], /failed/)
  project.fails(VERIFY, /failed on the tip's tree: test/)

  moveMain(project, "rm src/new.js && sed -i 's/line 8$/eight/' src/long.js")
  project.git("rebase", "main")
  project.pawl("check")
  assert.deepEqual(commands(project), ["/pawl review main"])
})

test("a merge needs a receipt only for what it adds", async () => {
  const project = await topic()
  moveMain(project, "echo more >> README.md")
  project.git("merge", "main")
  project.pawl("check")
  project.pawl(...VERIFY)
  project.sh("echo 1 > a.js && git add a.js && git commit -q --amend --no-edit")
  assertLastFails(project, ["a.js"], /merge with edits of its own/)
  project.git("reset", "--hard", "HEAD~")

  moveMain(project, "sed -i 's/line 10$/10/' src/long.js")
  for (const side of ["ours", "theirs"]) {
    project.sh(`git merge main; git checkout --${side} src/long.js && git commit -qa --no-edit`)
    assertLastFails(project, ["src/long.js"], /conflict resolved by hand/)
    project.git("reset", "--hard", "HEAD~")
  }
  project.sh("git merge main; sed -i '/^[<=>]/d' src/long.js && git commit -qa --no-edit")
  await review(project, "main", person)
  fresh(project).pawl(...VERIFY)
})

test("a waiver fails without --allow-waived", async () => {
  const project = withLongFile({ config: { checks: { test: "ls up" } } })
  const { session } = await work(project, writes(GOOD))
  project.pawl("waive", "--reason", "The service is down")
  await session.goOn()
  assert.match(project.pawl("commit", "--branch", "topic"), /Waived, so that/)
  const clone = fresh(project)
  assertLastFails(clone, ["src/math.js"], /waiver: the check "test" \(The service is down\)/)
  assert.match(clone.pawl(...VERIFY, "--allow-waived"), /but for what was waived/)
  clone.fails(["check", "--base", "main"], /"test" failed/)
  clone.pawl("check", "--base", "main", "--allow-waived")
  assert.match(clone.pawl("report", "--base", "main", "--allow-waived"), /\*\*Waived:\*\* .*The service is down/)
})

test("a branch can't weaken its pawl.json, and the base's checks count", async () => {
  const project = withLongFile()
  project.git("switch", "-c", "topic")
  project.configure({ ...ONCE, checks: { test: "true" } })
  project.write("src/math.js", "// BUG\n")
  await review(project, "HEAD")
  project.pawl("commit")
  const clone = fresh(project)
  assertLastFails(clone, ["pawl.json"], /weakens pawl.json: it changes the check "test"/)
  clone.fails([...VERIFY, "--allow-waived"], /Run `pawl check --base main`/)
  clone.fails(["check", "--base", "main", "--allow-waived"], /test \(the base's\).*a bug is left.*test: passed/s)
  clone.fails([...VERIFY, "--allow-waived"], /failed on the tip's tree: test \(the base's\)\./)
  assert.match(clone.pawl("report", "--base", "main"), /- test .?\(the base's.?\): failed.*\n- test: passed/)
})

test("a check that the base has gained since is due, and is no weakening", async () => {
  const project = await topic()
  moveMain(project, `sed -i 's/"checks": {/& "lint": "true",/' pawl.json`)
  assert.deepEqual(commands(project), ["pawl check --base main"])
  project.pawl("check", "--base", "main")
  project.pawl(...VERIFY)
})

test("a squash and a shallow clone are told what to do", async () => {
  const project = await topic()
  const shallow = cloneOf(project.top, "--depth=1", "--no-single-branch")
  shallow.fails(["verify", "--base", "origin/main"], /shallow.*git fetch --unshallow/)
  shallow.fails(["verify", "--base", "HEAD~2"], /shallow/)
  shallow.git("fetch", "--deepen=2")
  shallow.pawl("verify", "--base", "origin/main")

  project.sh("git switch -qc squashed main && git merge -q --squash topic && git commit -q --no-edit")
  assertLastFails(project, ["src/long.js", "src/other.js"], /squash of 2 receipts/)
  project.pawl(...VERIFY, "--tip", "topic")
  await review(project, "main", person)
  fresh(project).pawl(...VERIFY)
})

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

test("a merge is judged as in a clone, whatever merge drivers the person has", async () => {
  const project = await topic({ files: { ".gitattributes": "src/long.js merge=ours\n" } })
  moveMain(project, "sed -i 's/line 30$/thirty/' src/long.js")
  project.sh("git merge -q --no-edit main && git config merge.ours.driver true")
  project.pawl("check")
  project.pawl(...VERIFY)
  project.sh("git reset -q --hard HEAD~ && git merge -q --no-edit main")
  assertLastFails(project, ["src/long.js"], /merge with edits of its own/)
  await review(project, "main", person)
  fresh(project).pawl(...VERIFY)
})

test("a branch that mends the base's pawl.json needs a review and a maintainer's yes", async () => {
  const project = withLongFile()
  project.sh("echo '{' > pawl.json && git commit -qam break && git switch -qc topic && git revert --no-edit HEAD")
  project.fails([...VERIFY, "--allow-waived"], /no receipt/)
  await review(project, "main", person)
  fresh(project).fails(VERIFY, /base's checks are unknown.*line \d.*--allow-waived/s)
  fresh(project).pawl(...VERIFY, "--allow-waived")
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

test("Pawl's own files need no receipt only as it wrote them, and a replaced commit is judged as it is", () => {
  const project = withLongFile()
  project.git("switch", "-c", "topic")
  project.pawl("init", "--yes", "--skip-trial")
  project.sh("git restore pawl.json && git add -A && git commit -qm Pawl")
  project.pawl("check")
  project.pawl(...VERIFY)
  for (const [edit, file] of [
    ["cp .opencode/agents/pawl-coder.md", ".opencode/agents/pawl-adversary.md"],
    ["sed -i 's/ - / * /'", ".opencode/plugins/pawl.js"],
  ]) {
    project.sh(`${edit} ${file} && git commit -qam edit && git replace HEAD HEAD~`)
    assertLastFails(project, [file], /no receipt/)
    project.sh("git replace -d HEAD && git reset --hard HEAD~")
  }
})

test("no check counts for a commit while a submodule is at another", async () => {
  const project = await topic()
  const next = "git -C sub commit -q --allow-empty -m next"
  project.sh(
    `git init -q sub && ${next} && ${next} && git add sub && git commit -qm sub && git -C sub checkout -q HEAD~`,
  )
  project.fails(["check", "--base", "main"], /submodule sub .*git submodule update/)
  await finish(project, "echo '// again' >> src/other.js")
  project.fails(["commit"], /git submodule update/)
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

test("the report comes from the receipts, and text in it stays text", async () => {
  const project = await topic()
  project.sh("echo 1 > '[a](b).js' && git add . && git commit -qm '<img src=x> @team #1 \u001b[31m'")
  const clone = fresh(project)
  const report = clone.pawl("report", "--base", "main")
  assert.match(report, /Not verified: 3 commits.*test: not run.*no receipt.*Spell ten.*Review: passed.*Say more/s)
  for (const text of ["<img", "@team", "#1", "[a](b)", "\u001b"]) assert.ok(!report.includes(text), text)
  assert.ok(!clone.try(VERIFY).stdout.includes("\u001b"))
  const { verified, commits } = JSON.parse(clone.pawl("report", "--base", "main", "--json"))
  assert.deepEqual(
    [verified, commits.map(({ receipt }) => receipt?.grounds.checks[0].status)],
    [false, ["passed", "passed", undefined]],
  )
})
