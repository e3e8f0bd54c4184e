import { type Command, Option } from "commander"
import type { CiFlags } from "../commands/ci.ts"
import type { PublishFlags } from "../commands/publish.ts"
import { action, collect, RUN_ARGUMENT, subcommand } from "../define.ts"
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

  const publish = subcommand(
    program,
    "publish",
    "push a verified run and open a pull request with its evidence, once you confirm",
    "",
    "3 --branch fix/slugs --draft",
    "--dry-run",
  )
    .argument(...RUN_ARGUMENT)
    .option("--remote <name>", "where to push (default: where Git would)")
    .option("--branch <name>", "the branch there (default: the run's, or yours if it holds the work)")
    .option("--base <name>", "the branch to merge into (default: where the run began, or the main one)")
    .option("--draft", "open the pull request as a draft")
    .option("--not-secret <path>", "a file whose keys are made up, from the root (repeatable)", collect)
    .option("--dry-run", "show what would go where, and send nothing")
  action<PublishFlags>(publish, async (flags, name) => (await import("../commands/publish.ts")).publish(flags, name))

  const ci = subcommand(
    program,
    "ci",
    "say whether CI runs the project's checks, or write a workflow",
    "",
    "--results",
    "--write",
  )
    .option("--results", "also ask gh or glab for this branch's latest results")
    .option("--write", "write a workflow that runs the checks")
    .addOption(new Option("--for <system>", "with --write (default: by the remote)").choices(["github", "gitlab"]))
    .option("--check <command>", "a check of the project (repeatable, default: detected)", collect)
    .option("--setup <command>", 'installs dependencies, or "none" (default: detected)', collect)
    .option("--remote <name>", "the remote to ask (default: where Git would push)")
  action<CiFlags>(ci, async (flags) => (await import("../commands/ci.ts")).ci(flags))
}
