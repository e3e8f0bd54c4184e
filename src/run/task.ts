import type { Worktree } from "../git/worktree.ts"
import type { Rejection } from "../proof/gate.ts"
import { plural } from "../system/text.ts"
import { build } from "./build.ts"
import type { BuildContext } from "./context.ts"
import { changeOf, clearOf, withEdits } from "./edits.ts"
import { Halt } from "./endings.ts"
import { type EventOf, nameOfTask } from "./events.ts"
import { catchUp, startTask } from "./footing.ts"
import { baseOf, type Job, prepareJob, whyUnprovable } from "./job.ts"
import { deliver, join } from "./join.ts"
import { judge } from "./judge.ts"
import { land, type Setback } from "./landing.ts"
import { isWaiting, mayCatchUp } from "./schedule.ts"
import { split } from "./split.ts"
import { partsOf } from "./state.ts"
import { failedAttempts, isFinished, isSplit, type TaskState } from "./task-state.ts"
import { closeTree, openTree } from "./task-tree.ts"
import { workRef } from "./trees.ts"
import { whyWorkflowCannotBegin } from "./workflow.ts"

/** Attempts in a row that end in the same files. More of them would end the same way. */
const STALL = 3

type Stop = Omit<EventOf<"task-stopped">, "type" | "task">

/** A task's worktree, opened when a builder first needs it. */
interface Desk {
  tree?: Worktree
  /** Its checks have been seen to be able to fail. */
  probed?: boolean
}

/** Takes one task from wherever the journal left it to one of its endings, or to where it waits for others. */
export async function runTask(context: BuildContext, state: TaskState): Promise<void> {
  const { run } = context
  if (state.state === "pending") await startTask(context, state)
  const desk: Desk = {}
  while (state.state === "running" && !isWaiting(run.state, state)) {
    context.signal.throwIfAborted()
    const stop = await advance(context, state, desk).catch((error: unknown) => {
      // The unfinished work that it stands on may be what is broken.
      if (!(state.ahead && error instanceof Halt && error.cause === "unusable-command")) throw error
      run.record({ type: "deferred", task: state.id })
      return undefined
    })
    if (stop) run.record({ type: "task-stopped", task: state.id, ...stop })
  }
  await leave(context, desk)
}

async function leave(context: BuildContext, desk: Desk): Promise<void> {
  await closeTree(context, desk.tree)
  desk.tree = undefined
}

/** One step. Returns the task's ending, if that is what the step comes to. */
async function advance(context: BuildContext, state: TaskState, desk: Desk): Promise<Stop | undefined> {
  const { run, settings } = context
  if (isSplit(state)) return stopOfParts(context, state) ?? void (await join(context, state))
  if (mayCatchUp(run.state, state)) {
    const { base } = state
    await catchUp(context, state)
    return state.base === base ? undefined : void (await leave(context, desk))
  }
  if (state.blocked) return { state: "blocked", reason: state.blocked }
  const job = await prepareJob(context, state)
  const unprovable = desk.probed
    ? undefined
    : (whyWorkflowCannotBegin(run.state, job) ?? (await whyUnprovable(context, job)))
  desk.probed = true
  if (unprovable) return { state: "blocked", reason: unprovable }
  if (state.candidate) return settle(context, job, desk, state.candidate.commit)

  const failure = failureOf(context, job)
  const isLarge = job.task.large && !state.parts && !state.unsplit && (state.part || !state.work)
  if (!failure && !isLarge && state.tooLarge === undefined) return void (await attempt(context, job, desk))
  await leave(context, desk)
  const refusal = await split(context, job, failure?.reason ?? state.tooLarge)
  if (!refusal) return undefined
  if (failure) return refusal.tried ? { ...failure, reason: `${failure.reason}\n${refusal.reason}` } : failure
  if (state.tooLarge !== undefined && (state.bounces ?? 0) > settings.bounces)
    return { state: "blocked", reason: `The builder finds it too large. ${state.tooLarge}\n${refusal.reason}`.trim() }
  run.record({ type: "unsplit", task: state.id, reason: refusal.reason })
  return undefined
}

/** A task that started on a commit which is then refused gives way at once, so that the retry gets the model. */
async function attempt(context: BuildContext, job: Job, desk: Desk): Promise<void> {
  const { run, budget } = context
  const overtaken = new AbortController()
  const look = (): unknown => !job.state.candidate && isWaiting(run.state, job.state) && overtaken.abort()
  const unwatch = run.watch(look)
  try {
    desk.tree ??= await openTree(context, job)
    if (isWaiting(run.state, job.state) || overtaken.signal.aborted) return
    budget.beginAttempt()
    await build({ ...context, signal: AbortSignal.any([context.signal, overtaken.signal]) }, job, desk.tree)
  } catch (error) {
    if (context.signal.aborted || !overtaken.signal.aborted) throw error
    await leave(context, desk)
  } finally {
    unwatch()
  }
}

function stopOfParts({ run }: BuildContext, state: TaskState): Stop | undefined {
  const left = partsOf(run.state, state).filter((part) => !isFinished(part))
  const part = left.find((each) => each.state === "failed") ?? left.find((each) => each.state === "blocked")
  if (!part) return undefined
  const ending = part.state === "failed" ? "failed" : "blocked"
  const said = `${nameOfTask(part.id)} ${ending === "failed" ? "failed" : "is blocked"}: ${part.reason}`
  return { state: ending, cause: part.cause, reason: isSplit(part) ? (part.reason ?? said) : said }
}

function failureOf({ run, settings }: BuildContext, { state }: Job): Stop | undefined {
  const last = state.rejections.at(-1)
  if (!last) return undefined
  if (run.state.subject) return { state: "failed", reason: last.reason, cause: "refused" }
  const attempts = failedAttempts(state)
  const reason = `No success in ${plural(attempts.length, state.joined ? "repair" : "attempt")}`
  if (attempts.length >= settings.attempts)
    return { state: "failed", reason: `${reason}. ${last.reason}`, cause: "out-of-attempts" }
  const isStalled =
    attempts.length >= STALL && attempts.slice(-STALL).every(({ files }) => files && files === last.files)
  return isStalled
    ? {
        state: "failed",
        reason: `${reason}, and the last ${STALL} left the same files. ${last.reason}`,
        cause: "stalled",
      }
    : undefined
}

async function settle(context: BuildContext, job: Job, desk: Desk, commit: string): Promise<Stop | undefined> {
  const { run } = context
  const judgement = await judge(context, job, commit)
  if ("blocked" in judgement) return { state: "blocked", reason: judgement.blocked }
  const setback = await ("rejection" in judgement
    ? withFilesRestored(context, job, commit, judgement.rejection)
    : context.inTurn(async () =>
        job.state.part
          ? void (await deliver(context, job.state, commit, judgement.proof))
          : land(context, job, commit, judgement.proof),
      ))
  if (!setback) return undefined
  if (setback.moveTo) await leave(context, desk)
  run.record({ type: "rejected", task: job.state.id, ...setback, files: await run.repository.git.treeOf(commit) })
  return undefined
}

/** A builder cannot get a file back from Git, so luff undoes what it had no right to change. */
async function withFilesRestored(
  { run }: BuildContext,
  { state }: Job,
  commit: string,
  { reason, detail, restore }: Rejection,
): Promise<Setback> {
  if (!restore || run.state.subject) return { reason, detail }
  const base = baseOf(state)
  const { git } = run.repository
  const kept = clearOf(await changeOf(git, base, commit), restore)
  const work = await withEdits(git, base, kept, `Unfinished: ${state.title}`)
  await git.keep(workRef(run, state.id), work, "files restored")
  return { reason, detail: `${detail}\nThese files have been put back as they were.`, moveTo: { base, work } }
}
