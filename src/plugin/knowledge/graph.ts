import * as z from "zod"
import { fenced } from "../../system/text.ts"
import { type Command, type Scene, type Tool, tool } from "../crew/declare.ts"
import { outputOf } from "./luff.ts"

const MERMAID = /(^|\s)--mermaid(?=\s|$)/

/** The command starts in the project, since a version manager would read its settings from another repository. */
export function graphOf({ root, signal }: Scene, folder: string, focus: string, ...flags: string[]): Promise<string> {
  const bare = focus.trim().replace(/^(["'`])(.*)\1$/, "$2")
  return outputOf(["graph", `--root=${folder}`, ...flags, "--", bare], root, signal)
}

/** For any specialist. It reads the project, unless the state names another folder. */
export const graphTool: Tool<unknown> = tool({
  name: "graph",
  description: "Show what a folder, file or symbol imports or uses, and what uses it.",
  input: z.object({ focus: z.string() }),
  execute: ({ focus }, call) => graphOf(call, (call.state as { folder?: string })?.folder ?? call.root, focus),
})

export const graphCommand: Command = {
  name: "graph",
  description: "Show what imports or uses what: /graph [FOLDER, FILE or SYMBOL] [--mermaid]",
  routed: "who uses it (task: a path or symbol)",
  noModel: true,
  readOnly: true,
  async run(call) {
    const { text, root } = call
    if (!MERMAID.test(text)) return graphOf(call, root, text)
    return fenced(await graphOf(call, root, text.replace(MERMAID, ""), "--mermaid"), "mermaid")
  },
}
