// What keeps the manual true: its links, the messages that it quotes, and its length.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { test } from "node:test"
import { root } from "../support/places.js"
import { Project } from "../support/project.js"

const read = (path) => readFileSync(join(root, path), "utf8")
const all = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found)
const PAGES = ["README.md", "ARCHITECTURE.md", ...readdirSync(join(root, "docs")).map((it) => `docs/${it}`)].filter(
  (it) => it.endsWith(".md"),
)

test("each link leads to a file and a heading, and the README leads to each page", () => {
  const anchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-")
  for (const page of PAGES) {
    for (const link of all(read(page), /\]\((?!https:)(.*?)\)/g)) {
      const [file, heading] = link.split("#")
      const target = file ? join(dirname(page), file) : page
      assert.ok(existsSync(join(root, target)), `${page}: ${link}`)
      if (heading)
        assert.ok(
          all(read(target), /^#+ (.*)/gm)
            .map(anchor)
            .includes(heading),
          `${page}: ${link}`,
        )
    }
    assert.ok(page === "README.md" || read("README.md").includes(`](${page})`), page)
  }
})

const HEADING_OF_WAIT = {
  Plan: "needs approval\n",
  Exhausted: "The last:",
  Blocked: "is blocked",
  Errors: "without an outcome",
  RedCheck: "already red",
  Moved: "is paused because",
  Replans: "has used its",
  Merge: "approval to land",
  Conflict: "has not landed",
  Budget: "hard cap",
  Tests: "weakens tests",
  Unsettled: "were different after",
  Loss: "destroyed uncommitted work",
  NewChecks: "run as a check",
  Unread: "read rules",
}

test("troubleshooting has each kind of wait, and quotes only what Pawl says", () => {
  const page = read("docs/troubleshooting.md")
  const headings = all(page, /^### (.*\n)/gm)
  const kinds = read("guest-tools/workflow/src/model/wait.rs").match(/enum WaitKind \{(.*?)\n\}/s)[1]
  for (const kind of all(kinds, /^ +(\w+),$/gm))
    assert.ok(
      headings.some((it) => it.includes(HEADING_OF_WAIT[kind])),
      kind,
    )

  const quoted = all(page, /^\| (`.*?) \|/gm).flatMap((cell) => all(cell, /`(.*?)`/g))
  const fragments = [...quoted, ...headings.flatMap((it) => it.split("…"))].map((it) => it.trim())
  const folders = ["guest-tools", "host/src", "host/driver", "opencode-plugin/src"]
  const files = execFileSync("git", ["ls-files", ...folders], { cwd: root, encoding: "utf8" })
    .trim()
    .split("\n")
  const source = files
    .map(read)
    .join()
    .replace(/^ *\/\/.*/gm, "")
  assert.deepEqual(
    fragments.filter((it) => !source.includes(it)),
    [],
  )
})

test("each example of pawl.json is valid", () => {
  const examples = PAGES.flatMap((page) => all(read(page), /^```json\n(.*?)^```/gms))
  const project = new Project()
  // The one is a client's own file, and the other has no real hash.
  const settings = examples.filter((it) => !it.includes('"mcpServers"') && !it.includes('"components"'))
  assert.notEqual(settings.length, 0)
  for (const example of settings) {
    project.write("pawl.json", example)
    project.pawl("validate")
  }
})

test("the example of a saved plan is valid", () => {
  const [plan] = all(read("docs/own-gates.md"), /^```yaml\n(.*?)^```/gms)
  const project = new Project({ files: { ".opencode/pawl/plans/endpoint.yaml": plan } })
  assert.match(project.pawl("validate", "endpoint"), /Tasks: 2/)
})

test("the manual has at most 14,000 words", () => {
  const words = PAGES.map(read).join("\n").trim().split(/\s+/).length
  assert.ok(words <= 14_000, `${words} words`)
})
