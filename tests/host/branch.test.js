// `pawl verify --base` and `pawl report --base`, on real branches.
import assert from "node:assert/strict"
import { test } from "node:test"
import { cloneOf, finish, moveMain, review, topic, withLongFile } from "../support/branches.js"
import { ONCE, work } from "../support/evidence.js"
import { GOOD } from "../support/project.js"
import { person, writes } from "../support/session.js"
import { assertLastFails, commands, fresh, VERIFY } from "../support/verdicts.js"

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
