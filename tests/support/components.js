// The example component and the unruly one, which `cargo xtask test` builds.
import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import { resolve } from "node:path"
import { root } from "./places.js"

const folder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "guests/wasm32-unknown-unknown/guest")
export const built = (name) => readFileSync(resolve(folder, `${name}.wasm`))

/** The options for a project that has `bytes` under each name of `uses`. */
export function using(bytes, uses, files) {
  const common = { path: "tools/own.wasm", sha256: createHash("sha256").update(bytes).digest("hex") }
  const components = Object.fromEntries(Object.entries(uses).map(([name, use]) => [name, { ...common, ...use }]))
  return { files: { [common.path]: bytes, ...files }, config: { components } }
}

export const houseRules = () =>
  using(
    built("house_rules"),
    {
      tidy: { as: "gate", grants: ["files"], settings: { banned: ["console.log"] } },
      privacy: { as: "rule", grants: ["files"], settings: { private: ["customers/"] } },
      owners: { as: "tool", grants: ["files"] },
    },
    { CODEOWNERS: "* @all\n/src/ @maths\n", "customers/list.csv": "names\n" },
  )
