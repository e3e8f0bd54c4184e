import { addUsage, NO_USAGE } from "../hosts/host.ts"
import type { Plan } from "../plan/plan.ts"
import { type Entry, type Event, type EventOf, FINAL, type Start } from "./events.ts"
import { applyToTask, partsFor } from "./replay-task.ts"
import { isReached, providersOf, type RunState, taskOf, withParts } from "./state.ts"
import { isFinished, pendingTask, type TaskState } from "./task-state.ts"

/** What each line of the journal does to a run. */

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

/** The tasks of a plan that was just approved. Those of an amended plan take over what the earlier ones achieved. */
function tasksOf(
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
