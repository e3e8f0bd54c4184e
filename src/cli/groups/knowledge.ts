import type { Command } from "commander"
import type { DesignFlags } from "../commands/design.ts"
import type { GraphFlags } from "../commands/graph.ts"
import { action, collect, subcommand } from "../define.ts"

export function addKnowledgeCommands(program: Command): void {
  action<GraphFlags>(
    subcommand(program, "graph", "show what imports or uses what", "", "src/post.js --mermaid", "slugify")
      .argument("[focus]", "a folder, a file, a symbol or FILE#SYMBOL (default: the whole project)")
      .option("--mermaid", "print a Mermaid flowchart")
      .option("--tokens <n>", "the most text to print (default: 1000)")
      .option("--root <folder>", "the code to read (default: this repository)"),
    async (flags, focus) => (await import("../commands/graph.ts")).graph(flags, focus),
  )
  action(
    subcommand(program, "notes", "list the notes in .ai-docs, and mark those whose sources changed", ""),
    async (flags) => (await import("../commands/notes.ts")).notes(flags),
  )
  action<DesignFlags>(
    subcommand(program, "design", "write DESIGN.md from a page's real styles", "https://example.com", "site/index.html")
      .argument("[source]", "a URL, an HTML file, a template file, or a name in the design folder")
      .option("--force", "replace DESIGN.md (default: write beside it)")
      .option("--allow-host <host>", "also read this private host or host:port (repeatable)", collect),
    async (flags, source) => (await import("../commands/design.ts")).design(flags, source),
  )
  action(program.command("ui-session", { hidden: true }).argument("<app>"), async (_, app) =>
    (await import("../commands/ui-session.ts")).uiSession(app),
  )
}
