// How often search finds the right decision, and keeps silent where there is none. All requests are model-labelled.
// The long records are not in this repository. PAWL_BENCH_ADRS names a file with a JSON line for each, which holds its
// `title` and the first 3,000 characters of its `content`, in the order of recall/records-tuning.jsonl.
import { resolve } from "node:path"
import { goOnline } from "../support/embeddings.js"
import { opened } from "../support/session.js"
import { jsonLines, report } from "./measure.js"
import unrelated from "./recall/unrelated.json" with { type: "json" }

/** @typedef {{ title: string, content: string, requests: string[] }} Entry */

/** @param {string} name @param {Entry[]} entries @param {string[]} strangers */
async function measure(name, entries, strangers) {
  const { session } = opened()
  /** @param {object} fields */
  async function memory(fields) {
    const reply = await session.tool("pawl_memory", fields)
    if (reply.error ?? reply.warning) throw new Error(reply.error ?? reply.warning)
    return reply
  }
  /** @param {string} query @returns {Promise<{ id: string }[]>} */
  const topThree = async (query) => (await memory({ action: "query", query, max_results: 3 })).results
  const wanted = []
  for (const { title, content, requests } of entries) {
    const { id } = await memory({ action: "store", title, content })
    wanted.push(...requests.map((request) => ({ request, id })))
  }
  let [found, silent] = [0, 0]
  for (const { request, id } of wanted) if ((await topThree(request)).some((it) => it.id === id)) found++
  for (const request of strangers) if ((await topThree(request)).length === 0) silent++
  report(`${name}: in the top three`, found / wanted.length, { atLeast: 0.85 }, `${found} of ${wanted.length}`)
  report(`${name}: silent`, silent / strangers.length, { atLeast: 0.875 }, `${silent} of ${strangers.length}`)
  await session.close()
}

goOnline()
for (const number of [1, 2, 3, 4]) {
  await measure(`short notes, tuning set ${number}`, jsonLines(`recall/notes-tuning-${number}.jsonl`), unrelated.tuning)
}
await measure("short notes, held out", jsonLines("recall/notes-held-out.jsonl"), unrelated.heldOut)
if (process.env.PAWL_BENCH_ADRS) {
  const records = jsonLines(resolve(process.env.PAWL_BENCH_ADRS))
  /** @param {string} file */
  const asked = (file) => jsonLines(file).map(({ requests }, index) => ({ ...records[index], requests }))
  const strangers = [...unrelated.tuning, ...unrelated.tuningRecords]
  await measure("long records, tuning set", asked("recall/records-tuning.jsonl"), strangers)
  await measure("long records, held out", asked("recall/records-held-out.jsonl"), unrelated.heldOut)
} else console.log("Set PAWL_BENCH_ADRS to measure on Open Data Hub's records too. See docs/figures.md.")
