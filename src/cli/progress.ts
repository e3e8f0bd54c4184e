import { orderIn } from "../context/then-run.ts"
import type { Activity } from "../hosts/host.ts"
import { describeEvidence } from "../proof/evidence.ts"
import { type Event, FINAL, nameOfTask } from "../run/events.ts"
import { describeCall, describeCheckpoint, describeSchedule, describeStep } from "../run/progress.ts"
import { partsOf, type RunState, taskOf } from "../run/state.ts"
import { duration, headline, indent, listSome, shortHash } from "../system/text.ts"
import type { Terminal } from "./terminal.ts"

const CUT_SHORT = { steps: "ran out of steps", repetition: "kept repeating itself", window: "filled its window" }

/** Shows one line of a run's journal. */
export function showProgress(terminal: Terminal, state: RunState, event: Event): void {
  if (event.type === "step") terminal.begin(describeStep(state, event))
  const line = outcomeLine(state, event)
  if (line) terminal.say(line)
}

export function showActivity(terminal: Terminal, activity: Activity): void {
  if (activity.type === "retry")
    terminal.say(`The model server failed, and is tried again: ${headline(activity.reason, 200)}`)
  if (activity.type === "wait" && activity.reason) terminal.say(activity.reason)
  if (activity.type === "warning") terminal.say("  The model repeats itself, and has been warned.")
  if (activity.type !== "call") return
  const next = orderIn(activity.input.then_run)?.command
  terminal.detail(`${describeCall(activity)}${next ? `, then ${next}` : ""}`)
}

function outcomeLine(state: RunState, entry: Event): string | undefined {
  switch (entry.type) {
    case "models": {
      const described = Object.entries(entry.roles)
      const isOne = new Set(described.map(([, model]) => model)).size === 1
      return isOne
        ? `Model: ${described[0]?.[1]}`
        : described.map(([role, model]) => `Model of the ${role}: ${model}`).join("\n")
    }
    case "plan-refused":
      return `The plan goes back to the planner. ${entry.reason}`
    case "scheduled": {
      const [heading, ...iterations] = describeSchedule(entry.schedule)
      const lines = [entry.note, heading, indent(listSome(iterations, 12, "\n"))]
      return entry.schedule.complexity === "trivial" ? undefined : lines.filter(Boolean).join("\n")
    }
    case "checkpoint":
      return describeCheckpoint(entry.checkpoint)
    case "regressed":
      return `The work so far has broken something. ${entry.reason}`
    case "task-stopped":
      return `${nameOfTask(entry.task)} ${entry.state === "failed" ? "failed" : "is blocked"}.`
    case "task-started":
      return entry.task === FINAL
        ? "Proving the whole result"
        : `${nameOfTask(entry.task)}: ${state.tasks.get(entry.task)?.title}`
    case "evidence": {
      const { commit, ms, variant } = entry.evidence
      const when = variant ?? (commit === state.base ? "before any change" : `at ${shortHash(commit)}`)
      return `  ${describeEvidence(entry.evidence)} ${when}, in ${duration(ms)}`
    }
    case "turn":
      return entry.cutShort && `  The ${entry.role} ${CUT_SHORT[entry.cutShort]}, so its turn was ended.`
    case "rejected":
      return `${nameOfTask(entry.task)} is refused. ${entry.reason}`
    case "too-large":
      return `The builder finds ${nameOfTask(entry.task).toLowerCase()} too large. ${headline(entry.summary, 200)}`
    case "split-refused":
      return `The split goes back to the splitter.\n${indent(listSome(entry.faults, 5, "\n"))}`
    case "split": {
      const parts = partsOf(state, taskOf(state, entry.task)).map(({ id, title }) => `${id}. ${title}`)
      return `${nameOfTask(entry.task)} is split:\n${indent(parts.join("\n"))}`
    }
    case "unsplit":
      return `${nameOfTask(entry.task)} goes to a builder. ${entry.reason}`
    case "joined":
      return `${nameOfTask(entry.task)}: joining its parts`
    case "delivered":
    case "landed":
      return `${nameOfTask(entry.task)} is ${state.tasks.get(entry.task)?.state}.`
    default:
      return undefined
  }
}
