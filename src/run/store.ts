import { createHash, randomBytes } from "node:crypto"
import { existsSync, mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Repository } from "../git/repository.ts"
import { LuffError, UsageError } from "../system/errors.ts"
import { namesIn, sync, writeAtomically } from "../system/files.ts"
import { xdgPath } from "../system/paths.ts"
import { listSome } from "../system/text.ts"
import { AwakeClock } from "./clock.ts"
import { type Entry, type Event, JOURNAL_VERSION, type Start } from "./events.ts"
import { JournalWriter, readJournal, toLine } from "./journal.ts"
import { leaseHolder, takeLease } from "./lease.ts"
import { applyEntry } from "./replay.ts"
import type { RunState } from "./state.ts"

export function runFolder(repository: Repository, id = ""): string {
  return join(repository.commonDir, "luff", "runs", id)
}

export function journalPath(repository: Repository, id: string): string {
  return join(runFolder(repository, id), "journal.jsonl")
}

/** Outside the repository, so that no tool takes the checkout for the project's root. */
export function foldersOf(repository: Repository, id: string): Record<"trees" | "scratch" | "logs" | "cache", string> {
  const project = createHash("sha256").update(repository.commonDir).digest("hex").slice(0, 8)
  return {
    trees: xdgPath("data", "worktrees", project, id),
    scratch: xdgPath("data", "scratch", project, id),
    logs: xdgPath("state", "logs", project, id),
    cache: xdgPath("cache", "packages", project),
  }
}

/** Newest first. An id starts with the run's number in this repository. */
export function listRuns(repository: Repository): string[] {
  const ids = namesIn(runFolder(repository)).filter((id) => existsSync(journalPath(repository, id)))
  return ids.sort((a, b) => Number.parseInt(b, 10) - Number.parseInt(a, 10) || b.localeCompare(a))
}

/** The id of a run that a live process is working on. */
export function activeRun(repository: Repository): string | undefined {
  return listRuns(repository).find((id) => leaseHolder(runFolder(repository, id)))
}

/** Takes an id, a run's number or its branch. The latest run by default. */
export function runNamed(repository: Repository, name: string | undefined): string | undefined {
  const wanted = name?.replace(/^luff\//, "")
  return listRuns(repository).find((each) => wanted === undefined || each === wanted || each.split("-")[0] === wanted)
}

export function findRun(repository: Repository, name: string | undefined): string {
  const id = runNamed(repository, name)
  if (id) return id
  const ids = listRuns(repository)
  if (ids.length === 0) throw new UsageError('This repository has no run yet. Start one: luff run "WHAT TO DO"')
  throw new UsageError(`There is no run "${name}". The runs here are ${listSome(ids, 10)}.`)
}

export const KILLED = { state: "interrupted", cause: "killed", reason: "Its process ended without warning." } as const

/** A run as an onlooker sees it. One whose process has died is `interrupted`. */
export function readRun(repository: Repository, id: string): RunState {
  const owned = leaseHolder(runFolder(repository, id)) !== undefined
  const state = readJournal(journalPath(repository, id))
  return state.state === "running" && !owned ? { ...state, ...KILLED } : state
}

/** A run that this process owns. */
export class Run {
  readonly state: RunState
  readonly folder: string
  readonly folders: ReturnType<typeof foldersOf>
  private readonly writer: JournalWriter
  private readonly clock = new AwakeClock()
  private readonly listeners = new Set<(entry: Entry) => void>()

  private constructor(
    readonly repository: Repository,
    id: string,
    private readonly release: () => void,
  ) {
    this.folder = runFolder(repository, id)
    this.state = readJournal(journalPath(repository, id))
    this.writer = new JournalWriter(journalPath(repository, id))
    this.folders = foldersOf(repository, id)
  }

  static create(repository: Repository, start: Omit<Start, "run">): Run {
    const number = Number.parseInt(listRuns(repository)[0] ?? "0", 10) + 1
    // The random end keeps apart two runs started at once, and the branches of different clones.
    const id = `${number}-${slug(start.request)}${randomBytes(2).toString("hex")}`
    const folder = runFolder(repository, id)
    mkdirSync(folder, { recursive: true })
    writeAtomically(
      journalPath(repository, id),
      toLine({ type: "started", version: JOURNAL_VERSION, run: id, ...start, at: Date.now() }),
    )
    for (const path of [folder, dirname(folder)]) sync(path)
    return Run.open(repository, id)
  }

  static open(repository: Repository, id: string): Run {
    const release = takeLease(runFolder(repository, id))
    if (!release)
      throw new LuffError(`Run ${id} is in use by another luff process. Wait for it, or end it: luff stop ${id}`)
    return new Run(repository, id, release)
  }

  /** A ref that belongs to this run. */
  ref(name: string): string {
    return `refs/luff/${this.state.run}/${name}`
  }

  record(event: Event): void {
    const at = Date.now()
    const idle = Math.round(at - this.state.lastAt - this.clock.lap())
    const entry = { ...event, at, idle: this.state.state === "running" && idle > 100 ? idle : undefined }
    this.writer.append(entry)
    applyEntry(this.state, entry)
    for (const listener of this.listeners) listener(entry)
  }

  /** The time that the run has worked, up to now. */
  awakeMs(): number {
    return this.state.ms + this.clock.elapsed()
  }

  /** Stops the run's clock while the user has the word. */
  waitFor<T>(answer: Promise<T>): Promise<T> {
    return this.clock.without(answer)
  }

  /** Returns the way to stop watching. */
  watch(listener: (entry: Entry) => void): () => void {
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  close(): void {
    this.writer.close()
    this.release()
  }
}

function slug(request: string): string {
  const words =
    request
      .slice(0, 200)
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? []
  return words
    .slice(0, 3)
    .map((word) => `${word.slice(0, 12)}-`)
    .join("")
}
