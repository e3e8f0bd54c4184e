import type { Context } from "@opencode/plugin/promise/plugin"
import type { SessionContext } from "@opencode/plugin/promise/session"
import { isNotice, notify } from "./economy/notices.ts"

export const BUSY = "luff is at work here. Press Esc twice to stop it."

/** What luff does for a conversation, in place of its model. */
export interface Work {
  /** Resolves once the result has been shown. */
  done: Promise<unknown>
  /** Esc. */
  stop(): unknown
  /** Takes the user's words if it waits for them. The TUI shows no form that a plugin makes. */
  answer?(words: string): boolean
  /** Only work that merely watches has it. It ends for whatever the user wants next. */
  giveWay?(): void
}

/** A step of a conversation that is luff's wait, and none of the model's. */
interface Hold {
  over?: Promise<unknown>
  /** The user has written meanwhile, and is answered afterwards. */
  owesReply?: boolean
  /** By Esc. Each further Esc can wake the conversation again, so the hold lasts until the user writes. */
  isStopped?: boolean
}

/**
 * Keeps a conversation busy, with no model request, while luff works for it. So the TUI offers Esc, and the
 * conversation's model never competes with a run or a specialist for a server's one slot.
 */
export class Holds {
  private readonly works = new Map<string, Work>()
  private readonly holds = new Map<string, Hold>()
  /** The messages that answered luff, which the model is not to read. */
  private readonly answers = new Set<string>()

  private constructor(private readonly ctx: Context) {}

  static async open(ctx: Context): Promise<Holds> {
    const holds = new Holds(ctx)
    await ctx.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
      if (holds.answer(sessionID, prompt.text)) holds.answers.add(messageID)
      else await holds.hearMessage(sessionID)
    })
    await ctx.session.hook("context", async (request) => {
      await holds.wait(request.sessionID)
      holds.hide(request)
    })
    await ctx.session.hook("compaction", (request) => holds.hide(request))
    return holds
  }

  isBusy(sessionID: string): boolean {
    return this.works.has(sessionID)
  }

  answer(sessionID: string, words: string): boolean {
    return this.works.get(sessionID)?.answer?.(words) ?? false
  }

  /** For a user's command. Resolves once `label` is shown. */
  async occupy(sessionID: string, label: string, work: Work): Promise<void> {
    this.holds.set(sessionID, {})
    this.attend(sessionID, work)
    await notify(this.ctx, sessionID, label, true)
  }

  /** For a tool call, which keeps the conversation busy by itself. */
  attend(sessionID: string, work: Work): void {
    const listening = new AbortController()
    this.works.set(sessionID, work)
    void this.stopOnEscape(sessionID, work, listening.signal).catch(() => {})
    void work.done.then(() => {
      this.works.delete(sessionID)
      listening.abort()
    })
  }

  /** After Esc, the TUI wakes a conversation for the notes that it has not read. Its model is not to go on. */
  rest(sessionID: string): void {
    this.holds.set(sessionID, Object.assign(this.holds.get(sessionID) ?? {}, { isStopped: true }))
  }

  /** Ends work that only watches. */
  async makeRoom(sessionID: string): Promise<void> {
    const giveWay = this.works.get(sessionID)?.giveWay
    giveWay?.()
    if (giveWay) await this.ended(sessionID)
  }

  async ended(sessionID: string): Promise<void> {
    const hold = this.holds.get(sessionID)
    await this.works.get(sessionID)?.done
    await hold?.over
  }

  private async stopOnEscape(sessionID: string, work: Work, signal: AbortSignal): Promise<void> {
    for await (const event of this.ctx.event.subscribe({ signal })) {
      if (event.type !== "session.execution.interrupted" || event.data.sessionID !== sessionID) continue
      if (event.data.reason !== "user" || signal.aborted) continue
      this.rest(sessionID)
      await work.stop()
    }
  }

  private async hearMessage(sessionID: string): Promise<void> {
    const [work, hold] = [this.works.get(sessionID), this.holds.get(sessionID)]
    if (!work) return void this.holds.delete(sessionID)
    if (hold) hold.owesReply = true
    if (work.giveWay) work.giveWay()
    else await notify(this.ctx, sessionID, `Your message is answered when this has ended. ${BUSY}`)
  }

  private async wait(sessionID: string): Promise<void> {
    const hold = this.holds.get(sessionID)
    if (!hold) return
    hold.over ??= Promise.resolve(this.works.get(sessionID)?.done).then(() => {
      if (hold.isStopped && !hold.owesReply) this.holds.set(sessionID, { isStopped: true })
      else this.holds.delete(sessionID)
      return this.ctx.session.interrupt({ sessionID, resume: hold.owesReply })
    })
    await hold.over
  }

  /** Before the other hooks, since memory adds to the last user message, which a notice would pass for. */
  private hide(request: SessionContext): void {
    const kept = request.messages.filter((message) => !isNotice(message) && !this.answers.has(message.id ?? ""))
    if (kept.length < request.messages.length) request.messages = kept
  }
}
