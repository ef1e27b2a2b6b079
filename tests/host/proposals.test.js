// The checks that `init` proposes, and what it makes of trying them.
import assert from "node:assert/strict"
import { join } from "node:path"
import { test } from "node:test"
import { root } from "../support/places.js"
import { Project } from "../support/project.js"

const scripts = (all) => JSON.stringify({ scripts: all })
const workflow = (...steps) =>
  JSON.stringify({ on: "push", jobs: { ci: { steps: steps.map((it) => (it.run ? it : { run: it })) } } })

function init(files, ...flags) {
  const project = new Project({ config: null, files })
  const { status, stdout, stderr } = project.try(["init", "--yes", ...flags])
  assert.equal(status, 0, stderr)
  return { project, said: stdout, progress: stderr, checks: JSON.parse(project.read("pawl.json")).checks }
}

test("init knows each kind of project, and proposes nothing twice", () => {
  const plain = scripts({ test: "vitest", lint: "eslint ." })
  for (const [files, checks] of [
    [{ "package.json": plain }, { lint: "npm run lint", test: "npm test" }],
    [
      { "package.json": `\ufeff${plain}`, "pnpm-lock.yaml": "" },
      { lint: "pnpm run lint", test: "pnpm test" },
    ],
    [{ "package.json": scripts({ test: 'echo "Error: no test specified" && exit 1' }) }, {}],
    [{ "package.json": scripts({ lint: "eslint .", pretest: "npm run lint", test: "jest" }) }, { test: "npm test" }],
    [{ "package.json": scripts({ lint: "eslint . --fix", "lint:check": "eslint ." }) }, { lint: "npm run lint:check" }],
    [{ "package.json": scripts({ test: "TZ=UTC jest --watchAll" }) }, { test: "TZ=UTC npx --no-install jest" }],
    [{ "package.json": "{}", "bun.lock": "", "a.test.ts": "" }, { test: "bun test" }],
    [{ "pyproject.toml": "[tool.pytest.ini_options]\r\n" }, { test: "python3 -m pytest" }],
    [{ "pyproject.toml": "pytest", "uv.lock": "" }, { test: "uv run python -m pytest" }],
    [
      { "manage.py": "DJANGO_SETTINGS_MODULE", "shop/tests.py": "TestCase" },
      { test: "python3 manage.py test --noinput" },
    ],
    [{ "Cargo.toml": "[workspace]", "a/Cargo.toml": "" }, { test: "cargo test --workspace" }],
    [{ "go.mod": "module a" }, { lint: "go vet ./...", test: "go test ./..." }],
    [
      { "go.work": "use (\r\n\t. // top\r\n\t./b\r\n)\r\n", "go.mod": "", "b/go.mod": "" },
      { lint: "go vet ./... ./b/...", test: "go test ./... ./b/..." },
    ],
    [{ gradlew: "", "settings.gradle": "", "app/build.gradle": "" }, { test: "./gradlew test" }],
    [{ "pom.xml": "", "core/pom.xml": "" }, { test: "mvn --batch-mode test" }],
    [{ "My App.sln": "", "tests/T/T.csproj": "Microsoft.NET.Test.Sdk" }, { test: "dotnet test 'My App.sln'" }],
    [{ Makefile: "lint := x\r\ntest: build\r\n\t./run\r\n" }, { test: "make test" }],
    [{ Makefile: "check: lint test\nlint:\n\ta\ntest:\n\tb\n" }, { check: "make check" }],
    [{ Makefile: "check:\n\tcargo test\n", "Cargo.toml": "" }, { test: "cargo test" }],
    [
      { "api/go.mod": "", "apps/web/package.json": scripts({ test: "jest" }), "examples/a/go.mod": "" },
      {
        "api-lint": { run: "go vet ./...", cwd: "api" },
        "api-test": { run: "go test ./...", cwd: "api" },
        "apps-web-test": { run: "npm test", cwd: "apps/web" },
      },
    ],
    [
      {
        "package.json": scripts({ unit: "jest", ship: "jest && npm publish" }),
        ".github/workflows/ci.yml": workflow(
          "npm ci\nnpm run unit\nnpm run ship",
          "./test-deploy.sh",
          "prettier --write .",
          { run: "shellcheck a.sh", "working-directory": "src" },
        ),
      },
      { "src-lint": { run: "shellcheck a.sh", cwd: "src" }, test: "npm run unit" },
    ],
  ]) {
    assert.deepEqual(init(files, "--skip-trial").checks, checks)
  }
})

test("a check that is red, rewrites files or never ends is left out with the reason, and no file is touched", () => {
  const all = {
    lint: "echo 'error: no semicolon'; exit 1",
    typecheck: "echo x >> README.md",
    check: "sleep 600",
    test: "echo ok",
  }
  const { project, said, progress, checks } = init({ "package.json": scripts(all) })
  assert.deepEqual([checks, project.git("diff")], [{ test: "npm test" }, ""])
  assert.match(said, /Left out `npm run lint`\n.*fails today.*no semicolon/s)
  assert.match(said, /Left out `npm run typecheck`\n.*rewrites README.md/)
  assert.match(said, /Left out `npm run check`\n.*did not end/)
  assert.match(progress, /Trying.*`npm run check`/)
})

test("red tests stay and are explained, unless CI has a command that passes", () => {
  const files = { "package.json": scripts({ test: "echo 'Error: no database'; exit 1", "spec:quick": "echo ok" }) }
  const red = init(files)
  assert.deepEqual(red.checks, { test: "npm test" })
  assert.match(red.said, /fails today.*no database/s)
  assert.deepEqual(init({ ...files, ".github/workflows/ci.yaml": workflow("npm run spec:quick") }).checks, {
    test: "npm run spec:quick",
  })
})

test("Pawl's files leave the project's biome green, and are updated in its layout", () => {
  const project = new Project({
    config: null,
    files: { ".gitignore": "node_modules\n", "biome.json": "{}\n", "package.json": scripts({ lint: "biome ci" }) },
  })
  const biome = join(root, "node_modules/.bin/biome")
  project.sh(`mkdir -p node_modules/.bin && ln -s ${biome} node_modules/.bin && ${biome} check --write`)
  assert.doesNotMatch(project.pawl("init", "--yes"), /fails|could not/)
  project.sh("npm run lint")
  assert.match(project.read(".opencode/plugins/pawl.js"), /\n\t/)
  assert.doesNotMatch(project.pawl("update"), /Wrote|Kept/)
  project.pawl("uninstall", "--yes")
  assert.ok(!project.has(".opencode") && !project.has("pawl.json"))
})

test("a linter that still minds Pawl's files is named, with the way out", () => {
  const { said } = init({ "package.json": scripts({ lint: "test ! -e .opencode" }) })
  assert.match(said, /`npm run lint` fails on Pawl's own files. Have it ignore .opencode\//)
})

test("a file that was only reformatted is refreshed", () => {
  const { project } = init({})
  const path = ".opencode/agents/pawl-coder.md"
  project.write(path, project.read(path).replaceAll(", and ", ",\r\nand ").replaceAll("\n- ", "\n* "))
  project.pawl("config", "--cheap", "a/newer")
  assert.match(project.read(path), /a\/newer/)
})

test("a check that init tries reaches none of the person's data", () => {
  const files = {
    ".gitignore": "uploads\n",
    "package.json": scripts({ test: "rm uploads/* && echo > dev.db && echo > big.bin" }),
  }
  const project = new Project({ config: null, files })
  project.sh("mkdir uploads && truncate -s 9M uploads/a.png dev.db && truncate -s 200M big.bin")
  const before = project.sh("wc -c uploads/* dev.db big.bin")
  assert.match(project.pawl("init", "--yes"), /It rewrites dev.db/)
  assert.equal(project.sh("wc -c uploads/* dev.db big.bin"), before)
})
