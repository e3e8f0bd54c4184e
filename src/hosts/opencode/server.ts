import { spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { createInterface } from "node:readline"
import { OpenCode, type OpenCodeClient } from "@opencode/client"
import { LuffError, messageOf } from "../../system/errors.ts"
import { distPath } from "../../system/paths.ts"
import { killGroup } from "../../system/process.ts"
import type { Workplace } from "../host.ts"
import { LUFF_RPC, PROTOCOL_VERSION } from "./protocol.ts"

export interface OpenCodeServer {
  binary: string
  url: string
  /** What another OpenCode process needs to be a client of this server. */
  env: NodeJS.ProcessEnv
  client: OpenCodeClient
  /** Tells the plugin about a directory. Throws unless the plugin is loaded there. */
  attach(place: Workplace): Promise<void>
  stop(): Promise<void>
}

const SHUTDOWN_MS = 1500

/** Starts a private server. It watches its standard input, so it ends with luff however luff ends. */
export async function startServer(
  binary: string,
  environment: NodeJS.ProcessEnv,
  cwd: string,
): Promise<OpenCodeServer> {
  const password = randomBytes(24).toString("base64url")
  const env = { ...environment, OPENCODE_PASSWORD: password }
  const child = spawn(binary, ["serve", "--stdio", "--hostname", "127.0.0.1", "--port", "0"], {
    cwd,
    env,
    detached: true,
  })
  let log = ""
  child.stderr.on("data", (chunk: Buffer) => {
    log = (log + chunk).slice(-2000)
  })
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(error.message))
    child.on("exit", (code, signal) => resolve(signal ?? `exit status ${code}`))
  })
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      const address = /"url":"([^"]+)"/.exec(line)?.[1]
      if (address) resolve(address)
      else log += `${line}\n`
    })
    void ended.then((cause) => reject(new LuffError(`OpenCode did not start (${cause}). ${log}`.trim())))
  })
  const client = OpenCode.make({ baseUrl: url, headers: { authorization: `Basic ${btoa(`opencode:${password}`)}` } })

  return {
    binary,
    url,
    env,
    client,
    async attach(place) {
      const answer = await client
        .rpc(LUFF_RPC)
        .attach(JSON.parse(JSON.stringify(place)), { location: { directory: place.directory } })
        .catch((error: unknown) => {
          throw notLoaded(messageOf(error))
        })
      if ((answer as { protocol?: unknown }).protocol !== PROTOCOL_VERSION)
        throw notLoaded("another version of it answered")
    },
    async stop() {
      child.stdin.on("error", () => {}).end()
      const timer = setTimeout(() => killGroup(child.pid), SHUTDOWN_MS)
      await ended
      clearTimeout(timer)
    },
  }
}

function notLoaded(cause: string): LuffError {
  return new LuffError(
    `luff's plugin did not load in OpenCode (${cause}), so luff stopped: its limits on the model would be missing. ` +
      `Check that your OpenCode configuration neither switches off nor replaces "luff", or rebuild ${distPath("plugin")}.`,
  )
}
