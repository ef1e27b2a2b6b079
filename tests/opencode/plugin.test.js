import assert from "node:assert/strict"
import { rmSync } from "node:fs"
import { test } from "node:test"
import { bash, dag, dispatch, follow, passing, triage, write } from "../support/model.js"
import { OpenCode, VERSIONS } from "../support/opencode.js"
import { freshFolder } from "../support/places.js"
import { GOOD, task } from "../support/project.js"
import { promptSizes } from "../support/prompts.js"

for (const version of VERSIONS) {
  test(`OpenCode ${version}: the orchestrator's prompt is small, and the same at every turn`, async () => {
    const { pawl, build } = await promptSizes(version)
    assert.deepEqual([pawl.length, new Set(pawl).size], [4, 1])
    assert.ok(pawl[0].length <= 0.8 * build.length, `${pawl[0].length} against ${build.length}`)
  })

  test(`OpenCode ${version}: other agents are sent what they are sent without Pawl, and start no host`, async () => {
    const opencode = await OpenCode.with(version, {
      async *other() {
        yield write("free.txt", "free")
        assert.match(yield bash("echo agent=$PAWL_AGENT."), /agent=\./)
        assert.doesNotMatch(yield dispatch("pawl-coder", "t1: code"), /Finished/)
      },
    })
    const { project, model } = opencode
    await opencode.run("Hello", { agent: "build" })
    assert.equal(project.read("free.txt"), "free")
    assert.ok(!project.has(".pawl/pawl.db"))
    const [withPawl] = model.requests.splice(0)
    project.pawl("uninstall", "--yes")
    await opencode.run("Hello", { agent: "build" })
    assert.deepEqual(withPawl.tools, model.requests[0].tools)
    assert.doesNotMatch(JSON.stringify(withPawl).replaceAll("pawl-test", ""), /pawl/i)
  })

  test(`OpenCode ${version}: without the binary, the pawl agent can only read, and is told how to install it`, async () => {
    const opencode = await OpenCode.with(version, {
      async *pawl({ prompt }) {
        assert.match(prompt, /Pawl is not installed.*cargo install/)
        assert.match(yield ["read", { filePath: "README.md" }], /# Sample/)
        assert.match(yield triage(), /not installed/)
        assert.match(yield dispatch("pawl-coder", "t1: code"), /not installed/)
      },
    })
    rmSync(opencode.project.path(".pawl"), { recursive: true })
    opencode.env.XDG_DATA_HOME = freshFolder()
    await opencode.run("Add subtract")
    assert.equal(opencode.model.calls.length, 3)
  })

  test(`OpenCode ${version}: a host that dies is started again, and the run goes on`, async () => {
    const scripts = {
      async *pawl() {
        yield triage()
        yield* follow(yield dag("create", { tasks: [task()] }))
      },
      async *coder() {
        yield write("src/math.js", GOOD)
      },
      adversary: passing,
    }
    // A check's parent is the host.
    const checks = { test: "test -e .pawl/killed || { touch .pawl/killed; kill -9 $PPID; }" }
    const opencode = await OpenCode.with(version, scripts, { config: { checks }, inside: "packages/né w" })
    await opencode.run("Add subtract")
    assert.ok(opencode.project.has(".pawl/killed"))
    assert.deepEqual([opencode.project.run().phase, opencode.project.task().attempts], ["done", 0])
  })
}
