import { addUsage } from "../hosts/host.ts"
import type { Live } from "../run/live.ts"
import { totalUsage } from "../run/metrics.ts"
import { numberOf, WAITS_FOR } from "../run/news.ts"
import { describeCall, describeStep } from "../run/progress.ts"
import { reportOnTasks, type TaskReport } from "../run/report.ts"
import { iterationsOf, nextCheckpoint } from "../run/schedule.ts"
import type { RunState } from "../run/state.ts"
import { duration, headline, printable } from "../system/text.ts"
import { brief, isDone, labelOf, lookOf, type Tone } from "./words.ts"

/** A run at a glance, as the TUI's sidebar and `luff status --watch` draw it. */

export interface Row {
  text: string
  tone: Tone
}

export interface Sight {
  state: RunState
  live: Live
}

const SHOWN_STEPS = 4
const FEWEST_TASKS = 5
const NEARLY_USED = 0.8

/** Each row is one line of printable text. The tasks come last, and give way until all fits. */
export function glance(sight: Sight, now: number, { columns, rows }: { columns: number; rows: number }): Row[] {
  const { state } = sight
  const { tasks, repairs, final } = reportOnTasks(state)
  const steps = activity(sight, now)
  // A step takes one row or two, and the tasks are not to jump with it.
  const gap = Array<Row>(state.state === "running" && steps.length === 1 ? 2 : 1).fill({ text: "", tone: "plain" })
  const above = [
    heading(sight, tasks),
    { text: state.plan?.title ?? state.request, tone: "plain" as const },
    ...[...budget(sight, now, columns), ...checkpointAhead(state), ...steps],
  ]
  const all = [...tasks, ...repairs, ...(final ? [final] : [])]
  const isRoomy = all.length > 0 && rows - above.length - gap.length >= Math.min(all.length, FEWEST_TASKS)
  const top = isRoomy ? [...above, ...gap] : above
  return [...top, ...taskRows(all, rows - top.length)].slice(0, Math.max(1, rows)).map((row) => fitted(row, columns))
}

/** The same in one row, for where there is no room for more. */
export function summary(sight: Sight, now: number, columns: number): Row {
  const { text, tone } = heading(sight, reportOnTasks(sight.state).tasks)
  return fitted({ text: [text, activity(sight, now)[0]?.text].filter(Boolean).join(" · "), tone }, columns)
}

function fitted({ text, tone }: Row, columns: number): Row {
  const margin = /^ */.exec(text)?.[0].slice(0, columns / 2) ?? ""
  const line = printable(text.slice(0, 2000)).replaceAll("\t", " ")
  return { text: margin + headline(line, Math.max(4, columns - margin.length)), tone }
}

function heading({ state, live }: Sight, tasks: TaskReport[]): Row {
  const planned = tasks.filter(({ depth }) => depth === 0)
  const count = planned.length > 0 ? `, ${planned.filter(isDone).length}/${planned.length} done` : ""
  const waits = state.state === "running" && live.asking
  return {
    text: `luff run ${numberOf(state)}: ${waits ? "needs you" : state.state}${count}`,
    tone: waits ? "warn" : lookOf(state.state).tone,
  }
}

/** Tasks at work or in trouble stay, then those nearest to them. The others are counted, a row for each stretch. */
function taskRows(tasks: TaskReport[], room: number): Row[] {
  const urgency = ({ state }: TaskReport): number =>
    ["waiting", "split", "blocked", "failed", "stopped", "running"].indexOf(state)
  const atWork = tasks.findIndex(({ state }) => state === "running" || state === "stopped")
  const open = tasks.findIndex((task) => !isDone(task))
  const centre = atWork >= 0 ? atWork : open >= 0 ? open : tasks.length
  const ranked = [...tasks.entries()]
    .sort(([a, one], [b, other]) => urgency(other) - urgency(one) || Math.abs(a - centre) - Math.abs(b - centre))
    .map(([, task]) => task)
  for (let count = Math.max(1, Math.min(room, tasks.length)); ; count--) {
    const rows = rowsWith(tasks, new Set(ranked.slice(0, count)))
    if (rows.length <= room || count <= 1) return rows
  }
}

function rowsWith(tasks: TaskReport[], shown: Set<TaskReport>): Row[] {
  const rows: Row[] = []
  let skipped: TaskReport[] = []
  for (const task of [...tasks, undefined]) {
    if (task && !shown.has(task)) {
      skipped.push(task)
      continue
    }
    const [only, ...others] = skipped
    if (only) rows.push(others.length === 0 ? taskRow(only) : stretchRow(skipped))
    if (task) rows.push(taskRow(task))
    skipped = []
  }
  return rows
}

function taskRow(task: TaskReport): Row {
  const { mark, tone } = lookOf(task.state)
  return { text: `${"  ".repeat(task.depth)}${mark} ${labelOf(task).replaceAll("`", "")}`, tone }
}

function stretchRow(tasks: TaskReport[]): Row {
  const states = tasks.map(({ state }) => state)
  const counts = [...new Set(states)].map((state) => `${states.filter((each) => each === state).length} ${state}`)
  return { text: `… ${counts.join(", ")}`, tone: "muted" }
}

function activity({ state, live }: Sight, now: number): Row[] {
  if (state.state !== "running") {
    const text = state.cause === "awaiting-approval" ? WAITS_FOR.approval : state.reason
    return text ? [{ text, tone: lookOf(state.state).tone }] : []
  }
  if (live.asking) return [{ text: WAITS_FOR[live.asking], tone: "warn" }]
  const steps = [...live.steps.values()]
  if (steps.length === 0) return [{ text: "Working", tone: "plain" }]
  const rows = steps
    .slice(0, SHOWN_STEPS)
    .flatMap(({ step, since, call }): Row[] => [
      { text: `${clock(now - since)} · ${describeStep(state, step)}`, tone: "plain" },
      ...(call ? [{ text: `  ${describeCall(call)}`, tone: "muted" as const }] : []),
    ])
  return steps.length > SHOWN_STEPS
    ? [...rows, { text: `and ${steps.length - SHOWN_STEPS} more`, tone: "muted" }]
    : rows
}

function checkpointAhead(state: RunState): Row[] {
  const due = nextCheckpoint(state)
  if (!due || isDone(state)) return []
  const iterations = iterationsOf(state)
  const last = iterations[due.iteration - 1]?.tasks.at(-1)
  const when = due.iteration === iterations.length || !last ? "at the end" : `after ${last}`
  return [{ text: `Next checkpoint: ${due.by === "user" ? "you" : "Oracle"}, ${when}`, tone: "muted" }]
}

function budget({ state, live }: Sight, now: number, columns: number): Row[] {
  const { maxSteps, maxTokens, maxAttempts, maxCost, maxTime } = live.limits
  const isWorking = state.state === "running" && !live.asking
  const used = isWorking ? addUsage(totalUsage(state), live.usage()) : totalUsage(state)
  const ms = state.ms + (isWorking ? Math.max(0, now - state.lastAt) : 0)
  const meter = (spent: number, limit: number | undefined, show: (amount: number) => string, unit = ""): Row => ({
    text: `${show(spent)}${limit ? ` of ${show(limit)}` : ""}${unit}`,
    tone: limit && spent >= limit * NEARLY_USED ? "warn" : "muted",
  })
  const meters = [
    meter(used.requests, maxSteps, brief, " requests"),
    meter(used.input + used.output, maxTokens, brief, " tokens"),
    meter(ms, maxTime && maxTime * 1000, clock),
    ...(maxAttempts ? [meter(state.attempts, maxAttempts, brief, " attempts")] : []),
    ...(maxCost || used.cost ? [meter(used.cost ?? 0, maxCost, (dollars) => `$${dollars.toFixed(2)}`)] : []),
  ]
  const rows: Row[] = []
  for (const { text, tone } of meters) {
    const last = rows.at(-1)
    if (last?.tone === tone && last.text.length + text.length + 3 <= columns) last.text += ` · ${text}`
    else rows.push({ text, tone })
  }
  return rows
}

/** Whole seconds, so that a row changes once a second at most. */
function clock(ms: number): string {
  return duration(Math.floor(Math.max(0, ms) / 1000) * 1000).replace(/\.0(?=s)| 0[sm]$/, "")
}
