import type { Context } from "@opencode/plugin/promise/plugin"
import { COMMAND_LINES } from "../../crew/command-lines.ts"
import { activeRun } from "../../run/store.ts"
import { headline } from "../../system/text.ts"
import { runLuff, show } from "../cli.ts"
import type { Site } from "../site.ts"
import type { Jobs } from "./jobs.ts"

/** `line` is the `luff` command line that the command stands for, here as in `luff ask`. */
type Perform = (sessionID: string, line: string[], text: string) => Promise<unknown>

const BEGIN_A_RUN = ["run", "overhaul", "simplify"]

/** The user's own word. No model can give one of these commands. */
export async function addLoopCommands(ctx: Context, site: Site, jobs: Jobs): Promise<void> {
  const { directory } = site.place
  const job: Perform = (session, line) => jobs.start(session, line)
  const quick = async (session: string, [command = "", ...rest]: string[]): Promise<void> =>
    show(ctx, session, await runLuff(await jobs.aimed(session, [command, "--attached=user", ...rest]), directory))
  const watch = async (session: string, name: string): Promise<void> => {
    const repository = await site.repository()
    const run = name || (repository && activeRun(repository))
    return run ? jobs.start(session, ["status", "--watch", run]) : quick(session, ["status"])
  }
  const inBackground: Perform = async (session, line) => {
    const result = await runLuff(await jobs.aimed(session, line), directory)
    const run = /^Run (\S+): running$/m.exec(result)?.[1]
    await show(ctx, session, run ? "The run is in the background, and goes on if you close this window." : result)
    if (run) await watch(session, run)
  }

  const commands: Record<string, [description: string, Perform]> = {
    develop: ["Plan a task, and build and prove it once you approve", job],
    plan: [
      "Only plan a task. With no task, show the latest plan",
      (session, line, text) => (text ? job : quick)(session, line, text),
    ],
    go: [
      "Approve the plan that waits, or go on with a paused run",
      async (session, line) => jobs.holds.answer(session, "") || jobs.start(session, line, "go"),
    ],
    away: [
      "Work on a task, or on the latest run, in the background, asking nothing",
      async (session, line, text) => {
        if (!text) await jobs.stop(session)
        await inBackground(session, line, text)
      },
    ],
    orchestrate: ["Start luff run in the background, with any of its flags", inBackground],
    overhaul: ["Record today's behaviour as tests, then rebuild the code in slices that keep it", job],
    simplify: ["Refactor the changed code, through luff's gate", job],
    revise: ["Answer a blocked task, correct a check, or ask for a change", job],
    status: ["Where luff's latest run stands", quick],
    watch: ["Follow a run that was started elsewhere", (session, _, text) => watch(session, text)],
    stop: ["Stop the run, and keep its work", quick],
    evidence: ["Every check that luff ran, and every verdict", quick],
    report: ["Write the run as one HTML page", quick],
    apply: ["Bring the finished run into your branch", job],
    publish: [
      "Push the verified run and open a pull request, once you confirm",
      (session, line) => jobs.start(session, site.place.away ? ["publish", "--away", ...line.slice(1)] : line),
    ],
    abandon: ["Clean up the run, and leave its work on a ref", job],
    verify: ["Put the working tree, or a branch, through luff's gate", job],
    ci: ["Whether CI runs the project's checks. Also --results and --write", job],
    doctor: ["Find what is wrong with luff's set-up", job],
  }
  await ctx.command.transform((editor) => {
    for (const [name, [description, perform]] of Object.entries(commands))
      editor.add({
        name,
        description,
        async execute({ sessionID, prompt }) {
          const text = prompt.text.trim()
          const line = COMMAND_LINES[name]?.(text) ?? [name]
          if (BEGIN_A_RUN.includes(line[0] ?? "")) await nameAfter(ctx, sessionID, `/${name} ${text}`)
          await perform(sessionID, line, text)
        },
      })
  })
}

/** The conversation's first message, after which it would be named, is often just "yes". */
async function nameAfter(ctx: Context, sessionID: string, command: string): Promise<void> {
  const { title } = await ctx.session.get({ sessionID })
  if (!title || title.startsWith("New session - "))
    await ctx.session.update({ sessionID, title: headline(command, 50) })
}
