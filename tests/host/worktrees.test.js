// Worktrees behave like the project, and are kept from run to run.
import assert from "node:assert/strict"
import { once } from "node:events"
import { existsSync, readFileSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import { test } from "node:test"
import { ownFile, PAIR, UNASKED } from "../support/parallel.js"
import { freshFolder } from "../support/places.js"
import { ADD, BAD, GOOD, until } from "../support/project.js"
import { begun, opened, writes } from "../support/session.js"

const ONE = { isolation: "worktree", ...UNASKED }
const failures = (project) => project.run().tasks.flatMap((it) => it.failures)

test("no worktree lies below a dot-folder, though Pawl's data does", async () => {
  const data = process.env.XDG_DATA_HOME
  process.env.XDG_DATA_HOME = join(freshFolder(), ".local/share")
  try {
    const checks = { test: "! pwd -P | grep -F /." }
    const { project, session, reply } = await begun({ tasks: PAIR, config: { ...UNASKED, checks } })
    await session.follow(reply, { coder: ownFile })
    assert.deepEqual([project.run().phase, failures(project)], ["done", []])
    project.pawl("uninstall", "--yes")
  } finally {
    process.env.XDG_DATA_HOME = data
  }
})

test("checks that bind one port, and fail side by side, cost no attempt", async () => {
  const probe = createServer().listen(0, "127.0.0.1")
  await once(probe, "listening")
  const serve = `const server = require("net").createServer().listen(${probe.address().port}, "127.0.0.1", () => setTimeout(() => server.close(), 1500))`
  await once(probe.close(), "close")
  const config = { ...UNASKED, checks: { test: "node serve.cjs" } }
  const { project, session, reply } = await begun({ tasks: PAIR, config, files: { "serve.cjs": serve } })
  await session.follow(reply, { coder: ownFile })
  assert.deepEqual([project.run().phase, failures(project)], ["done", []])
})

test("the next run gets the same worktree with its build cache, and nothing else of the last", async () => {
  const { project, session, reply } = await begun({
    config: ONE,
    files: { ".gitignore": "target\n.env\ndist\n", ".env": "A=1\n" },
  })
  let first
  const coder = async (agent) => {
    const tag = "Signature: 8a477f597d28d172789f06886806bc55"
    first = await agent.sh(`mkdir target dist && echo '${tag}' > target/CACHEDIR.TAG && touch dist/old && pwd`)
    await agent.write("src/math.js", GOOD)
  }
  await session.follow(reply, { coder })
  assert.equal(project.git("worktree", "list").split("\n").length, 1)
  project.pawl("revert")
  project.write(".env", "A=2\n")
  await session.begin()
  await session.code(async (agent) => {
    assert.equal(
      await agent.sh("pwd; ls target; ls -d dist 2>/dev/null; cat .env src/math.js"),
      `${first}CACHEDIR.TAG\nA=2\n${ADD}`,
    )
  })
  project.pawl("abort")
  project.pawl("prune", "--older-than", "0")
  assert.ok(!existsSync(join(first.trim(), "..")))
})

test("worktrees are set up while the plan waits, and again only if the files have changed since", async () => {
  for (const [edit, setups] of [
    [false, 2],
    [true, 4],
  ]) {
    const log = join(freshFolder(), "log")
    const count = () => (existsSync(log) ? readFileSync(log, "utf8").length : 0)
    const { project, session } = await begun({ tasks: PAIR, config: { worktree: { setup: `echo >> ${log}` } } })
    await until(() => count() === 2)
    if (edit) project.write("README.md", "Edited\n")
    project.pawl("approve")
    await session.say("Go on")
    const coder = async (agent) => {
      assert.equal(await agent.sh("cat README.md"), project.read("README.md"))
      await ownFile(agent)
    }
    await Promise.all(PAIR.map(({ id }) => session.code(coder, id)))
    assert.deepEqual([count(), failures(project)], [setups, []])
  }
})

test("the copy for a red check links to ignored data, and does not copy it", async () => {
  const log = join(freshFolder(), "log")
  const checks = { test: `stat -L -c %i data/set.bin >> ${log} && ! grep BUG src/*` }
  const { project, session } = opened({ config: { checks }, files: { ".gitignore": "data\n" } })
  project.sh("mkdir data && truncate -s 300M data/set.bin && sleep 1")
  await session.begin()
  assert.match(await session.code(writes(BAD)), /Attempt 1 at t1 failed/)
  const inodes = readFileSync(log, "utf8").trim().split("\n")
  assert.ok(inodes.length > 1 && new Set(inodes).size === 1, inodes.join())
})

test("a kept worktree follows the person's sparse checkout and their environment", async () => {
  const files = { ".gitignore": "env\n", "far/a.js": "", "env/CACHEDIR.TAG": "", "env/old.py": "" }
  const { project, session } = opened({ config: ONE, files })
  for (const [change, listed] of [
    ["git sparse-checkout set src", "env/old.py\n"],
    ["mv env/old.py env/new.py", "env/new.py\n"],
    ["git sparse-checkout disable", "env/new.py\nfar/a.js\n"],
  ]) {
    project.sh(change)
    const coder = async (agent) => {
      assert.equal(await agent.sh("ls env/*.py far/* 2>/dev/null"), listed)
      await agent.write("src/math.js", `// ${change}\n`)
    }
    await session.follow(await session.begin(), { coder })
    assert.equal(project.run().phase, "done")
  }
})
