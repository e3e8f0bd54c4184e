import { basename, dirname, join, resolve } from "node:path"
import type { Context } from "@opencode/plugin/promise/plugin"
import type { SessionContext } from "@opencode/plugin/promise/session"
import { indexForPrompt, markOf, NOTES, noteIn } from "../../knowledge/notes/folder.ts"
import { PRIMARY } from "../primary.ts"
import { withNote } from "../results.ts"
import type { Site } from "../site.ts"
import { studies } from "./scribe.ts"

const MAX_CONVERSATIONS = 256

/** Lets agents profit from the notes in `.ai-docs`. A project without notes pays nothing. */
export async function addNotes(ctx: Context, site: Site): Promise<void> {
  const rootOf = async (): Promise<string> => (site.hasWorkers ? site.place.directory : site.root())
  // A conversation keeps the index that it began with, or the server would read all of it again.
  const indexes = new Map<string, string | undefined>()

  const offerIndex = async ({ sessionID, agent, system }: SessionContext): Promise<void> => {
    const isReader = site.hasWorkers ? agent === "planner" : agent === PRIMARY && !site.specialists.has(sessionID)
    if (!isReader) return
    const index = indexes.has(sessionID)
      ? indexes.get(sessionID)
      : await rootOf()
          .then(indexForPrompt)
          .catch(() => undefined)
    indexes.delete(sessionID)
    indexes.set(sessionID, index)
    for (const stale of [...indexes.keys()].slice(0, -MAX_CONVERSATIONS)) indexes.delete(stale)
    if (index) system.push({ type: "text", text: index })
  }
  await ctx.session.hook("context", offerIndex)
  await ctx.session.hook("compaction", offerIndex)

  await ctx.tool.hook("execute.after", async (call) => {
    if (call.tool !== "read" || call.status !== "completed") return
    const path = resolve(site.place.directory, String((call.input as { path?: unknown }).path))
    studies.get(call.sessionID)?.hasRead(path)
    if (basename(dirname(path)) !== NOTES) return
    const root = await rootOf()
    const note = dirname(path) === join(root, NOTES) && noteIn(root, basename(path))
    const mark = note ? markOf(root, note) : ""
    if (mark.startsWith("stale")) call.result = withNote(call.result, `This note is ${mark} since. Trust the code.`)
  })
}
