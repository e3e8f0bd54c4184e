import type { Context } from "@opencode/plugin/promise/plugin"
import { notify } from "../economy/notices.ts"

interface Hold {
  done: Promise<unknown>
  over?: Promise<unknown>
  /** The user has written meanwhile, and is answered afterwards. */
  owesReply?: boolean
}

export interface Holds {
  occupy(sessionID: string, label: string, work: (signal: AbortSignal) => Promise<void>): Promise<void>
  /** After Esc, the TUI wakes a conversation for the notes that it has not read. Its model is not to go on. */
  rest(sessionID: string): void
}

/**
 * Keeps a conversation busy, with no model request, while a command works. So the TUI offers Esc, and the
 * conversation's model never competes with a specialist for a server's one slot.
 */
export async function addHolds(ctx: Context): Promise<Holds> {
  const holds = new Map<string, Hold>()
  const working = new Set<string>()

  await ctx.session.hook("prompt", async ({ sessionID }) => {
    const hold = holds.get(sessionID)
    if (!hold || !working.has(sessionID)) return void holds.delete(sessionID)
    hold.owesReply = true
    await notify(ctx, sessionID, "Your message is answered when this has ended. Press Esc twice to stop it.")
  })

  await ctx.session.hook("context", async ({ sessionID }) => {
    const hold = holds.get(sessionID)
    if (!hold) return
    hold.over ??= hold.done.then(() => {
      holds.delete(sessionID)
      return ctx.session.interrupt({ sessionID, resume: hold.owesReply })
    })
    await hold.over
  })

  const stopOnEscape = async (sessionID: string, stop: AbortController, signal: AbortSignal): Promise<void> => {
    for await (const event of ctx.event.subscribe({ signal }))
      if (event.type === "session.execution.interrupted" && event.data.sessionID === sessionID)
        if (event.data.reason === "user") stop.abort()
  }

  const occupy: Holds["occupy"] = async (sessionID, label, work) => {
    do await Promise.all([ctx.session.wait({ sessionID }), holds.get(sessionID)?.done])
    while (working.has(sessionID))
    const [stop, listening] = [new AbortController(), new AbortController()]
    const { promise: done, resolve } = Promise.withResolvers<void>()
    working.add(sessionID)
    holds.set(sessionID, { done })
    void stopOnEscape(sessionID, stop, listening.signal).catch(() => {})
    try {
      await notify(ctx, sessionID, label, true)
      await work(stop.signal)
    } finally {
      listening.abort()
      working.delete(sessionID)
      resolve()
    }
  }
  return { occupy, rest: (sessionID) => void holds.set(sessionID, { done: Promise.resolve() }) }
}
