import { join } from "node:path"
import type { Activity } from "../hosts/host.ts"
import { renderPlan } from "../plan/render.ts"
import { writeAtomically } from "../system/files.ts"
import { headline } from "../system/text.ts"
import { type Checkpoint, type Event, type EventOf, nameOfTask } from "./events.ts"
import type { Schedule } from "./iterations.ts"
import { describeMetrics } from "./metrics.ts"
import { type RunState, taskOf } from "./state.ts"
import type { Run } from "./store.ts"
import { isFinished } from "./task-state.ts"

export const PROGRESS_FILE = "progress.md"

const CHANGES_IT: Event["type"][] = ["approved", "scheduled", "checkpoint", "landed"]

/** Keeps the run's own copy of the plan current. The approved text stays as it was. */
export function keepProgress(run: Run): void {
  const write = (): void => {
    if (run.state.plan) writeAtomically(join(run.folder, PROGRESS_FILE), renderProgress(run.state))
  }
  run.watch(({ type }) => CHANGES_IT.includes(type) && write())
  write()
}

/** The plan with its ticks and its grouping. Before approval, the draft. */
export function renderProgress(state: RunState): string {
  const { plan, schedule, draft, revision } = state
  if (!plan || (revision && draft)) return draft?.text ?? ""
  const isDone = (id: string): boolean => isFinished(taskOf(state, id))
  const text = renderPlan(plan, ({ id }) => isDone(id))
  if (!schedule || schedule.complexity === "trivial") return text
  const [heading, ...lines] = describeSchedule(schedule)
  const ticked = lines.map(
    (line, index) => `- [${schedule.iterations[index]?.tasks.every(isDone) ? "x" : " "}] ${line}`,
  )
  return `${text}\n## Iterations\n\n${heading}\n\n${ticked.join("\n")}\n`
}

/** The grouping belongs to the run, so a plan that was copied from it loses that part. */
export function withoutIterations(text: string): string {
  return text.replace(/^## Iterations\s+Complexity: .*(\s+- \[.\] Iteration .*)*/m, "")
}

/** A heading, then a line for each iteration. */
export function describeSchedule({ by, complexity, problemType, iterations }: Schedule): string[] {
  const lines = iterations.map(({ tasks, oracle, user }, index) => {
    const isLast = index === iterations.length - 1
    const stops = [
      oracle && !isLast && "Oracle checkpoint",
      user && "user checkpoint",
      oracle && isLast && "the Oracle's review",
    ].filter(Boolean)
    const work =
      tasks.length > 0
        ? `task${tasks.length > 1 ? "s" : ""} ${tasks.join(", ")}`
        : isLast
          ? "the final checks"
          : "no task"
    return `Iteration ${index + 1}: ${[work, ...stops].join(", then ")}`
  })
  return [
    `Complexity: ${complexity}. Problem type: ${problemType}. Scheduled by ${by === "luff" ? by : "the Oracle"}.`,
    ...lines,
  ]
}

export function describeCheckpoint({ by, iteration, metrics, decision, reason, guidance }: Checkpoint): string {
  const ruling =
    by === "user"
      ? "your checkpoint"
      : decision
        ? `the Oracle says ${decision}. ${reason}`
        : "the Oracle gave no decision"
  const advice = guidance && guidance !== reason ? `\nGuidance: ${guidance}` : ""
  return `After iteration ${iteration}: ${ruling}${advice}\n${describeMetrics(metrics)}`.replaceAll("\n", "\n  ")
}

export function describeStep(state: RunState, { step, task, command = "" }: EventOf<"step">): string {
  const worked = state.tasks.get(task ?? "")
  const attempt = (worked?.built ?? 0) + 1
  return {
    plan: "Planning",
    setup: `Setting up: ${headline(command)}`,
    check: `Checking: ${headline(command)}`,
    build: `${nameOfTask(task)}: ${worked?.joined ? "repairing the join" : "building"}, attempt ${attempt}`,
    split: `${nameOfTask(task)}: splitting`,
    audit: `${nameOfTask(task)}: auditing`,
    analyse: "The Oracle reads the plan",
    checkpoint: "Checkpoint",
    abandon: "Cleaning up",
  }[step]
}

export function describeCall({ tool, input }: Extract<Activity, { type: "call" }>): string {
  const { path, command, pattern, query, url, question, status, action } = input
  return `${tool} ${command ?? pattern ?? path ?? query ?? url ?? question ?? status ?? action ?? ""}`
}
