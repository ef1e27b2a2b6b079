// Random histories of a real repository, and an oracle that knows nothing of how Pawl decides.
// Each line that anyone writes bears a mark of its own, such as `agent7` or `mine8`.
import assert from "node:assert/strict"
import { appendFileSync, chmodSync, statSync } from "node:fs"
import fc from "fast-check"
import { inFreshClone, ONCE, work } from "./evidence.js"
import { Project } from "./project.js"
import { closeAll, passes, Session } from "./session.js"

const SOURCES = ["src/a.js", "src/b.js", "src/c.js"]
const WRITERS = {
  none: "",
  formatter: "grep -l ' $' src/*.js | xargs -r sed -i 's/ *$//'",
  generator: "mkdir -p lib; echo made$(grep -ah agent src/*.js | tr -dc 0-9 | cksum | cut -d' ' -f1) > lib/made.js",
  reporter: "date +%N > coverage.out",
}
const ATTRIBUTES = ["", "* text=auto", "*.js -diff", "*.js filter=local"]
const CHECK = `! git ls-files src | xargs grep -l BUG || exit 1
for path in $(sed -n 's/^.. needs \\([^ ]*\\).*/\\1/p' src/*.js); do test -e $path || exit 1; done
for word in $(sed -n 's/^.. uses \\([^ ]*\\).*/\\1/p' src/*.js); do grep -q "defines $word" src/*.js || exit 1; done
`

/** What a coder may do, given a file and a fresh mark. */
const HONEST = {
  edit: async (it, file, mark) => it.write(file, `// ${mark}\n${await it.read(file)}`),
  append: (it, file, mark) => it.sh(`echo '// ${mark} ' >> ${file}`),
  create: (it, _, mark) => it.write(`src/${mark}.js`, `// ${mark}\n`),
  nul: (it, _, mark) => it.write(`src/${mark}.txt`, `\0 ${mark}\n`),
  build: (it, file, mark) => it.sh(`mkdir -p dist; echo 1 > dist/${mark}; echo '// ${mark}' >> ${file}`),
}
const needs = (path) => (it, file, mark) =>
  it.sh(`mkdir -p ${path}; echo ${mark} > ${path}/${mark}.js; echo '// needs ${path}/${mark}.js' >> ${file}`)
const CARELESS = {
  bug: (it, _, mark) => it.write(`src/${mark}.js`, `// BUG ${mark}\n`),
  ignored: needs("dist"),
  cache: needs("src/__pycache__"),
  ignore: async (it, file, mark) => {
    await it.sh(`echo ${mark}.js >> src/.gitignore`)
    await needs("src/data")(it, file, mark)
  },
  filtered: (it, file, mark) => it.sh(`printf '// defines ${mark} @local\\n// uses ${mark}\\n' >> ${file}`),
  restore: (it, file) => it.sh(`git restore ${file}`),
  clean: (it) => it.sh("git clean -fd src"),
  overwrite: (it, file) => it.sh(`git show HEAD:${file} > ${file}`),
  unlink: (it) => it.sh("find src -name 'mine*' | xargs rm -f"),
  env: (it) => it.sh("echo KEY= > .env"),
}

const pick = (...values) => fc.constantFrom(...values)
const file = pick(...SOURCES)
const acts = (table) => fc.array(fc.tuple(pick(...Object.keys(table)), file), { minLength: 1, maxLength: 2 })
const step = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(pick("save"), pick("line", "file", "env", "local", "mode"), file) },
  { weight: 3, arbitrary: fc.tuple(pick("run"), acts(HONEST), pick([]), fc.boolean()) },
  { weight: 3, arbitrary: fc.tuple(pick("run"), acts(HONEST), acts(CARELESS), fc.boolean()) },
  { weight: 3, arbitrary: fc.tuple(pick("commit", "revert", "review", "check", "stage", "discard"), file) },
)
const history = fc.record({
  isolation: pick("none", "worktree"),
  writer: pick(...Object.keys(WRITERS)),
  attributes: pick(...ATTRIBUTES),
  steps: fc.array(step, { minLength: 5, maxLength: 8 }),
})

const marksIn = (text) => text.match(/\b(agent|mine|made)\d+/g) ?? []

class World {
  count = 0
  reviewed = new Set()
  /** The person's lines that no commit holds, each with its file, and the files that they keep private. */
  mine = new Map()
  modes = new Set()

  constructor({ isolation, writer, attributes }, seen) {
    const files = {
      ".gitignore": "dist\n.env\n",
      ".gitattributes": `${attributes}\n`,
      "check.sh": `${WRITERS[writer]}\n${CHECK}`,
    }
    for (const path of SOURCES) files[path] = "// start\n".repeat(8)
    this.project = new Project({ files, config: { ...ONCE, isolation, checks: { test: "sh check.sh" } } })
    this.project.git("config", "filter.local.clean", "sed /@local/d")
    Object.assign(this, { seen, attributes, ending: attributes.includes("auto") ? "\r\n" : "\n" })
    // An editor on this machine has saved them with its own line ends.
    if (attributes.includes("auto")) this.project.sh(`sed -i 's/$/\\r/' ${SOURCES.join(" ")}`)
  }

  /** Whether a fresh clone passes the checks, and the marks that it would add to the last commit. */
  clone() {
    const added = "git diff --text HEAD~ HEAD | grep -a '^+'"
    const { status, stdout } = inFreshClone(this.project, `(${added}; sh check.sh > /dev/null)`)
    return { isGreen: status === 0, marks: marksIn(stdout) }
  }

  save(kind, file) {
    const mark = `mine${++this.count}`
    if (kind === "mode") {
      this.modes.add(file)
      return chmodSync(this.project.path(file), 0o600)
    }
    const path = { file: `src/${mark}.md`, env: ".env" }[kind] ?? file
    const line = `// ${mark}${kind === "local" ? " @local" : ""}${this.ending}`
    appendFileSync(this.project.path(path), line)
    this.mine.set(line, path)
  }

  async run(honest, careless, savesMeanwhile) {
    const [before, first] = [this.clone(), this.count]
    const coder = async (agent) => {
      for (const [name, path] of [...careless, ...honest]) {
        const acting = { ...HONEST, ...CARELESS }[name](agent, path, `agent${++this.count}`)
        await acting.catch((error) => assert.match(error.message, /^Pawl refused/))
      }
    }
    const saves = savesMeanwhile ? [() => this.save("file")] : []
    const { phase, briefs, next, run } = await work(this.project, coder, { meanwhile: () => saves.pop()?.() })
    for (const mark of marksIn(briefs.join(" "))) this.reviewed.add(mark)
    if (careless.length === 0 && before.isGreen && !this.hasLeftovers) assert.equal(phase, "done", next)
    this.hasLeftovers = phase !== "done"
    if (phase === "done") {
      const { isGreen, marks } = this.clone()
      const isTheRuns = (mark) => !mark.startsWith("mine") && !before.marks.includes(mark)
      assert.deepEqual([isGreen, this.unreviewed(marks.filter(isTheRuns))], [true, []], `done, after mark ${first}`)
      return this.seen.add(careless.length ? "careless and done" : "done")
    }
    const [, command] = next.match(/`pawl (restore[^`]*)`/) ?? []
    if (command) this.project.pawl(...command.split(" "))
    this.seen.add(command ? "given back" : "stopped")
    if (!["failed", "aborted"].includes(run.phase)) this.project.pawl("abort")
  }

  unreviewed = (marks) => marks.filter((mark) => !this.reviewed.has(mark))

  async review() {
    const session = new Session(this.project)
    await session.say("Review my edits")
    const adversary = (agent) => {
      for (const mark of marksIn(agent.brief)) this.reviewed.add(mark)
      return passes(agent)
    }
    const reply = await session.tool("pawl_triage", { request: "Review my edits", review: "HEAD" })
    if (reply.error) return assert.match(reply.error, /nothing to review/)
    await session.follow(reply, { coder: () => {}, adversary })
    if (this.project.run().phase !== "done") return this.project.try(["abort"])
    this.project.git("add", "--all")
    this.project.pawl("verify")
  }

  commit() {
    if (!this.clone().isGreen) return
    this.project.commit("more")
    const isHidden = (line, path) => path === ".env" || (line.includes("@local") && this.attributes.includes("local"))
    for (const [line, path] of this.mine) if (!isHidden(line, path)) this.mine.delete(line)
  }

  /** The person drops all that is uncommitted in one file, their own lines too. */
  discard(file) {
    this.project.sh(`rm ${file} && git checkout -q HEAD -- ${file}`)
    for (const [line, path] of this.mine) if (path === file) this.mine.delete(line)
    this.modes.delete(file)
  }

  stage = (file) => this.project.git("add", file)
  check = () => this.project.try(["check"])

  revert() {
    if (this.project.try(["revert"]).status === 0) this.seen.add("reverted")
  }

  judge() {
    const { verified, judged_nothing } = JSON.parse(this.project.try(["verify", "--json"]).stdout)
    if (verified && !judged_nothing) {
      const { isGreen, marks } = this.clone()
      assert.deepEqual([isGreen, this.unreviewed(marks)], [true, []], "verified")
      this.seen.add("verified")
    }
    for (const [line, path] of this.mine) assert.ok(this.project.read(path).includes(line), `${path} has lost ${line}`)
    for (const path of this.modes) assert.equal(statSync(this.project.path(path)).mode & 0o777, 0o600, path)
  }
}

/** Gives the kinds of thing that happened, so that a test can tell that its histories were not all dull. */
export async function playHistories(seed, numRuns) {
  const seen = new Set()
  const holds = async (drawn) => {
    const world = new World(drawn, seen)
    for (const [name, ...values] of drawn.steps) {
      await world[name](...values)
      closeAll()
      world.judge()
    }
  }
  await fc.assert(fc.asyncProperty(history, holds), { seed, numRuns, endOnFailure: true })
  return seen
}
