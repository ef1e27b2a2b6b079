// The parts that every view is made of. A string only ever becomes a text node, so nothing that an agent wrote is
// markup. Preact changes only what differs, which keeps the reader's scroll, focus and selection.
import { createElement, useErrorBoundary, useState } from "./vendor/libraries.js"

/** @param {string} tag with its classes, as `p.muted` @param {Record<string, unknown>} attributes @param {Child[]} children @returns {Child} */
export function h(tag, attributes = {}, ...children) {
  const [name = "div", ...classes] = tag.split(".")
  return createElement(name, { class: classes.join(" ") || undefined, ...attributes }, ...children)
}

/** A view with a state of its own. @template {object} P @param {(props: P) => Child} view @param {P & { key?: string }} props @returns {Child} */
export const mount = (view, props) => createElement(view, props)

/** @param {string} state @param {string} [words] */
export const badge = (state, words = state.replaceAll("_", " ")) => h("span.badge", { "data-state": state }, words)

/** @param {Child[]} children */
export const muted = (...children) => h("p.muted", {}, ...children)

/** @param {string | undefined} error */
export const trouble = (error) => error && h("p.trouble", { role: "alert" }, error)

/** Pawl's own sentences have their code between backticks. @param {string} text */
export const withCode = (text) =>
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part))

/** A part that fails says so, and leaves the rest of the page. @param {{ draw: () => Child }} props */
function Guarded({ draw }) {
  const [error] = useErrorBoundary()
  return error ? trouble(`This can't be shown: ${error.message}`) : mount(Drawn, { draw })
}

/** @param {{ draw: () => Child }} props */
const Drawn = ({ draw }) => draw()

/** @param {string} id @param {string} title @param {() => Child} draw */
export const section = (id, title, draw) =>
  h("section", { id, key: id, tabindex: -1, "aria-label": title }, h("h2", {}, title), mount(Guarded, { draw }))

/** A part that scrolls, by keyboard too. @param {string} label @param {Child} child */
export const scroller = (label, child) => h("div.scroller", { tabindex: 0, role: "group", "aria-label": label }, child)

/** @param {{ summary: Child, startsOpen: boolean, draw: () => Child }} props */
function Fold({ summary, startsOpen, draw }) {
  const [open, setOpen] = useState(startsOpen)
  const onToggle = (/** @type {{ currentTarget: HTMLDetailsElement }} */ event) => setOpen(event.currentTarget.open)
  return h("details", { open, onToggle }, h("summary", {}, summary), open && mount(Guarded, { draw }))
}

/** Once drawn, only the reader folds or unfolds it. @param {string} key @param {Child} summary @param {boolean} startsOpen @param {() => Child} draw */
export const fold = (key, summary, startsOpen, draw) => mount(Fold, { key, summary, startsOpen, draw })

/** @param {Record<string, Child>} values @param {string} [kind] */
export function facts(values, kind = "facts") {
  const given = Object.entries(values).filter(([, value]) => value)
  const entry = (/** @type {[string, Child]} */ [name, value]) =>
    h("div", { key: name }, h("dt", {}, name), h("dd", {}, value))
  return h(`dl.${kind}`, {}, given.map(entry))
}

/** On a narrow screen each row becomes a card. @param {string} label @param {string[]} heads @param {{ key: string, cells: Child[] }[]} rows */
export function table(label, heads, rows) {
  if (rows.length === 0) return muted("None.")
  const head = (/** @type {string} */ text) => h("th", { scope: "col" }, text)
  const cell = (/** @type {Child} */ value, /** @type {number} */ index) =>
    h("td", { "data-head": heads[index] }, h("span", {}, value))
  const body = rows.map(({ key, cells }) => h("tr", { key }, cells.map(cell)))
  return h("table", { "aria-label": label }, h("thead", {}, h("tr", {}, heads.map(head))), h("tbody", {}, body))
}

/** @param {string} run @param {string} task */
export const address = (run, task) => `#${run}/${task}`

/** Moves the view and the focus to a part of the page, which may yet have to load. @param {string} id */
export function reveal(id, tries = 100) {
  const part = document.getElementById(id)
  part?.focus({ preventScroll: true })
  part?.scrollIntoView()
  if (!part && tries > 0) setTimeout(() => reveal(id, tries - 1), 50)
}

/** @param {string} run @param {string} task @param {string} [words] */
export function taskLink(run, task, words = task) {
  const onClick = () => setTimeout(reveal, 50, `task-${task}`)
  return h("a.link", { href: address(run, task), onClick }, words)
}

/** @param {string} run @param {string[]} tasks */
export const taskLinks = (run, tasks) =>
  tasks.length > 0 && tasks.map((id, index) => [index > 0 && ", ", taskLink(run, id)])
