// What needs the person: a run's waits, what it has left behind, and whether their files verify.
import { badge, h, mount, muted, scroller, trouble, withCode } from "./dom.js"
import { timeOfDay } from "./format.js"
import { get, useRepeatedly } from "./live.js"
import { useState } from "./vendor/libraries.js"

const LOOK_MILLIS = 2000
/** A look at a large tree is slow, so the pause after it is this many times as long. */
const REST = 10

/** @param {{ offer: Offer }} props */
function Command({ offer: { command, effect } }) {
  const [label, setLabel] = useState("Copy")
  const copy = () =>
    navigator.clipboard.writeText(command).then(
      () => setLabel("Copied"),
      () => setLabel("Not allowed to copy"),
    )
  const button = { type: "button", onClick: copy, onBlur: () => setLabel("Copy"), "aria-label": `${label}: ${command}` }
  return h("li", {}, h("button", button, label), h("span", {}, h("code", {}, command), ` to ${effect}`))
}

/** @param {Offer[]} offers */
const commands = (offers) =>
  offers.length > 0 &&
  h(
    "ul.commands",
    {},
    offers.map((offer) => mount(Command, { key: offer.command, offer })),
  )

/** @param {Run["waiting"][number]} wait */
function waitView({ kind, task, why, detail, evidence, offers }) {
  const lines = [...detail, ...evidence].map((line) => h("p.prose", {}, withCode(line)))
  return h(
    "section.waiting",
    { key: `${kind} ${task}` },
    h("h2", {}, "Waiting for you"),
    h("p.prose", {}, withCode(why)),
    lines.length > 0 && scroller("what you decide on", lines),
    commands(offers),
  )
}

/** @param {Run} run */
export function noticesView({ waiting, notices }) {
  const notice = (/** @type {Run["notices"][number]} */ { text, offers }) => [h("p", {}, text), commands(offers)]
  return [
    waiting.map(waitView),
    notices.length > 0 && h("section.waiting", {}, h("h2", {}, "Take note"), notices.map(notice)),
  ]
}

/** What `pawl verify` says. A saved file makes no event, so it keeps asking. @param {{ run: Run, connection: Connection }} props */
export function TreeNow({ run, connection }) {
  const [{ value, error, at }, setFound] = useState(/** @type {Loaded<Tree> & { at?: number }} */ ({}))
  useRepeatedly(async () => {
    const at = Date.now()
    if (document.hidden) return LOOK_MILLIS / 4
    await get("tree").then(
      (value) => setFound({ value, at }),
      (error) => setFound({ error: error.message }),
    )
    return Math.max(LOOK_MILLIS, (Date.now() - at) * REST)
  })
  const known = connection.lost ? undefined : value
  const state = () => {
    if (!known) return badge("pending", error || connection.lost ? "unknown" : "looking")
    if (known.judged_nothing) return badge("pending", "nothing to verify")
    return known.verified ? badge("passed", "verified") : badge("failed", "not verified")
  }
  const asOf = known && at && h("small.muted", {}, `as of ${timeOfDay(at)}`)
  return h(
    "section",
    { id: "tree", "aria-label": "Your files now" },
    h("h2", {}, "Your files now", state(), asOf),
    !connection.lost && trouble(error),
    known && h("p.prose", {}, withCode(known.lines.join("\n"))),
    known?.judged_nothing && muted(withCode("For commits, run `pawl verify --base REF`.")),
    run.unlanded && muted("This says nothing of the work that is not in your files."),
  )
}
