// An npm registry on this machine, which knows no other.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import { freshFolder, root } from "./places.js"
import { until } from "./project.js"

/** Gives the variables that point npm at it. */
export async function localRegistry(context) {
  const [folder, probe] = [freshFolder("registry"), createServer().listen(0, "127.0.0.1")]
  await once(probe, "listening")
  const address = `127.0.0.1:${probe.address().port}`
  await once(probe.close(), "close")
  const config = {
    storage: join(folder, "storage"),
    listen: address,
    max_body_size: "1gb",
    packages: { "**": { access: "$all", publish: "$all" } },
    middlewares: { audit: { enabled: false } },
    web: { enable: false },
  }
  writeFileSync(join(folder, "config.yaml"), JSON.stringify(config))
  writeFileSync(join(folder, "npmrc"), `//${address}/:_authToken=none\n`)
  const server = spawn(join(root, "node_modules/.bin/verdaccio"), ["--config", join(folder, "config.yaml")], {
    stdio: ["ignore", "ignore", "inherit"],
    env: { ...process.env, NODE_NO_WARNINGS: "1" },
  })
  context.after(() => server.kill())
  await until(() => fetch(`http://${address}/-/ping`).catch(() => false))
  return { npm_config_registry: `http://${address}/`, npm_config_userconfig: join(folder, "npmrc") }
}
