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
}

/** One name for each server, however its address is spelled. */
export function serverOf(url: string): string {
  const { hostname, port, protocol } = new URL(url)
  const host = hostname.replace(/\.$/, "")
  const isHere = /^((.+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/.test(host)
  return `${isHere ? "localhost" : host}:${port || (protocol === "https:" ? 443 : 80)}`
}

/** Gives free slots to those who wait, in order of arrival, each on the server that has most to spare. */
export function advance(line: Ticket[]): Ticket[] {
  const held = line.flatMap((ticket) => ticket.holds ?? [])
  // Runs may disagree on a server's slots. One that allows more must not overtake one that allows fewer.
  const awaited = new Set<string>()
  const spare = ({ server, slots }: Capacity): number =>
    awaited.has(server) ? 0 : slots - held.filter((each) => each === server).length
  return line.map((ticket) => {
    if (ticket.holds) return ticket
    const [best] = ticket.wants.filter((each) => spare(each) > 0).sort((a, b) => spare(b) - spare(a))
    if (best) held.push(best.server)
    else for (const { server } of ticket.wants) awaited.add(server)
    return best ? { ...ticket, holds: best.server } : ticket
  })
}

/** A ticket of another process that has a slot which this one waits for. */
export function rivalOf(ticket: Ticket, line: Ticket[]): Ticket | undefined {
  return line.find(({ pid, holds }) => pid !== ticket.pid && ticket.wants.some(({ server }) => server === holds))
}
