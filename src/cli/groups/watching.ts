import { Argument, type Command } from "commander"
import { action, RUN_ARGUMENT, subcommand } from "../define.ts"

export const SHELLS = ["bash", "zsh", "fish"] as const

export function addWatchingCommands(program: Command): void {
  action<{ output?: string }>(
    subcommand(program, "report", "write a run as one HTML page", "", "3 --output run.html")
      .argument(...RUN_ARGUMENT)
      .option("-o, --output <file>", 'where to write it, or "-" to print it (default: in the Git directory)'),
    async (flags, name) => (await import("../commands/report.ts")).report(flags, name),
  )
  action(
    subcommand(
      program,
      "completions",
      "print the script that completes luff in a shell",
      "bash > ~/.local/share/bash-completion/completions/luff",
      "zsh > ~/.zfunc/_luff",
      "fish > ~/.config/fish/completions/luff.fish",
    ).addArgument(new Argument("<shell>").choices(SHELLS)),
    async (flags, shell) => (await import("../commands/completions.ts")).completions(flags, shell),
  )
  action(
    program.command("__complete", { hidden: true }).argument("[words...]", "the command line, up to the cursor"),
    async (_flags, _, words) => (await import("../commands/completions.ts")).complete(program, words),
  )
}
