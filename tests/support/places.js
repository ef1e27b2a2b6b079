// Where the binaries under test are. `cargo xtask setup` installs them.
import { mkdtempSync, realpathSync, rmSync } from "node:fs"
import { homedir, tmpdir } from "node:os"
import { delimiter, join, resolve } from "node:path"
import { fileURLToPath } from "node:url"

export const root = fileURLToPath(new URL("../..", import.meta.url))
export const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "pawl-dev")
export const pawlBinary = process.env.PAWL_BIN ?? resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/pawl")
export const opencodeBinary = (version) => join(cache, `opencode-${version}`, "node_modules/.bin/opencode")
export const claudeFolder = join(cache, "claude-code/node_modules/.bin")

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "pawl-test-")))
process.on("exit", () => process.env.KEEP || rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }))
export const freshFolder = (name = "folder") => mkdtempSync(join(scratch, `${name}-`))

// No test reads the developer's own settings, or writes to their folders.
for (const name of ["NODE_TEST_CONTEXT", "PAWL_AGENT", "BUN_BE_BUN"]) delete process.env[name]
Object.assign(process.env, {
  PAWL_BIN: pawlBinary,
  XDG_DATA_HOME: join(scratch, "data"),
  PATH: process.env.PATH + delimiter + join(cache, "ripgrep/bin") + delimiter + join(cache, "tmux/bin"),
  HF_HUB_OFFLINE: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.com",
})
