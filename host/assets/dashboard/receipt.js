// What each finished task leaves as proof of its work.
import { badge, facts, fold, h, muted } from "./dom.js"
import { assistants, count, size } from "./format.js"

const OPEN_AT_FIRST = 3
/** @type {Record<string, string>} */
const EXEMPTIONS = { generated: "generated", lock_file: "a lock file", low_risk: "low risk" }

/** @param {Child[]} items @param {string} [none] */
const lines = (items, none) => (items.length > 0 ? items.map((item) => h("div", {}, item)) : none)

/** @param {Receipt} receipt */
function receiptView({ patch, before, after, checks, verdicts, waivers, exempt, assistants: where }) {
  const check = (/** @type {Receipt["checks"][number]} */ { name, command, status, tests }) => [
    badge(status),
    ` ${name}: `,
    h("code", {}, command),
    tests === null ? ", by its exit code" : `, ${count(tests, "test")} passed`,
  ]
  const verdict = (/** @type {Receipt["verdicts"][number]} */ { passed, model, role }) => [
    badge(passed ? "passed" : "failed"),
    ` by ${model ?? "the assistant's own choice of model"}`,
    role && `, as ${role}`,
  ]
  const waiver = (/** @type {Receipt["waivers"][number]} */ { fault, subject, reason, is_approval }) => [
    badge("waiting", is_approval ? "allowed" : "waived"),
    ` ${fault === "review" ? "the review" : subject} (${reason})`,
  ]
  return facts({
    Patch: size(patch),
    "Tree before": h("code", {}, before),
    "Tree after": h("code", {}, after),
    Checks: lines(checks.map(check), "None ran."),
    Review: lines(verdicts.map(verdict), "None."),
    "By you": lines(waivers.map(waiver)),
    "Not reviewed": lines(exempt.map(({ file, by }) => `${file} (${EXEMPTIONS[by] ?? by})`)),
    "Worked on in": assistants(where),
  })
}

/** @param {Run} run */
export function receiptsView({ tasks }) {
  const receipts = tasks.flatMap(({ receipt }) => receipt ?? [])
  if (receipts.length === 0) return muted("No task has finished, so there is no receipt.")
  return receipts.map((receipt) => {
    const isWaived = receipt.waivers.some(({ is_approval }) => !is_approval)
    const summary = [
      h("b", {}, receipt.task),
      isWaived && badge("waiting", "waived"),
      h("span.muted", {}, size(receipt.patch)),
    ]
    return fold(receipt.task, summary, tasks.length <= OPEN_AT_FIRST, () => receiptView(receipt))
  })
}
