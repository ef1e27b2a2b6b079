// `pawl commit`, with real git and real hooks.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { test } from "node:test"
import { finish, hook, LONG, withLongFile } from "../support/branches.js"
import { IN_WORKTREE, ONCE, work } from "../support/evidence.js"
import { freshFolder, pawlBinary, root } from "../support/places.js"
import { BAD, GOOD, Project } from "../support/project.js"
import { auto, person, refused, Session, writes } from "../support/session.js"

const TEN = "sed -i 's/line 10$/ten/' src/long.js"
const message = (project) => project.git("log", "-1", "--format=%B")
const committed = (project) => project.git("show", "--name-only", "--format=").split("\n")
const status = (project) => project.git("status", "--short")

async function finished(options) {
  const project = withLongFile(options)
  await finish(project, TEN)
  return project
}

for (const [where, config] of Object.entries({ "in place": ONCE, "from a worktree": IN_WORKTREE })) {
  test(`work ${where} is committed alone, and the person's edits and index stay`, async () => {
    const project = await finished({ config })
    project.sh(`sed -i 's/line 30$/staged/' src/long.js && git add src/long.js
      sed -i 's/line 11$/right beside it/' src/long.js
      echo staged > README.md && git add README.md && echo unstaged >> README.md
      echo mine > notes.txt && echo soon > later.txt && git add -N later.txt`)
    const files = project.sh("cat src/long.js README.md notes.txt")
    assert.match(project.pawl("commit"), /^Committed .*add subtract\nChanged: src\/long.js.*Left out:.*notes.txt/s)
    assert.deepEqual(committed(project), ["src/long.js"])
    assert.equal(`${project.git("show", "HEAD:src/long.js")}\n`, LONG.replace("line 10", "ten"))
    assert.equal(project.sh("cat src/long.js README.md notes.txt"), files)
    assert.equal(status(project), "MM README.md\n A later.txt\nMM src/long.js\n?? notes.txt")
    assert.deepEqual(project.git("diff", "--cached", "-U0").match(/^\+[^+].*/gm), ["+staged", "+// staged"])
    project.pawl("verify", "--base", "HEAD~")
    project.fails(["commit"], /no finished, reviewed work to commit.*notes.txt/s)
  })
}

test("what is staged right beside the work stays, with a warning", async () => {
  const project = withLongFile()
  project.sh("sed -i 's/line 11$/mine/' src/long.js && git add src && git restore --source HEAD src")
  await finish(project, TEN)
  assert.match(project.pawl("commit"), /Still staged.*src\/long.js.*your next commit undoes/)
  assert.match(project.git("show", ":src/long.js"), /mine/)
})

for (const [flag, tag] of Object.entries({ "--skip-worktree": "S", "--assume-unchanged": "h" })) {
  test(`a local edit under ${flag} stays out, and stays hidden`, async () => {
    const project = withLongFile({ inside: "app" })
    project.sh(`git update-index ${flag} src/long.js && echo '// local' >> src/long.js`)
    await finish(project, TEN)
    project.pawl("commit")
    assert.deepEqual(project.git("show", "--format=", "-U0").match(/^\+[^+].*/gm), ["+// ten"])
    assert.equal(project.git("ls-files", "-v", "src/long.js"), `${tag} src/long.js`)
  })
}

for (const [mine, made] of [
  ["src/new", "src/new/a.js"],
  ["src/new/a.js", "src/new"],
]) {
  test(`a staged ${mine} is not lost to the work's ${made}`, async () => {
    const project = withLongFile()
    project.write(mine, "mine\n")
    project.sh("git add src/new && rm -r src/new")
    await finish(project, `mkdir -p $(dirname ${made}) && echo 1 > ${made}`)
    const before = project.gitState()
    project.fails(["commit"], /Nothing was committed, as src\/new is a file/)
    assert.deepEqual(project.gitState(), before)
  })
}

test("a tree that the checks never ran on is checked first", async () => {
  const project = withLongFile()
  project.write("mine.txt", "")
  await finish(project, TEN)
  assert.match(project.pawl("commit"), /^test: passed.*\nCommitted/)
})

test("a commit that would be red without the person's edits is refused", async () => {
  const project = withLongFile({ config: { checks: { test: "ls mine.txt" } } })
  project.write("mine.txt", "")
  await finish(project, TEN)
  const before = project.gitState()
  project.fails(["commit"], /checks fail on the reviewed work.*left out: mine.txt/)
  assert.deepEqual(project.gitState(), before)
})

test("work that failed, or was edited since, is not committed", async () => {
  const project = withLongFile()
  assert.equal((await work(project, writes(BAD))).phase, "failed")
  project.fails(["commit"], /no finished, reviewed work/)
  project.git("restore", "src")
  await finish(project, `${TEN} && echo '// more' >> src/other.js`)
  project.sh("sed -i 's/ten$/10/' src/long.js")
  project.fails(["commit"], /no finished, reviewed work/)
})

test("a first commit takes Pawl's own files along, from a folder of the repository too", async () => {
  const project = new Project({ config: null, inside: "app" })
  project.pawl("init", "--yes")
  project.configure(ONCE)
  project.sh("echo mine > ../outside.txt && git add ../outside.txt")
  await work(project, writes(GOOD))
  project.pawl("commit", "--branch", "topic")
  for (const file of ["app/pawl.json", "app/.opencode/plugins/pawl.js", "app/src/math.js"])
    assert.ok(committed(project).includes(file), file)
  assert.deepEqual([project.git("branch", "--show-current"), status(project)], ["topic", "A  ../outside.txt"])
  project.pawl("verify", "--base", "main")
})

test("a repository's very first commit", async () => {
  const project = new Project({ config: { ...ONCE, checks: { test: "true" } }, commit: false })
  project.sh("rm -r src README.md")
  await work(project, writes(GOOD))
  project.pawl("commit", "--branch", "first")
  assert.deepEqual([committed(project), status(project)], [["pawl.json", "src/math.js"], ""])
})

test("a commit that a hook or git rejects changes nothing", async () => {
  const project = await finished()
  project.sh("echo mine >> README.md && git add README.md && git branch taken")
  const before = [project.gitState(), status(project)]
  for (const name of ["pre-commit", "commit-msg"]) {
    hook(project, name, "echo No, says the hook. >&2; exit 1")
    project.fails(["commit", "--branch", "topic"], /No, says the hook.*Nothing was committed/s)
    project.sh(`rm .git/hooks/${name}`)
  }
  hook(project, "pre-commit", "kill -INT $(ps -o ppid= -p $PPID) $PPID")
  project.fails(["commit", "--branch", "topic"], /interrupted/)
  project.fails(["commit", "--branch", "taken"], /already exists/)
  project.fails(["commit", "--branch=a..b"], /not a valid branch name/)
  project.fails(["commit", "-m", " "], /message is empty/)
  assert.deepEqual([project.gitState(), status(project)], before)
})

test("hooks see just what is committed, and their trailers leave the receipt whole", async () => {
  const project = await finished()
  project.sh("echo mine >> README.md && git add README.md")
  hook(project, "pre-commit", `git diff --cached --name-only > .git/seen && ${pawlBinary} verify --staged`)
  hook(project, "commit-msg", 'git interpret-trailers --in-place --trailer "Change-Id: I1" "$1"')
  project.pawl("commit", "-m", "#1 stays", "-m", "Body $(touch hit)")
  assert.equal(project.read(".git/seen"), "src/long.js\n")
  assert.match(message(project), /^#1 stays\n\nBody \$\(touch hit\)\n\nPawl-Receipt: 1 .*\nChange-Id: I1$/s)
  assert.match(project.git("log", "-1", "--format=%(trailers:key=Pawl-Check)"), /^Pawl-Check: passed name=test/)
  project.pawl("verify", "--base", "HEAD~")
})

test("what a hook rewrites is named, and has no receipt", async () => {
  const project = await finished()
  hook(project, "pre-commit", "echo '// tidy' >> src/long.js && git add src/long.js")
  assert.match(project.pawl("commit"), /A hook rewrote or staged src\/long.js. .* has no receipt/)
  assert.deepEqual([message(project), status(project)], ["add subtract", ""])
  project.fails(["verify", "--base", "HEAD~"], /no receipt\n +files: src\/long.js/)

  await finish(project, "echo '// more' >> src/other.js")
  hook(project, "pre-commit", "echo tidy >> README.md")
  assert.match(project.pawl("commit"), /A hook rewrote README.md in your files/)
  project.pawl("verify", "--base", "HEAD~")
})

test("it is signed as the person's commits are", async () => {
  const [project, key] = [await finished(), join(freshFolder(), "key")]
  project.sh(`ssh-keygen -q -t ed25519 -N '' -f ${key} && echo "test@example.com $(cat ${key}.pub)" > ${key}.all
    git config gpg.format ssh && git config user.signingKey ${key} && git config commit.gpgSign true
    git config gpg.ssh.allowedSignersFile ${key}.all`)
  project.pawl("commit")
  assert.equal(project.git("log", "-1", "--format=%G? %an"), "G test")
})

test("the draft and its receipt pass commitlint, and hold no more of the request and no command", async () => {
  const checks = { [`a check with ${"a long name, ".repeat(4)}`.trim()]: "echo the-output; : the-command; exit 1" }
  const project = withLongFile({ config: { checks }, files: { "commitlint.config.js": "" } })
  const [session, secret] = [new Session(project), `ghp_${"aB3dE6gH9".repeat(4)}`]
  const request = `Fix the crash with ${secret} when ${"a list is very long and ".repeat(5)}empty. Keep this private.`
  await session.follow(await session.begin(undefined, request))
  project.pawl("waive", "--reason", `${secret} is down: ${"again and ".repeat(30)}\nagain #1`)
  await session.goOn()
  project.pawl("commit")
  const input = message(project)
  assert.match(input, /^fix: fix the crash.*Pawl-Waiver: checks/s)
  assert.doesNotMatch(input, /aB3dE6|private|the-output|the-command/)
  const lint = ["--no-install", "commitlint", "--strict", "--extends", "@commitlint/config-conventional"]
  execFileSync("npx", lint, { cwd: root, input })
})

test("nothing is committed in the middle of a merge", async () => {
  const project = withLongFile()
  project.sh("git switch -qc other && echo 1 > a && git add a && git commit -qm a && git switch -q main")
  project.git("merge", "--no-ff", "--no-commit", "other")
  project.fails(["commit"], /Git has stopped in a merge/)
})

test("the orchestrator commits with the person's yes, and no other agent or script does", async () => {
  const project = withLongFile()
  const { session } = await work(project, async (coder) => {
    await refused(coder.sh("pawl commit"), /person's own command/)
    await coder.sh(TEN)
  })
  const command = `${pawlBinary} commit --branch topic`
  project.write(".pawl/scratch/a.sh", command)
  assert.match(await session.sh("sh .pawl/scratch/a.sh"), /refused without the person's yes/)
  session.answer = auto
  assert.equal((await session.state("ask", { command })).allowed, false)
  await refused(session.sh(command), /asked/)
  session.answer = person
  await session.say("Commit it")
  assert.equal((await session.state("ask", { command })).allowed, true)
  assert.match(JSON.stringify(session.questions.at(-1)), /It commits the reviewed work: src\/long.js/)
  assert.match(await session.sh(command), /Committed \w+ on topic/)
  project.pawl("verify", "--base", "main")
})
