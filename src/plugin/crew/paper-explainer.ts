import { readFileSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { relative, resolve } from "node:path"
import { pathToFileURL } from "node:url"
import * as z from "zod"
import { namesFile } from "../../crew/words.ts"
import { isWithin, locate } from "../../guard/sandbox/mounts.ts"
import system from "../../prompts/crew/paper-explainer.md"
import { MAX_PAGE_BYTES, tooLarge } from "../../web/limits.ts"
import { asData, titled } from "../../web/text/markdown.ts"
import { type Specialist, type ToolCall, tool } from "./declare.ts"

const PAPER = /\.(pdf|html?|md|txt|tex)$/i

/** The text of each file that it has opened. */
type Papers = Map<string, string>

/** It reads the web, so of the user's files it sees only those that its task names. */
async function open(path: string, call: ToolCall<Papers>): Promise<string> {
  const { ctx, root, site, web, task, sessionID, confirm, signal } = call
  if (!namesFile(task, path)) throw new Error("You can open only a file that your task names. Copy its path exactly.")
  const file = locate(resolve(site.place.directory, path.replace(/^~(?=\/)/, homedir())))
  if (!file || !statSync(file).isFile()) throw new Error(`There is no file ${path}. For a URL, use webfetch.`)
  if (!PAPER.test(file)) throw new Error("A paper is a PDF, HTML, Markdown, TeX or text file.")
  if (statSync(file).size > MAX_PAGE_BYTES) throw tooLarge(path)
  if (!isWithin(file, locate(root) ?? root) && !(await confirm(`Let the paper explainer read ${file}?`)))
    throw new Error("That is outside the project, and was not allowed. Ask the user to copy it in.")
  await ctx.permission.assert({ sessionID, action: "read", resources: [relative(site.place.directory, file)] })
  return titled(await web.parsers.run("extract", { bytes: readFileSync(file), url: pathToFileURL(file).href }, signal))
}

export const paperExplainer: Specialist<Papers> = {
  name: "paper-explainer",
  description: "Explains a paper well enough to implement it",
  routed: "a paper's URL or file",
  system,
  // With no search, nothing that it writes leaves the machine unasked.
  tools: ["webfetch"],
  writes: [],
  readOnly: true,
  bare: true,
  own: [
    tool({
      name: "read_paper",
      description: "Read the file that your task names. A long one comes in pages, from 1.",
      input: z.object({ path: z.string().min(1), page: z.coerce.number().int().optional() }),
      async execute({ path, page }, call) {
        const text = call.state.get(path) ?? (await open(path, call))
        call.state.set(path, text)
        const { web, tokens } = await call.web.reach(call.sessionID, "paper-explainer")
        const part = await web.part(text, page || 1, Math.min(tokens, call.settings.pageTokens))
        return `${asData(part.markdown)}\nPage ${part.page} of ${part.pages}.`
      },
    }),
  ],
  start: () => new Map(),
}
