// The host's resident memory, and the size of the orchestrator's prompt.
import { execFileSync } from "node:child_process"
import { goOffline } from "../support/embeddings.js"
import { VERSIONS } from "../support/opencode.js"
import { promptSizes } from "../support/prompts.js"
import { begun, closeAll } from "../support/session.js"
import { report, shown } from "./measure.js"

goOffline()
const { session, reply } = await begun()
const megabytes = () => (Number(execFileSync("ps", ["-o", "rss=", "-p", String(session.hostIds()[0])])) * 1024) / 1e6
await session.follow(reply)
report("idle host after a whole run, in MB", megabytes(), { atMost: 40 })
await session.begin()
await session.code(async ({ core, caller }) => {
  const calls = async (count) => {
    for (let call = 0; call < count; call++) {
      await core.before(
        caller,
        "call",
        ...(call % 2 ? ["edit", { filePath: "src/math.js" }] : ["bash", { command: `ls src/${call} | wc` }]),
      )
    }
    return megabytes()
  }
  const [before, after] = [await calls(1000), await calls(100_000)]
  report("its growth over 100,000 calls, in MB", after - before, { atMost: 1 }, `${shown(before)} to ${shown(after)}`)
})
closeAll()

for (const version of VERSIONS) {
  const { pawl, build } = await promptSizes(version)
  report(
    `OpenCode ${version}: system prompt and tools, pawl / build`,
    pawl[0].length / build.length,
    { atMost: 0.8 },
    `${pawl[0].length} against ${build.length} bytes`,
  )
}
