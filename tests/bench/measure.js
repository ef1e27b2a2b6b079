// Timing, and the lines that a benchmark prints.
import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { homedir } from "node:os"
import { join, resolve } from "node:path"

/** @param {string} file from this folder @returns {any[]} */
export const jsonLines = (file) =>
  readFileSync(resolve(import.meta.dirname, file), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1]

/** In milliseconds. */
export async function time(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** The median time of each job. They take turns, so that a busy moment weighs on all alike. */
export async function race(rounds, jobs) {
  const times = Object.fromEntries(Object.keys(jobs).map((name) => [name, []]))
  for (let round = -Math.ceil(rounds / 5); round < rounds; round++) {
    for (const [name, job] of Object.entries(jobs)) {
      const took = await time(() => job(Math.abs(round)))
      if (round >= 0) times[name].push(took)
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, median(all)]))
}

export const shown = (number) => Number(number.toPrecision(3))

/** `target` is `{atMost}` or `{atLeast}`. A miss is printed, and fails nothing. */
export function report(what, value, { atMost, atLeast } = {}, detail = "") {
  const verdict = atMost ? (value <= atMost ? "met" : "MISSED") : atLeast ? (value >= atLeast ? "met" : "MISSED") : ""
  const target = atMost ? `<= ${atMost}` : atLeast ? `>= ${atLeast}` : ""
  console.log(what.padEnd(58), String(shown(value)).padStart(7), target.padEnd(8), verdict.padEnd(6), detail)
}

export function ratio(what, own, base, atMost) {
  report(what, own / base, { atMost }, `${shown(own)} ms against ${shown(base)} ms`)
}

export const ripgrep = (cwd, ...args) =>
  execFileSync("rg", [...args, "."], { cwd, encoding: "utf8", maxBuffer: 1 << 30 })

/** The sources of Pawl's dependencies: real code and prose that any machine which has built Pawl holds. */
export const crates = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry/src")
