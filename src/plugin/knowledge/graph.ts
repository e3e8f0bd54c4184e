import * as z from "zod"
import { fenced } from "../../system/text.ts"
import { type Command, type Tool, tool } from "../crew/declare.ts"
import { outputOf } from "./luff.ts"

const MERMAID = /(^|\s)--mermaid(?=\s|$)/

export function graphOf(folder: string, focus: string, signal: AbortSignal, ...flags: string[]): Promise<string> {
  return outputOf(
    ["graph", `--root=${folder}`, ...flags, "--", focus.trim().replace(/^(["'`])(.*)\1$/, "$2")],
    folder,
    signal,
  )
}

/** For any specialist. It reads the project, unless the state names another folder. */
export const graphTool: Tool<unknown> = tool({
  name: "graph",
  description: "Show what a folder, file or symbol imports or uses, and what uses it.",
  input: z.object({ focus: z.string() }),
  execute: ({ focus }, { state, root, signal }) =>
    graphOf((state as { folder?: string })?.folder ?? root, focus, signal),
})

export const graphCommand: Command = {
  name: "graph",
  description: "Show what imports or uses what: /graph [FOLDER, FILE or SYMBOL] [--mermaid]",
  routed: "who uses it (task: a path or symbol)",
  noModel: true,
  async run({ text, root, signal }) {
    if (!MERMAID.test(text)) return graphOf(root, text, signal)
    return fenced(await graphOf(root, text.replace(MERMAID, ""), signal, "--mermaid"), "mermaid")
  },
}
