import { closeSync, openSync, readSync, statSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import type { Repository } from "../git/repository.ts"
import type { Entry } from "./events.ts"
import { entriesIn, replay, wholeLines } from "./journal.ts"
import { leaseHolder } from "./lease.ts"
import { Live } from "./live.ts"
import { applyEntry } from "./replay.ts"
import type { RunState } from "./state.ts"
import { foldersOf, journalPath, runFolder } from "./store.ts"

const POLL_MS = 150

/** A run has no owner for a moment while it is handed to the background. */
const HANDOVER_MS = 10_000

/** Of a transcript, only the turns under way matter. */
const RECENT_BYTES = 1024 * 1024

/** Reads the lines that are added to a file, each once. */
class Tail {
  constructor(
    readonly path: string,
    private offset = 0,
  ) {}

  read(): Buffer {
    const buffer = Buffer.alloc(Math.max(0, sizeOf(this.path) - this.offset))
    if (buffer.length === 0) return buffer
    const descriptor = openSync(this.path, "r")
    try {
      const lines = wholeLines(buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, this.offset)))
      this.offset += lines.length
      return lines
    } finally {
      closeSync(descriptor)
    }
  }
}

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0
}

export function readEntries(repository: Repository, id: string): Entry[] {
  const journal = new Tail(journalPath(repository, id))
  return entriesIn(journal.read(), journal.path)
}

/** Another process's run, kept current by reading only what has been added to its journal. */
export class Follower {
  readonly state: RunState
  readonly live = new Live()
  private readonly journal: Tail
  private readonly transcript: Tail
  private readonly unheard: Entry[]

  /** Entries before `since` are the past. The first `poll` gives the others. */
  constructor(
    private readonly repository: Repository,
    id: string,
    since = Number.POSITIVE_INFINITY,
  ) {
    this.journal = new Tail(journalPath(repository, id))
    const entries = entriesIn(this.journal.read(), this.journal.path)
    const firstNew = entries.findIndex(({ at }, index) => index > 0 && at >= since)
    this.unheard = firstNew < 0 ? [] : entries.splice(firstNew)
    this.state = replay(entries, this.journal.path)
    for (const entry of entries) this.live.apply(entry)
    const transcript = join(foldersOf(repository, id).logs, "transcript.jsonl")
    this.transcript = new Tail(transcript, Math.max(0, sizeOf(transcript) - RECENT_BYTES))
  }

  /** Says whether a process has the run, or is about to. The listener hears each new entry once the state has it. */
  poll(listener: (entry: Entry) => void, now = Date.now()): boolean {
    // Before the journal is read: an owner writes the ending, and only then lets go.
    const isOwned = leaseHolder(runFolder(this.repository, this.state.run)) !== undefined
    for (const entry of [...this.unheard.splice(0), ...entriesIn(this.journal.read(), this.journal.path)]) {
      applyEntry(this.state, entry)
      this.live.apply(entry)
      listener(entry)
    }
    if (this.state.state !== "running") return isOwned
    for (const line of String(this.transcript.read()).split("\n").filter(Boolean))
      try {
        this.live.hear(JSON.parse(line))
      } catch {
        // Reading may have begun inside a line, and a kill may have torn one.
      }
    return isOwned || now - this.state.lastAt < HANDOVER_MS
  }

  /** Polls until no process owns the run. */
  async follow(signal: AbortSignal, listener: (entry: Entry) => void): Promise<void> {
    while (this.poll(listener)) await sleep(POLL_MS, undefined, { signal })
  }
}
