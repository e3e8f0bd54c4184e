import { endedBy, type Outcome } from "./endings.ts"
import { type Checkpoint, type Due, FINAL, nameOfTask } from "./events.ts"
import type { Iteration } from "./iterations.ts"
import { isReached, partsOf, type RunState, taskOf, withParts } from "./state.ts"
import { isFinished, isOpen, isSplit, type TaskState } from "./task-state.ts"

/** What a run does next, and how it ends, as pure functions of its state. */

export type Work = { task: TaskState } | { checkpoint: Due }

/** Tasks that can take a step now. */
export function readyTasks(run: RunState): TaskState[] {
  const isViable = viabilityIn(run)
  const isFree = (task: TaskState): boolean => task.after.every((id) => isFinished(taskOf(run, id)))
  return [...run.tasks.values()].filter(
    (task) => isOpen(task) && isFree(task) && isViable(task) && !isWaiting(run, task, isViable),
  )
}

/** Whether a task that has begun can do nothing before its parts, or the tasks ahead of it, have ended. */
export function isWaiting(run: RunState, task: TaskState, isViable = viabilityIn(run)): boolean {
  if (isSplit(task)) return !isViable(task) || partsOf(run, task).some((part) => isOpen(part) && isViable(part))
  if (!task.ahead || mayCatchUp(run, task)) return false
  if (task.candidate || task.deferred) return true
  // A part has its contract to go by. A task of the plan has only the commit ahead, for as long as that stands.
  const isOvertaken = task.ahead.some((id) => taskOf(run, id).candidate?.commit !== task.base)
  return !task.part && (isOvertaken || task.tooLarge !== undefined || task.rejections.length > 0)
}

/** A part needs what is ahead of it. A task of the plan goes on without one that has failed. */
export function mayCatchUp(run: RunState, { ahead, part }: TaskState): boolean {
  return ahead?.map((id) => taskOf(run, id)).every((each) => (part ? isFinished(each) : !isOpen(each))) ?? false
}

export function iterationsOf({ schedule, plan }: RunState): Iteration[] {
  return schedule?.iterations ?? [{ tasks: plan?.tasks.map((task) => task.id) ?? [], oracle: false, user: false }]
}

/** Whether a task is finished, or is open and needs nothing that has failed. */
function viabilityIn(run: RunState): (task: TaskState) => boolean {
  const known = new Map<string, boolean>()
  const isViable = (task: TaskState): boolean => {
    const needs = (): string[] => [...task.after, ...(task.imports ?? []), ...(task.parent ? [task.parent] : [])]
    const viable =
      known.get(task.id) ?? (isFinished(task) || (isOpen(task) && needs().every((id) => isViable(taskOf(run, id)))))
    known.set(task.id, viable)
    return viable
  }
  return isViable
}

function viableTasks(run: RunState): Set<string> {
  const isViable = viabilityIn(run)
  return new Set([...run.tasks.values()].filter((task) => isOpen(task) && isViable(task)).map((task) => task.id))
}

/** The number, from 1, of the first iteration that has work left, or else of the last. */
export function currentIteration(run: RunState): number {
  const [iterations, viable] = [iterationsOf(run), viableTasks(run)]
  return iterations.findIndex(({ tasks }) => tasks.some((id) => viable.has(id))) + 1 || iterations.length
}

/**
 * What may be under way now, the most pressing first. Nothing passes a user checkpoint. Several workers may run ahead
 * of one Oracle checkpoint, so that none is idle while the Oracle thinks.
 */
export function dueWork(run: RunState, workers: number, lastIteration = Number.POSITIVE_INFINITY): Work[] {
  const repairs = [...run.tasks.values()].filter((task) => task.fault && !isFinished(task))
  if (run.hold || repairs.length > 0) return run.hold ? [] : repairs.filter(isOpen).map((task) => ({ task }))
  const [iterations, viable] = [iterationsOf(run), viableTasks(run)]
  const ready = new Set(readyTasks(run))
  const workOn = (ids: string[]): Work[] =>
    ids.flatMap((id) => withParts(run, taskOf(run, id))).flatMap((task) => (ready.has(task) ? { task } : []))
  const work: Work[] = []
  let [isSettled, isAhead] = [true, false]
  for (const [index, { tasks, oracle, user }] of iterations.entries()) {
    const iteration = index + 1
    if (iteration > lastIteration) return work
    work.push(...workOn(tasks))
    isSettled &&= !tasks.some((id) => viable.has(id))
    const isLast = iteration === iterations.length
    const waits = { oracle: oracle && !isLast, user }
    const [by, ...others] = (["oracle", "user"] as const).filter(
      (by) => waits[by] && !isReached(run, { iteration, by }),
    )
    if (!by) continue
    if (isSettled && !isAhead && viable.size > 0) work.push({ checkpoint: { iteration, by } })
    if (by === "user" || others.length > 0 || workers === 1 || isAhead) return work
    isAhead = true
  }
  if (isAhead) return work
  const review: Due = { iteration: iterations.length, by: "oracle" }
  const isReviewDue = iterations.at(-1)?.oracle && isFinished(taskOf(run, FINAL)) && !isReached(run, review)
  return [...work, ...workOn([FINAL]), ...(isReviewDue ? [{ checkpoint: review }] : [])]
}

export function nextCheckpoint(run: RunState): Due | undefined {
  return iterationsOf(run)
    .flatMap((each, index) =>
      (["oracle", "user"] as const).filter((by) => each[by]).map((by) => ({ iteration: index + 1, by })),
    )
    .find((due) => !isReached(run, due))
}

/** How a run ends once nothing is due. */
export function endingOf(run: RunState): Outcome {
  if (run.hold) return heldBy(run.hold)
  const tasks = [...run.tasks.values()].filter(({ part }) => !part)
  const stopped = tasks.find((task) => task.state === "failed") ?? tasks.find((task) => task.state === "blocked")
  if (stopped?.state === "blocked")
    return endedBy("task-blocked", `${nameOfTask(stopped.id)} is blocked: ${stopped.reason}`)
  if (stopped) return endedBy(stopped.cause ?? "out-of-attempts", `${nameOfTask(stopped.id)} failed: ${stopped.reason}`)
  if (!tasks.every(isFinished) || dueWork(run, 1).length > 0)
    return endedBy(
      "iteration-done",
      `The run goes on with iteration ${currentIteration(run)} of ${iterationsOf(run).length}.`,
    )
  const state = tasks.every((task) => task.state === "verified") ? "verified" : "unproved"
  const isLeftAlone = run.workflow?.name === "simplify" && run.head === run.base
  return isLeftAlone ? { state, reason: "Nothing to simplify: the code stays as it is." } : { state }
}

function heldBy({ by, iteration, decision, reason }: Checkpoint): Outcome {
  if (by === "user")
    return endedBy(
      "user-checkpoint",
      `Your checkpoint after iteration ${iteration}. Read the work so far, then resume.`,
    )
  if (!decision && reason) return endedBy("no-decision", `${reason}\nResume to go on without the Oracle's decision.`)
  if (decision === "TERMINATE") return endedBy("oracle-terminated", `The Oracle ended the run: ${reason}`)
  if (decision) return endedBy("oracle-paused", `The Oracle paused the run: ${reason}`)
  return endedBy(
    "no-decision",
    `The Oracle gave no decision after iteration ${iteration}. Resume to go on without one.`,
  )
}

/** Whether `luff resume` has anything to do. */
export function isResumable(run: RunState): boolean {
  if (run.state === "applied" || run.state === "abandoned") return false
  if (run.state === "running" || run.state === "interrupted" || !run.plan || run.revision) return true
  return run.hold ? run.hold.decision !== "TERMINATE" : dueWork(run, 1).length > 0
}

/** A hold is lifted only by somebody who was told of it. */
export function wasHeld(run: RunState): boolean {
  return run.hold !== undefined && run.hold.decision !== "TERMINATE" && run.holdWasShown
}
