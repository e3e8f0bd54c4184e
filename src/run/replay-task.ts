import { addUsage, NO_USAGE } from "../hosts/host.ts"
import type { Part } from "../split/contract.ts"
import { type Event, type EventOf, FINAL, idOfPart } from "./events.ts"
import { pendingTask, type TaskState } from "./task-state.ts"

/** What each line of the journal does to a task. */

export function applyToTask(run: { head: string; subject?: string }, task: TaskState, event: Event): void {
  switch (event.type) {
    case "task-started":
      Object.assign(task, { state: "running", base: event.base, work: event.work, rejections: [], reason: undefined })
      Object.assign(task, { ahead: event.ahead, parts: undefined, joined: undefined, candidate: undefined })
      Object.assign(task, { deferred: undefined, blocked: undefined, tooLarge: undefined, cause: undefined })
      // The result is judged as it stands before anything is built for it.
      if (task.id === FINAL) task.candidate = { commit: event.base, summary: "", asFound: true }
      else if (run.subject) task.candidate = { commit: run.subject, summary: "" }
      break
    case "deferred":
      Object.assign(task, { deferred: true, blocked: event.blocked })
      break
    case "rebased":
      if (event.base !== task.base) task.blocked = undefined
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
  if (conflict) Object.assign(task, { ahead: undefined, deferred: undefined, blocked: undefined })
}

export function partsFor(parent: TaskState, inherited: TaskState[], parts: Part[]): TaskState[] {
  const tasks = parts.map((part, index): TaskState => {
    const id = idOfPart(parent.id, index)
    return { ...pendingTask({ id, title: part.title, after: [] }), parent: parent.id, part }
  })
  const providers = [...tasks, ...inherited]
  for (const task of tasks)
    task.imports = task.part?.contract.imports.flatMap(
      (name) => providers.find(({ part }) => part?.contract.export === name)?.id ?? [],
    )
  return tasks
}
