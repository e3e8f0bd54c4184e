import { FINAL } from "../run/events.ts"
import type { TaskReport } from "../run/report.ts"

/** How every view of a run names and colours things. */

export type Tone = "plain" | "muted" | "good" | "bad" | "warn" | "busy"

const LOOKS: Record<string, [mark: string, Tone]> = {
  verified: ["✓", "good"],
  applied: ["✓", "good"],
  unproved: ["?", "warn"],
  running: ["▸", "busy"],
  split: ["▾", "busy"],
  waiting: ["▹", "muted"],
  failed: ["✗", "bad"],
  blocked: ["!", "bad"],
  stopped: ["■", "warn"],
  paused: ["■", "warn"],
  interrupted: ["■", "warn"],
}

/** For the state of a task or of a run. The mark says as much as the colour. */
export function lookOf(state: string): { mark: string; tone: Tone } {
  const [mark, tone] = LOOKS[state] ?? ["·", "muted"]
  return { mark, tone }
}

export function labelOf({ id, title }: Pick<TaskReport, "id" | "title">): string {
  return id === FINAL ? "The whole result" : id.startsWith("repair-") ? title : `${id} ${title}`
}

export function isDone({ state }: { state: string }): boolean {
  return state === "verified" || state === "unproved"
}

/** A long count in three figures: 12.3k. */
export function brief(count: number): string {
  if (count < 10_000) return count.toLocaleString("en-US")
  return count < 999_500 ? `${Number((count / 1e3).toPrecision(3))}k` : `${Number((count / 1e6).toPrecision(3))}M`
}
