import type { Settings } from "../../config/schema.ts"
import { slotsAt } from "../routing.ts"
import { serverOf } from "./line.ts"
import { type SlotRequest, takeSlot } from "./slots.ts"

export interface Seat {
  /** Which of the servers it is on. */
  index: number
  release(): Promise<void>
}

/** Takes a slot on whichever of the servers is free. With no server, as for a hosted model, only `parallel` bounds it. */
export async function takeSeat(settings: Settings, urls: string[], request: SlotRequest): Promise<Seat> {
  const wants = urls.map((url) => ({ server: serverOf(url), slots: slotsAt(settings, url) }))
  const { parallel } = settings
  const offered = wants.reduce((sum, { slots }) => sum + slots, 0)
  const isCapped = wants.length === 0 || offered > (parallel ?? offered)
  const own = isCapped
    ? await takeSlot([{ server: `process ${process.pid}`, slots: parallel ?? 1 }], request)
    : undefined
  try {
    const slot = wants.length > 0 ? await takeSlot(wants, request) : undefined
    return {
      index: wants.findIndex(({ server }) => !slot || server === slot.server),
      release: async () => void (await Promise.all([slot?.release(), own?.release()])),
    }
  } catch (error) {
    await own?.release()
    throw error
  }
}
