// A run in which much happens, for whatever shows one.
import { DIAMOND, fileOf, textOf, UNASKED } from "./parallel.js"
import { begun, passes } from "./session.js"

export const MARKUP = '<img src=x onerror="window.hit=1"> "]:::x --> [a](http://x) `|` @all \u001b[2J%%{init}%%'

export async function eventful() {
  const tasks = [
    { ...DIAMOND[0], desc: MARKUP, role: "api" },
    DIAMOND[1],
    { ...DIAMOND[2], desc: "Set direction TB, GH-12 :tada:" },
    DIAMOND[3],
  ]
  const config = { ...UNASKED, models: { cheap: "p/small", smart: "p/large" } }
  const { project, session, reply } = await begun({ tasks, config, request: MARKUP })
  const tries = {}
  await session.follow(reply, {
    async coder(coder) {
      tries[coder.task] = (tries[coder.task] ?? 0) + 1
      coder.spend(0.25)
      if (coder.task === "d") await coder.sh("git push").catch(() => {})
      const extra = { a1: `// BUG ${MARKUP}\n`, b2: "// Mended.\n" }[coder.task + tries[coder.task]] ?? ""
      await coder.write(fileOf(coder.task), textOf(coder.task) + extra)
    },
    adversary(adversary) {
      adversary.spend(0.5)
      if (adversary.task !== "b" || tries.b > 1) return passes(adversary)
      return adversary.verdict({
        passed: false,
        summary: "No.\n```\n# Big",
        findings: [{ file: "src/b.js", line: 1, issue: MARKUP }],
      })
    },
  })
  return { project, session }
}
