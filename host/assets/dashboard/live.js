// Asking the server, and asking again when the store has changed.
import { useEffect, useState } from "./vendor/libraries.js"

const POLL_MILLIS = 1000
const PATIENCE_MILLIS = 4000

/** No answer has come from the server. */
class Silence extends Error {}

/** @param {string} path @param {AbortSignal} [signal] */
export async function get(path, signal) {
  const read = async (/** @type {Response} */ response) => ({ ok: response.ok, body: await response.json() })
  const { ok, body } = await fetch(`/api/${path}`, { signal })
    .then(read)
    .catch((cause) => {
      throw new Silence("`pawl dashboard` has stopped, or does not answer.", { cause })
    })
  if (!ok) throw new Error(body.error)
  return body
}

/** Does `step` again and again, each time after the pause that it gives. @param {() => Promise<number>} step */
export function useRepeatedly(step) {
  useEffect(() => {
    let isWanted = true
    const repeat = async () => {
      const pause = isWanted && (await step())
      if (pause) setTimeout(repeat, pause)
    }
    repeat()
    return () => {
      isWanted = false
    }
  }, [])
}

/** `version` changes with the store, and after each break in the connection. @returns {Connection} */
export function useConnection() {
  const [connection, setConnection] = useState(/** @type {Connection} */ ({ breaks: 0 }))
  useRepeatedly(async () => {
    const asked = Date.now()
    try {
      const stored = await get("version", AbortSignal.timeout(PATIENCE_MILLIS))
      setConnection((last) => {
        const version = `${stored} ${last.breaks}`
        return version === last.version ? last : { version, breaks: last.breaks }
      })
    } catch (error) {
      const why = /** @type {Error} */ (error).message
      setConnection((last) => (last.lost ? last : { ...last, breaks: last.breaks + 1, lost: { at: asked, why } }))
    }
    return POLL_MILLIS
  })
  return connection
}

/**
 * What is at `key`, loaded again for each `version`. The last value stays until the next one has come.
 * @template T @param {string} key @param {string} [version] @param {() => Promise<T>} [load] @returns {Loaded<T>}
 */
export function useData(key, version = "", load = () => get(key)) {
  const [got, setGot] = useState(/** @type {Loaded<T> & { key?: string, version?: string }} */ ({}))
  const isCurrent = got.key === key && got.version === version
  const last = got.key === key ? got : {}
  useEffect(() => {
    if (isCurrent) return
    let isWanted = true
    const keep = (/** @type {typeof got} */ next) => isWanted && setGot(next)
    load().then(
      (value) => keep({ key, version, value }),
      (error) => {
        if (error instanceof Silence) setTimeout(() => keep({ ...got }), POLL_MILLIS)
        else keep({ key, version, value: last.value, error: error.message })
      },
    )
    return () => {
      isWanted = false
    }
  }, [key, got, isCurrent])
  return last
}

/** When a run ended. While it goes on, the time now, or that of the last word from the server. @param {Run} run @param {Connection} connection */
export function useEnd({ phase, updated_at }, { lost }) {
  const [now, setNow] = useState(Date.now())
  const hasEnded = ["done", "failed", "aborted"].includes(phase)
  useEffect(() => {
    const timer = hasEnded ? undefined : setInterval(() => setNow(Date.now()), POLL_MILLIS)
    return () => clearInterval(timer)
  }, [hasEnded])
  return hasEnded ? updated_at : Math.max(lost?.at ?? now, updated_at)
}
