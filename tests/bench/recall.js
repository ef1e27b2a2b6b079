// How often search finds the right decision, and keeps silent where there is none. All requests are model-labelled.
import { readFileSync } from "node:fs"
import { resolve } from "node:path"
import { goOnline } from "../support/embeddings.js"
import { Project } from "../support/project.js"
import { report } from "./measure.js"

const read = (file) =>
  readFileSync(resolve(import.meta.dirname, file), "utf8")
    .trim()
    .split("\n")
    .map(JSON.parse)
const requests = read("adr-requests.jsonl")
// The first 32 of these, and the requests for the even records, set the cut-offs.
const unrelated = requests.filter(({ record }) => record === null).slice(32)

function measure(corpus, records, paraphrases) {
  const project = new Project()
  const store = ({ title, content }) => project.call("memory", { action: "store", title, content }).id
  const ids = records.map(store)
  for (const method of ["keyword", "vector", "hybrid"]) {
    const search = ({ request }) =>
      JSON.parse(project.pawl("memory", "search", "--json", "--by", method, request)).results
    const found = paraphrases.filter((it) =>
      search(it)
        .slice(0, 3)
        .some(({ id }) => id === ids[it.record]),
    ).length
    const silent = unrelated.filter((it) => search(it).length === 0).length
    const target = (atLeast) => (method === "hybrid" ? { atLeast } : {})
    report(
      `${corpus}, ${method}: in the top three`,
      found / paraphrases.length,
      target(0.85),
      `${found} of ${paraphrases.length}`,
    )
    report(`${corpus}, ${method}: silent`, silent / unrelated.length, target(0.875), `${silent} of ${unrelated.length}`)
  }
}

goOnline()
const notes = read("notes.jsonl")
measure(
  "short notes",
  notes,
  notes.map(({ request }, record) => ({ request, record })),
)
if (process.env.PAWL_BENCH_ADRS) {
  measure(
    "Open Data Hub's records",
    read(resolve(process.env.PAWL_BENCH_ADRS)),
    requests.filter(({ record }) => record % 2 === 1),
  )
} else console.log("Set PAWL_BENCH_ADRS to measure on Open Data Hub's records too. See docs/figures.md.")
