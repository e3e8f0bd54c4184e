import { addUsage, NO_USAGE, type Usage } from "../hosts/host.ts"
import type { Plan, Task } from "../plan/plan.ts"
import type { Cause } from "./endings.ts"
import { type Candidate, type Event, type EventOf, FINAL, type Proof, type TaskEnding } from "./events.ts"

export interface TaskState {
  id: string
  title: string
  after: string[]
  state: "pending" | "running" | TaskEnding
  /** For a part: the task that was split. */
  parent?: string
  /** What all roles have used for it, and the model of its latest builder or splitter. */
  usage?: Usage
  model?: string
  /** For a repair at a checkpoint: what has broken. */
  fault?: string
  /** The head when it was first asked for. A check that passed there shows nothing about it. */
  since?: string
  /** How many checkpoints of the user's stood before it when the plan was amended. */
  gates?: number
  /** The commit that its work starts from. */
  base?: string
  /** The latest commit that holds its work, judged or not. */
  work?: string
  candidate?: Candidate
  summary?: string
  rejections: Pick<EventOf<"rejected">, "reason" | "detail" | "files">[]
  landing?: EventOf<"landing">
  /** Its commit on the run's branch. Absent if it needed none. */
  commit?: string
  proof?: Proof
  reason?: string
  cause?: Cause
}

export function isFinished(task: TaskState): boolean {
  return task.state === "verified" || task.state === "unproved"
}

export function isOpen(task: TaskState): boolean {
  return task.state === "pending" || task.state === "running"
}

export function pendingTask({ id, title, after }: Pick<Task, "id" | "title" | "after">): TaskState {
  return { id, title, after, state: "pending", rejections: [] }
}

/** The tasks of a plan that was just approved. Those of an amended plan take over what the earlier ones achieved. */
export function tasksOf(
  plan: Plan,
  { tasks: earlier, head }: { tasks: Map<string, TaskState>; head: string },
  { kept = {}, carried = {} }: EventOf<"approved">,
): Map<string, TaskState> {
  const planned = plan.tasks.map((task): TaskState => {
    const [done, begun] = [earlier.get(kept[task.id] ?? ""), earlier.get(carried[task.id] ?? "")]
    if (done) return { ...done, id: task.id, after: [] }
    const { since = head, gates, base, work } = begun ?? {}
    // Under another title it is another task, though it stands in the same place.
    const isSame = begun?.title.toLowerCase() === task.title.toLowerCase()
    return {
      ...pendingTask(task),
      gates,
      since: isSame ? since : head,
      ...(isSame && !isFinished(begun) ? { base, work } : {}),
    }
  })
  const final = pendingTask({
    id: FINAL,
    title: "Repair what the final checks and review found",
    after: planned.map((task) => task.id),
  })
  final.gates = earlier.get(FINAL)?.gates
  const repairs = [...earlier.values()].filter((task) => task.fault && isFinished(task))
  return new Map([...planned, final, ...repairs].map((task) => [task.id, task]))
}

export function applyToTask(run: { head: string; subject?: string }, task: TaskState, event: Event): void {
  switch (event.type) {
    case "task-started":
      Object.assign(task, { state: "running", base: event.base, work: event.work, rejections: [], reason: undefined })
      // The result is judged as it stands before anything is built for it.
      if (task.id === FINAL) task.candidate = { commit: event.base, summary: "" }
      else if (run.subject) task.candidate = { commit: run.subject, summary: "" }
      break
    case "built":
      Object.assign(task, {
        candidate: event.candidate,
        work: event.candidate.commit,
        summary: event.candidate.summary,
      })
      break
    case "turn":
      task.usage = addUsage(task.usage ?? NO_USAGE, event.usage)
      if (event.role === "builder" || event.role === "splitter") task.model = event.model
      break
    case "saved":
      task.work = event.commit
      break
    case "rejected":
      task.rejections.push({ reason: event.reason, detail: event.detail, files: event.files })
      task.candidate = undefined
      if (event.moveTo) Object.assign(task, { base: event.moveTo.base, work: event.moveTo.work })
      break
    case "reopened":
      Object.assign(task, { state: "running", reason: undefined, cause: undefined })
      break
    case "landing":
      task.landing = event
      break
    case "landed": {
      const { commit = run.head, state, proof } = task.landing ?? {}
      Object.assign(task, {
        state,
        proof,
        commit: commit === run.head ? undefined : commit,
        landing: undefined,
        candidate: undefined,
      })
      run.head = commit
      break
    }
    case "task-stopped":
      Object.assign(task, { state: event.state, reason: event.reason, cause: event.cause, candidate: undefined })
  }
}
