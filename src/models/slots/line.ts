import type { ProcessMark } from "../../system/liveness.ts"

/** A server, and how many conversations it may have at once. */
export interface Capacity {
  server: string
  slots: number
}

export interface Ticket extends ProcessMark {
  id: string
  /** For whoever has to wait behind it. */
  owner: string
  /** Any one of these will do. */
  wants: Capacity[]
  holds?: string
  /** For the user's own conversation: from this time on it waits only for others of its kind. */
  passesRunsAt?: number
}

/** One name for each server, however its address is spelled. */
export function serverOf(url: string): string {
  const { hostname, port, protocol } = new URL(url)
  const host = hostname.replace(/\.$/, "")
  const isHere = /^((.+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/.test(host)
  return `${isHere ? "localhost" : host}:${port || (protocol === "https:" ? 443 : 80)}`
}

/** Gives free slots to those who wait, in order of arrival, each on the server that has most to spare. */
export function advance(line: Ticket[], now: number): Ticket[] {
  const holding = line.filter((ticket) => ticket.holds)
  const waiting: Ticket[] = []
  return line.map((ticket) => {
    if (ticket.holds) return ticket
    const counts = (other: Ticket): boolean =>
      other.passesRunsAt !== undefined || now < (ticket.passesRunsAt ?? Number.POSITIVE_INFINITY)
    const spare = ({ server, slots }: Capacity): number => {
      // Runs may disagree on a server's slots. One that allows more must not overtake one that allows fewer.
      if (waiting.some((other) => counts(other) && wants(other, server))) return 0
      return slots - holding.filter((other) => counts(other) && other.holds === server).length
    }
    const [best] = ticket.wants.filter((each) => spare(each) > 0).sort((a, b) => spare(b) - spare(a))
    const next = best ? { ...ticket, holds: best.server } : ticket
    if (best) holding.push(next)
    else waiting.push(next)
    return next
  })
}

function wants(ticket: Ticket, server: string | undefined): boolean {
  return ticket.wants.some((each) => each.server === server)
}

/** A ticket of another process that has a slot which this one waits for. */
export function rivalOf(ticket: Ticket, line: Ticket[]): Ticket | undefined {
  return line.find(({ pid, holds }) => pid !== ticket.pid && wants(ticket, holds))
}
