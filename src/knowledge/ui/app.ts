import { once } from "node:events"
import { statSync } from "node:fs"
import { connect } from "node:net"
import { resolve } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { commandEnvironment } from "../../system/environment.ts"
import { LuffError, UsageError } from "../../system/errors.ts"
import { supervise } from "../../system/process.ts"
import { clip } from "../../system/text.ts"
import { endpointOf } from "../browser/gate.ts"
import { urlIn } from "../design/reference.ts"
import type { App } from "./record.ts"

const START = /(?<=^|\s)--start[ =](?:"([^"]*)"|'([^']*)'|(\S+))/
const ALLOW = /(?<=^|\s)--allow[ =](\S+)/g
const READY_MS = 60_000
const LONGEST_TEST_MS = 12 * 3600_000
const USAGE = 'Name the app first: /test-ui URL-OR-HTML-FILE [--start "COMMAND"] [--allow URL] [WHAT TO TEST]'

/** Reads what follows `/test-ui`. */
export function appIn(text: string, directory: string): { app: App; task: string } {
  const start = START.exec(text)?.slice(1).find(Boolean)
  const rest = text.replace(START, "")
  const others = [...rest.matchAll(ALLOW)].map(([, word = ""]) => urlIn(word) ?? "")
  const [, quoted, bare = "", task = ""] = /^\s*(?:"([^"]+)"|(\S*))\s*(.*)$/s.exec(rest.replace(ALLOW, "")) ?? []
  const word = quoted ?? bare
  const path = resolve(directory, word)
  const isThere = (file: string): boolean => Boolean(statSync(file, { throwIfNoEntry: false })?.isFile())
  const isFiles = word && (isThere(path) ? /\.html?$/i.test(word) : isThere(`${path}/index.html`))
  // A router may keep the page in the fragment.
  const url = !isFiles && urlIn(word)
  const source = isFiles ? path : url && url + (/#.*/.exec(word)?.[0] ?? "")
  if (!source || others.includes("") || (start && isFiles)) throw new UsageError(USAGE)
  return { app: { source, others, start }, task: task.trim() }
}

/** Returns once the app answers. A command that starts it runs until the signal, or until this process ends. */
export async function reachApp({ source, start }: App, cwd: string, signal: AbortSignal): Promise<void> {
  if (!/^https?:/.test(source)) return
  const url = new URL(source)
  const isUp = await answers(url)
  if (!start && isUp) return
  if (!start) throw new LuffError(`Nothing answers at ${url.host}. Start the app, or add --start "COMMAND".`)
  if (isUp) throw new UsageError(`Something already answers at ${url.host}. Stop it, or leave out --start.`)
  let failure: string | undefined
  supervise(["/bin/sh", "-c", start], {
    cwd,
    env: commandEnvironment(process.env),
    timeoutMs: LONGEST_TEST_MS,
    signal,
  }).then(
    ({ exit, output }) => {
      failure = `The app's command ended with status ${exit}, and nothing answers at ${url.host}.\n${clip(output, 1500)}`
    },
    () => {},
  )
  for (const end = Date.now() + READY_MS; !(await answers(url)); await sleep(200, undefined, { signal })) {
    if (failure) throw new LuffError(failure.trim())
    if (Date.now() > end)
      throw new LuffError(`Nothing answers at ${url.host} after ${READY_MS / 1000} seconds. Check the port.`)
  }
}

async function answers(url: URL): Promise<boolean> {
  const socket = connect(endpointOf(url))
  const connected = once(socket, "connect", { signal: AbortSignal.timeout(10_000) })
  return connected
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy())
}
