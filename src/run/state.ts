import type { SettingsLayer } from "../config/schema.ts"
import type { Usage } from "../hosts/host.ts"
import type { Role } from "../models/routing.ts"
import type { Plan } from "../plan/plan.ts"
import type { Evidence } from "../proof/evidence.ts"
import type { Cause, Ending } from "./endings.ts"
import type { Checkpoint, Due, EventOf, Start } from "./events.ts"
import type { Schedule } from "./iterations.ts"
import type { TaskState } from "./task-state.ts"

export interface RunState extends Start {
  state: "running" | Ending | "applied" | "abandoned"
  cause?: Cause
  reason?: string
  branch: string
  /** The tip of the run's branch: the base plus every landed task. */
  head: string
  flags: SettingsLayer
  models: Omit<EventOf<"models">, "type">
  answers: EventOf<"answered">["answers"]
  research: EventOf<"researched">["research"][]
  draft?: Omit<EventOf<"planned">, "type">
  approvedDraft?: RunState["draft"]
  approvedRevisions: number
  approvedText?: string
  plan?: Plan
  /** The text of a plan that was last shown to the user and not approved. */
  shown?: string
  /** The correction that is being worked into the plan. */
  revision?: EventOf<"revised">
  revisions: EventOf<"revised">[]
  schedule?: Schedule
  checkpoints: Checkpoint[]
  /** How many of them belong to earlier versions of the plan. */
  earlierCheckpoints: number
  /** The checkpoint that keeps the run from going on. */
  hold?: Checkpoint
  holdWasShown: boolean
  /** Builders' attempts, failed calls and retried requests, in the whole run. */
  attempts: number
  errors: number
  /** The plan's tasks, then `FINAL`, then repairs and parts. */
  tasks: Map<string, TaskState>
  evidence: Map<string, Evidence>
  verdicts: EventOf<"verdict">[]
  usage: Partial<Record<Role, Usage>>
  /** What was last begun. */
  step?: EventOf<"step">
  applying?: EventOf<"applying">
  /** Time that luff worked, without pauses and waits for the user. */
  ms: number
  lastAt: number
}

export function isReached(run: RunState, { iteration, by }: Due): boolean {
  return run.checkpoints.slice(run.earlierCheckpoints).some((each) => each.iteration === iteration && each.by === by)
}

export function taskOf(run: RunState, id: string): TaskState {
  const task = run.tasks.get(id)
  if (task) return task
  throw new Error(`Run ${run.run} has no task ${id}.`)
}

/** The nearest first. */
export function ancestorsOf(run: RunState, { parent }: TaskState): TaskState[] {
  return parent ? [taskOf(run, parent), ...ancestorsOf(run, taskOf(run, parent))] : []
}

export function partsOf(run: RunState, { parts = [] }: TaskState): TaskState[] {
  return parts.map((id) => taskOf(run, id))
}

/** A task, then each of its parts with theirs. */
export function withParts(run: RunState, task: TaskState): TaskState[] {
  return [task, ...partsOf(run, task).flatMap((part) => withParts(run, part))]
}

/** The parts whose exports it uses, and those that they use. */
export function providersOf(run: RunState, task: TaskState): TaskState[] {
  const found = new Set(task.imports)
  for (const id of found) for (const next of taskOf(run, id).imports ?? []) found.add(next)
  return [...found].map((id) => taskOf(run, id))
}
