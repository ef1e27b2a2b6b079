// Who worked when: a lane for each task, and a bar for each dispatch.
import { h, muted, scroller } from "./dom.js"
import { cost, duration } from "./format.js"
import { useEnd } from "./live.js"

/** @param {{ run: Run, connection: Connection }} props */
export function Timeline({ run, connection }) {
  const { steps, started_at } = run
  const last = useEnd(run, connection)
  if (steps.length === 0) return muted("No subagent has started yet.")
  const span = Math.max(last - started_at, 1)
  const share = (/** @type {number} */ millis) => `${(millis / span) * 100}%`
  const bar = (/** @type {Step} */ { agent, role, model, start, end, fate, spend }) => {
    const parts = [agent, role, model, fate, end ? duration(end - start) : "at work", cost(spend)]
    const label = parts.filter(Boolean).join(", ")
    const style = { left: share(start - started_at), width: share((end ?? last) - start) }
    const state = fate ?? (end ? "pending" : "running")
    return h(`span.bar.${agent}`, { style, title: label, role: "img", "aria-label": label, "data-state": state })
  }
  const lanes = [...Map.groupBy(steps, (step) => step.task ?? "(planning)")].map(([name, own]) =>
    h("div.lane", { key: name }, h("span", {}, name), h("div", {}, own.map(bar))),
  )
  return [
    scroller("timeline", lanes),
    h("p.axis.muted", {}, h("span", {}, "0 s"), h("span", {}, duration(span))),
    muted("Thick bars are coders, and thin ones reviewers. Striped ones failed."),
  ]
}
