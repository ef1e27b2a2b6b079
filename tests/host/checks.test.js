import assert from "node:assert/strict"
import { test } from "node:test"
import { BAD, GOOD, isAlive, task, until } from "../support/project.js"
import { begun, opened, Session, writes } from "../support/session.js"

/** A check that notes each of its runs in the project, though not those on a copy. */
const noted = (name, then = "true") => `test -d .pawl && echo ${name} >> .pawl/ran; ${then}`
const ran = (project) => project.read(".pawl/ran").trim().split("\n")

test("checks run by path, in their folder, or at the end", async () => {
  const checks = {
    docs: { run: noted("docs"), paths: ["**/*.md"] },
    unit: { run: "test -f math.js && echo unit >> ../.pawl/ran", cwd: "src", paths: ["src"] },
    browser: { run: noted("browser"), when: "end" },
  }
  const tasks = [task(), task({ id: "t2", files: ["README.md"], deps: ["t1"] })]
  const { project, session, reply } = await begun({
    tasks,
    config: { checks, isolation: "none", approve: { plan: false } },
  })
  await session.follow(reply, {
    coder: (coder) => coder.write(coder.task === "t1" ? "src/math.js" : "README.md", GOOD),
  })
  assert.deepEqual([project.run().phase, ran(project)], ["done", ["unit", "docs", "unit", "browser"]])
})

test("the first failure stops the rest, and a tree that passed is not checked again", async () => {
  const checks = { lint: noted("lint"), test: noted("test", "! grep BUG src/math.js"), last: noted("last") }
  const { project, session } = await begun({ config: { checks } })
  await session.code(writes(BAD))
  assert.deepEqual(ran(project), ["lint", "test", "test"])
  await session.follow(await session.code())
  assert.deepEqual(ran(project).slice(3), ["lint", "test", "last"])
})

test("an exclusive check waits for every other, and a running check delays no other call", async () => {
  const run = "test -d .pawl || exit 0; touch .pawl/running; until test -e .pawl/go; do sleep 0.02; done"
  const { project, session } = await begun({ config: { checks: { test: { run, exclusive: true } } } })
  const coding = session.code()
  await until(() => project.has(".pawl/running"))
  assert.throws(() => project.sh("flock --shared --nonblock .pawl/checks.lock true"))
  assert.equal((await session.state("read")).phase, "executing")
  project.write(".pawl/go", "")
  assert.match(await coding, /test passed/)
})

test("a check ends with a host that is killed", async () => {
  const checks = { test: "test -e .pawl/check || { echo $$ > .pawl/check; sleep 300; }" }
  const { project, session } = await begun({ config: { checks } })
  const coding = session.code()
  await until(() => project.has(".pawl/check") && project.read(".pawl/check"))
  await session.killHost()
  await until(() => !isAlive(project.read(".pawl/check")))
  await session.follow(await coding, { coder: assert.fail })
  assert.equal(project.run().phase, "done")
})

test("a check that was already red can be waived for the run, and still reads as red", async () => {
  const files = { ".gitignore": "node_modules\n", "node_modules/tool": "echo long broken; exit 1" }
  const { project, session, reply } = await begun({
    files,
    config: { checks: { old: "sh node_modules/tool", new: "true" } },
  })
  assert.match(await session.follow(reply), /already red without this work/)
  project.pawl("waive", "--reason", "Known")
  await session.goOn({ coder: assert.fail })
  assert.deepEqual([project.run().phase, project.task().attempts], ["done", 0])
  assert.deepEqual(
    project.task().checks.map(({ status }) => status),
    ["failed", "passed"],
  )
})

const strays = async (prepare, command, pattern, files) => {
  const { project, session } = opened({ files })
  project.sh(prepare)
  await session.begin()
  const before = project.gitState()
  assert.match(await session.code((coder) => coder.sh(`echo // >> src/math.js; ${command}`)), pattern)
  assert.deepEqual(project.gitState(), before)
  return project
}
const SUBMODULE = `git init -q ../sub$$; echo a > ../sub$$/a; git -C ../sub$$ add a; git -C ../sub$$ commit -qm a
  git -c protocol.file.allow=always submodule -q add "$PWD/../sub$$" sub; git commit -qm sub`

for (const [what, ...steps] of [
  [
    "an edit of the same size in the same second",
    "echo '# Sampla' > README.md; git add README.md",
    "echo '# Samplo' > README.md",
    /Stray.*README.md/,
  ],
  [
    "an assume-unchanged file",
    "git update-index --assume-unchanged README.md",
    "echo x >> README.md",
    /Stray.*README.md/,
  ],
  ["a skip-worktree file", "git update-index --skip-worktree README.md", "echo x >> README.md", /Stray.*README.md/],
  [
    "a tracked file that is ignored",
    "echo README.md > .gitignore",
    "echo x >> README.md",
    /Stray edits[^\n]*: README.md\./,
  ],
  ["an edit inside a submodule", SUBMODULE, "echo x >> sub/a", /Stray edits[^\n]*: sub\./],
  ["a nested repository with no commit", "git init -q nested; echo a > nested/a", "true", /t1 changed src\/math.js\./],
  ["a sparse checkout", "git sparse-checkout set --no-cone /src /pawl.json", "true", /t1 changed src\/math.js\./],
  [
    "line endings that git would refuse",
    "git config core.autocrlf true; git config core.safecrlf true",
    "true",
    /t1 changed/,
  ],
  ["a file name that is not UTF-8", "touch \"$(printf 'caf\\351')\"", "true", /t1 changed src\/math.js\./],
]) {
  test(`snapshots cope with ${what}`, () => strays(...steps))
}

test("a large untracked file stays out of .git", async () => {
  const project = await strays("head -c 30000000 /dev/urandom > data.bin", "true", /t1 changed src\/math.js\./)
  assert.ok(Number.parseInt(project.sh("du -sk .git"), 10) < 5000)
})

test("a file that git can't read is an error, never a stale tree", async () => {
  const { project, session } = await begun()
  const result = await session.code(async (coder) => {
    await coder.write("src/math.js", GOOD)
    project.sh(
      "echo '*.js filter=broken' > .git/info/attributes; git config filter.broken.clean false; git config filter.broken.required true",
    )
  })
  assert.match(result, /git \S+ failed[\s\S]*Stop and tell the person/)
  project.sh("rm .git/info/attributes")
  await session.goOn({ coder: assert.fail })
  assert.equal(project.run().phase, "done")
})

test("a conflict in another file holds no task up, and snapshots outlive git gc under no branch", async () => {
  const { project, session } = opened()
  project.sh("echo a > README.md; git stash -q; echo b > README.md; git commit -qam b; git stash pop -q || true")
  project.write("untracked.txt", "mine\n")
  await session.begin()
  await session.code()
  await session.close()
  project.git("gc", "--quiet", "--prune=now")
  const later = new Session(project)
  await later.follow(await later.state("resume"))
  assert.deepEqual([project.run().phase, project.git("branch", "--format=%(refname)")], ["done", "refs/heads/main"])
})

test("a stale build does not make the change's failure look old", async () => {
  const files = {
    ".gitignore": "made\n",
    Makefile: "test: made\n\t@! grep BUG made\nmade: src/math.js\n\t@cp src/math.js made\n",
  }
  const { session } = await begun({ files, config: { checks: { test: "make test" } } })
  assert.match(await session.code(writes(BAD)), /Attempt 1 at t1 failed/)
})
