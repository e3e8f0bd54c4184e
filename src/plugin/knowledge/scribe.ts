import { relative, resolve } from "node:path"
import * as z from "zod"
import { redact } from "../../guard/secrets.ts"
import { grep } from "../../hosts/cli/command-tools.ts"
import { read } from "../../hosts/cli/file-tools.ts"
import type { Bench } from "../../hosts/cli/tool.ts"
import { hashOfFile, NOTES, saveNote } from "../../knowledge/notes/folder.ts"
import { isInside } from "../../knowledge/shelf.ts"
import system from "../../prompts/crew/scribe.md"
import { type Specialist, type Tool, type ToolCall, tool } from "../crew/declare.ts"
import { graphTool } from "./graph.ts"

const LINES_AT_ONCE = 250
/** Another repository's secrets are not known to luff, so they could not be withheld. */
const PRIVATE = /(^|\/)\.(env(?![.\w]*(example|sample))|git(\/|$))/i

/** One sitting at the notes. */
export interface Study {
  /** The code that the notes are on. */
  folder: string
  /** For another repository: its URL or path, and what its notes' names begin with. */
  other?: { from: string; prefix: string }
  /** By path, the hash of each file as it was read. */
  read: Map<string, string>
  /** Read since the last note. */
  unused: Set<string>
  written: Set<string>
}

export const newStudy = (folder: string, other?: Study["other"]): Study => ({
  ...{ folder, other, read: new Map(), unused: new Set(), written: new Set() },
})

/** By conversation, the paths and hashes of what OpenCode's own `read` has shown a scribe. */
const shown = new Map<string, [path: string, hash: string | undefined][]>()
const MAX_CONVERSATIONS = 16

export function noteRead(sessionID: string, path: string): void {
  shown.get(sessionID)?.push([path, hashOfFile(path)])
}

function remember(study: Study, path: string, hash: string | undefined): void {
  const near = relative(study.folder, path)
  if (!hash || !isInside(study.folder, path) || near.startsWith(`${NOTES}/`)) return
  study.read.set(near, hash)
  study.unused.add(near)
}

const note: Tool<Study> = tool({
  name: "note",
  description: "Save a note on one topic. summary is a few words.",
  input: z.object({ name: z.string(), summary: z.string().min(1), text: z.string().min(1) }),
  async execute(input, { state, root, site, sessionID }: ToolCall<Study>) {
    for (const [path, hash] of shown.get(sessionID)?.splice(0) ?? []) remember(state, path, hash)
    // The model is not asked for its sources: they are what it has just read, and what it read earlier and names.
    const used = [...state.read].filter(([path]) => state.unused.has(path) || input.text.includes(path))
    if (used.length === 0)
      throw new Error("Not saved. Read the files that the note is about, and name their paths in it.")
    const secrets = await site.secrets()
    const clean = { name: input.name, summary: redact(input.summary, secrets), text: redact(input.text, secrets) }
    const name = saveNote(
      root,
      clean,
      { from: state.other?.from, sources: Object.fromEntries(used.sort()) },
      state.other?.prefix,
    )
    state.unused.clear()
    state.written.add(name)
    return `Saved ${name}.`
  },
})

async function benchFor({ state, site, signal }: ToolCall<Study>, path: string): Promise<Bench> {
  if (PRIVATE.test(path)) throw new Error("That may hold secrets. Read the code.")
  return { role: "scribe", place: { directory: state.folder, attended: false }, secrets: await site.secrets(), signal }
}

/** OpenCode's own tools would load another repository's instructions and language servers. */
const readSource: Tool<Study> = tool({
  name: "read_source",
  description: "Read a file from a line, or list a folder.",
  input: z.object({ path: z.string(), offset: z.number().nullish() }),
  async execute({ path, offset }, call: ToolCall<Study>) {
    const text = await read.run({ path, offset, limit: LINES_AT_ONCE }, await benchFor(call, path))
    const file = resolve(call.state.folder, path)
    remember(call.state, file, hashOfFile(file))
    return text
  },
})

const searchSource: Tool<Study> = tool({
  name: "search_source",
  description: "Search the files for a regular expression.",
  input: z.object({ pattern: z.string() }),
  async execute({ pattern }, call: ToolCall<Study>) {
    const lines = (await grep.run({ pattern }, await benchFor(call, "."))).split("\n")
    const open = lines.filter((line) => !PRIVATE.test(line.split(":", 1)[0] ?? ""))
    const rest = open.length > 50 ? [`${open.length - 50} more lines match. Narrow the pattern.`] : []
    return [...open.slice(0, 50), ...rest].join("\n") || "Nothing matches."
  },
})

export const scribe: Specialist<Study> = {
  name: "scribe",
  description: "Writes compact notes on the project",
  system,
  tools: ["read", "grep"],
  own: [graphTool, note],
  writes: [],
  start({ root, sessionID }) {
    shown.set(sessionID, [])
    for (const stale of [...shown.keys()].slice(0, -MAX_CONVERSATIONS)) shown.delete(stale)
    return newStudy(root)
  },
  report: () => "Done.",
}

export const student: Specialist<Study> = {
  name: "student",
  description: "Writes compact notes on another repository",
  system,
  tools: [],
  own: [readSource, searchSource, graphTool, note],
  writes: [],
  bare: true,
  report: () => "Done.",
}
