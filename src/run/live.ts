import { type Activity, addUsage, NO_USAGE, type Usage } from "../hosts/host.ts"
import type { Entry, EventOf } from "./events.ts"
import type { Topic } from "./news.ts"

/** A line of a run's transcript. */
export type Spoken = { at: number; task?: string } & (Activity | { type: "prompt" })

export type Call = Extract<Activity, { type: "call" }>

export interface Step {
  step: EventOf<"step">
  since: number
  /** The model's latest, in a step that is a model's. */
  call?: Call
}

/** The outcomes of the steps that belong to no task and run no command. */
const ENDS_A_STEP: Entry["type"][] = ["planned", "scheduled", "checkpoint", "regressed", "task-started"]

/** A large diff is audited in parts, each with its verdict, and a splitter may correct itself. */
const WITHIN_A_STEP: Entry["type"][] = ["verdict", "split-refused"]

/** What is going on in a run at this moment. The engine decides nothing by it, so it is no part of the run's state. */
export class Live {
  limits: EventOf<"limits">["limits"] = {}
  /** What the user has been asked, and has not answered. */
  asking?: Topic
  /** By task or command. Several workers have one each. */
  readonly steps = new Map<string, Step>()
  /** The journal has a turn's cost only once the turn is over. */
  private unsettled: { at: number; task: string; usage: Usage }[] = []
  private readonly settledAt = new Map<string, number>()
  private openedAt = 0

  apply(entry: Entry): void {
    const task = ("task" in entry && entry.task) || ""
    this.asking = entry.type === "asking" ? entry.about : undefined
    if (entry.type === "limits") this.limits = entry.limits
    else if (entry.type === "step")
      this.steps.set(entry.command ? `$ ${entry.command}` : task, { step: entry, since: entry.at })
    else if (entry.type === "evidence") this.steps.delete(`$ ${entry.evidence.command}`)
    else if (entry.type === "turn") this.settledAt.set(task, entry.at)
    else if (entry.type === "opened" || entry.type === "ended") {
      this.steps.clear()
      this.openedAt = entry.at
    } else if (task && !WITHIN_A_STEP.includes(entry.type)) this.steps.delete(task)
    if (ENDS_A_STEP.includes(entry.type)) this.steps.delete("")
  }

  hear(line: Spoken): void {
    const { at, task = "" } = line
    const step = this.steps.get(task)
    if (line.type === "call" && step && at >= step.since) step.call = line
    if (line.type === "step") this.unsettled.push({ at, task, usage: line.usage })
  }

  /** What the turns that are under way have used so far. */
  usage(): Usage {
    this.unsettled = this.unsettled.filter(
      ({ at, task }) => at > Math.max(this.openedAt, this.settledAt.get(task) ?? 0),
    )
    return this.unsettled.map(({ usage }) => usage).reduce(addUsage, NO_USAGE)
  }
}
