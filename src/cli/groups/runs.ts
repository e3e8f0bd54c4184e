import { type Command, InvalidArgumentError, Option } from "commander"
import { action, collect, RUN_ARGUMENT, subcommand } from "../define.ts"
import type { TaskFlags } from "../flags.ts"

export function addRunCommands(program: Command): void {
  const add = (name: string, description: string, ...examples: string[]): Command =>
    subcommand(program, name, description, ...examples)
  const onRun = (...words: Parameters<typeof add>): Command => add(...words).argument(...RUN_ARGUMENT)

  const run = add(
    "run",
    "plan a task, build it away from your checkout and prove it",
    '"add slugs to posts"',
    '"fix the parser" --check "npm test" --yes',
    "--plan PLAN.md --away --detach --max-time 8h",
  )
    .argument("[task...]", "what to do")
    .option("--plan <file>", "run a plan that you wrote")
    .addOption(new Option("--only-plan", "stop once the plan is written, whatever --yes says").conflicts("detach"))
  action<TaskFlags & { plan?: string; onlyPlan?: boolean }>(withLoopFlags(withTaskFlags(run)), async (flags, task) =>
    (await import("../commands/run.ts")).run(flags, task),
  )

  const verify = add(
    "verify",
    "put a branch, or your working tree, through the gate",
    "",
    "feature --kind refactor",
    "--base HEAD~3",
  )
    .argument("[revision]", "a branch or commit (default: the working tree)")
    .option("--base <revision>", "where the work begins (default: where it left your branch, or the main one)")
    .option("--task <text>", "what the work should do (default: its commit subjects)")
  action<TaskFlags & { base?: string; task?: string }>(withTaskFlags(verify), async (flags, revision) =>
    (await import("../commands/run.ts")).verify(flags, revision),
  )

  const status = onRun("status", "show where a run stands", "", "3 --json", "--all", "--watch")
    .option("--all", "list every run")
    .option("--watch", "follow the run until it ends, and exit as it does")
  action<{ all?: boolean; watch?: boolean }>(status, async (flags, name) =>
    flags.watch
      ? (await import("../commands/watch.ts")).watch(flags, name)
      : (await import("../commands/inspect.ts")).status(flags, name),
  )
  action(onRun("plan", "show a run's plan, with its ticks and iterations", "", "3 > plan.md"), async (flags, name) =>
    (await import("../commands/inspect.ts")).plan(flags, name),
  )
  action(onRun("diff", "show a run's work", "", "3"), async (flags, name) =>
    (await import("../commands/inspect.ts")).diff(flags, name),
  )
  action(onRun("evidence", "show every check that luff ran, and every verdict", "", "--json"), async (flags, name) =>
    (await import("../commands/inspect.ts")).evidence(flags, name),
  )

  const apply = onRun("apply", "bring a finished run into your branch", "", "3", "--partial").option(
    "--partial",
    "take the tasks that are finished so far",
  )
  action<{ partial?: boolean }>(apply, async (flags, name) =>
    (await import("../commands/finish.ts")).apply(flags, name),
  )
  action(onRun("abandon", "clean up a run and leave its work on a ref", "", "3"), async (flags, name) =>
    (await import("../commands/finish.ts")).abandon(flags, name),
  )

  const stop = onRun("stop", "interrupt a run and keep its work", "").option(
    "--pause",
    "have it end paused, not interrupted",
  )
  action<{ pause?: boolean }>(stop, async (flags, name) => (await import("../commands/stop.ts")).stop(flags, name))
  const resume = onRun("resume", "go on with a paused or interrupted run", "", "--yes", "--iterations 1")
  action(withLoopFlags(resume), async (flags, name) => (await import("../commands/resume.ts")).resume(flags, name))

  const revise = add(
    "revise",
    "answer a blocked task, correct a check, or ask for a change",
    '"the port is 8080"',
    '"also handle accents" 3',
    '--check "npm run unit"',
    "--plan plan.md",
  )
    .argument("[note...]", "what to change, in quotes, and perhaps a run")
    .option(
      "--check <command>",
      "in place of the check that the run is stuck on (repeatable). There is then no planner",
      collect,
    )
    .option("--plan <file>", "the plan as you have amended it")
    .option("--cancel", "take back an amendment that you have not approved")
  action<{ check?: string[]; plan?: string; cancel?: boolean }>(withLoopFlags(revise), async (flags, _, words) =>
    (await import("../commands/resume.ts")).revise(flags, words),
  )

  const claim = add("claim", "put tasks that you did in your checkout through the gate", "2", "2 3 --run 5")
    .argument("<task...>", "their numbers")
    .option("--run <run>", RUN_ARGUMENT[1])
  action<{ run?: string }>(claim, async (flags, _, tasks) =>
    (await import("../commands/resume.ts")).claim(flags, tasks),
  )
}

function withTaskFlags(command: Command): Command {
  return command
    .option("--check <command>", 'what must pass, or "none" (repeatable). There is then no planner', collect)
    .option("--setup <command>", 'installs dependencies, or "none" (default: detected)', collect)
    .option("--kind <kind>", "refactor, docs, tests or bootstrap: no check needs to fail first")
    .option("--rewrites <path>", "existing tests that may be changed (repeatable)", collect)
}

export function withLoopFlags(command: Command): Command {
  return command
    .option("--detach", "go on in the background")
    .option("--iterations <n>", "pause after this many iterations", positive)
    .option("--attempts <n>", "tries for each task (default: 3)", Number)
    .option("--max-steps <n>", "model requests in the whole run (default: 2000)", Number)
    .option("--max-attempts <n>", "builders' attempts in the whole run", Number)
    .option("--max-tokens <n>", "tokens in the whole run", Number)
    .option("--max-cost <dollars>", "cost of the whole run", Number)
    .option("--max-time <time>", "time of the whole run, such as 90m or 8h (default: 24h)", seconds)
}

function positive(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text)
  throw new InvalidArgumentError("Give a whole number, from 1.")
}

function seconds(text: string): number {
  const [, amount, unit = "s"] = /^(\d+(?:\.\d+)?) ?([smh])?$/i.exec(text) ?? []
  if (amount) return Math.round(Number(amount) * 60 ** "smh".indexOf(unit.toLowerCase()))
  throw new InvalidArgumentError("Give seconds, or a time such as 90m or 8h.")
}
