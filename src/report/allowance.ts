import { plural } from "../system/text.ts"

/** Characters of diffs and output in a whole page, and in one task's part of it. */
const PAGE_CHARS = 2_000_000
const TASK_CHARS = 200_000
const LINE_CHARS = 400

/** What a line costs beside its text, so that empty ones are not free. */
const MARKUP_CHARS = 40

/** A part of a page's room, and a count of what did not fit. */
export class Allowance {
  readonly cut = { lines: 0, files: 0 }
  private left = 0

  constructor(private readonly tasks: number) {}

  /** Begins a task's share, or a part of it. */
  open(part: number): void {
    this.left = Math.min(TASK_CHARS, PAGE_CHARS / Math.max(1, this.tasks)) * part
  }

  /** As many of the first lines as fit, each of a length that can be read. */
  take(lines: string[], most: number): string[] {
    const taken: string[] = []
    for (const line of lines.slice(0, most)) {
      const excess = line.length - LINE_CHARS
      const short = excess > 0 ? `${line.slice(0, LINE_CHARS)} [${plural(excess, "character")} left out]` : line
      this.left -= short.length + MARKUP_CHARS
      if (this.left < 0) break
      taken.push(short)
      if (excess > 0) this.cut.lines++
    }
    this.cut.lines += lines.length - taken.length
    return taken
  }
}
