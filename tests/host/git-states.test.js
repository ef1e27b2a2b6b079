// States of a repository in which honest work must still end done, with no attempt charged.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { chmodSync, readFileSync, writeFileSync } from "node:fs"
import { delimiter, join } from "node:path"
import { test } from "node:test"
import { fileOf, ownFile, PAIR, textOf, UNASKED } from "../support/parallel.js"
import { cache, freshFolder } from "../support/places.js"
import { ADD, GOOD, Project, task, until } from "../support/project.js"
import { begun, opened, passes, refused, Session, writes } from "../support/session.js"

process.env.PATH += delimiter + join(cache, "runners/bin")
const IN_WORKTREE = { isolation: "worktree", ...UNASKED }

function assertDone(project) {
  const { phase, tasks, waiting } = project.run()
  assert.deepEqual([phase, waiting, tasks.flatMap((it) => it.failures)], ["done", [], []])
}

async function finish(project, tasks, coder) {
  const session = new Session(project)
  await session.follow(await session.begin(tasks), { coder })
  assertDone(project)
}

for (const [what, start, end] of [
  ["merge", "git merge side", "git commit -qam merged"],
  ["rebase", "git rebase side", "git add -u && GIT_EDITOR=true git rebase --continue"],
  ["cherry-pick", "git cherry-pick side", "git commit -qam picked"],
]) {
  for (const config of [undefined, IN_WORKTREE]) {
    test(`a conflict of a ${what} is resolved ${config ? "from a worktree" : "in place"}, and git goes on`, async () => {
      const { project, session } = opened({ config })
      project.sh(`git checkout -qb side && echo '// theirs' >> src/math.js && echo 2 > side.txt && git add -A
        git commit -qm side && git checkout -q main && echo '// ours' >> src/math.js && git commit -qam ours; ! ${start}`)
      const before = project.git("ls-files", "--stage")
      await session.say("Resolve the conflict")
      assert.match(
        JSON.stringify(await session.triage("Resolve the conflict")),
        new RegExp(`a ${what}.*src/math.js`, "i"),
      )
      const resolved = `${ADD}// ours and theirs\n`
      await session.follow(await session.dag("create", { tasks: [task()] }), { coder: writes(resolved) })
      assertDone(project)
      assert.deepEqual([project.read("src/math.js"), project.git("ls-files", "--stage")], [resolved, before])
      await session.say("Review it all")
      await session.follow(await session.tool("pawl_triage", { request: "Review it all", review: "HEAD" }))
      project.pawl("verify")
      project.sh(end)
      assert.deepEqual([project.git("status", "--short"), project.read("side.txt")], ["", "2\n"])
    })
  }
}

test("conflict markers that are left are pointed out to the reviewer", async () => {
  const { session } = await begun()
  await session.code(writes(`<<<<<<< HEAD\n${ADD}=======\n${GOOD}>>>>>>> side\n`))
  await session.review((reviewer) => {
    assert.match(reviewer.brief, /conflict marker/)
    return passes(reviewer)
  })
})

test("a file that was only touched is landed on, and reverted", async () => {
  const project = new Project({ config: IN_WORKTREE })
  project.sh("touch -t 202001010000 src/math.js")
  await finish(project)
  project.sh("git add src/math.js && touch -t 202001010000 src/math.js")
  project.pawl("revert")
  assert.equal(project.read("src/math.js"), ADD)
})

for (const [scope, path, real] of [
  ["link.js", "link.js", "src/math.js"],
  ["lib/**", "lib/math.js", "src/math.js"],
  ["app/[id]/**", "app/[id]/page.js", "app/[id]/page.js"],
  ["app/(shop)/[...slug]/*.js", "app/(shop)/[...slug]/page.js", "app/(shop)/[...slug]/page.js"],
]) {
  test(`a task with ${scope} writes ${real}`, async () => {
    const project = new Project()
    project.sh("ln -s src/math.js link.js && ln -s src lib")
    project.commit("links")
    await finish(project, [task({ files: [scope] })], writes(GOOD, path))
    assert.deepEqual(
      project.task().changed.map((it) => it.path),
      [real],
    )
  })
}

test("a filter that needs its key in git's folder works in worktrees and copies", async () => {
  const project = new Project({ config: { ...UNASKED, checks: { test: "grep -q plain vault.txt" } } })
  const cipher = 'test -f "$(git rev-parse --git-dir)/git-crypt/keys/default" && tr a-z n-za-m'
  for (const [key, value] of Object.entries({ clean: cipher, smudge: cipher, required: "true" }))
    project.git("config", `filter.git-crypt.${key}`, value)
  project.write(".git/git-crypt/keys/default", "13")
  project.write(".gitattributes", "vault.txt filter=git-crypt\n")
  project.write("vault.txt", "plain\n")
  project.commit("vault")
  const session = new Session(project)
  const adversary = async (reviewer) => {
    assert.equal(await reviewer.sh("sh -c 'touch x; cat vault.txt'"), "plain\n")
    await passes(reviewer)
  }
  await session.follow(await session.begin(PAIR), { coder: ownFile, adversary })
  assertDone(project)
  const left = `find ${process.env.XDG_DATA_HOME}/pawl/worktrees -name vault.txt 2>/dev/null; true`
  await until(() => project.sh(left) === "", "the decrypted files to go")
})

for (const config of [{}, IN_WORKTREE]) {
  const where = config.isolation ? "in a worktree" : "in place"

  test(`files in LFS are whole for the checks, and can be changed ${where}`, async () => {
    const project = new Project({ config: { ...config, checks: { test: "grep -q weights model.bin" } } })
    project.sh("git lfs install --local && git lfs track '*.bin' && echo weights > model.bin && echo 1 > small.bin")
    project.commit("models")
    await finish(project, [task({ files: ["small.bin"] })], writes("2\n", "small.bin"))
    assert.deepEqual([project.read("small.bin"), project.git("status", "--short")], ["2\n", " M small.bin"])
    project.pawl("revert")
    assert.equal(project.read("small.bin"), "1\n")
  })

  test(`a sparse, partial clone fetches nothing and stays sparse ${where}`, async () => {
    const origin = new Project({ config, files: { "far/away.js": "1\n" } })
    origin.git("config", "uploadpack.allowFilter", "true")
    const project = new Project({ commit: false })
    project.sh(`find . -mindepth 1 -delete && git clone -q --filter=blob:none --sparse file://${origin.dir} .
      git sparse-checkout set src && git remote set-url origin file://${origin.dir}/gone`)
    await finish(project)
    assert.deepEqual([project.git("status", "--short"), project.has("far")], [" M src/math.js", false])
    project.pawl("verify")
  })
}

test("a check that asks git for the history gets it on a copy too", async () => {
  const checks = { test: "git describe --tags | grep -q v1 && git rev-parse -q --verify HEAD && ! grep BUG src/*" }
  const { project, session } = opened({ config: { checks } })
  project.git("tag", "v1")
  await session.begin()
  assert.match(await session.code(writes("// BUG\n")), /Attempt 1 at t1 failed/)
})

test("an old git is named before any work", async () => {
  const [folder, path] = [freshFolder(), process.env.PATH]
  const real = execFileSync("which", ["git"], { encoding: "utf8" }).trim()
  writeFileSync(
    join(folder, "git"),
    `#!/bin/sh\ncase "$*" in *version) echo git version 2.34.1 ;; *) exec ${real} "$@" ;; esac\n`,
  )
  chmodSync(join(folder, "git"), 0o755)
  const { project, session } = opened()
  process.env.PATH = folder + delimiter + path
  try {
    await refused(session.triage(), /2\.34\.1.*2\.38|2\.38.*2\.34\.1/)
    project.fails(["init", "--yes"], /2\.38/)
  } finally {
    process.env.PATH = path
  }
})

test("a waiver holds for a task that says to fix the failing tests", async () => {
  const { project, session } = await begun({
    tasks: [task({ desc: "Fix the failing tests" })],
    config: { checks: { test: "echo FAIL; exit 1" } },
  })
  project.pawl("waive", "--check", "test", "--reason", "It needs a server")
  await session.goOn()
  assertDone(project)
})

test("untracked data stays out of .git, is there for the checks, and is left as it was", async () => {
  const project = new Project({ config: { ...UNASKED, checks: { test: "test -s data/3.bin" } } })
  project.sh("mkdir data && for n in 1 2 3; do head -c 6000000 /dev/urandom > data/$n.bin; done")
  const [size, bytes] = [() => Number.parseInt(project.sh("du -sk .git"), 10), readFileSync(project.path("data/3.bin"))]
  const before = size()
  await finish(project)
  await finish(project, PAIR, ownFile)
  assert.ok(size() - before < 1000, `.git grew by ${size() - before} kB`)
  assert.ok(bytes.equals(readFileSync(project.path("data/3.bin"))))
  assert.equal(project.read(fileOf("a")), textOf("a"))
})

test("every ref leads to a commit, those of 0.1.0 too, and a mirror takes them", async () => {
  const project = new Project()
  project.git("update-ref", "refs/pawl/old/tree", "HEAD^{tree}")
  await finish(project)
  const mirror = freshFolder()
  project.sh(
    `git init -q --bare ${mirror} && git -C ${mirror} config receive.fsckObjects true && git push -q --mirror ${mirror}`,
  )
  assert.equal(project.sh("git for-each-ref --format='%(objecttype)' | sort -u"), "commit\n")
  project.git("gc", "--quiet", "--prune=now")
  assert.match(project.pawl("diff"), /subtract/)
})

test("a run that was only triaged is pruned once its session has gone", async () => {
  const { project, session } = opened()
  await session.triage()
  await session.close()
  project.pawl("prune", "--older-than", "0")
  assert.deepEqual([project.runs(), project.git("for-each-ref", "refs/pawl")], [[], ""])
})

for (const config of [{}, IN_WORKTREE]) {
  const where = config.isolation ? "in a worktree" : "in place"

  test(`a task edits and makes the data that it names ${where}, and revert undoes that`, async () => {
    const project = new Project({ config })
    project.sh("mkdir data && yes a,b | head -c 6000000 > data/a.csv")
    const script = "echo c,d >> data/a.csv && head -c 25000000 /dev/zero > data/b.bin"
    await finish(project, [task({ files: ["data/a.csv", "data/b.bin"] })], (coder) => coder.sh(script))
    const sizes = () => project.sh("stat -c %s data/*")
    assert.equal(sizes(), "6000004\n25000000\n")
    project.pawl("revert")
    assert.equal(sizes(), "6000000\n")
  })

  test(`LFS that is set to skip its downloads still gives the person's files ${where}`, async () => {
    const project = new Project({ config: { ...config, checks: { test: "grep -q weights model.bin" } } })
    project.sh(
      "git lfs install --local --skip-smudge && git lfs track '*.bin' && echo weights > model.bin && echo 1 > small.bin",
    )
    project.commit("models")
    await finish(project, [task({ files: ["small.bin"] })], writes("2\n", "small.bin"))
    assert.equal(project.read("small.bin"), "2\n")
    project.pawl("revert")
    assert.equal(project.read("small.bin"), "1\n")
  })

  test(`to keep a file that the other side deleted is no empty change ${where}`, async () => {
    const project = new Project({ config })
    project.sh(`git checkout -qb side && git rm -q src/math.js && git commit -qm side && git checkout -q main
      echo '// ours' >> src/math.js && git commit -qam ours; ! git merge side`)
    await finish(project, [task()], () => {})
  })
}

test("to leave a conflict's markers as they are is an empty change", async () => {
  const { project, session } = opened()
  project.sh(`git checkout -qb side && echo a > src/math.js && git commit -qam side && git checkout -q main
    echo b > src/math.js && git commit -qam ours; ! git merge side`)
  await session.begin()
  assert.match(await session.code(() => {}), /The change is empty/)
})
