import { existsSync, lstatSync, readFileSync, statSync } from "node:fs"
import { join, resolve } from "node:path"
import { UsageError } from "../../system/errors.ts"
import { namesIn, writeAtomically } from "../../system/files.ts"
import { canRead } from "../../system/programs.ts"
import { listSome } from "../../system/text.ts"
import { oneLine } from "../../web/text/markdown.ts"
import { isInside, slugOf } from "../shelf.ts"
import { cloneOf } from "./clone.ts"
import { formatNote, hashOf, type Note, type Provenance, parseNote } from "./note.ts"

export const NOTES = ".ai-docs"
export const MAX_INDEX_BYTES = 1000
export const MAX_NOTE_CHARS = 3000
const INDEX = "INDEX.md"
const INDEX_MARK = "<!-- luff-index 1 -->"
const MAX_FILE_BYTES = 16 * 1024 * 1024

export interface Filed extends Note {
  /** Its file's name. */
  name: string
}

/** Undefined for what is no ordinary file, since a pipe would never end. */
function textOf(path: string): string | undefined {
  const stats = canRead(path) ? statSync(path) : undefined
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? new TextDecoder().decode(readFileSync(path)) : undefined
}

export function hashOfFile(path: string): string | undefined {
  const text = textOf(path)
  return text === undefined ? undefined : hashOf(text)
}

/** A link could have come with a clone, and lead anywhere. */
const kindOf = (path: string): "none" | "file" | "folder" | "other" => {
  const stats = lstatSync(path, { throwIfNoEntry: false })
  return !stats ? "none" : stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other"
}

export function noteIn(root: string, name: string): Filed | undefined {
  const path = join(root, NOTES, name)
  const isNote = /\.md$/i.test(name) && name.toUpperCase() !== INDEX.toUpperCase() && kindOf(path) === "file"
  const text = isNote ? textOf(path) : undefined
  return text === undefined ? undefined : { name, ...parseNote(text) }
}

/** The project's own come first. */
export function notesIn(root: string): Filed[] {
  const names = kindOf(join(root, NOTES)) === "folder" ? namesIn(join(root, NOTES)).sort() : []
  const isForeign = (note: Filed): number => Number(note.provenance?.from !== undefined)
  return names.flatMap((name) => noteIn(root, name) ?? []).sort((a, b) => isForeign(a) - isForeign(b))
}

/** Undefined where they cannot be looked at. */
export function changedSources(root: string, { provenance }: Note): string[] | undefined {
  if (!provenance) return undefined
  const { from = ".", sources } = provenance
  const folder = /^https?:/.test(from) ? cloneOf(from) : resolve(root, from)
  if (!existsSync(folder)) return undefined
  return Object.keys(sources).filter(
    (path) => !isInside(folder, path) || hashOfFile(resolve(folder, path)) !== sources[path],
  )
}

export function markOf(root: string, note: Note): string {
  const changed = changedSources(root, note)
  if (!changed) return "unchecked"
  return changed.length > 0 ? `stale: ${oneLine(listSome(changed, 3), 200)} changed` : "current"
}

/** As many whole lines as fit. */
export function capped(heading: string, lines: string[]): string {
  const text = (count: number): string =>
    [
      heading,
      ...lines.slice(0, count),
      ...(count < lines.length ? [`and ${lines.length - count} more in ${NOTES}/`] : []),
      "",
    ].join("\n")
  let count = Math.min(lines.length, MAX_INDEX_BYTES)
  while (count > 0 && Buffer.byteLength(text(count)) > MAX_INDEX_BYTES) count--
  return text(count)
}

/** It has no marks, which would change the prompt with each edit, and no words from another repository. */
export function indexForPrompt(root: string): string | undefined {
  const lines = notesIn(root).map(
    ({ name, summary, provenance }) =>
      `- ${oneLine(name, 100)}: ${provenance?.from === undefined ? summary : "on another repository"}`,
  )
  return lines.length > 0
    ? capped(`Notes in ${NOTES}/. Read the one that fits before you search the code:`, lines).trim()
    : undefined
}

/** Brings the index and its marks up to date, unless a person wrote it. Returns a line for each note. */
export function refreshIndex(root: string): { name: string; summary: string; mark: string }[] {
  const notes = notesIn(root).map((note) => ({ name: note.name, summary: note.summary, mark: markOf(root, note) }))
  const path = join(root, NOTES, INDEX)
  const before = kindOf(join(root, NOTES)) === "folder" && kindOf(path) === "file" ? textOf(path) : undefined
  const lines = notes.map(
    ({ name, summary, mark }) => `- ${oneLine(name, 100)}${mark.startsWith("stale") ? " (stale)" : ""}: ${summary}`,
  )
  const index = capped(`${INDEX_MARK}\n# Notes\n`, lines)
  const isOurs = before === undefined ? notes.length > 0 && kindOf(path) === "none" : before.startsWith(INDEX_MARK)
  if (isOurs && before?.replaceAll("\r\n", "\n") !== index) writeAtomically(path, index)
  return notes
}

export function listNotes(notes: ReturnType<typeof refreshIndex>): string {
  return notes.map(({ name, summary, mark }) => `${NOTES}/${name} (${mark}): ${summary}`).join("\n")
}

export function requireFolder(root: string): void {
  if (!["none", "folder"].includes(kindOf(join(root, NOTES))))
    throw new UsageError(`${NOTES} is a link or a file. Make it an ordinary folder.`)
}

/** The only way that an agent writes a note. Returns the file's name. */
export function saveNote(
  root: string,
  given: { name: string; summary: string; text: string },
  provenance: Provenance,
  prefix = "",
): string {
  requireFolder(root)
  const bare = given.name.replace(/^.*\/|\.md$/gi, "")
  const slug = slugOf(bare.startsWith(prefix) ? bare.slice(prefix.length) : bare)
  if (!slug || slug === "index") throw new Error("Name the note after its topic. luff keeps the index.")
  if (given.text.length > MAX_NOTE_CHARS)
    throw new Error(`Not saved: it has ${given.text.length} characters. Shorten it to ${MAX_NOTE_CHARS}.`)
  // The user may have renamed a note.
  const name = !prefix && noteIn(root, `${bare}.md`)?.isReplaceable ? `${bare}.md` : `${prefix}${slug}.md`
  const old = noteIn(root, name)
  if (kindOf(join(root, NOTES, name)) !== "none" && !(old?.isReplaceable && old.provenance?.from === provenance.from))
    throw new Error(`Not saved: ${name} has the user's own work, or another repository's. Choose another name.`)
  writeAtomically(join(root, NOTES, name), formatNote(given.summary, given.text, provenance))
  refreshIndex(root)
  return name
}
