import assert from "node:assert/strict"
import { rmSync } from "node:fs"
import { delimiter, dirname } from "node:path"
import { test } from "node:test"
import { dashboard } from "../support/browser.js"
import { goOffline, goOnline } from "../support/embeddings.js"
import { lead, passing, write } from "../support/model.js"
import { OpenCode, VERSIONS } from "../support/opencode.js"
import { fileOf, PAIR, textOf } from "../support/parallel.js"
import { opencodeBinary } from "../support/places.js"
import { until } from "../support/project.js"
import { Window } from "../support/window.js"

for (const version of VERSIONS) {
  test(`OpenCode ${version}: prompts name the plan and the diff, calls have titles, and a slow check shows progress`, async (context) => {
    const scripts = {
      async *pawl() {
        return yield* lead(PAIR)
      },
      async *coder({ task }) {
        yield write(fileOf(task), textOf(task))
      },
      adversary: passing,
    }
    const opencode = await OpenCode.with(version, scripts, {
      config: { checks: { slow: { run: "sleep 6", paths: ["src/a.js"] } } },
    })
    const window = await Window.open(opencode, context)
    const events = await window.listen(context)
    const saying = window.say("Add a and b")
    const nameOf = async () => JSON.parse(await window.answer("once"))[version === 1 ? "permission" : "action"]
    assert.match(await nameOf(), /^pawl_approve: The plan .*\na \(cheap\): Add a \[src\/a.js\]/)
    await until(() => events.text.includes("Running `sleep 6`: 5 s"))
    assert.match(await nameOf(), /^pawl_approve: The result .*\na: Add a \[src\/a.js \(\+1 -0\)\]/)
    await saying
    assert.match(events.text, /"title":"Pawl plan next: done"/)
    assert.doesNotMatch((await window.call("GET", `/session/${window.id}`)).title, /Running/)
    const { page, isClean } = await dashboard(context, opencode.project)
    await page.getByText("2 of 2", { exact: true }).waitFor()
    assert.match(await page.getByLabel("results by model").textContent(), /scripted\/cheapcoder2100% of 20\$0\.01/)
    isClean()
  })

  test(`OpenCode ${version}: doctor passes a sound project, and gives a fix for each fault`, async () => {
    goOnline()
    const { project, env } = await OpenCode.with(version, {})
    const doctor = (more) => {
      const { status, stdout } = project.try(["doctor", "--json"], {
        env: { ...env, PATH: dirname(opencodeBinary(version)) + delimiter + env.PATH, ...more },
      })
      const failed = JSON.parse(stdout).checks.filter(({ ok }) => !ok)
      assert.ok(failed.every(({ fix }) => fix) && status === Math.sign(failed.length))
      return failed.map(({ name, detail }) => `${name}: ${detail}`).join("\n")
    }
    assert.equal(doctor(), "")
    goOffline()
    project.configure({ models: { smart: "scripted/none" }, checks: { red: "echo no; false" } })
    project.write(".opencode/plugins/pawl.js", `throw 1\n${project.read(".opencode/plugins/pawl.js")}`)
    project.sh("rm -f .pawl/pawl.db*")
    project.write(".pawl/pawl.db", "damaged ".repeat(1000))
    rmSync(project.path(".opencode/agents/pawl.md"))
    const faults =
      /^database: .*damaged.*\nfiles: .*pawl.md is missing\nplugin: .*did not load.*\nmodels: .*scripted\/none\ncheck red: .*no\n+embeddings: /
    assert.match(doctor({ HF_HUB_OFFLINE: "1" }), faults)
  })
}
