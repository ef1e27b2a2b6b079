#!/usr/bin/env node
// Runs the `pawl` binary that this package holds.
import { spawn } from "node:child_process"
import { constants } from "node:os"
import { fileURLToPath } from "node:url"

const platform = `${process.platform}-${process.arch}`
const binary = fileURLToPath(new URL(`${platform}/pawl${process.platform === "win32" ? ".exe" : ""}`, import.meta.url))
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" })
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) process.on(signal, () => child.kill(signal))
child.on("error", (error) => {
  console.error(
    `pawl: this package has no binary that runs on ${platform} (${error.message}). Take the one for your platform.`,
  )
  process.exit(1)
})
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : (code ?? 1)))
