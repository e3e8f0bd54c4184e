import type { Usage } from "../hosts/host.ts"
import type { Task } from "../plan/plan.ts"
import type { Part } from "../split/contract.ts"
import type { Cause } from "./endings.ts"
import type { Candidate, EventOf, Proof, TaskEnding } from "./events.ts"

export interface TaskState {
  id: string
  title: string
  after: string[]
  state: "pending" | "running" | TaskEnding
  /** For a part: the task that was split, what was frozen for it, and the parts that it imports. */
  parent?: string
  part?: Part
  imports?: string[]
  /** For a task that was split: its parts, and whether their work has been put together. */
  parts?: string[]
  joined?: boolean
  /** What its builder said when it asked for a split, and how often one has asked. */
  tooLarge?: string
  bounces?: number
  /** Why it was left whole. */
  unsplit?: string
  /** Tasks whose unfinished work or stubs are in its base. It is judged only after they have ended. */
  ahead?: string[]
  /** It cannot even be built before then. */
  deferred?: boolean
  /** Why its builder gave up meanwhile. That counts only if its base stands. */
  blocked?: string
  /** Attempts that its builders have brought to an end. */
  built?: number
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
  /** One that is `free` costs no attempt. */
  rejections: (Pick<EventOf<"rejected">, "reason" | "detail" | "files"> & { free?: boolean })[]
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

/** Its parts are still apart. */
export function isSplit(task: TaskState): boolean {
  return task.parts !== undefined && !task.joined
}

/** The one under way included. */
export function attemptsOf(task: TaskState): number {
  const isBuilding = !task.candidate && !isSplit(task) && (task.state === "running" || task.state === "blocked")
  return (task.built ?? 0) + Number(isBuilding)
}

export function failedAttempts(task: TaskState): TaskState["rejections"] {
  return task.rejections.filter(({ free }) => !free)
}

export function pendingTask({ id, title, after }: Pick<Task, "id" | "title" | "after">): TaskState {
  return { id, title, after, state: "pending", rejections: [] }
}
