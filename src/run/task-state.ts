import { addUsage, NO_USAGE, type Usage } from "../hosts/host.ts"
import type { Plan, Task } from "../plan/plan.ts"
import type { Part } from "../split/contract.ts"
import type { Cause } from "./endings.ts"
import { type Candidate, type Event, type EventOf, FINAL, type Proof, type TaskEnding } from "./events.ts"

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

/** The parts of a split, numbered 1.a, 1.b and so on, as no plan can number a task. */
export function partsFor(parent: TaskState, inherited: TaskState[], parts: Part[]): TaskState[] {
  const tasks = parts.map((part, index): TaskState => {
    const id = `${parent.id}.${String.fromCharCode(97 + index)}`
    return { ...pendingTask({ id, title: part.title, after: [] }), parent: parent.id, part }
  })
  const providers = [...tasks, ...inherited]
  for (const task of tasks)
    task.imports = task.part?.contract.imports.flatMap(
      (name) => providers.find(({ part }) => part?.contract.export === name)?.id ?? [],
    )
  return tasks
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
    if (done) return { ...done, id: task.id, after: [], parts: undefined }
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
      Object.assign(task, { ahead: event.ahead, parts: undefined, joined: undefined })
      // The result is judged as it stands before anything is built for it.
      if (task.id === FINAL) task.candidate = { commit: event.base, summary: "", asFound: true }
      else if (run.subject) task.candidate = { commit: run.subject, summary: "" }
      break
    case "deferred":
      task.deferred = true
      break
    case "rebased":
      Object.assign(task, { base: event.base, work: event.work, ahead: undefined, deferred: undefined })
      if (task.candidate) task.candidate = { ...task.candidate, commit: event.work }
      break
    case "too-large":
      Object.assign(task, { tooLarge: event.summary, bounces: (task.bounces ?? 0) + 1 })
      break
    case "unsplit":
      Object.assign(task, { tooLarge: undefined, unsplit: event.reason })
      break
    case "split":
      Object.assign(task, { tooLarge: undefined, unsplit: undefined, work: undefined })
      task.rejections = task.rejections.map((rejection) => ({ ...rejection, free: true }))
      break
    case "joined":
      Object.assign(task, { joined: true, work: event.candidate.commit, summary: event.candidate.summary })
      task.candidate = { ...event.candidate, asFound: true }
      break
    case "delivered":
      Object.assign(task, { state: "verified", proof: event.proof, commit: event.commit, candidate: undefined })
      break
    case "built":
      Object.assign(task, {
        built: (task.built ?? 0) + 1,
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
      applyRejection(task, event)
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

function applyRejection(task: TaskState, { reason, detail, files, conflict, moveTo }: EventOf<"rejected">): void {
  task.rejections.push({ reason, detail, files, free: conflict || task.candidate?.asFound })
  task.candidate = undefined
  if (moveTo) Object.assign(task, { base: moveTo.base, work: moveTo.work })
  if (conflict) Object.assign(task, { ahead: undefined, deferred: undefined })
}
