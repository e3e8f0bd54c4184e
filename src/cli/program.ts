import { Command, Option } from "commander"
import { version } from "../../package.json"
import { ATTACHED_MODES } from "../hosts/opencode/protocol.ts"
import { action, subcommand } from "./define.ts"
import { addEconomyCommands } from "./groups/economy.ts"
import { addKnowledgeCommands } from "./groups/knowledge.ts"
import { addMemoryCommands } from "./groups/memory.ts"
import { addQualifyCommand } from "./groups/qualify.ts"
import { addRunCommands } from "./groups/runs.ts"
import { addWatchingCommands } from "./groups/watching.ts"
import { addWebCommands } from "./groups/web.ts"
import { addWorkflowCommands } from "./groups/workflows.ts"

const EXAMPLES = `
Examples:
  luff run "add slugs to posts"             plan, approve, build and prove
  luff run "fix parse" --check "npm test"   one task, with no planner
  luff run --plan PLAN.md --yes             your own plan, unattended
  luff diff && luff apply                   read the work, then take it
  luff revise "use the old API"             answer a blocked run, or change it
  luff ask "where are posts saved?"         one question
  luff doctor                               find what is wrong

Exit status of a run:
  0 verified   1 failed or blocked   2 bad usage, settings or plan
  3 paused     4 unproved            130 interrupted`

export function createProgram(): Command {
  const program = new Command("luff")
    .description(
      "Hand a coding task to a model on your own machine, and come back to a branch that is proved to work.\nWith no command, luff opens OpenCode's TUI.",
    )
    .version(version)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("See luff --help.")
    .helpCommand(true)
    .option("--json", "print one JSON value")
    .option("-y, --yes", "approve the plan, and agree to a model download")
    .option("--away", "like --yes, and pass your checkpoints too")
    .option("--model <id>", "an Ollama model, a GGUF path, hf:owner/repo, provider/model, or an id at --model-url")
    .option("--model-url <url>", "an OpenAI-compatible server (ends in /v1)")
    .option("--context <tokens>", "the model's window", Number)
    .option("--hosted", "allow Ollama's cloud models")
    .option("--cli <name>", "claude, codex or none: that program works in place of OpenCode, with its own hosted model")
    .option("--opencode <path>", "another OpenCode binary")
    .option("--parallel <n>", "tasks worked on at once", Number)
    .addOption(new Option("--attached <mode>").choices(ATTACHED_MODES).hideHelp())
    .addOption(new Option("--default-run <run>").hideHelp())
    .addHelpText("after", EXAMPLES)

  for (const addGroup of [addRunCommands, addWorkflowCommands, addEconomyCommands, addWebCommands, addMemoryCommands])
    addGroup(program)
  addWatchingCommands(program)
  addKnowledgeCommands(program)
  addQualifyCommand(program)
  action<{ agent: string }>(
    subcommand(program, "ask", "one turn with an agent, in this folder", '"where are posts saved?"')
      .argument("<prompt...>", "what to ask")
      .option("--agent <name>", "who answers", "luff"),
    async (flags, prompt) => {
      const line = await (await import("./commands/line.ts")).lineFor(flags, prompt)
      if (!line) return (await import("./commands/chat.ts")).ask(flags, prompt)
      // As if it had been typed, so that an error is printed as that line's `--json` asks.
      process.argv = [...process.argv.slice(0, 2), ...line]
      await createProgram().parseAsync()
      return Number(process.exitCode ?? 0)
    },
  )
  action(
    subcommand(program, "settings", "check the settings and print those in effect here", "", "--json"),
    async (flags) => (await import("./commands/settings.ts")).settings(flags),
  )
  action<{ live?: boolean }>(
    subcommand(program, "doctor", "find what is wrong and name the fix", "", "--live").option(
      "--live",
      "also load the model and have it call a tool",
    ),
    async (flags) => (await import("./commands/doctor.ts")).doctor(flags),
  )
  action(
    subcommand(
      program,
      "guard",
      "say whether an unattended builder may run a command, without running it",
      "-- 'git reset --hard'",
    ).argument("<command...>", "one shell command string"),
    async (flags, command) => (await import("./commands/guard.ts")).guard(flags, command),
  )
  action(
    subcommand(program, "danger", "approve and run an agent's sudo commands in this terminal", ""),
    async (flags) => (await import("./commands/danger.ts")).danger(flags),
  )
  action(program.allowExcessArguments(), async (flags, stray) => {
    if (stray) program.error(`luff: there is no command "${program.args[0]}". To start a task: luff run "WHAT TO DO"`)
    return (await import("./commands/chat.ts")).tui(flags)
  })
  return program
}
