import type { Context } from "@opencode/plugin/promise/plugin"
import type { SessionContext } from "@opencode/plugin/promise/session"
import { Archive } from "../../context/archive.ts"
import type { LedgerEntry } from "../../context/ledger.ts"
import { type ModelTerms, Packer } from "../../context/packer.ts"
import { NO_SECRETS } from "../../guard/secrets.ts"
import { stepUsage } from "../../hosts/host.ts"
import { replyBudget } from "../../models/model.ts"
import { takeCacheFigure } from "../cache-reads.ts"
import type { Site } from "../site.ts"
import { record } from "./accounts.ts"
import { EditQueue } from "./edit-queue.ts"

/** What the hooks remember of one conversation. */
export interface Conversation {
  packer: Packer
  /** The latest request. */
  last?: { model: SessionContext["model"]; tools: string[]; chars: number; entry: LedgerEntry }
  /** The system text and tools that the primary agent last had. */
  opening?: Pick<SessionContext, "system" | "tools">
  edits: EditQueue
  isFollowed?: boolean
}

/** For a server that is left running. A forgotten view is read from the disk again. */
const MAX_REMEMBERED = 64
/** What OpenCode takes for a model with no stated limit. */
const ASSUMED_WINDOW = 200_000

/** Whether luff set the provider up, and not the user in OpenCode. */
export function isLuffsOwn(providerID: string): boolean {
  return /^luff(-\d+)?$/.test(providerID)
}

export class Conversations {
  private readonly known = new Map<string, Conversation>()
  private readonly models = new Map<string, ModelTerms & { output: number }>()

  constructor(
    private readonly ctx: Context,
    private readonly site: Site,
  ) {}

  async archive(sessionID: string): Promise<Archive> {
    return new Archive(sessionID, await this.site.secrets())
  }

  get(sessionID: string): Conversation {
    const conversation = this.known.get(sessionID) ?? {
      packer: new Packer(new Archive(sessionID, NO_SECRETS).readView()),
      edits: new EditQueue(),
    }
    this.known.delete(sessionID)
    this.known.set(sessionID, conversation)
    const [oldest = ""] = this.known.keys()
    if (this.known.size > MAX_REMEMBERED) this.known.delete(oldest)
    return conversation
  }

  /** A model with no price is taken for a local one, whose cached tokens are free. */
  async termsOf({ providerID, id }: SessionContext["model"]): Promise<ModelTerms & { output: number }> {
    const key = `${providerID}/${id}`
    const known = this.models.get(key)
    if (known) return known
    const model = (await this.ctx.model.list()).data.find((each) => each.providerID === providerID && each.id === id)
    const context = model?.limit.input || model?.limit.context || ASSUMED_WINDOW
    const [price] = model?.cost ?? []
    const uncached = Math.max(price?.input ?? 0, price?.cache.write ?? 0)
    // OpenCode's own compaction must not come first. Unless luff has set it up, it starts this far from the end.
    const hostBuffer = isLuffsOwn(providerID) ? 0 : Math.max(0.15 * context, context >= 32_000 ? 16_000 : 0)
    const reply = Math.max(replyBudget(context), hostBuffer && hostBuffer + 0.1 * context)
    const terms = {
      context,
      reply,
      ratio: uncached > 0 ? Math.max(1, uncached / (price?.cache.read || uncached)) : Number.POSITIVE_INFINITY,
      output: Math.min(model?.limit.output || Number.POSITIVE_INFINITY, replyBudget(context)),
    }
    this.models.set(key, terms)
    return terms
  }

  /** Books each step of a turn with the server's count. Every listener hears every event, so it ends with the turn. */
  async follow(sessionID: string): Promise<void> {
    const conversation = this.get(sessionID)
    if (conversation.isFollowed) return
    conversation.isFollowed = true
    try {
      for await (const event of this.ctx.event.subscribe()) {
        if (!("sessionID" in event.data) || event.data.sessionID !== sessionID) continue
        if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(event.type)) break
        if (event.type !== "session.step.ended" || !conversation.last) continue
        const usage = stepUsage(event.data, takeCacheFigure(sessionID))
        conversation.packer.measured(usage.input, conversation.last.chars)
        void record(this.site, sessionID, { ...conversation.last.entry, usage })
      }
    } catch {
      // The server is closing.
    } finally {
      conversation.isFollowed = false
    }
  }
}
