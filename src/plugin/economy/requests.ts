import type { Context } from "@opencode/plugin/promise/plugin"
import type { SessionContext } from "@opencode/plugin/promise/session"
import { summarise } from "../../context/digest.ts"
import { type Message, sizeOf } from "../../context/history.ts"
import type { Effect, LedgerEntry } from "../../context/ledger.ts"
import type { Packed } from "../../context/packer.ts"
import { UPDATE_PLAN } from "../../context/plan.ts"
import { digestShare } from "../../context/policy.ts"
import { OBS_RECALL } from "../../context/recall.ts"
import { type Shelf, WHOLE } from "../../context/view.ts"
import { RECALL_TOOL } from "../lean-tools.ts"
import { PRIMARY } from "../primary.ts"
import type { Site } from "../site.ts"
import { record, recordFault } from "./accounts.ts"
import type { Conversations } from "./conversations.ts"
import { offerFusion } from "./fusion.ts"
import { keepOpening, makeLean, openingOf, sizeAsItCame } from "./lean.ts"

/** Shapes each outgoing request. A throw here would fail the turn, so a fault leaves the messages as they were. */
export async function shapeRequests(
  ctx: Context,
  site: Site,
  conversations: Conversations,
  canFuse: boolean,
): Promise<void> {
  const shape = async (request: SessionContext): Promise<void> => {
    const { sessionID, agent, tools, model } = request
    const settings = await site.settings()
    const conversation = conversations.get(sessionID)
    const { packer } = conversation
    const isWorker = site.worker(agent) !== undefined
    const { observationPack, onlineContextCompact, evidencePreservingReducer } = settings
    // An archive holds only what its own conversation has seen. The Oracle reads nothing, and would only be led astray.
    if ((isWorker && agent !== "oracle") || agent === "librarian") tools[OBS_RECALL] = RECALL_TOOL
    if (!observationPack && !onlineContextCompact && !evidencePreservingReducer) delete tools[OBS_RECALL]
    if (!onlineContextCompact) delete tools[UPDATE_PLAN]
    const isOurs = settings.leanPrompts && (isWorker || agent === PRIMARY || site.specialists.has(sessionID))
    if (isOurs) makeLean(request, site)
    offerFusion(tools, canFuse && settings.actionFusion)
    const isLean = isOurs || keepOpening(request, conversation.opening)
    if (!isLean || isWorker) conversation.opening = undefined
    else conversation.opening = { system: request.system, tools: request.tools }

    const opening = openingOf(request)
    const history = request.messages as unknown as Message[]
    // An agent that may not recall must be shown everything.
    const [packs, compacts] = [observationPack && OBS_RECALL in tools, onlineContextCompact && OBS_RECALL in tools]
    let packed: Packed
    try {
      const terms = await conversations.termsOf(model)
      packed = packer.pack(
        history,
        opening.system + opening.tools,
        { ...terms, ratio: settings.cacheWriteReadRatio ?? terms.ratio },
        { packs, compacts, hasBrief: isWorker },
        await conversations.archive(sessionID),
      )
      // OpenCode has shortened the reply to fit beside the history as it was.
      if (packed.batch) request.options.maxTokens = Math.max(request.options.maxTokens ?? 0, terms.output)
    } catch (error) {
      await recordFault(site, sessionID, "packing", error)
      // What was hidden before stays so. The whole history may be many times the window.
      packed = packer.under(packs || compacts ? packer.view : WHOLE, history)
    }
    request.messages = packed.messages as unknown as SessionContext["messages"]

    const chars = opening.system + opening.tools + packed.size
    const leanChars = isLean ? sizeAsItCame(request) - opening.system - opening.tools : undefined
    const entry = entryFor(packed, opening, leanChars, packer.charsPerToken)
    conversation.last = { model, tools: Object.keys(request.tools), chars, entry: { by: agent, ...entry } }
  }

  await ctx.session.hook("context", async (request) => {
    void conversations.follow(request.sessionID)
    await shape(request)
  })

  // OpenCode compacts by itself on /compact, and when one step has overrun the window.
  await ctx.session.hook("compaction", async (request) => {
    const { sessionID, agent } = request
    const isWorker = site.worker(agent) !== undefined
    if (!isWorker && !(agent === PRIMARY && (await site.settings()).onlineContextCompact)) return shape(request)
    const { packer, last } = conversations.get(sessionID)
    const history = request.messages as unknown as Message[]
    const room = Math.min(packer.room, 3 * (await conversations.termsOf(request.model)).context)
    const tell = (shelf: Shelf): string =>
      summarise(history, packer.view, { share: digestShare(room), hasBrief: isWorker }, shelf)
    const archive = await conversations.archive(sessionID)
    try {
      request.result = { summary: tell(archive) }
      packer.view = { ...packer.view, fold: undefined }
      const saved = Math.round(Math.max(0, (last?.chars ?? 0) - request.result.summary.length) / packer.charsPerToken)
      await record(site, sessionID, { effects: { compaction: { uses: 1, saved } } })
    } catch (error) {
      await recordFault(site, sessionID, "compaction", error)
      // A model's summary could lose a worker's task, so a digest with nothing to recall is the lesser harm.
      if (isWorker)
        request.result = { summary: tell({ clean: (text) => archive.clean(text), keep: () => "(not kept)" }) }
    }
  })
}

function entryFor(
  { messages, saved, batch }: Packed,
  opening: { system: number; tools: number },
  leanChars: number | undefined,
  charsPerToken: number,
): LedgerEntry {
  const tokens = (chars: number): number => Math.round(chars / charsPerToken)
  const of = (...roles: string[]): number => tokens(sizeOf(messages.filter(({ role }) => roles.includes(role))))
  const effectOf = (by: "packing" | "compaction"): Effect => ({
    saved: tokens(saved[by]),
    ...(batch?.by === by ? { uses: 1, cost: tokens(batch.reread) } : {}),
  })
  return {
    parts: {
      ...{ system: tokens(opening.system) + of("system"), tools: tokens(opening.tools) },
      ...{ user: of("user"), assistant: of("assistant"), results: of("tool") },
    },
    effects: {
      lean: leanChars === undefined ? undefined : { uses: 1, saved: tokens(leanChars) },
      packing: effectOf("packing"),
      compaction: effectOf("compaction"),
    },
  }
}
