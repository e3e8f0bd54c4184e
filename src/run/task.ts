import type { Worktree } from "../git/worktree.ts"
import type { Rejection } from "../proof/gate.ts"
import { plural, shortHash } from "../system/text.ts"
import { build } from "./build.ts"
import type { BuildContext } from "./context.ts"
import { type EventOf, FINAL } from "./events.ts"
import { baseOf, type Job, prepareJob, whyUnprovable } from "./job.ts"
import { judge } from "./judge.ts"
import { land, replayed, type Setback } from "./landing.ts"
import { readyTasks } from "./schedule.ts"
import { isFinished, type TaskState } from "./task-state.ts"
import { closeTree, openTree } from "./task-tree.ts"
import { workRef } from "./trees.ts"
import { whyWorkflowCannotBegin } from "./workflow.ts"

/** Attempts in a row that end in the same files. More of them would end the same way. */
const STALL = 3

/** Takes one task from wherever the journal left it to one of its endings. */
export async function runTask(context: BuildContext, state: TaskState): Promise<void> {
  const { run, budget } = context
  const task = state.id
  if (state.state === "pending") await start(context, state)
  let tree: Worktree | undefined
  let probed = false

  while (state.state === "running") {
    context.signal.throwIfAborted()
    const job = await prepareJob(context, state)
    const unprovable = probed
      ? undefined
      : (whyWorkflowCannotBegin(run.state, job) ?? (await whyUnprovable(context, job)))
    probed = true
    const failure = failureOf(context, job)
    if (unprovable) {
      run.record({ type: "task-stopped", task, state: "blocked", reason: unprovable })
    } else if (failure) {
      run.record({ type: "task-stopped", task, state: "failed", ...failure })
    } else if (!state.candidate) {
      budget.beginAttempt()
      tree ??= await openTree(context, job)
      await build(context, job, tree)
    } else {
      const { commit } = state.candidate
      const setback = await settle(context, job, commit)
      if (setback?.moveTo) {
        await closeTree(context, tree)
        tree = undefined
      }
      if (setback) run.record({ type: "rejected", task, ...setback, files: await run.repository.git.treeOf(commit) })
    }
  }
  // The last task's tree goes with the others, all at once.
  if (isFinished(state) && readyTasks(run.state).some(({ id }) => id !== FINAL)) await closeTree(context, tree)
}

/** A task starts at the head. Work from before the plan was amended comes along. */
async function start(context: BuildContext, { id, base: earlier, work }: TaskState): Promise<void> {
  const { run, user } = context
  const base = run.state.head
  const moved = work && work !== earlier ? await replayed(context, work, base) : base
  if (typeof moved !== "string")
    user.tell(
      `Task ${id} starts afresh, since its earlier work conflicts with what has landed: git show ${shortHash(work ?? "")}`,
    )
  const kept = typeof moved === "string" && moved !== base ? moved : undefined
  if (kept) await run.repository.git.keep(workRef(run, id), kept, "earlier work")
  run.record({ type: "task-started", task: id, base, work: kept })
}

function failureOf(
  { run, settings }: BuildContext,
  { state, isFinal }: Job,
): Pick<EventOf<"task-stopped">, "reason" | "cause"> | undefined {
  const last = state.rejections.at(-1)
  if (!last) return undefined
  if (run.state.subject) return { reason: last.reason, cause: "refused" }
  // The first look at the whole result costs no attempt.
  const attempts = state.rejections.slice(Number(isFinal))
  const reason = `No success in ${plural(attempts.length, "attempt")}`
  if (attempts.length >= settings.attempts) return { reason: `${reason}. ${last.reason}`, cause: "out-of-attempts" }
  const isStalled =
    attempts.length >= STALL && attempts.slice(-STALL).every(({ files }) => files && files === last.files)
  return isStalled
    ? { reason: `${reason}, and the last ${STALL} left the same files. ${last.reason}`, cause: "stalled" }
    : undefined
}

async function settle(context: BuildContext, job: Job, commit: string): Promise<Setback | undefined> {
  const judgement = await judge(context, job, commit)
  if ("rejection" in judgement) return withJudgesRestored(context, job, commit, judgement.rejection)
  if ("proof" in judgement) return context.inTurn(() => land(context, job, commit, judgement.proof))
  context.run.record({ type: "task-stopped", task: job.state.id, state: "blocked", reason: judgement.blocked })
  return undefined
}

/** A builder cannot get a file back from Git, so luff undoes what it had no right to change. */
async function withJudgesRestored(
  { run, prover }: BuildContext,
  { state }: Job,
  commit: string,
  { reason, detail, restore }: Rejection,
): Promise<Setback> {
  if (!restore || run.state.subject) return { reason, detail }
  const base = baseOf(state)
  const files = await prover.lend(commit, (tree) => tree.revert(restore, base), true)
  const work = await run.repository.git.commitTree(files, base, `Unfinished: ${state.title}\n`)
  await run.repository.git.keep(workRef(run, state.id), work, "tests restored")
  return { reason, detail: `${detail}\nThese files have been put back as they were.`, moveTo: { base, work } }
}
