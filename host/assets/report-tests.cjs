// Node loads this into each process of a check. It has jest and vitest write their results for Pawl.
const folder = process.env.PAWL_RESULTS
const script = (process.argv[1] ?? "").replaceAll("\\", "/")
const given = process.argv.slice(2)
/** @param {RegExp} pattern */
const has = (pattern) => given.some((argument) => pattern.test(argument))

/** @param {string} file */
function flagsFor(file) {
  if (/\/(\.bin\/jest|bin\/jest(\.js)?|react-scripts\/scripts\/test\.js)$/.test(script))
    return has(/^--(json|outputFile|listTests)/) ? [] : ["--json", `--outputFile=${file}`]
  if (!/\/(\.bin\/vitest|vitest\/vitest\.mjs)$/.test(script) || has(/^(--outputFile|bench$|list$)/)) return []
  const json = ["--reporter=json", `--outputFile.json=${file}`]
  if (has(/^--reporter/)) return json
  return namesReporters() ? [] : ["--reporter=default", ...json]
}

/** A flag would take the place of the reporters in vitest's config. */
function namesReporters() {
  const { readdirSync, readFileSync } = require("node:fs")
  const configs = readdirSync(".").filter((name) => /^vite(st)?\.config\./.test(name))
  return configs.some((name) => readFileSync(name, "utf8").includes("reporters"))
}

const flags = folder && !process.env.NODE_TEST_CONTEXT ? flagsFor(`${folder}/${process.pid}.json`) : []
if (flags.length > 0) {
  const end = process.argv.indexOf("--")
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...flags)
  // A runner that one of the tests starts is no part of the check.
  delete process.env.PAWL_RESULTS
}
