import type { Context } from "@opencode/plugin/promise/plugin"
import { cacheFigureReader } from "../models/cache-figure.ts"
import { tapped } from "./tap.ts"

const figures = new Map<string, number>()

/** What the provider said of its cache in a conversation's latest reply. It is given once. */
export function takeCacheFigure(sessionID: string): number | undefined {
  const figure = figures.get(sessionID)
  figures.delete(sessionID)
  return figure
}

/** OpenCode counts 0 cached tokens where a provider reports none, so the difference is read from the wire. */
export async function watchCacheReads(
  ctx: Context,
  tell: (sessionID: string, tokens: number) => Promise<void>,
): Promise<void> {
  await ctx.session.hook("http.response", (call) => {
    const { sessionID } = call
    if (call.kind !== "primary" || !call.response.ok) return
    const [read, decoder] = [cacheFigureReader(), new TextDecoder()]
    let told: number | undefined
    call.response = tapped(call.response, {
      async onBytes(bytes) {
        const figure = read(decoder.decode(bytes, { stream: true }))
        if (figure === undefined || figure === told) return
        told = figure
        figures.set(sessionID, figure)
        // A figure is not worth a failed turn.
        await tell(sessionID, figure).catch(() => {})
      },
    })
  })
}
