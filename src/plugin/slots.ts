import type { Context } from "@opencode/plugin/promise/plugin"
import { NEARBY, PARALLEL, RUN_SETTINGS } from "../hosts/opencode/protocol.ts"
import { isRemote } from "../models/ollama/choose.ts"
import { slotsAt } from "../models/routing.ts"
import { serverOf } from "../models/slots/line.ts"
import { type Slot, takeSlot } from "../models/slots/slots.ts"
import { isLuffsOwn } from "./economy/conversations.ts"
import type { Site } from "./site.ts"
import { tapped } from "./tap.ts"

/** Any other tool may wait for a conversation or a run that needs the slot. */
const OWN_WORK = /^(read|grep|glob|edit|write|patch|shell|skill|obs_recall)$/
const GIVES_WAY = /^(session\.execution\.(succeeded|failed|interrupted)|session\.deleted|permission\.asked)$/
/** So may a command, or another hook. A conversation that has asked the model nothing for this long makes room. */
const IDLE_MS = 10_000
/** A run's turn may last an hour, and the user must be able to talk to the agent that stops it. */
const PATIENCE_MS = 10_000

interface Hold {
  server: string
  slot: Promise<Slot>
  over: AbortController
  idle?: NodeJS.Timeout
}

/** With a reason when a conversation begins to wait for another process, and with none when it goes on. A note in the conversation would wake the model. */
type Tell = (sessionID: string, reason?: string) => Promise<void>

/** Outside a run, whose engine does this, each conversation and subagent queues for a slot on the user's own server. */
export async function shareServers(ctx: Context, site: Site, tell: Tell): Promise<void> {
  if (process.env[RUN_SETTINGS]) return
  const holds = new Map<string, Hold>()
  // One wait for each of the user's messages, however many steps and subagents answer it.
  let passesRunsAt: number | undefined
  await ctx.session.hook("prompt", async ({ sessionID }) => {
    if (passesRunsAt && !(await ctx.session.get({ sessionID })).parentID) passesRunsAt = undefined
  })

  const giveWay = (sessionID: string): void => {
    const hold = holds.get(sessionID)
    holds.delete(sessionID)
    clearTimeout(hold?.idle)
    hold?.over.abort()
    hold?.slot.then((slot) => slot.release()).catch(() => {})
  }

  const rest = (sessionID: string): void => {
    const hold = holds.get(sessionID)
    if (!hold) return
    clearTimeout(hold.idle)
    hold.idle = setTimeout(giveWay, IDLE_MS, sessionID)
  }

  const follow = async (sessionID: string, signal: AbortSignal): Promise<void> => {
    for await (const { type, data } of ctx.event.subscribe({ signal }))
      if (!signal.aborted && GIVES_WAY.test(type) && "sessionID" in data && data.sessionID === sessionID)
        giveWay(sessionID)
  }

  const queue = async (sessionID: string, url: string, signal: AbortSignal): Promise<Slot> => {
    const settings = await site.settings()
    const slots = slotsAt({ ...settings, parallel: Number(process.env[PARALLEL]) || settings.parallel }, url)
    let told: Promise<unknown> | undefined
    const onWait = (reason: string): void => {
      passesRunsAt = request.passesRunsAt
      told = tell(sessionID, reason).catch(() => {})
    }
    const request = { owner: "a conversation", signal, onWait, passesRunsAt: passesRunsAt ?? Date.now() + PATIENCE_MS }
    const slot = await takeSlot([{ server: serverOf(url), slots }], request)
    await told?.then(() => tell(sessionID)).catch(() => {})
    return slot
  }

  await ctx.session.hook("http.request", async ({ sessionID, kind, model, request: { url } }) => {
    const isOwn = isLuffsOwn(model.providerID) || NEARBY.test(new URL(url).hostname)
    if (!isStep(kind) || !isOwn || isRemote({ name: model.id })) return
    const server = serverOf(url)
    let hold = holds.get(sessionID)
    if (hold?.server !== server) {
      giveWay(sessionID)
      const over = new AbortController()
      // The server is closing if this fails.
      follow(sessionID, over.signal).catch(() => {})
      hold = { server, over, slot: queue(sessionID, url, over.signal) }
      holds.set(sessionID, hold)
    }
    clearTimeout(hold.idle)
    await hold.slot
  })

  await ctx.session.hook("http.response", (call) => {
    if (isStep(call.kind) && holds.has(call.sessionID))
      call.response = tapped(call.response, { onEnd: () => rest(call.sessionID) })
  })
  await ctx.session.hook("retry", ({ sessionID }) => rest(sessionID))
  await ctx.tool.hook("execute.before", ({ sessionID, tool }) => void (OWN_WORK.test(tool) || giveWay(sessionID)))
}

/** No event marks the end of the other kinds, which are single short requests. */
function isStep(kind: string): boolean {
  return kind === "primary" || kind === "compaction"
}
