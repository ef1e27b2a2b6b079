// Building the page. A string only ever becomes a text node, so nothing that an agent wrote is markup.

/** @param {Child} child @returns {(Node | string)[]} */
export const nodes = (child) => (Array.isArray(child) ? child.flatMap(nodes) : child ? [child] : [])

/** @param {string} tag with its classes, as `p.muted` @param {Record<string, string>} attributes @param {Child[]} children */
export function h(tag, attributes = {}, ...children) {
  const [name = "div", ...classes] = tag.split(".")
  const element = document.createElement(name)
  element.classList.add(...classes)
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value)
  for (const node of nodes(children)) element.append(node)
  return element
}

/** @param {string} path */
export async function get(path) {
  const response = await fetch(`/api/${path}`)
  const body = await response.json()
  if (!response.ok) throw new Error(body.error)
  return body
}

/** @param {string} state @param {string} [words] */
export const badge = (state, words = state) => h("span.badge", { "data-state": state }, words.replaceAll("_", " "))

/** @param {string} title @param {Child[]} children */
export const section = (title, ...children) => h("section", {}, h("h2", {}, title), children)

/** A part that scrolls, by keyboard too. @param {string} key @param {Child} child */
export const scroller = (key, child) =>
  h("div.scroller", { "data-key": key, tabindex: "0", role: "group", "aria-label": key }, child)

/** @param {string} key @param {string[]} heads @param {Child[][]} rows */
export function table(key, heads, rows) {
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      heads.map((text) => h("th", { scope: "col" }, text)),
    ),
  )
  const body = h(
    "tbody",
    {},
    rows.map((cells) =>
      h(
        "tr",
        {},
        cells.map((cell) => h("td", {}, cell)),
      ),
    ),
  )
  return rows.length > 0 ? scroller(key, h("table", {}, head, body)) : h("p.muted", {}, "None.")
}

/** @param {Spend} spend */
export const cost = ({ usd, tokens }) =>
  usd > 0 || tokens === 0 ? `$${usd.toFixed(2)}` : `${tokens.toLocaleString()} tokens`

/** @param {number} millis */
export function duration(millis) {
  const minutes = Math.floor(millis / 60_000)
  if (minutes === 0) return `${(millis / 1000).toFixed(1)} s`
  return minutes < 60
    ? `${minutes} min ${Math.floor(millis / 1000) % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`
}

/** @param {string} text */
export const firstLine = (text) => text.trim().split("\n")[0] ?? ""
