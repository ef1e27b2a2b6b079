// A patch, file by file, with its code highlighted and each finding below its line.
import { badge, fold, h, mount, muted, withCode } from "./dom.js"
import { count } from "./format.js"
import { lowlight, parsePatch, useMemo } from "./vendor/libraries.js"

/** Files beyond this many lines start folded. */
const LINES_AT_FIRST = 1500
const LONGEST_HIGHLIGHTED = 100_000
/** @type {Record<string, string>} */
const KINDS = { "+": "ins.added", "-": "del.removed", " ": "span.same" }
/** The lines of a file's heading that its title already tells. */
const PLAIN_HEADING =
  /^(diff --git|index|---|\+\+\+|similarity index|rename from|rename to|(new|deleted) file mode 100644)( |$)/
/** What would hide or reorder the text around it. */
const UNSEEN = /[^\P{Cc}\t\n]|[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu

/** @typedef {ReturnType<typeof readFile>} File */
/** @typedef {{ files: File[], remarks: Remark[], caveat: (path: string) => string | undefined }} Part */
/** @typedef {{ text: string, classes: string }} Token */

/** @param {string} text one file's part of a patch */
function readFile(text) {
  const [parsed] = parsePatch(text)
  const { hunks = [], oldFileName, newFileName, isCreate, isDelete, isRename } = parsed ?? {}
  const path = (isDelete ? oldFileName : newFileName)?.slice(2) ?? ""
  const heading = text.split(/^@@ /m, 1).join("").trimEnd().split("\n")
  const signs = hunks.flatMap((hunk) => hunk.lines.map((line) => line[0]))
  return {
    text,
    path,
    hunks,
    fate: isCreate ? "new" : isDelete ? "deleted" : isRename ? `was ${oldFileName?.slice(2)}` : undefined,
    notes: heading
      .filter((line) => !PLAIN_HEADING.test(line))
      .map((line) => line.replace(/mode 120000$/, "$&, a symbolic link")),
    length: signs.length,
    added: signs.filter((sign) => sign === "+").length,
    removed: signs.filter((sign) => sign === "-").length,
  }
}

/** @param {string} text */
const spelt = (text) =>
  text.replace(UNSEEN, (it) => `‹U+${it.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`)

/** @param {string} path @param {string[]} lines @returns {Token[][]} */
function highlighted(path, lines) {
  const [language = "", code] = [path.toLowerCase().split(/[./]/).pop(), lines.join("\n")]
  if (!lowlight.registered(language) || code.length > LONGEST_HIGHLIGHTED)
    return lines.map((text) => [{ text, classes: "" }])
  /** @type {Token[][]} */
  const tokens = [[]]
  const walk = (/** @type {import("hast").RootContent} */ node, /** @type {string} */ classes) => {
    if (node.type === "element")
      for (const child of node.children) walk(child, [node.properties.className].flat().join(" "))
    if (node.type !== "text") return
    for (const [index, text] of node.value.split("\n").entries()) {
      if (index > 0) tokens.push([])
      tokens.at(-1)?.push({ text, classes })
    }
  }
  for (const node of lowlight.highlight(language, code).children) walk(node, "")
  return tokens
}

/** Each line, with its place: its number in the new file, or else in the old. @param {string} path @param {File["hunks"][number]} hunk */
function rowsOf(path, { lines, oldStart, newStart }) {
  // Line ends are shown only where they differ.
  const isUniform = lines.every((line) => line.endsWith("\r") || line[0] === "\\")
  const side = (/** @type {string} */ signs) => {
    const own = lines.filter((line) => signs.includes(line[0] ?? " "))
    return highlighted(
      path,
      own.map((line) => spelt(line.slice(1, isUniform ? -1 : undefined))),
    )
  }
  const [before, after] = [side(" -"), side(" +")]
  let [old, now] = [0, 0]
  return lines.map((line) => {
    const sign = line[0] ?? " "
    if (sign === "\\") return { view: h("span.remark", {}, line.slice(2)) }
    const tokens = sign === "-" ? before[old] : after[now]
    const oldLine = sign === "+" ? undefined : oldStart + old++
    const newLine = sign === "-" ? undefined : newStart + now++
    const code = tokens?.map(({ text, classes }) => (classes ? h("span", { class: classes }, text) : text))
    const view = h(`${KINDS[sign]}.line`, { "data-old": oldLine, "data-new": newLine }, h("code", {}, code))
    return { view, place: newLine ? `+${newLine}` : `-${oldLine}` }
  })
}

/** @param {Remark} remark @param {boolean} isPlaced whether it stands at its line */
function remarkView({ by, file, line, issue, isOutdated }, isPlaced = false) {
  const place = !isPlaced && [
    h("code", {}, line ? `${file}:${line}` : file),
    isOutdated && " (as that task saw it)",
    " ",
  ]
  return h("div.finding", { role: "note" }, h("b", {}, `${by}: `), place, issue.replace(/^```+\n?/gm, "").trimEnd())
}

/** @param {{ file: File, remarks: Remark[] }} props */
function FileView({ file: { text, path, hunks, notes }, remarks }) {
  const parts = useMemo(() => hunks.map((hunk) => rowsOf(path, hunk)), [text])
  const shown = new Set(parts.flat().map(({ place }) => place))
  const byPlace = Map.groupBy(remarks, ({ line, is_removed, isOutdated }) => {
    const place = `${is_removed ? "-" : "+"}${line}`
    return shown.has(place) && !isOutdated ? place : "top"
  })
  const rowView = (/** @type {ReturnType<typeof rowsOf>[number]} */ { view, place }) => [
    view,
    place && byPlace.get(place)?.map((it) => remarkView(it, true)),
  ]
  return h(
    "div.diff",
    { role: "group", "aria-label": `diff of ${path}` },
    byPlace.get("top")?.map((it) => remarkView(it)),
    notes.map((note) => h("span.remark", {}, withCode(note))),
    parts.map((rows) => h("div.hunk", {}, rows.map(rowView))),
  )
}

/** @param {string} patch */
export function filesIn(patch) {
  const parts = patch.split(/(?<=\n)(?=diff --git )/)
  return parts.filter(Boolean).map(readFile)
}

/**
 * The files of several patches, in order of their paths. A file keeps its place on the page when it moves from one
 * patch to another. A patch names files from the repository's top, and a finding from the project's `folder`.
 * @param {Part[]} parts @param {string} folder
 */
export function diffView(parts, folder) {
  const sorted = parts.map(({ files, remarks, caveat }) => {
    // A file that becomes a link is in a patch twice, and its findings go to the second.
    const byPath = new Map(files.map((file) => [file.path, file]))
    const byFile = Map.groupBy(remarks, ({ file }) => byPath.get(folder + file) ?? byPath.get(file))
    const entry = (/** @type {File} */ file) => ({ file, remarks: byFile.get(file) ?? [], caveat: caveat(file.path) })
    return { entries: files.map(entry), elsewhere: byFile.get(undefined) ?? [] }
  })
  const byPath = Map.groupBy(
    sorted.flatMap(({ entries }) => entries),
    ({ file }) => file.path,
  )
  let room = LINES_AT_FIRST
  const fileView = (
    /** @type {(typeof sorted)[number]["entries"][number]} */ { file, remarks, caveat },
    /** @type {number} */ index,
  ) => {
    const fits = file.length <= room
    if (fits) room -= file.length + 10
    const summary = [
      h("code.path", {}, spelt(file.path)),
      file.fate && badge("pending", file.fate),
      file.length > 0 && h("span.muted", {}, `+${file.added} −${file.removed}`),
      caveat && badge("failed", caveat),
      remarks.length > 0 && badge("waiting", count(remarks.length, "finding")),
    ]
    return fold(`${index} ${file.path}`, summary, fits, () => mount(FileView, { file, remarks }))
  }
  const files = [...byPath.keys()].sort().flatMap((path) => byPath.get(path)?.map(fileView) ?? [])
  return [
    sorted.flatMap(({ elsewhere }) => elsewhere).map((it) => remarkView(it)),
    h("div.files", {}, files),
    files.length === 0 && muted("No file has changed."),
  ]
}
