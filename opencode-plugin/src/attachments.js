// What the person attaches to a message, as files that the host can copy.
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { basename, extname, join, sep } from "node:path"
import { fileURLToPath } from "node:url"

/** @typedef {{ url: string, name?: string }} Attached */

/**
 * A file of the project's is left out, since every agent can read it where it is.
 * @template T
 * @param {Attached[]} all @param {string} directory
 * @param {(files: { name: string, path: string }[]) => Promise<T>} use
 */
export async function withFiles(all, directory, use) {
  if (all.length === 0) return use([])
  const folder = mkdtempSync(join(tmpdir(), "pawl-attached-"))
  try {
    const files = []
    for (const [index, { url, name = "attachment" }] of all.entries()) {
      if (url.startsWith("data:")) {
        const [path, data] = [join(folder, String(index)), await (await fetch(url)).blob()]
        writeFileSync(path, await data.bytes())
        const ending = extname(name) ? "" : `.${data.type.match(/^(?:image|application)\/(\w+)/)?.[1] ?? "txt"}`
        files.push({ name: basename(name) + ending, path })
      } else if (url.startsWith("file:")) {
        const path = fileURLToPath(url)
        const isFile = statSync(path, { throwIfNoEntry: false })?.isFile()
        if (isFile && !path.startsWith(directory + sep)) files.push({ name: basename(path), path })
      }
    }
    return await use(files)
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}
