import { statSync } from "node:fs"
import type { Repository } from "../git/repository.ts"
import { Follower } from "../run/follow.ts"
import { leaseHolder } from "../run/lease.ts"
import { type News, newsOf } from "../run/news.ts"
import { journalPath, KILLED, listRuns, runFolder } from "../run/store.ts"
import type { Sight } from "./glance.ts"

/** A run that has rested for longer is no longer what the user is about. */
const RESTED_MS = 24 * 3600_000

/** Keeps an eye on all of a repository's runs, and reads only those that are moving, and the one that moved last. */
export class Lookout {
  private readonly followers = new Map<string, Follower>()
  /** When each journal was last written, as of the latest look. */
  private readonly written = new Map<string, number>()
  private readonly killed = new Set<string>()
  private lookedAt?: number

  constructor(private readonly repository: Repository) {}

  /** The runs to show, the most pressing first, and what has happened since the last look. */
  look(now: number): { sights: Sight[]; news: News[] } {
    const news: News[] = []
    const sights: Sight[] = []
    for (const id of new Set([...this.moved(), ...this.followers.keys()]))
      try {
        sights.push(this.lookAt(id, now, news))
      } catch {
        // A damaged or removed journal is for `luff status` to explain. It is tried again when it changes.
        this.followers.delete(id)
      }
    this.lookedAt = now
    const running = sights.filter(({ state }) => state.state === "running")
    const [latest, ...resting] = sights
      .filter((sight) => !running.includes(sight))
      .sort((a, b) => b.state.lastAt - a.state.lastAt)
    for (const { state } of resting) this.followers.delete(state.run)
    const isOver = (each: Sight): boolean =>
      ["applied", "abandoned"].includes(each.state.state) || now - each.state.lastAt > RESTED_MS
    running.sort((a, b) => Number.parseInt(b.state.run, 10) - Number.parseInt(a.state.run, 10))
    return { sights: running.length > 0 || !latest || isOver(latest) ? running : [latest], news }
  }

  private moved(): string[] {
    const moved = listRuns(this.repository).filter((id) => {
      const before = this.written.get(id)
      this.written.set(id, statSync(journalPath(this.repository, id), { throwIfNoEntry: false })?.mtimeMs ?? 0)
      return before !== this.written.get(id)
    })
    if (this.lookedAt !== undefined) return moved
    moved.sort((a, b) => (this.written.get(b) ?? 0) - (this.written.get(a) ?? 0))
    return moved.filter((id, index) => index === 0 || leaseHolder(runFolder(this.repository, id)))
  }

  private lookAt(id: string, now: number, news: News[]): Sight {
    const follower = this.followers.get(id) ?? new Follower(this.repository, id, this.lookedAt)
    this.followers.set(id, follower)
    const { state, live } = follower
    let latest: News | undefined
    const isHeld = follower.poll((entry) => {
      latest = newsOf(state, entry) ?? latest
    }, now)
    const isKilled = state.state === "running" && !isHeld
    if (isKilled && !this.killed.has(id) && this.lookedAt) latest = newsOf(state, { type: "ended", ...KILLED })
    this.killed[isKilled ? "add" : "delete"](id)
    // A question that has been answered meanwhile is no news, and nor is an ending that has been resumed.
    const isCurrent = latest?.state === "waiting" ? live.asking : isKilled || state.state !== "running"
    // Nor is the user's own stop, with which /away begins.
    if (latest && isCurrent && latest.cause !== "stopped") news.push(latest)
    return { state: isKilled ? { ...state, ...KILLED } : state, live }
  }
}
