import { closeSync, fdatasyncSync, ftruncateSync, openSync, readFileSync, writeFileSync } from "node:fs"
import { LuffError } from "../system/errors.ts"
import { type Entry, JOURNAL_VERSION } from "./events.ts"
import { applyEntry, initialState } from "./replay.ts"
import type { RunState } from "./state.ts"

const NEWLINE = 10

export function readJournal(path: string): RunState {
  return replay(entriesIn(wholeLines(readFileSync(path)), path), path)
}

/** A last line without its newline was never recorded, and is left out. */
export function wholeLines(bytes: Buffer): Buffer {
  return bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1)
}

export function entriesIn(lines: Buffer, path: string): Entry[] {
  return String(lines)
    .split("\n")
    .slice(0, -1)
    .map((line, index): Entry => {
      try {
        return JSON.parse(line)
      } catch {
        throw new LuffError(`${path}, line ${index + 1}, is damaged. Restore the line, or remove it and all after it.`)
      }
    })
}

export function replay([first, ...rest]: Entry[], path: string): RunState {
  if (first?.type !== "started") throw new LuffError(`${path} is not a run's journal. Remove its folder.`)
  if (first.version > JOURNAL_VERSION)
    throw new LuffError(`Run ${first.run} was made by a newer luff. Upgrade luff to open it.`)
  const state = initialState(first, first.at)
  for (const entry of rest) applyEntry(state, entry)
  return state
}

export function toLine(entry: Entry): string {
  return `${JSON.stringify(entry)}\n`
}

/** Appends to a journal. Only the holder of the run's lease may. */
export class JournalWriter {
  private readonly descriptor: number
  private length: number

  constructor(path: string) {
    this.length = wholeLines(readFileSync(path)).length
    this.descriptor = openSync(path, "a")
  }

  /** Returns once the entry is on the disk. */
  append(entry: Entry): void {
    const line = Buffer.from(toLine(entry))
    // Drops what a crash or a full disk left of the last line.
    ftruncateSync(this.descriptor, this.length)
    writeFileSync(this.descriptor, line)
    fdatasyncSync(this.descriptor)
    this.length += line.length
  }

  close(): void {
    closeSync(this.descriptor)
  }
}
