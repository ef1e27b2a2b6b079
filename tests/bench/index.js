// `cargo xtask bench [NAME...]`, under the Bun inside OpenCode. docs/figures.md holds the results.
const ALL = "hook step claude footprint cost replay repository branch recall memory context queries".split(" ")
const chosen = process.argv.slice(2)
const unknown = chosen.filter((name) => !ALL.includes(name))
if (unknown.length > 0) throw new Error(`There is no benchmark ${unknown}. There are: ${ALL.join(", ")}`)
for (const name of chosen.length > 0 ? chosen : ALL) {
  console.log(`\n# ${name}`)
  await import(`./${name}.js`)
}
process.exit()
