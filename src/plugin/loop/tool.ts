import { existsSync } from "node:fs"
import { join } from "node:path"
import type { Context } from "@opencode/plugin/promise/plugin"
import * as z from "zod"
import { INTERRUPTED } from "../../crew/protocol.ts"
import type { Git } from "../../git/git.ts"
import { anyCase } from "../../hosts/any-case.ts"
import { PLAN_FILE } from "../../plan/plan.ts"
import { describeMetrics, measure } from "../../run/metrics.ts"
import { describeCheckpoint } from "../../run/progress.ts"
import type { RunState } from "../../run/state.ts"
import { findRun, readRun } from "../../run/store.ts"
import { clip } from "../../system/text.ts"
import { runLuff } from "../cli.ts"
import type { Site } from "../site.ts"
import type { Jobs } from "./jobs.ts"

const NAME = "luffy_loop"
const MAX_RESULT_CHARS = 3000
const PAUSED = 3

const input = z.object({
  command: anyCase([
    "start",
    "status",
    "pause",
    "resume",
    "terminate",
    "get_decision",
    "iterate",
    "update_metrics",
    "complete_todos",
    "overhaul",
    "simplify",
    "ci",
  ]),
  request: z.string().optional(),
  completedTodos: z.array(z.string()).optional(),
})

const description =
  "Control a run, which plans, builds and proves larger work. start takes the user's whole request, as does overhaul, for a rewrite. simplify tidies the changed code. ci reports on CI. iterate does one iteration. complete_todos claims tasks done in the checkout, by number."

/** What the primary agent may do with a run. It approves nothing, passes no checkpoint and applies nothing. */
export async function addLoopTool(ctx: Context, site: Site, jobs: Jobs): Promise<void> {
  const { directory } = site.place
  // What somebody has stopped, the model does not start again in the same turn.
  const stopped = new Set<string>()
  await ctx.session.hook("prompt", ({ sessionID }) => void stopped.delete(sessionID))

  const work = async (sessionID: string, ...args: string[]): Promise<string> => {
    if (stopped.has(sessionID))
      throw new Error("The user has stopped the run. Leave it, and tell them where it stands.")
    const { exit, result } = await jobs.call(sessionID, args)
    if (exit === INTERRUPTED || (exit === PAUSED && (await latest(sessionID))[0].cause === "user-paused"))
      stopped.add(sessionID)
    return exit === PAUSED
      ? `${result}\nThe user has been shown this. Only they can approve a plan or pass a checkpoint, with /go.`
      : result
  }
  const latest = async (session: string): Promise<[RunState, Git]> => {
    const repository = await site.repository()
    if (!repository) throw new Error("This folder is in no Git repository, so it has no run.")
    return [readRun(repository, findRun(repository, await jobs.runOf(session))), repository.git]
  }

  const perform = async (
    { command, request, completedTodos = [] }: z.infer<typeof input>,
    session: string,
  ): Promise<string> => {
    const quick = async (...args: string[]): Promise<string> => runLuff(await jobs.aimed(session, args), directory)
    switch (command) {
      case "start":
        if (request?.trim()) return work(session, "run", "--", request)
        if (existsSync(join(directory, PLAN_FILE))) return work(session, "run", "--plan", PLAN_FILE)
        throw new Error("Give the user's request.")
      case "overhaul":
        return work(session, "overhaul", "--", request ?? "")
      case "simplify":
        return work(session, "simplify")
      case "ci":
        return quick("ci")
      case "resume":
        return work(session, "resume")
      case "iterate":
        return work(session, "resume", "--iterations=1")
      case "complete_todos":
        if (completedTodos.length === 0) throw new Error("Give the tasks' numbers in completedTodos.")
        return work(session, "claim", "--", ...completedTodos)
      case "pause":
        return quick("stop", "--pause")
      case "terminate":
        return quick("stop")
      case "status":
        return quick("status")
      case "update_metrics":
        return describeMetrics(await measure(...(await latest(session))))
      case "get_decision": {
        const decided = (await latest(session))[0].checkpoints.findLast(({ by }) => by === "oracle")
        return decided ? describeCheckpoint(decided) : "The Oracle has decided nothing yet."
      }
    }
  }

  await ctx.tool.transform((tools) =>
    tools.add({
      ...{ name: NAME, description, input, options: { codemode: false } },
      execute: async (given, { sessionID }) => {
        if ((await ctx.session.get({ sessionID })).parentID) throw new Error("Only the primary agent controls a run.")
        return { content: clip(await perform(given, sessionID), MAX_RESULT_CHARS) }
      },
    }),
  )
}
