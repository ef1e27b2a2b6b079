// The person's work outlives a coder's commands, a landing, a revert, an uninstall and a copy of the project.
import assert from "node:assert/strict"
import { chmodSync, statSync, utimesSync } from "node:fs"
import { test } from "node:test"
import { IN_WORKTREE, ONCE, work } from "../support/evidence.js"
import { freshFolder } from "../support/places.js"
import { ADD, GOOD, Project, task } from "../support/project.js"
import { begun, refused, writes } from "../support/session.js"

const MINE = {
  "src/math.js": `${ADD}// half a thought\n`,
  "src/notes.md": "an idea\n",
  ".env": "KEY=mine\n",
  "dev.db": "rows\0",
}
const modeOf = (project, path) => statSync(project.path(path)).mode & 0o777
const held = (project) => Object.fromEntries(Object.keys(MINE).map((path) => [path, project.read(path)]))

function busy(config = ONCE) {
  const project = new Project({ config, files: { ".gitignore": ".env\n*.db\n", ".env.example": "KEY=\n" } })
  for (const [path, text] of Object.entries(MINE)) project.write(path, text)
  chmodSync(project.path(".env"), 0o600)
  return project
}

const WIPE = `git show HEAD:src/math.js > src/math.js; echo KEY= > .env; node -e 'for (const it of ["src/notes.md", "dev.db"]) fs.rmSync(it)'`

test("a command that would plainly destroy it is refused, and the way back spares it", async () => {
  const project = busy()
  const { phase } = await work(project, async (coder) => {
    await coder.write("src/math.js", `${MINE["src/math.js"]}// wrong\n`)
    const commands = [
      "git restore src/math.js",
      "git checkout -- src",
      "git clean -fd src",
      "rm -r src",
      "rm dev.db",
      "cp .env.example .env",
    ]
    for (const command of commands) await refused(coder.sh(command), /work of the person's.*action "restore"/)
    await coder.sh("cp -n .env.example .env; cp src/other.js src/copy.js; git restore src/other.js")
    await coder.tool("pawl_review_gate", { action: "restore", task_id: "t1", files: ["src/math.js"] })
  })
  assert.deepEqual([phase, held(project)], ["done", MINE])
})

test("a loss that could not be foreseen is told to the coder, who can put it back", async () => {
  const project = busy()
  const { phase } = await work(project, async (coder) => {
    const [, call] = (await coder.sh(WIPE)).match(/Call pawl_review_gate (\{.*?\})/)
    await coder.tool("pawl_review_gate", JSON.parse(call))
    await coder.write("src/other.js", GOOD)
  })
  assert.deepEqual([phase, held(project), modeOf(project, ".env")], ["done", MINE, 0o600])
})

test("otherwise the run waits, and names the command that gives it back, which works after an abort too", async () => {
  for (const aborts of [false, true]) {
    const project = busy()
    const { next, session, attempts } = await work(project, (coder) => coder.sh(`${WIPE}; echo 1 >> src/other.js`))
    assert.match(next, /destroyed uncommitted work in .env, dev.db, src\/math.js, src\/notes.md.*`pawl restore t1`/)
    if (aborts) project.pawl("abort")
    project.pawl("restore", "t1")
    assert.deepEqual([attempts, held(project)], [0, MINE])
    await session.goOn({ coder: writes(GOOD, "src/other.js") })
    assert.equal(project.run().phase, aborts ? "aborted" : "done")
  }
})

test("an ignored file is given back after a write tool, an edited script, or a command in a tool's folder", async () => {
  const crowd = "mkdir -p data tmp; for it in $(seq 201); do echo > data/$it; done"
  const remove = (path) => (coder) => coder.sh(`node -e 'fs.rmSync("${path}")'; echo 1 >> src/other.js`)
  const writing =
    (...files) =>
    async (coder) => {
      for (const [path, text] of files) await coder.write(path, text)
    }
  for (const [path, coder] of [
    [".env", writing([".env", "KEY=\n"], ["src/math.js", GOOD])],
    [".env", writing(["src/setup.sh", "echo KEY= > .env\n"])],
    ["data/dev.db", remove("data/dev.db")],
    ["tmp/dev.db", remove("tmp/dev.db")],
  ]) {
    const files = { ".gitignore": ".env\ndata\ntmp\n", "src/setup.sh": "true\n" }
    const project = new Project({ config: { ...ONCE, checks: { test: "sh src/setup.sh" } }, files })
    project.sh(`${crowd}; echo KEY=mine > ${path}`)
    assert.match((await work(project, coder, { files: ["."] })).next, /destroyed uncommitted work/, path)
    project.pawl("restore", "t1")
    assert.equal(project.read(path), "KEY=mine\n")
  }
})

test("what a build or a test suite makes again is no work of the person's", async () => {
  const made = ["lib/a.js.map", "src/a.o", "test.db"]
  const project = new Project({ config: ONCE, files: { ".gitignore": [...made, "app"].join("\n") } })
  for (const path of made) project.write(path, "old\0")
  project.sh("cp /bin/true app")
  assert.equal(
    (await work(project, (coder) => coder.sh(`rm app ${made.join(" ")}; echo 1 >> src/other.js`))).phase,
    "done",
  )
})

test("an untracked file with a report's name is put back", async () => {
  const project = new Project({ config: ONCE })
  project.write("results.xml", "mine\n")
  await work(project, (coder) => coder.sh(`node -e 'fs.rmSync("results.xml")'; echo 1 >> src/other.js`))
  assert.equal(project.read("results.xml"), "mine\n")
})

test("so is one outside the task's files, by the command that the wait names", async () => {
  const project = new Project({ config: ONCE })
  project.write("notes.md", "mine\n")
  const { next, attempts } = await work(project, (coder) => coder.sh(`node -e 'fs.rmSync("notes.md")'`))
  assert.match(next, /`pawl restore t1`/)
  project.pawl("restore", "t1")
  assert.deepEqual([project.read("notes.md"), attempts], ["mine\n", 0])
})

test("what the person saved during an earlier task stays theirs, though it was reviewed with it", async () => {
  const project = new Project({ config: ONCE })
  const saves = [() => project.write("src/notes.md", "mine\n")]
  await work(project, writes(GOOD), { meanwhile: () => saves.pop()?.() })
  const { next } = await work(project, (coder) => coder.sh(`node -e 'fs.rmSync("src/notes.md")'`))
  assert.match(next, /destroyed uncommitted work in src\/notes.md/)
})

test("a file that lands under a new name keeps its line ends and mode", async () => {
  const project = new Project({
    config: IN_WORKTREE,
    files: { ".gitattributes": "* text=auto\n", "src/a.txt": "one\r\n" },
  })
  chmodSync(project.path("src/a.txt"), 0o600)
  utimesSync(project.path("src/a.txt"), 1, 1)
  await work(project, (coder) => coder.sh("mv src/a.txt src/b.txt; echo two >> src/b.txt"))
  assert.deepEqual([project.read("src/b.txt"), modeOf(project, "src/b.txt")], ["one\r\ntwo\r\n", 0o600])
})

test("a line that the person saves in the task's file while the checks run is not reverted", async () => {
  const once = freshFolder()
  const check = `mkdir ${once}/saved && echo '// my idea' >> src/math.js; true`
  const project = new Project({ config: { ...ONCE, checks: { test: check } } })
  assert.equal((await work(project, writes(GOOD))).phase, "done")
  project.fails(["revert"], /your own edits would be lost in: src\/math.js/)
})

test("editing, moving and adding to the person's lines is no loss", async () => {
  const command =
    "sed -i 's/half a/a whole/' src/math.js; mv src/notes.md src/ideas.md; echo MORE=1 >> .env; echo more >> dev.db"
  assert.equal((await work(busy(), (coder) => coder.sh(command))).phase, "done")
})

test("a worktree's command that wipes the person's lines does not land", async () => {
  const project = busy(IN_WORKTREE)
  const { next } = await work(project, (coder) => coder.sh("echo 1 > src/math.js"))
  assert.match(next, /destroyed uncommitted work in src\/math.js/)
  assert.deepEqual(held(project), MINE)
})

test("revert spares what the person saved in the task's files, and refuses where they built on it", async () => {
  const project = new Project({ config: ONCE })
  await work(project, async (coder) => {
    await coder.write("src/math.js", GOOD)
    project.write("src/notes.md", "mine\n")
  })
  project.pawl("revert")
  assert.deepEqual([project.read("src/math.js"), project.read("src/notes.md")], [ADD, "mine\n"])
  await work(project, writes(GOOD), { meanwhile: () => project.write("src/math.js", `${GOOD}// mine\n`) })
  project.fails(["revert"], /your own edits would be lost in: src\/math.js/)
})

for (const [where, config] of Object.entries({ "in place": ONCE, "from a worktree": IN_WORKTREE })) {
  test(`line ends, modes and lines that a filter drops outlive a change ${where}, and its revert`, async () => {
    const files = {
      ".gitattributes": "*.txt text=auto\n*.cfg filter=local\n",
      "src/a.txt": "one\r\ntwo\r\n",
      "src/a.cfg": "one\ntwo\n",
      "src/gone.txt": "a\r\n",
    }
    const project = new Project({ config, files })
    project.git("config", "filter.local.clean", "sed /@local/d")
    project.write("src/a.cfg", "one\nmine @local\ntwo\n")
    chmodSync(project.path("src/a.txt"), 0o600)
    const state = () => [project.read("src/a.txt"), project.read("src/a.cfg"), modeOf(project, "src/a.txt")]
    assert.equal((await work(project, (coder) => coder.sh("sed -i s/two/2/ src/a.*; rm src/gone.txt"))).phase, "done")
    assert.deepEqual(state(), ["one\r\n2\r\n", "one\nmine @local\n2\n", 0o600])
    project.pawl("revert")
    assert.deepEqual(
      [...state(), project.read("src/gone.txt")],
      ["one\r\ntwo\r\n", "one\nmine @local\ntwo\n", 0o600, "a\r\n"],
    )
  })
}

test("revert keeps a mode that the person has set since the task", async () => {
  const project = new Project({ config: ONCE, files: { ".gitattributes": "* text=auto\n", "src/a.txt": "one\r\n" } })
  await work(project, (coder) => coder.sh("echo two >> src/a.txt"))
  chmodSync(project.path("src/a.txt"), 0o600)
  project.pawl("revert")
  assert.deepEqual([project.read("src/a.txt"), modeOf(project, "src/a.txt")], ["one\r\n", 0o600])
})

test("a landing writes over no ignored file or folder", async () => {
  for (const [mine, theirs] of [
    ["src/out/a.db", "src/out"],
    ["src/a.db", "src/a.db/b.js"],
  ]) {
    const project = new Project({ config: IN_WORKTREE, files: { ".gitignore": "*.db\n" } })
    const coder = (agent) => agent.sh(`: > .gitignore; mkdir -p $(dirname ${theirs}); echo 1 > ${theirs}`)
    const { next } = await work(project, coder, { files: ["."], meanwhile: () => project.write(mine, "mine\n") })
    assert.match(next, /is an ignored file that would be overwritten/)
    assert.equal(project.read(mine), "mine\n")
  }
})

test("uninstall waits for a coder in a worktree, and then keeps its work on a ref", async () => {
  const { project, session } = await begun({ config: IN_WORKTREE })
  await session.code(async (coder) => {
    await coder.write("src/math.js", GOOD)
    project.fails(["uninstall", "--yes"], /at work in its worktrees/)
  })
  const [name] = project.pawl("uninstall", "--yes").match(/refs\/pawl\/\S+/)
  assert.equal(`${project.git("show", `${name}:src/math.js`)}\n`, GOOD)
})

test("a copy of the project leaves the original's worktrees alone", async () => {
  const { project, session } = await begun({ config: IN_WORKTREE, tasks: [task()] })
  const reply = await session.code(async (coder) => {
    await coder.write("src/math.js", GOOD)
    for (const args of [["abort"], ["uninstall", "--yes"]]) {
      const cwd = freshFolder("copy")
      project.sh(`cp -a . ${cwd}`)
      assert.equal(project.try(args, { cwd }).status, 0)
    }
    assert.equal(await coder.read("src/math.js"), GOOD)
  })
  await session.follow(reply)
  assert.equal(project.read("src/math.js"), GOOD)
})
