import { realpathSync } from "node:fs"
import { basename, dirname, relative, resolve } from "node:path"
import { listSome } from "../../system/text.ts"
import { isInside } from "../shelf.ts"
import { type Filed, hashOfFile, NOTES, noteIn } from "./folder.ts"
import type { Provenance } from "./note.ts"

/** Another repository's secrets are not known to luff, so they could not be withheld. */
export const PRIVATE = /(^|\/)\.(env(?![.\w]*(example|sample))|git(\/|$))/i
const PATH = /[\p{L}\p{N}_@./-]{1,200}\.\w+/gu

/** One sitting at the notes. It works out each note's sources, so the model is not asked for them. */
export class Study {
  readonly written = new Set<string>()
  /** By path, the hash of each file as it was read. */
  private readonly read = new Map<string, string>()
  /** Read since the last note. */
  private readonly unused = new Set<string>()
  /** The name of the one note that is to be written again. */
  renews?: string

  constructor(
    /** The code that the notes are on. */
    readonly folder: string,
    /** For another repository: its URL or path, and what its notes' names begin with. */
    readonly other?: { from: string; prefix: string },
  ) {}

  /** Also by way of a link. */
  isPrivate(path: string): boolean {
    const file = resolve(this.folder, path)
    return PRIVATE.test(path) || (Boolean(hashOfFile(file)) && PRIVATE.test(relative(this.folder, realpathSync(file))))
  }

  hasRead(file: string): void {
    const path = relative(this.folder, resolve(this.folder, file))
    const hash = this.hashOf(path)
    if (hash) this.add(path, hash)
    const note = !this.other && dirname(path) === NOTES && noteIn(this.folder, basename(path))
    if (note) this.buildOn(note)
  }

  /** What is taken over from a note rests on that note's sources, as they were then. */
  buildOn({ provenance }: Filed): void {
    if (!provenance || provenance.from !== undefined) return
    for (const [path, hash] of Object.entries(provenance.sources))
      if (this.hashOf(path)) this.add(path, this.read.get(path) ?? hash)
  }

  /** What was read since the last note, and each file that the text names. Throws if the note would be unfounded. */
  provenanceOf(text: string): Provenance {
    const used = [...this.read].filter(([path]) => this.unused.has(path) || text.includes(basename(path)))
    if (used.length === 0)
      throw new Error("Not saved. Read the files that the note is about, and name their paths in it.")
    const changed = used.flatMap(([path, hash]) => ((this.hashOf(path) ?? hash) === hash ? [] : path))
    if (changed.length > 0) throw new Error(`Not saved. First read what has changed: ${listSome(changed, 10)}`)
    const named = (text.match(PATH) ?? []).flatMap((word): [string, string][] => {
      const path = relative(this.folder, resolve(this.folder, word))
      const hash = this.hashOf(path)
      return hash ? [[path, hash]] : []
    })
    return { from: this.other?.from, sources: Object.fromEntries([...used, ...named].sort()) }
  }

  hasWritten(name: string): void {
    this.unused.clear()
    this.written.add(name)
  }

  private add(path: string, hash: string): void {
    this.read.set(path, hash)
    this.unused.add(path)
  }

  /** Undefined for what can be no source. */
  private hashOf(path: string): string | undefined {
    const file = resolve(this.folder, path)
    const hash = PRIVATE.test(path) || path.startsWith(`${NOTES}/`) ? undefined : hashOfFile(file)
    return hash && isInside(this.folder, file) ? hash : undefined
  }
}
