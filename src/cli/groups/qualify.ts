import type { Command } from "commander"
import { action, RUN_ARGUMENT, subcommand } from "../define.ts"

export function addQualifyCommand(program: Command): void {
  action(
    subcommand(program, "qualify", "judge whether a run is a real change to luff, by luff", "", "3 --json").argument(
      ...RUN_ARGUMENT,
    ),
    async (flags, run) => (await import("../commands/qualify.ts")).qualify(flags, run),
  )
}
