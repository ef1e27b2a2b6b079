// `cargo xtask test` packs the debug binary for these, as `cargo xtask pack` does the release one.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { basename, delimiter, join, resolve } from "node:path"
import { test } from "node:test"
import { pathToFileURL } from "node:url"
import { cloneOf } from "../support/branches.js"
import { goOnline } from "../support/embeddings.js"
import { follow, Model, passing, triage, write } from "../support/model.js"
import { MODELS, OpenCode } from "../support/opencode.js"
import { cache, freshFolder, root } from "../support/places.js"
import { GOOD, Project } from "../support/project.js"
import { localRegistry } from "../support/registry.js"

const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target")
const packages = join(target, "test-package/npm")
const tarballs = readdirSync(packages).map((name) => join(packages, name))
const VERSION = readFileSync(join(root, "action.yml"), "utf8").match(/default: (\d.*)/)[1]
const INIT = ["init", "--yes", "--smart", MODELS.smart, "--cheap", MODELS.cheap]

/** A user with no Rust and no Pawl, who has downloaded the embedding model and may download nothing more. */
async function newUser(version) {
  const scripts = {
    async *pawl() {
      yield ["pawl_memory", { action: "store", title: "Money is kept in cents", content: "Prices are integers." }]
      return yield* follow(yield triage())
    },
    async *coder() {
      yield write("src/math.js", GOOD)
    },
    adversary: passing,
  }
  const opencode = new OpenCode(version, new Project({ config: null }), await new Model(version, scripts).start())
  const [data, folders] = [freshFolder("data"), opencode.env.PATH.split(delimiter)]
  const PATH = folders
    .filter((folder) => !["cargo", "rustc", "pawl"].some((name) => existsSync(join(folder, name))))
    .join(delimiter)
  Object.assign(opencode.env, { PATH, XDG_DATA_HOME: data, HF_HUB_OFFLINE: "1", npm_config_cache: freshFolder("npm") })
  mkdirSync(join(data, "pawl"))
  symlinkSync(join(cache, "data/pawl/models"), join(data, "pawl/models"))
  return {
    opencode,
    run: (file, args) =>
      execFileSync(file, args, { cwd: opencode.project.dir, env: opencode.env, encoding: "utf8", stdio: "pipe" }),
  }
}

test("npx sets a project up from a registry, and a run with memory works once its cache is gone", async (context) => {
  goOnline()
  const [{ opencode, run }, registry] = [await newUser(2), await localRegistry(context)]
  Object.assign(opencode.env, registry)
  for (const tarball of tarballs)
    assert.equal(JSON.parse(run("tar", ["-xOf", tarball, "package/package.json"])).scripts, undefined)
  run("sh", [join(root, "ci/publish.sh"), packages])
  assert.match(run("npx", ["--yes", "opencode-pawl", ...INIT]), /on your PATH.*Pawl is set up/s)
  const withoutBinary = ["--yes", "--omit=optional", "--cache", freshFolder("npm"), "opencode-pawl", "status"]
  assert.throws(() => run("npx", withoutBinary), /which holds the binary, is not installed/)

  // The action installs the same, where a job has no `pawl`.
  const job = cloneOf(new Project().top)
  job.commit("Nothing")
  const env = { ...opencode.env, PAWL_BASE: "main", PAWL_VERSION: VERSION, RUNNER_TEMP: freshFolder() }
  const said = execFileSync("sh", [join(root, "ci/verify.sh")], { cwd: job.dir, env, encoding: "utf8" })
  assert.match(said, /Verified: 1 commit since origin\/main/)

  rmSync(opencode.env.npm_config_cache, { recursive: true })
  await opencode.run("Add subtract")
  assert.equal(opencode.project.run().phase, "done")
  const { results, warning } = JSON.parse(
    run(opencode.project.read(".pawl/host-path"), ["memory", "search", "--json", "currency amount"]),
  )
  assert.deepEqual([results[0].title, warning], ["Money is kept in cents", undefined])
})

test("the packed files install with no registry, as the README and the release workflow do it", () => {
  for (const files of [[join(packages, `../opencode-pawl-${VERSION}.tgz`)], tarballs]) {
    const prefix = freshFolder("global")
    execFileSync("npm", [
      "install",
      "--global",
      "--offline",
      "--cache",
      freshFolder("npm"),
      "--prefix",
      prefix,
      ...files,
    ])
    assert.match(new Project().sh(`${prefix}/bin/pawl check`), /test: passed/)
  }
})

test("cargo install --git gives a binary that runs a change", async () => {
  const [installed, source] = [freshFolder("cargo"), freshFolder("source")]
  // A repository of its own, as the checkout may be shallow or hold uncommitted work.
  const isSource = (path) => path !== target && !["target", "node_modules", "dist", ".git"].includes(basename(path))
  cpSync(root, source, { recursive: true, filter: isSource })
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
  for (const line of ["init --quiet", "add --all", "commit --quiet --message=Source"])
    execFileSync("git", [...author, ...line.split(" ")], { cwd: source })
  // The dependencies are built already. Cargo takes the binary out of its target folder, so it gets a copy.
  const built = join(target, "install")
  const copying = { recursive: true, preserveTimestamps: true, filter: (path) => basename(path) !== "incremental" }
  if (!existsSync(built)) for (const name of ["debug", "guests"]) cpSync(join(target, name), join(built, name), copying)
  // Cargo never looks for changes in its own checkouts, so it would take any earlier build of Pawl for this one.
  const forGuests = [join(built, "guests"), "--profile", "guest", "--target", "wasm32-unknown-unknown"]
  for (const where of [[built], forGuests])
    execFileSync("cargo", ["clean", "--quiet", "--workspace", "--target-dir", ...where], { cwd: source })
  const options = ["--locked", "--debug", "--quiet", "--root", installed, "--target-dir", built]
  const env = { ...process.env, CARGO_INCREMENTAL: "0" }
  execFileSync("cargo", ["install", "--git", pathToFileURL(source).href, ...options, "pawl"], { cwd: installed, env })
  const { opencode, run } = await newUser(1)
  run(join(installed, "bin/pawl"), INIT)
  await opencode.run("Add subtract")
  assert.equal(JSON.parse(run(join(installed, "bin/pawl"), ["status", "--json"])).runs[0].phase, "done")
})
