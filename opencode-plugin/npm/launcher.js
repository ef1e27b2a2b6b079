#!/usr/bin/env node
// Runs the `pawl` binary of the package for this platform.
import { spawn } from "node:child_process"
import { createRequire } from "node:module"
import { constants } from "node:os"

const require = createRequire(import.meta.url)
const name = `opencode-pawl-${process.platform}-${process.arch}`

/** @param {string} why @returns {never} */
function fail(why) {
  console.error(`pawl: ${why} Pawl can also be built from its source, with \`cargo install\`.`)
  process.exit(1)
}

/** @returns {string} */
function findBinary() {
  try {
    return require.resolve(`${name}/pawl${process.platform === "win32" ? ".exe" : ""}`)
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== "MODULE_NOT_FOUND") throw error
    if (!(name in require("./package.json").optionalDependencies)) fail(`there is no ${name}.`)
    fail(`${name}, which holds the binary, is not installed. Install Pawl again, with its optional dependencies.`)
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" })
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) process.on(signal, () => child.kill(signal))
child.on("error", (error) => fail(`the binary in ${name} does not run here (${error.message}).`))
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : (code ?? 1)))
