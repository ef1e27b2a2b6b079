import assert from "node:assert/strict"
import { test } from "node:test"
import { freshFolder } from "../support/places.js"
import { ADD, GOOD, task } from "../support/project.js"
import { auto, opened, passes, person, refused, Session } from "../support/session.js"

const script = (path, text) => `node -e 'require("fs").writeFileSync("${path}", "${text}")'`
const IGNORED = { files: { ".gitignore": ".env\nnode_modules\n" } }

/** Asks as the refusal says, and runs the command again. */
async function withYes(session, command) {
  assert.equal(await refused(session.sh(command), /they are asked first/), 'Call pawl_state {"action":"ask"}')
  assert.equal((await session.state("ask")).allowed, true)
  return session.sh(command)
}

test("the orchestrator runs commands and other tools with no run, and is refused plain writes", async () => {
  const { project, session } = opened(IGNORED)
  project.write("node_modules/a/index.js", "")
  await session.say("Run the tests")
  for (const command of [
    "git diff; git log --oneline | head -1",
    "node -e 'console.log(1)' 2>&1 > /dev/null",
    "echo 1 > .pawl/scratch/a.js && sed -i s/1/2/ .pawl/scratch/a.js && node .pawl/scratch/a.js",
    `cp src/math.js ${freshFolder()}/ && rm -rf node_modules && git apply --check /dev/null`,
  ]) {
    assert.doesNotMatch(await session.sh(command), /Pawl/, command)
  }
  assert.equal(await session.use("db_query", {}, () => "one row"), "one row")
  for (const command of [
    "echo x >> src/math.js",
    "cd src && sed -i s/a/b/ math.js",
    "echo x | tee new.js",
    "echo KEY=1 > .env",
    "rm README.md",
    "cp README.md src/",
    "git apply change.patch",
    "git mv README.md b.md",
    "git push > src/math.js",
  ]) {
    assert.match(await refused(session.sh(command), /edits nothing/), /pawl_triage/, command)
  }
  for (const command of ["git checkout -- src", "git reset --hard", "git clean -fdx", "rm -rf src", "pawl revert"]) {
    await refused(session.sh(command), /"action":"undo"/)
  }
  await refused(session.sh("npm publish"), /publishes/)
  await refused(session.sh("pawl approve"), /person's own/)
  assert.deepEqual([project.runs(), project.git("status", "--short")], [[], ""])
})

test("what a script or a tool changes is told, shown by status and verify, and the person can keep it", async () => {
  const { project, session } = opened()
  project.write("README.md", "the person's edit")
  assert.match(await session.sh(script("src/other.js", "changed")), /changed while your command ran: src\/other.js \(/)
  assert.match(await session.use("fs_write", {}, () => project.write("new.js", "1")), /ran: new.js \(\+1 -0\)\./)
  assert.match(project.pawl("status"), /never reviewed: src\/other.js, new.js\./)
  project.fails(["verify"], /new.js: an agent's edit.*\n.*other.js: an agent's edit.*\nYour own edits:\n {2}README/)
  assert.match(project.pawl("waive", "--reason", "I asked for it"), /now yours: src\/other.js, new.js/)
  assert.deepEqual(JSON.parse(project.pawl("status", "--json")), { runs: [] })
})

test("the person's uncommitted and ignored work that a script destroys comes back", async () => {
  const { project, session } = opened(IGNORED)
  project.write(".env", "MASCOT=walrus\n")
  project.write("notes.txt", "a day's work\n")
  const told = await session.sh(`${script(".env", "")}; node -e 'require("fs").rmSync("notes.txt")'`)
  await session.sh("node -e 0")
  await session.idle()
  const [, call] = told.match(/call pawl_state (\{.*\}),/)
  assert.match((await session.tool("pawl_state", JSON.parse(call))).result, /Put back notes.txt, .env/)
  assert.deepEqual([project.read(".env"), project.read("notes.txt")], ["MASCOT=walrus\n", "a day's work\n"])
})

test("undoing a command's edit spares what the person has saved, before it or since", async () => {
  const { project, session } = opened(IGNORED)
  const append = (text) => session.sh(`node -e 'fs.appendFileSync("README.md", "${text}\\n")'`)
  const undo = (file) => session.state("undo", { files: [file] })
  project.write(".env", "MASCOT=walrus\n")
  await append("first")
  const saved = `${project.read("README.md")}the person's\n`
  project.write("README.md", saved)
  await append("second")
  await append("third")
  await undo("README.md")
  assert.match((await undo("README.md")).error, /later edits would be lost/)
  assert.equal(project.read("README.md"), saved)
  assert.match(project.pawl("status"), /never reviewed: README.md/)

  await session.sh(script(".env", ""))
  project.write(".env", "NEW=otter\n")
  assert.match((await undo(".")).error, /would be lost in: .*\.env/)
  assert.equal(project.read(".env"), "NEW=otter\n")
})

test("each of the orchestrator's commands runs, asks or is refused", () => {
  const { project } = opened()
  const expected = {
    runs: [
      "sqlite3 app.db 'select 1'",
      "wget -O - example.invalid",
      "perl -Ilib src/math.js",
      "git branch --sort -committerdate",
      "git fetch; git lfs status",
      "gh api repos/a/b/pulls; gh api graphql -f query=x",
      `cd ${freshFolder()} && git apply a.patch`,
    ],
    asks: [
      "git fetch && git rebase origin/main",
      "set -e; export A=1; git add -A; printf x > /tmp/m && uv run git commit -F /tmp/m",
      "git push && gh pr view",
      "git checkout -b topic main",
      "git restore --staged README.md",
      "git branch -d old",
      "git worktree remove /tmp/other",
      "git remote add origin ../a",
      "git ci -am alias",
      "gh api repos/a/b/pulls -f head=c",
      "gh repo create a --source=. --push",
      "direnv exec . git push",
    ],
    refused: [
      "git checkout HEAD -- .",
      "git checkout main README.md",
      "git restore --staged --worktree .",
      "git switch --discard-changes main",
      "git stash clear",
      "git branch -D old",
      "git config core.hooksPath x",
      "chmod +x README.md",
    ],
  }
  const found = { runs: [], asks: [], refused: [] }
  for (const command of Object.values(expected).flat()) {
    const { allowed, rule } = JSON.parse(project.try(["explain", "--json", "--agent", "pawl", "--", command]).stdout)
    found[allowed ? "runs" : rule === "needs-yes" ? "asks" : "refused"].push(command)
  }
  assert.deepEqual(found, expected)
})

test("the prompt claims nothing for another branch, or for a commit that lacks a new file", async () => {
  const { project, session } = opened()
  project.sh("git switch -qc topic && echo 1 > a.js && git add a.js && git commit -qm a && git switch -q main")
  await session.say("Add subtract")
  const coder = async (agent) => {
    await agent.write("src/math.js", GOOD)
    await agent.write("src/new.js", "1\n")
  }
  await session.follow(await session.triage("Add subtract", []), { coder })
  session.answer = person
  const prompt = async (command) => (await session.state("ask", { command })).error ?? session.questions.at(-1).title
  assert.match(await prompt("git add -A && git commit -m x"), /All that has changed is reviewed/)
  assert.match(await prompt("git commit -am x"), /as they are, passed .* LEFT OUT .*: src\/new.js\./)
  assert.match(await prompt("git add src/new.js && git commit -m x && git push"), /LEFT OUT .*: src\/math.js\./)
  assert.match(await prompt("git push origin topic"), /NOT JUDGED: topic\./)
  assert.match(await prompt("git reset --hard"), /can discard work/)
  project.git("commit", "-qam", "Half")
  assert.match(await prompt("git push"), /UNREVIEWED: src\/math.js/)
})

test("an unreviewed edit that is only in the index or in HEAD is named before a commit and push", async () => {
  const { project, session } = opened()
  const before = project.read("src/other.js")
  await session.sh(script("src/other.js", "changed"))
  project.git("add", "-A")
  project.write("src/other.js", before)
  session.answer = person
  for (const settle of ["status", "commit -m Staged"]) {
    project.git(...settle.split(" "))
    await session.state("ask", { command: "git commit -m 'Fix a request' && git push" })
    assert.match(session.questions.at(-1).title, /UNREVIEWED: src\/other.js/)
  }
})

test("an earlier run is undone by its id, but not under a later one, and is then not remembered as done", async () => {
  const { project, session } = opened()
  await session.say("Add subtract")
  await session.follow(await session.triage())
  const { id: run_id } = project.run()
  await session.say("Add more")
  await session.triage("Add more", ["src/other.js"])
  await session.say("Undo the earlier one")
  assert.match((await session.state("undo", { run_id })).error, /later run is under way/)
  await session.state("reset")
  await session.state("undo", { run_id })
  assert.equal(project.read("src/math.js"), ADD)
  assert.match(project.pawl("memory"), /Undone, in whole or part: Add subtract/)
})

test("a command's edit is on record though its host or its OpenCode dies meanwhile", async () => {
  const { project, session } = opened()
  const dying = async () => {
    project.write("a.js", "1")
    await session.killHost()
  }
  assert.match(await session.use("bash", { command: "make" }, dying), /ran: a.js/)
  await session.core.before(session.caller, "last", "bash", { command: "make" })
  project.write("b.js", "1")
  await session.close()
  await new Session(project).say("Hello")
  assert.deepEqual(JSON.parse(project.pawl("status", "--json")).unreviewed_edits, ["a.js", "b.js"])
})

test("a commit and a push each need a person's yes, to a prompt that names what is unreviewed", async () => {
  const { project, session } = opened()
  const remote = freshFolder()
  project.git("init", "--quiet", "--bare", remote)
  project.git("remote", "add", "origin", remote)
  await session.say("Add subtract")
  await session.follow(await session.triage())
  await session.sh(script("src/other.js", "changed"))
  const commit = `git add -A && git commit -qm "$(cat <<'EOF'\nAdd subtract\nEOF\n)"`

  session.answer = auto
  await refused(session.sh(commit), /asked first/)
  assert.match((await session.state("ask")).reason, /automatic/)
  await refused(session.sh(commit), /asked first/)
  await refused(session.sh(`${script("a.js", "1")} && git commit -am x`), /Run that by itself/)
  await refused(session.use("github_create_pull_request", {}), /asked first/)

  await session.say("Commit and push it")
  session.answer = person
  await withYes(session, commit)
  assert.match(session.questions.at(-1).title, /UNREVIEWED: src\/other.js\. Allow to run it/)
  assert.equal(project.git("log", "-1", "--format=%s"), "Add subtract")
  assert.equal(project.git("ls-remote", "origin"), "")
  await withYes(session, "git push -q origin main 2>&1 | tail -1")
  assert.match(session.questions.at(-1).title, /UNREVIEWED: src\/other.js\./)
  assert.match(project.git("ls-remote", "origin"), /refs\/heads\/main/)
})

test("a plan is undone with one command", async () => {
  const { project, session } = opened({ config: { approve: { plan: false, merge: false } } })
  const tasks = [task(), task({ id: "t2", deps: ["t1"] })]
  const coder = (agent) => agent.write("src/math.js", agent.task === "t1" ? GOOD : `${GOOD}// More\n`)
  await session.follow(await session.begin(tasks), { coder })
  assert.match(project.pawl("revert", "--all"), /Reverted t2.*\nReverted t1/)
  assert.equal(project.read("src/math.js"), ADD)
})

test("insights and the report count the orchestrator's spend, before triage and outside any run too", async () => {
  const { project, session } = opened()
  const spend = (usd) => session.spend(usd, 1000, "p/large")
  await session.say("What does add do?")
  spend(1)
  await session.say("Add subtract")
  spend(2)
  const adversary = (agent) => {
    agent.spend(4)
    return passes(agent)
  }
  await session.follow(await session.triage(), { adversary })
  spend(8)
  await session.say("Thanks")
  spend(16)
  await session.idle()
  const { usd, outside_runs, by_model } = JSON.parse(project.pawl("insights", "--json"))
  const own = by_model.find(({ agent }) => agent === "orchestrator")
  assert.deepEqual([usd, outside_runs.usd, own.name, own.usd], [31, 17, "p/large", 27])
  assert.match(project.pawl("report"), /for \$14.00\.\n\n- The orchestrator's share \(p\/large\): \$10.00/)
})
