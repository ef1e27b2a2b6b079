// A warm query over 10,000 memories, against the cost of embedding it.
import { goOnline } from "../support/embeddings.js"
import { opened } from "../support/session.js"
import { crates, race, ratio, ripgrep } from "./measure.js"

const QUERIES = [
  "How should a function report an error to its caller?",
  "Limit the memory that one running program may use",
  "Which characters are allowed in the name of a file?",
]

goOnline()
const lines = [
  ...new Set(ripgrep(crates, "--sort=path", "-INo", "-r$1", "-trust", "^ */// ([A-Za-z ,.]{60,})$").split("\n")),
]
const [small, large] = [opened().session, opened().session]
const store = (session, index) =>
  session.tool("pawl_memory", { action: "store", content: lines.slice(index * 2, index * 2 + 2).join(" ") })
await store(small, 0)
for (let index = 0; index < 10_000; index++) {
  const { error } = await store(large, index)
  if (error) throw new Error(error)
}

async function query(session, round) {
  const { error, warning } = await session.tool("pawl_memory", {
    action: "query",
    query: QUERIES[round % QUERIES.length],
  })
  if (error ?? warning) throw new Error(error ?? warning)
}
const took = await race(150, {
  large: (round) => query(large, round),
  small: (round) => query(small, round),
  list: () => small.tool("pawl_memory", { action: "list" }),
})
ratio("query over 10,000 memories / embedding it", took.large, took.small - took.list, 10)
