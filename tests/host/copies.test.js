import assert from "node:assert/strict"
import { existsSync } from "node:fs"
import { test } from "node:test"
import { GOOD, until } from "../support/project.js"
import { begun, opened, passes, refused } from "../support/session.js"

const FILES = { ".gitignore": "node_modules\n", "package.json": '{"type":"module"}' }
const TRY = `import("./src/math.js").then((it) => console.log("got", it.subtract(5, 3)))`

for (const isolation of ["none", "worktree"]) {
  test(`with isolation ${isolation}, a reviewer tries anything on the change, and leaves no trace`, async () => {
    const { project, session, reply } = await begun({ files: FILES, config: { isolation, approve: { merge: false } } })
    project.write("node_modules/dep/index.js", "installed")
    const [before, places] = [project.gitState(), []]
    const adversary = async (agent) => {
      const where = async () => places.push((await agent.sh("pwd")).trim())
      await where()
      assert.match(await agent.sh(`cat > try.js <<'EOF'\n${TRY}\nEOF\nnode try.js`), /got 2/)
      await where()
      assert.equal(await agent.sh("git status --short; git log --format=%s main"), " M src/math.js\n?? try.js\nstart\n")
      assert.match(await agent.sh("git stash -q && node try.js"), /subtract is not a function/)
      for (const place of [project.dir, places[0]]) await agent.sh(`cd ${place} && echo 1 > ${place}/README.md`)
      assert.equal(await agent.sh("cat README.md node_modules/dep/index.js; rm -rf src node_modules"), "1\ninstalled")
      for (const command of ["git push", "npm publish", "kubectl apply -f x", "pawl approve", "rm -rf /opt/none"]) {
        await refused(agent.sh(command), /before the person|person's|would touch/)
      }
      await refused(agent.write("src/math.js", ""), /only reads/)
      await passes(agent)
    }
    await session.follow(reply, { adversary })
    assert.notEqual(places[0], places[1])
    assert.deepEqual([project.git("status", "--short"), project.read("src/math.js")], [" M src/math.js", GOOD])
    assert.deepEqual([project.gitState(), project.read("node_modules/dep/index.js")], [before, "installed"])
    project.pawl("verify")
    await until(() => !existsSync(places[1]))
  })
}

test("a planner's copy is its own, in a repository with no commit too, and goes when it returns", async () => {
  const { project, session } = opened({ commit: false, inside: "packages/a" })
  await session.say("Rewrite the codebase")
  await session.triage("Rewrite the codebase", [])
  const places = []
  for (const name of ["a", "b"]) {
    await session.dispatch("pawl-planner", "plan", async (planner) => {
      const [place, ...files] = (await planner.sh(`touch ${name}.txt; pwd; ls *.txt`)).trim().split("\n")
      assert.deepEqual([place.endsWith("packages/a"), files], [true, [`${name}.txt`]])
      places.push(place)
    })
  }
  assert.deepEqual([places.filter(existsSync), project.has("a.txt")], [[], false])
})

test("a planner whose run has ended gets no copy, and can only read", async () => {
  const { project, session } = await begun()
  await session.dispatch("pawl-planner", "plan", async (planner) => {
    project.pawl("abort")
    await refused(planner.sh("touch a.txt"), /no running task/)
    assert.match(await planner.sh("ls"), /README.md/)
  })
})

test("a virtual environment that is active leads into the copy, and no link leads out of it", async (context) => {
  const { project, session } = opened({ files: { ".gitignore": ".venv\n" } })
  project.write(".venv/bin/where", `#!/bin/sh\necho ${project.dir} $VIRTUAL_ENV\n`)
  project.sh(`chmod +x .venv/bin/where && ln -s ${project.path("README.md")} link.md`)
  const { PATH } = process.env
  Object.assign(process.env, { PATH: `${project.path(".venv/bin")}:${PATH}`, VIRTUAL_ENV: project.path(".venv") })
  context.after(() => Object.assign(process.env, { PATH }) && delete process.env.VIRTUAL_ENV)
  await session.say("Rewrite the codebase")
  await session.triage("Rewrite the codebase", [])
  await session.dispatch("pawl-planner", "plan", async (planner) => {
    const [copy, found] = (await planner.sh("pwd; where")).trim().split("\n")
    assert.equal(found, `${copy} ${copy}/.venv`)
    await refused(planner.sh("echo x >> link.md"), /would touch/)
  })
})
