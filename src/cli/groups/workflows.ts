import type { Command } from "commander"
import { action, collect, subcommand } from "../define.ts"
import type { TaskFlags } from "../flags.ts"
import { withLoopFlags } from "./runs.ts"

export function addWorkflowCommands(program: Command): void {
  const overhaul = subcommand(
    program,
    "overhaul",
    "record today's behaviour as tests, then rebuild the code in slices that keep it",
    '"split the parser into modules"',
    "--plan PLAN.md --away",
  )
    .argument("[goal...]", "what to rebuild, and to what end")
    .option("--plan <file>", "run a plan that you wrote")
  action<{ plan?: string }>(withLoopFlags(overhaul), async (flags, goal) =>
    (await import("../commands/workflows.ts")).overhaul(flags, goal),
  )

  const simplify = subcommand(
    program,
    "simplify",
    "refactor the changed code, through the gate",
    "",
    "src/parser",
    "--base HEAD~3",
  )
    .argument("[path...]", "files or folders (default: your uncommitted edits, or else your latest work)")
    .option("--base <revision>", "take the code that has changed since then")
    .option("--check <command>", 'what must pass, or "none" (repeatable, default: detected)', collect)
    .option("--setup <command>", 'installs dependencies, or "none" (default: detected)', collect)
  action<TaskFlags & { base?: string }>(withLoopFlags(simplify), async (flags, _, paths) =>
    (await import("../commands/workflows.ts")).simplify(flags, paths),
  )
}
