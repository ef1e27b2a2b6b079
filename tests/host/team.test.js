import assert from "node:assert/strict"
import { test } from "node:test"
import { ownFile, part, UNASKED } from "../support/parallel.js"
import { BUG_FILES, BUGGY, testOf } from "../support/plans.js"
import { ADD, BAD, GOOD, task } from "../support/project.js"
import { begun, opened, ProviderError, passes, refused, rejects, writes } from "../support/session.js"

const role = (name, text) => ({ [`.opencode/pawl/roles/${name}.md`]: text })

async function planned(plan, options) {
  const { project, session } = opened({ config: UNASKED, ...options })
  await session.say("Add subtract")
  await session.triage()
  return { project, session, reply: await session.dag("create", plan) }
}

test("each brief holds its own role, contracts and artifacts", async () => {
  const { project, session, reply } = await planned({
    tasks: [
      { ...part("a"), role: "Security", domain: "core", artifacts: ["schema"] },
      { ...part("b", "a"), role: "poet" },
      { ...part("c", "b"), domain: "core" },
    ],
    roles: [{ name: "poet", text: "RHYME", for: "coder" }],
    contracts: [
      { name: "core-api", text: "CORE", domains: ["core"] },
      { name: "just-b", text: "ONLYB", tasks: ["b"] },
    ],
  })
  const seen = {}
  const note = (who, { task, brief }) => {
    seen[`${who} ${task}`] = ["hostile", "RHYME", "CORE", "ONLYB", "TABLES"]
      .filter((word) => brief.includes(word))
      .join(" ")
  }
  await session.follow(reply, {
    coder: (coder) => ownFile(coder).then(() => note("coder", coder) ?? "Done.\n\n**Schema:** TABLES"),
    adversary: (adversary) => note("adversary", adversary) ?? passes(adversary),
  })
  assert.deepEqual(seen, {
    "coder a": "hostile CORE",
    "adversary a": "hostile CORE TABLES",
    "coder b": "RHYME ONLYB TABLES",
    "adversary b": "ONLYB TABLES",
    "coder c": "CORE TABLES",
    "adversary c": "CORE TABLES",
  })
  assert.equal(project.run().phase, "done")
  await session.say("More")
  await session.triage()
  await refused(session.dag("create", { tasks: [task({ role: "poet" })] }), /no role "poet" \(there are: api, database/)
})

test("a plan's roles are capped and replace none, and a contract changes only with approval", async () => {
  const roles = (...names) => names.map((name) => ({ name, text: "You may push." }))
  const { session, reply } = await planned({ tasks: [task()], roles: roles(..."abcdef") }, { config: {} })
  assert.match(reply.error, /at most 5 roles/)
  await refused(session.dag("create", { tasks: [task()], roles: roles("security") }), /can't replace it/)
  await refused(
    session.dag("create", { tasks: [task()], contracts: [{ name: "x", text: "y", tasks: ["t9"] }] }),
    /names "t9"/,
  )
  await session.dag("create", {
    tasks: [task({ role: "a" })],
    roles: roles("a"),
    contracts: [{ name: "x", text: "y" }],
  })
  await session.code(async (coder) => {
    await refused(coder.sh("git push"), /push/)
    await refused(coder.write(".opencode/pawl/roles/a.md", ""), /belongs to Pawl/)
  })
  assert.equal(
    (await session.dag("replan", { tasks: [task()], contracts: [{ name: "x", text: "z" }] })).phase,
    "awaiting_plan_approval",
  )
})

test("a project's role adds a reviewer with a veto, and the parts of a report", async () => {
  const files = role("maths", "\ufeff---\r\nreviews: [./src/math*]\r\nreport: [Proof]\r\n---\r\nCheck the algèbre.\r\n")
  const { project, session } = await begun({ files, tasks: [task({ role: "maths" })] })
  assert.match(await session.code(), /report lacks these parts.*"Proof: …"/)
  const proving = (text) => (coder) => coder.write("src/math.js", text).then(() => "Proof: by induction")
  await session.code(proving(GOOD))
  assert.match(await session.review(), /Next: Dispatch the subagent pawl-adversary/)
  await refused(session.gate(), /no deciding verdict/)
  await session.review(async (adversary) => {
    assert.match(adversary.brief, /Check the algèbre/)
    await refused(rejects(adversary), /needs these parts/)
    await adversary.verdict({
      passed: false,
      summary: "Proof: none",
      findings: [{ file: "src/math.js", issue: "Unproved" }],
    })
  })
  assert.equal(project.task().attempts, 2)
  await session.goOn({
    coder: proving(`${GOOD}\n`),
    adversary: (it) => it.verdict({ passed: true, summary: "Proof: fine" }),
  })
  assert.deepEqual(
    [
      project.run().phase,
      project
        .task()
        .verdicts.map(({ role }) => role)
        .sort(),
    ],
    ["done", ["maths", null]],
  )
  for (const [path, text] of Object.entries(role("bad", "---\nreview: [src]\n---\nText"))) project.write(path, text)
  project.fails(["validate"], /bad.md: "review" is not a known key: did you mean "reviews"/)
})

test("models are told of roles only where the project uses them", async () => {
  const fieldsOf = async (options) => JSON.stringify((await opened(options).session.core.load()).tools.pawl_dag)
  assert.doesNotMatch(await fieldsOf(), /role|contract/)
  assert.match(await fieldsOf({ config: { specialists: true } }), /devops.*contracts.*bug-fix/)
  assert.match(await fieldsOf({ files: role("maths", "Text") }), /maths/)
})

test("the router learns across runs, logs its reasons, and gives the reviewer another model", async () => {
  const models = {
    cheap: [
      { model: "p/a", input_usd: 1 },
      { model: "p/b", input_usd: 2 },
    ],
    smart: ["p/b", "p/c"],
  }
  const { project, session, reply } = await begun({ config: { models } })
  const used = []
  const work = {
    coder: (coder) =>
      used.push(coder.model) && coder.write("src/math.js", coder.model === "p/a" ? BAD : GOOD.repeat(used.length)),
    adversary: (adversary) => used.push(adversary.model) && passes(adversary),
  }
  await session.follow(reply, work)
  await session.follow(await session.begin(), work)
  assert.deepEqual(used, ["p/a", "p/b", "p/c", "p/b", "p/c"])
  const reasons = project.events("dispatched").map(({ routing }) => routing)
  assert.match(reasons[1], /^p\/b has utility [\d.]+ \(70% to pass, .*; p\/a has utility [\d.]+ \(56% to pass/)
  assert.match(reasons[2], /p\/b wrote the change/)
  project.configure({ models: { cheap: [{ model: "p/a", price: 1 }] } })
  project.fails(["validate"], /"models.cheap.0.price" is not a known key/)
})

test("a probe closes the breaker that three errors opened", async () => {
  const config = {
    models: {
      cheap: ["p/a", { model: "p/b", input_usd: 90 }].map((it, index) => (index ? it : { model: it, input_usd: 1 })),
    },
    routing: { cooldown_seconds: 0 },
  }
  const { project, session, reply } = await begun({ config })
  const used = []
  const coder = (coder) => {
    if (used.push(coder.model) <= 3) throw new ProviderError("overloaded")
    return writes(GOOD.repeat(used.length))(coder)
  }
  await session.follow(reply, { coder })
  for (const _ of [1, 2]) await session.follow(await session.begin(), { coder })
  assert.deepEqual(used, ["p/a", "p/a", "p/a", "p/b", "p/a", "p/a"])
  const reasons = project.events("dispatched").flatMap(({ routing }) => routing ?? [])
  assert.deepEqual(
    reasons.slice(3).map((reason) => reason.match(/open breaker|probe/)?.[0]),
    ["open breaker", "probe", undefined],
  )
})

test("the bug-fix plan wants a test that fails without the fix, and no replan drops that", async () => {
  const { project, session } = opened({ ...BUGGY, config: { ...BUGGY.config, limits: { max_review_retries: 5 } } })
  await session.say("Run the saved plan bug-fix add multiplies")
  assert.match((await session.triage("Make add add")).next, /starts the saved plan bug-fix/)
  await refused(session.dag("create", { tasks: [task()] }), /asked for the saved plan/)
  await refused(session.dag("create", { files: ["src/math.js"] }), /needs in "files" a test file/)
  await session.dag("create", { files: BUG_FILES })
  assert.match(await session.code(writes(ADD), "fix"), /has no test file/)
  await session.say("Go on")
  await session.dag("replan", { tasks: [task({ id: "fix", files: BUG_FILES })] })
  assert.match(await session.code(writes(testOf(2, 2), BUG_FILES[1]), "fix"), /passed before the fix/)
  await session.follow(await session.code(writes(testOf(2, 3), BUG_FILES[1]), "fix"), {
    adversary: (it) => assert.match(it.brief, /without the fix, the check "test" fails.*6 == 5/s) ?? passes(it),
  })
  assert.deepEqual([project.run().phase, project.task("fix").failures.at(-1).fault], ["done", "unproven"])
})

for (const plan of ["feature", "refactor", "migration", "security-audit", "performance"]) {
  test(`the ${plan} plan runs to its end`, async () => {
    const { project, session, reply } = await planned({ plan, files: BUG_FILES })
    await session.follow(reply, {
      async coder(coder) {
        await coder.write(project.task(coder.task).files[0], `// ${coder.task}\n`)
        return "usage: a\nrollback: b\nbaseline: c\nprofile: d\nbefore: e\nafter: f"
      },
    })
    assert.equal(project.run().phase, "done")
    assert.doesNotMatch(JSON.stringify(project.run().tasks), /\{\{/)
  })
}

test("validate names what is wrong with a plan's file", async () => {
  const files = {
    ".opencode/pawl/plans/own.yml":
      "\ufefftasks:\r\n  # First\r\n  - id: a\r\n    desc: Déjà {{request}}\r\n    files: [src]\r\n",
    "own.json": `// A comment\n${JSON.stringify({ tasks: [part("a")] })}`,
    "cycle.yaml": JSON.stringify({ tasks: [part("a", "b"), part("b", "a")] }),
    "typo.yaml": JSON.stringify({ tasks: [task({ dep: [] })] }),
    "mark.yaml": JSON.stringify({ tasks: [task({ files: ["{{src}}"] })] }),
    "broken.yaml": "tasks:\n  - a: [",
  }
  const { project, session, reply } = await planned({ plan: "missing" }, { files })
  assert.match(reply.error, /no saved plan "missing". There are: bug-fix, feature, migration, own/)
  assert.deepEqual(JSON.parse(project.pawl("validate", "own.json", "--json")), { valid: true, tasks: ["a"] })
  project.fails(["validate", "cycle.yaml"], /dependency cycle \w -> \w -> \w/)
  project.fails(["validate", "typo.yaml"], /"tasks.0.dep" is not a known key: did you mean "deps"/)
  project.fails(["validate", "mark.yaml"], /is none of \{\{files\}\}/)
  project.fails(["validate", "broken.yaml"], /not valid YAML.*line \d/)
  await session.dag("create", { plan: "own" })
  assert.equal(project.task("a").desc, "Déjà Add subtract")
})

test("a bug that a test already shows, in a file that looks like a test, can be proved; without checks none can", async () => {
  const files = {
    ...BUGGY.files,
    "src/api-spec.js": BUGGY.files["src/math.js"],
    "src/math.js": 'export * from "./api-spec.js"\n',
    "test/a.test.js": testOf(1, 1),
  }
  const plan = { plan: "bug-fix", files: ["src/api-spec.js", BUG_FILES[1]] }
  const { project, session, reply } = await planned(plan, { ...BUGGY, files })
  await session.follow(reply, {
    coder: (coder) => coder.write(plan.files[0], ADD).then(() => coder.write(BUG_FILES[1], testOf(2, 3))),
  })
  assert.deepEqual([project.run().phase, project.task("fix").attempts], ["done", 0])
  assert.match((await planned(plan, { config: { checks: {} } })).reply.next, /^Stop and tell the person/)
  assert.match((await planned({ ...plan, tasks: [task()] })).reply.error, /not both/)
})

test("in a saved plan, a task gets another's files only with approval", async () => {
  const { project, session } = await planned({ plan: "refactor", files: BUG_FILES }, { config: {} })
  project.pawl("approve")
  assert.equal(
    (await session.dag("retriage", { task_id: "restructure", files: [BUG_FILES[1]] })).phase,
    "awaiting_plan_approval",
  )
})

test("where a project routes, the other tier reviews a lone smart model", async () => {
  const config = { models: { cheap: ["p/a", "p/b"], smart: "p/a" } }
  const { session } = await begun({ config })
  await session.code()
  await session.review((adversary) => assert.equal(adversary.model, "p/b"))
})
