import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { test } from "node:test"
import { PAIR, UNASKED } from "../support/parallel.js"
import { root } from "../support/places.js"
import { Project } from "../support/project.js"
import { begun, opened } from "../support/session.js"

for (const sample of readFileSync(join(root, "tests/fixtures/languages.txt"), "utf8")
  .split(/^==== /m)
  .slice(1)) {
  const [, file, source, signatures, minimal] = sample.match(/^(\S+)\n(.*)---- signatures\n(.*)---- minimal\n(.*)$/s)
  test(`${file} in each mode, saved with CRLF and a byte order mark`, () => {
    const project = new Project({ files: { [file]: `\ufeff${source.replaceAll("\n", "\r\n")}` } })
    const compress = (mode) => project.call("compress", { file, mode })
    assert.deepEqual([compress("signatures"), compress("minimal")], [{ content: signatures }, { content: minimal }])
    const { content } = compress("full")
    assert.doesNotMatch(content, /GONE/)
    const code = source.replace(/\/\*\*? GONE(\s+| \/\* GONE \*\/ )\*\/|(#|\/\/[/!]?) GONE/g, "")
    assert.equal(content.replace(/\s/g, ""), code.replace(/\s/g, ""))
  })
}

test("dropping a comment joins no tokens and no lines, and leaves strings alone", () => {
  const files = { "a.js": "let/**/a\nreturn /*\n*/ b\n  // c\nd = `\n\n `\n", "a.c": "#define A 1 \\\n// c\nint b;\n" }
  const project = new Project({ files })
  assert.equal(project.call("compress", { file: "a.js", mode: "full" }).content, "let a\nreturn\nb\nd = `\n\n `\n")
  assert.match(project.call("compress", { file: "a.c", mode: "full" }).content, /\\\n.*\nint b;/)
})

test("an unknown language and a syntax error give something, and say so", () => {
  const files = {
    "a.kt": "package a\nfun area() {\n  return 1\n}\n",
    "a.py": "def one():\n  pass\ndef two(:\n  x = (\ndef three():\n  pass # c\n",
  }
  const project = new Project({ files })
  const unknown = project.call("compress", { file: "a.kt" })
  assert.deepEqual([unknown.content, /language is unknown/.test(unknown.note)], ["2: fun area() {\n", true])
  const broken = project.call("compress", { file: "a.py" })
  assert.match(broken.content, /def one.*def two.*def three/s)
  assert.match(broken.note, /syntax error at line 3/)
})

test("what is binary, private or outside the project is refused", () => {
  const project = new Project({
    inside: "app",
    files: { "a.png": "\x89PNG\0", ".env": "A=1", "../secret.js": "let a" },
  })
  project.sh("ln -s ../secret.js link.js")
  for (const [file, pattern] of [
    ["a.png", /binary/],
    [".env", /holds secrets/],
    ["../secret.js", /outside the project/],
    ["link.js", /outside the project/],
    [join(project.top, "secret.js"), /outside the project/],
    ["none.js", /Can't read none.js/],
  ]) {
    project.fails(["call", "compress", JSON.stringify({ file })], pattern)
  }
})

const filler = (name) =>
  Array.from(
    { length: 30 },
    (_, n) => `export function ${name}${n}(a) {\n  return a + ${n} * 1000 + 2000 + 3000\n}\n`,
  ).join("")
const SHOP = {
  ".gitignore": "dist\n",
  "dist/invoice.js": "export function invoiceTotal() {}\n",
  "src/invoice.js": `import { round } from "./cents.js"\n${filler("print")}export function invoiceTotal(lines) {\n  return round(lines.sum)\n}\n`,
  "src/cents.js": "export const round = (amount) => amount | 0\n",
  "src/page.js": `${filler("draw")}// Shows the invoice.\n`,
}

test("a query rises from names to whole files as max_tokens allows, and never past it", () => {
  const project = new Project({ files: SHOP })
  const find = (max_tokens) =>
    project.call("compress", { query: "The totals of invoices are wrong", max_tokens }).content
  assert.match(find(15), /^## src\/invoice.js: invoiceTotal\n/)
  assert.match(find(150), /## src\/invoice.js:92\nexport function invoiceTotal\(lines\) \{\n {2}return round/)
  assert.match(find(600), /\(signatures\)\n2: export function print0\(a\)\n/)
  assert.match(find(9000), /^## src\/invoice.js \(whole\).*## src\/cents.js/s)
  assert.doesNotMatch(find(9000), /dist/)
  for (let limit = 1; limit < 2000; limit = limit * 2 + 1)
    assert.ok(Buffer.byteLength(find(limit)) <= limit * 3, `${limit}`)
})

test("a query leads with the code, and not with what only mentions it", () => {
  const talk = "retry upload backoff, retry upload backoff\n".repeat(5)
  const fixtures = Array.from({ length: 250 }, (_, n) => [`fixtures/retry-upload-${n}.json`, JSON.stringify(talk)])
  const files = {
    ...Object.fromEntries(fixtures),
    "docs/retry-upload.md": `# Retry an upload with backoff\n${talk}`,
    "examples/retry-upload.js": "function retryUploadWithBackoff() {}\n",
    "types/upload.d.ts": "export declare function retryUpload(backoff: number): void\n",
    "src/names.js": `export const NAMES = ${JSON.stringify(talk.split(" "))}\n`,
    "src/net.rs": `${"fn other() { let a = 1; }\n".repeat(80)}fn retry_upload() { backoff(); }
mod tests {\n  fn upload_retry_has_backoff() { retry_upload(); backoff(); }\n}\n`,
  }
  const project = new Project({ files })
  const find = (query) => project.call("compress", { query }).content
  assert.match(find("retry an upload with backoff"), /^## src\/net.rs:81\nfn retry_upload\(\) \{ backoff/)
  assert.match(find("the docs on retrying an upload with backoff"), /^## docs\/retry-upload.md/)
  assert.match(find("retry-upload-7.json"), /^## fixtures\/retry-upload-7.json/)
})

test("a query shows the place in a long function, and code outside any", () => {
  const steps = "  total = total + 1000 + 2000 + 3000\n".repeat(200)
  const route = `${filler("draw")}app.get("/coupons", (request) => redeem(request))\n`
  const files = { "src/main.js": `function main() {\n${steps}  waiveShipping()\n${steps}}\n`, "src/app.js": route }
  const project = new Project({ files })
  const find = (query) => project.call("compress", { query, max_tokens: 300 }).content
  assert.match(find("waive the shipping"), /^## src\/main.js:194\n[^#]*waiveShipping/)
  assert.match(find("redeem a coupon"), /^## src\/app.js:\d+\n[^#]*app.get/)
  project.write("src/data.js", `export const stamps = [${"1, ".repeat(2000)}]\n`)
  assert.match(find("stamps"), /^## src\/data.js \(signatures\)/)
})

test("of two like files the one committed lately comes first, and an edit is seen at once", () => {
  const project = new Project({ files: { "a.js": "function tax() {}\n", "b.js": "function tax() {}\n" } })
  project.pawl("init", "--yes")
  project.call("memory", { action: "store", content: "There is a database now." })
  project.write("b.js", "function tax(a) {}\n")
  project.commit("edit")
  assert.match(project.call("compress", { query: "tax" }).content, /^## b.js/)
  assert.deepEqual(project.sql("SELECT count(*) FROM cache"), [[2]])
  project.write("b.js", "function tax(b) {}\n")
  assert.equal(project.call("compress", { file: "b.js" }).content, "1: function tax(b)\n")
})

test("triage finds the files where it is given none", async () => {
  const { session } = opened({ files: SHOP })
  assert.deepEqual((await session.triage("Fix the invoice total", [])).likely_files, ["src/invoice.js"])
})

test("a coder's brief and calls show its own worktree", async () => {
  const { project, session } = await begun({ tasks: PAIR, config: UNASKED })
  await session.code((coder) => coder.write("src/a.js", "function first() { BUG }\n"), "a")
  await session.code(async (coder) => {
    assert.match(coder.brief, /## src\/a.js \(signatures\)\n1: function first\(\)\n/)
    assert.equal(
      (await coder.tool("pawl_compress", { file: project.path("src/a.js") })).content,
      "1: function first()\n",
    )
  }, "a")
})

test("forms that real projects use", () => {
  const macro = '#define ALL() \\\n  glob("src/*")\nint f(void);\n'
  for (const [file, source, mode, expected] of [
    [
      "a.cs",
      "namespace N;\npublic class K { void M() { } }\n",
      "signatures",
      /^1: namespace N\n2: public class K\n2: void M\(\)\n$/,
    ],
    ["a.c", `${macro}/* c */\nint g(void);\n`, "full", /glob\("src\/\*"\)\nint f\(void\);\nint g/],
    ["a.c", `${macro}/* c */\n`, "signatures", /3: int f\(void\);/],
    [
      "a.h",
      "extern void free (void *p) __THROW;\n/* c */\nextern int abs (int x) __THROW __wur;\n",
      "signatures",
      /free.*abs/s,
    ],
    ["a.js", "function a() {}\nmodule.exports = { a, b: 1 }\n", "minimal", /a, b\n/],
    ["a.js", "export const a = 1, b = 2\n", "minimal", /exports: a, b\n/],
    ["a.go", "package a\nvar z, W = 1, 2\n", "minimal", /exports: W\n/],
    ["a.py", '__all__ = ["_g"]\nif __name__ != "__main__":\n  def d(): pass\n', "minimal", /d, _g\n/],
    ["a.rb", "# encoding: ascii-8bit\n# c\n", "full", /^# encoding: ascii-8bit\n$/],
  ]) {
    assert.match(new Project({ files: { [file]: source } }).call("compress", { file, mode }).content, expected)
  }
  assert.match(
    new Project({ files: { "ru.js": "function Оплата() {}\n" } }).call("compress", { query: "оплата" }).content,
    /ru.js/,
  )
})
