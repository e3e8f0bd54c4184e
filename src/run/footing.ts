import { workersOf } from "../models/routing.ts"
import { shortHash } from "../system/text.ts"
import { leaderOf } from "./admission.ts"
import type { BuildContext } from "./context.ts"
import { baseOf } from "./job.ts"
import { movedTo, skeletonOf, worldOf } from "./join.ts"
import { conflictOf, replayed } from "./landing.ts"
import { providersOf } from "./state.ts"
import { isFinished, type TaskState } from "./task-state.ts"
import { workRef } from "./trees.ts"

/** The commit that a task stands on. It may hold unfinished work of others, and is then exchanged before any judging. */

export async function startTask(context: BuildContext, task: TaskState): Promise<void> {
  const { run, settings } = context
  const { git } = run.repository
  const { id, part } = task
  const leader = workersOf(settings) > 1 ? undefined : leaderOf(run.state, task)
  const ahead = (leader ? [leader] : providersOf(run.state, task)).filter((each) => !isFinished(each))
  const base = part ? await worldOf(run.state, git, task) : (leader?.candidate?.commit ?? run.state.head)
  const work = part ? await skeletonOf(git, base, part.contract) : await earlierWorkOn(context, task, base)
  if (part || work !== base) await git.keep(workRef(run, id), work, "start")
  run.record({
    ...{ type: "task-started", task: id, base, work: work === base ? undefined : work },
    ahead: ahead.length > 0 ? ahead.map((each) => each.id) : undefined,
  })
}

/** Work from before the plan was amended comes along. */
async function earlierWorkOn(context: BuildContext, { id, base, work }: TaskState, onto: string): Promise<string> {
  const moved = work && work !== base ? await replayed(context, work, onto) : onto
  if (typeof moved === "string") return moved
  context.user.tell(
    `Task ${id} starts afresh, since its earlier work conflicts with what has landed: git show ${shortHash(work ?? "")}`,
  )
  return onto
}

/** Moves a task that started early onto what the tasks ahead of it have really delivered. */
export async function catchUp(context: BuildContext, task: TaskState): Promise<void> {
  const { run } = context
  const { git } = run.repository
  const [old, work] = [baseOf(task), task.work ?? baseOf(task)]
  const base = task.part ? await worldOf(run.state, git, task) : run.state.head
  const isSame = base === old || (task.part && (await git.treeOf(base)) === (await git.treeOf(old)))
  if (isSame) return run.record({ type: "rebased", task: task.id, base: old, work })
  const moved =
    work === old ? base : task.part ? await movedTo(git, task, work, base) : await replayed(context, work, base)
  if (typeof moved !== "string")
    return run.record({ type: "rejected", task: task.id, ...(await conflictOf(run, task, moved, work, base)) })
  if (task.part || moved !== base) await git.keep(workRef(run, task.id), moved, "catch up")
  run.record({ type: "rebased", task: task.id, base, work: moved })
}
