import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll } from "vitest"
import type { Completion } from "../../../src/models/embedded/engine.ts"
import { type EmbeddedOptions, type EmbeddedServer, startEmbedded } from "../../../src/models/embedded/launch.ts"
import { keepToOneCore } from "../../support/one-core.ts"
import { type TinyOptions, writeTinyGguf } from "../../support/tiny-gguf.ts"

keepToOneCore()

export const scratch = mkdtempSync(join(tmpdir(), "luff-embedded-"))
const lifetime = new AbortController()
let models = 0

afterAll(() => {
  lifetime.abort()
  rmSync(scratch, { recursive: true, force: true })
})

export function tinyModel(options?: TinyOptions): string {
  const path = join(scratch, `tiny-${models++}.gguf`)
  writeTinyGguf(path, options)
  return path
}

export function start(options: Partial<EmbeddedOptions>): Promise<EmbeddedServer> {
  const confirm = (question: string) => Promise.reject(new Error(`Unexpected question: ${question}`))
  return startEmbedded({ confirm, progress: () => {}, signal: lifetime.signal, ...options })
}

export function tool(name: string, properties: object, required: string[]) {
  const parameters = { type: "object", properties, required, additionalProperties: false }
  return { type: "function", function: { name, parameters } }
}

export const READ = tool("read", { path: { type: "string" }, offset: { type: "integer", minimum: 1 } }, ["path"])
export const ASK = { role: "user", content: "Fix the bug." }

/** The message that answers a reply's call. */
export function resultFor({ message }: Completion) {
  return { role: "tool", tool_call_id: message.tool_calls?.[0]?.id, content: "It worked." }
}
