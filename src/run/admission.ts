import { overlapOf } from "../plan/owns.ts"
import type { Work } from "./schedule.ts"
import { type RunState, taskOf } from "./state.ts"
import { isFinished, type TaskState } from "./task-state.ts"

/** Which of the work that is due may begin beside what is under way. Pure rules. */

export interface Capacity {
  /** Builders that can talk to a model at once. */
  workers: number
  /** Each command has a network of its own, so checks can run beside other work without taking its ports. */
  overlaps: boolean
}

export function mostAtOnce({ workers, overlaps }: Capacity): number {
  return workers * (overlaps ? 2 : 1)
}

const needsWorker = (work: Work): boolean => !("task" in work && work.task.candidate)
const isPlanned = (task: TaskState): boolean => !task.part && !task.fault

export function admitted(run: RunState, due: Work[], active: Work[], capacity: Capacity): Work[] {
  const { workers } = capacity
  const begun: Work[] = []
  // A builder does better with its imports real, so parts that would get stubs come last.
  const wouldGetStubs = (work: Work): boolean => "task" in work && lacksImports(run, work.task)
  for (const work of [...due.filter((each) => !wouldGetStubs(each)), ...due.filter(wouldGetStubs)]) {
    const busy = [...active, ...begun]
    if (busy.length >= mostAtOnce(capacity)) break
    if (needsWorker(work) && busy.filter(needsWorker).length >= workers) continue
    if (busy.length === 0 || !("task" in work) || mayBegin(run, work.task, busy, workers)) begun.push(work)
  }
  return begun
}

function mayBegin(run: RunState, task: TaskState, busy: Work[], workers: number): boolean {
  if (task.state !== "pending") return true
  if (task.part) return workers > 1 || !lacksImports(run, task)
  if (!isPlanned(task)) return workers > 1
  const others = new Set([...underWay(run), ...busy.flatMap((work) => ("task" in work ? work.task : []))])
  const plannedOf = ({ id }: TaskState) => run.plan?.tasks.find((each) => each.id === id)
  const { owns = [], large } = plannedOf(task) ?? {}
  if (workers > 1) return [...others].every((other) => !overlapOf(owns, plannedOf(other)?.owns ?? []))
  return !large && others.size === 1 && leaderOf(run, task) !== undefined
}

function lacksImports(run: RunState, { state, imports = [] }: TaskState): boolean {
  return (
    state === "pending" && imports.map((id) => taskOf(run, id)).some((each) => !isFinished(each) && !each.candidate)
  )
}

function underWay(run: RunState): TaskState[] {
  return [...run.tasks.values()].filter((task) => task.state === "running" && !task.part)
}

/**
 * With one worker, tasks build on each other in the order written. The next need not wait for the checks of this one:
 * it starts from the commit that they are judging.
 */
export function leaderOf(run: RunState, follower: TaskState): TaskState | undefined {
  const [task, ...others] = underWay(run)
  if (!task?.candidate || others.length > 0 || !isPlanned(task) || !isPlanned(follower)) return undefined
  // A commit that changes nothing is no footing, and is all but sure to be refused.
  return task.base === run.head && task.candidate.commit !== task.base ? task : undefined
}
