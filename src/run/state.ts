import type { SettingsLayer } from "../config/schema.ts"
import { addUsage, NO_USAGE, type Usage } from "../hosts/host.ts"
import type { Role } from "../models/routing.ts"
import type { Plan } from "../plan/plan.ts"
import type { Evidence } from "../proof/evidence.ts"
import type { Cause, Ending } from "./endings.ts"
import { type Checkpoint, type Due, type Entry, type Event, type EventOf, FINAL, type Start } from "./events.ts"
import type { Schedule } from "./iterations.ts"
import { applyToTask, partsFor, pendingTask, type TaskState, tasksOf } from "./task-state.ts"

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

export function initialState({ run, request, base, from, leftOut, subject, workflow }: Start, at: number): RunState {
  return {
    ...{ run, request, base, from, leftOut, subject, workflow, state: "running", branch: `luff/${run}`, head: base },
    ...{
      flags: {},
      models: { roles: {} },
      answers: [],
      research: [],
      tasks: new Map(),
      evidence: new Map(),
      verdicts: [],
      usage: {},
    },
    ...{
      revisions: [],
      approvedRevisions: 0,
      checkpoints: [],
      earlierCheckpoints: 0,
      holdWasShown: false,
      attempts: 0,
      errors: 0,
    },
    ...{ ms: 0, lastAt: at },
  }
}

const AFTER_A_WAIT: Event["type"][] = ["opened", "answered", "approved"]

/** The only way in which a run's state changes. */
export function applyEntry(run: RunState, entry: Entry): void {
  if (run.state === "running" && !AFTER_A_WAIT.includes(entry.type))
    run.ms += Math.max(0, entry.at - run.lastAt - (entry.idle ?? 0))
  run.lastAt = entry.at
  switch (entry.type) {
    case "opened":
      Object.assign(run, { state: "running", cause: undefined, reason: undefined, flags: entry.flags })
      break
    case "models":
      run.models = { roles: { ...run.models.roles, ...entry.roles }, picked: entry.picked ?? run.models.picked }
      break
    case "turn":
      run.usage[entry.role] = addUsage(run.usage[entry.role] ?? NO_USAGE, entry.usage)
      run.errors += entry.errors ?? 0
      if (entry.task) applyToTask(run, taskOf(run, entry.task), entry)
      break
    case "step":
      run.step = entry
      break
    case "answered":
      run.answers.push(...entry.answers)
      break
    case "researched":
      run.research.push(entry.research)
      break
    case "built":
      run.attempts++
      applyToTask(run, taskOf(run, entry.task), entry)
      break
    case "task-started":
      // Work by hand takes the place of a task's parts.
      for (const { id } of withParts(run, taskOf(run, entry.task)).slice(1)) run.tasks.delete(id)
      applyToTask(run, taskOf(run, entry.task), entry)
      break
    case "split": {
      const task = taskOf(run, entry.task)
      const parts = partsFor(task, providersOf(run, task), entry.parts)
      for (const part of parts) run.tasks.set(part.id, part)
      task.parts = parts.map(({ id }) => id)
      applyToTask(run, task, entry)
      break
    }
    case "evidence":
      run.evidence.set(entry.evidence.id, entry.evidence)
      break
    case "verdict":
      run.verdicts.push(entry)
      break
    case "ended":
      Object.assign(run, { state: entry.state, cause: entry.cause, reason: entry.reason })
      run.holdWasShown ||= run.hold !== undefined && entry.held === true
      break
    case "applying":
      run.applying = entry
      break
    case "applied":
    case "abandoned":
      Object.assign(run, { state: entry.type, cause: undefined, reason: undefined })
      break
    default:
      if ("task" in entry && entry.task) applyToTask(run, taskOf(run, entry.task), entry)
      else applyToCourse(run, entry)
  }
}

/** The plan, its schedule and its checkpoints. */
function applyToCourse(run: RunState, event: Event): void {
  switch (event.type) {
    case "planned":
      run.draft = event
      break
    case "shown":
      run.shown = event.text
      break
    case "revised":
      run.revisions.push(event)
      Object.assign(run, { revision: event, draft: undefined })
      break
    case "withdrawn":
      run.revisions.length = run.approvedRevisions
      Object.assign(run, { revision: undefined, draft: run.approvedDraft })
      break
    case "approved":
      noteGates(run)
      Object.assign(run, { approvedDraft: run.draft, approvedRevisions: run.revisions.length })
      Object.assign(run, { approvedText: event.text, plan: event.plan, tasks: tasksOf(event.plan, run, event) })
      Object.assign(run, {
        revision: undefined,
        schedule: undefined,
        hold: undefined,
        earlierCheckpoints: run.checkpoints.length,
      })
      break
    case "scheduled":
      run.schedule = event.schedule
      break
    case "checkpoint":
      run.checkpoints.push(event.checkpoint)
      run.schedule = event.schedule ?? run.schedule
      if (event.holds) Object.assign(run, { hold: event.checkpoint, holdWasShown: false })
      break
    case "continued":
      run.hold = undefined
      break
    case "regressed":
      run.tasks.set(event.id, {
        ...pendingTask({ ...event, title: "Mend what the work so far has broken", after: [] }),
        fault: event.detail,
      })
      taskOf(run, FINAL).after.push(event.id)
  }
}

/** An amended plan gets a new schedule, in which the user's checkpoints must stand before the same tasks. */
function noteGates(run: RunState): void {
  if (!run.schedule) return
  let gates = 0
  for (const [index, { tasks, user }] of run.schedule.iterations.entries()) {
    for (const id of tasks) taskOf(run, id).gates = gates
    const holds = run.hold?.by === "user" && run.hold.iteration === index + 1
    gates += Number(user && (holds || !isReached(run, { iteration: index + 1, by: "user" })))
  }
  taskOf(run, FINAL).gates = gates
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
