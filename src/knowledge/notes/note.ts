import { createHash } from "node:crypto"
import * as z from "zod"
import { jsonIn } from "../../web/http.ts"
import { oneLine } from "../../web/text/markdown.ts"

const VERSION = 1
const RECORD = /^<!-- luff-note (.*?) -->/
const MAX_SUMMARY_CHARS = 80

const record = z.object({
  version: z.literal(VERSION),
  /** Another repository's URL, or its path from this one. */
  from: z.string().optional(),
  /** By path, the hash of each file as it was read. */
  sources: z.record(z.string(), z.string()),
  /** The hash of the note as luff wrote it. */
  text: z.string(),
})

export type Provenance = Omit<z.infer<typeof record>, "version" | "text">

export interface Note {
  /** Without the record. */
  text: string
  summary: string
  /** Missing from a note that a person wrote, or a later luff. */
  provenance?: Provenance
  /** Nobody has edited it, so nothing is lost if it is replaced. */
  isReplaceable: boolean
}

/** The same whatever line endings a checkout has. */
export function hashOf(text: string): string {
  return createHash("sha256")
    .update(text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n"))
    .digest("hex")
    .slice(0, 12)
}

/** Markdown, with the record in a last line that no viewer shows. */
export function formatNote(summary: string, body: string, provenance: Provenance): string {
  const text = `# ${oneLine(summary, MAX_SUMMARY_CHARS)}\n\n${body.replace(/\r+\n/g, "\n").trim()}`.trim()
  const json = JSON.stringify({ version: VERSION, ...provenance, text: hashOf(text) })
  const inert = json.replace(
    /[<>\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  )
  return `${text}\n\n<!-- luff-note ${inert} -->\n`
}

/** A person may have written on below the record. */
export function parseNote(file: string): Note {
  const start = Math.max(0, file.lastIndexOf("<!-- luff-note "))
  const [line = "", json = ""] = RECORD.exec(file.slice(start)) ?? []
  const found = record.safeParse(jsonIn(Buffer.from(json))).data
  const text = (found ? file.slice(0, start) + file.slice(start + line.length) : file).trim()
  return {
    text,
    summary: oneLine(text.split("\n", 1)[0]?.replace(/^#+/, "") ?? "", MAX_SUMMARY_CHARS),
    provenance: found && { from: found.from, sources: found.sources },
    isReplaceable: found?.text === hashOf(text),
  }
}
