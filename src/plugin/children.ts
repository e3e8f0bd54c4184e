import type { Context } from "@opencode/plugin/promise/plugin"
import { LuffError } from "../system/errors.ts"

/** One turn of a child conversation. */
export async function converse(ctx: Context, sessionID: string, text: string, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted()
  // Interrupting a parent leaves its children running.
  const stop = (): void => void ctx.session.interrupt({ sessionID }).catch(() => {})
  signal.addEventListener("abort", stop)
  try {
    await ctx.session.prompt({ sessionID, text })
    if (signal.aborted) stop()
    await ctx.session.wait({ sessionID })
    signal.throwIfAborted()
  } catch (error) {
    stop()
    throw error
  } finally {
    signal.removeEventListener("abort", stop)
  }
}

export async function lastWords(ctx: Context, sessionID: string, agent: string): Promise<string> {
  const last = (await ctx.session.context({ sessionID })).findLast((message) => message.type === "assistant")
  if (last?.error) throw new LuffError(`The ${agent}'s model failed: ${last.error.message}`)
  return last?.content.map((part) => (part.type === "text" ? part.text : "")).join("") ?? ""
}
