import * as z from "zod"
import { redact } from "../../guard/secrets.ts"
import { grep } from "../../hosts/cli/command-tools.ts"
import { read } from "../../hosts/cli/file-tools.ts"
import type { Bench } from "../../hosts/cli/tool.ts"
import { type Filed, saveNote } from "../../knowledge/notes/folder.ts"
import { PRIVATE, Study } from "../../knowledge/notes/study.ts"
import system from "../../prompts/crew/scribe.md"
import { type Scene, type Specialist, type Tool, type ToolCall, tool } from "../crew/declare.ts"
import { graphTool } from "./graph.ts"

const LINES_AT_ONCE = 250
const MAX_CONVERSATIONS = 16

/** By conversation, those in which a scribe uses OpenCode's own `read`. */
export const studies = new Map<string, Study>()

function begin({ root, sessionID }: Scene): Study {
  const study = new Study(root)
  studies.set(sessionID, study)
  for (const stale of [...studies.keys()].slice(0, -MAX_CONVERSATIONS)) studies.delete(stale)
  return study
}

const note: Tool<Study> = tool({
  name: "note",
  description: "Save a note on one topic. summary is a few words.",
  input: z.object({ name: z.string(), summary: z.string().min(1), text: z.string().min(1) }),
  async execute({ name, summary, text }, { state, root, site }: ToolCall<Study>) {
    const secrets = await site.secrets()
    const clean = { name, summary: redact(summary, secrets), text: redact(text, secrets) }
    // Under another name, the stale note would stay beside the new one.
    if (state.renews && state.written.size === 0) clean.name = state.renews
    const saved = saveNote(root, clean, state.provenanceOf(text), state.other?.prefix)
    state.hasWritten(saved)
    return `Saved ${saved}.`
  },
})

async function benchFor({ state, site, signal }: ToolCall<Study>, path: string): Promise<Bench> {
  if (state.isPrivate(path)) throw new Error("That may hold secrets. Read the code.")
  return { role: "scribe", place: { directory: state.folder, attended: false }, secrets: await site.secrets(), signal }
}

/** OpenCode's own tools would load another repository's instructions and language servers. */
const readSource: Tool<Study> = tool({
  name: "read_source",
  description: "Read a file from a line, or list a folder.",
  input: z.object({ path: z.string(), offset: z.number().nullish() }),
  async execute({ path, offset }, call: ToolCall<Study>) {
    const text = await read.run({ path, offset, limit: LINES_AT_ONCE }, await benchFor(call, path))
    call.state.hasRead(path)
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
  start: begin,
  report: () => "Done.",
}

/** A scribe that has been shown a stale note, and writes it again. */
export function renewer(stale: Filed): Specialist<Study> {
  const start = (scene: Scene): Study => {
    const study = Object.assign(begin(scene), { renews: stale.name })
    study.buildOn(stale)
    return study
  }
  return { ...scribe, start }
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
