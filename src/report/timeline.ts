import { describeEvidence, type Evidence, passed } from "../proof/evidence.ts"
import { type Entry, type EventOf, nameOfTask } from "../run/events.ts"
import { WAITS_FOR } from "../run/news.ts"
import { applyEntry, initialState } from "../run/replay.ts"
import type { RunState } from "../run/state.ts"
import { isSplit } from "../run/task-state.ts"
import { duration, headline, plural } from "../system/text.ts"
import { type Html, html, prose, table } from "./html.ts"
import { ownChecks } from "./tasks.ts"
import { brief } from "./words.ts"

const MOST = { spans: 3000, moments: 500 }
const RUN_LANE = "The run"
const TICKS = 4

const KINDS = {
  builder: "Builder",
  auditor: "Auditor",
  other: "Planner, splitter, Oracle",
  setup: "Set-up",
  red: "Check failed",
  green: "Check passed",
}

/** Times are on the run's own clock, which stands still while it is paused or waits for the user. */
interface Span {
  lane: string
  kind: keyof typeof KINDS
  end: number
  ms: number
  text: string
}

export interface Timeline {
  spans: Span[]
  moments: { at: number; text: string }[]
  ms: number
}

export function timelineOf([first, ...rest]: Entry[]): Timeline {
  const timeline: Timeline = { spans: [], moments: [], ms: 0 }
  if (first?.type !== "started") return timeline
  const state = initialState(first, first.at)
  for (const entry of rest) {
    applyEntry(state, entry)
    const span = entry.type === "turn" ? turnSpan(entry) : entry.type === "evidence" && checkSpan(entry.evidence, state)
    if (span) timeline.spans.push({ ...span, end: state.ms })
    const text = momentOf(entry, state)
    if (text) timeline.moments.push({ at: entry.at, text: headline(text, 240) })
  }
  return { ...timeline, ms: Math.max(1, state.ms) }
}

function turnSpan({ role, task, usage, ms }: EventOf<"turn">): Omit<Span, "end"> {
  return {
    lane: task ? nameOfTask(task) : RUN_LANE,
    kind: role === "builder" || role === "auditor" ? role : "other",
    ms,
    text: `The ${role}: ${plural(usage.requests, "request")}, ${brief(usage.input + usage.output)} tokens`,
  }
}

/** Evidence names a commit and no task. It goes to the one task at work that has its command or its commit. */
function checkSpan(evidence: Evidence, state: RunState): Omit<Span, "end"> {
  const running = [...state.tasks.values()].filter((task) => task.state === "running" && !isSplit(task))
  const clues = [
    running.filter((task) => ownChecks(state, task).includes(evidence.command)),
    running.filter(({ work, base }) => evidence.commit === (work ?? base)),
    running,
  ]
  const task = clues.find((tasks) => tasks.length === 1)?.[0]
  return {
    lane: task ? nameOfTask(task.id) : RUN_LANE,
    kind: evidence.kind === "setup" ? "setup" : passed(evidence) ? "green" : "red",
    ms: evidence.ms,
    text: headline(describeEvidence(evidence), 160),
  }
}

function momentOf(entry: Entry, state: RunState): string | undefined {
  switch (entry.type) {
    case "opened":
      return "luff takes the run up."
    case "planned":
      return entry.byPlanner ? "The planner has written the plan." : undefined
    case "asking":
      return entry.about && `${WAITS_FOR[entry.about]}.`
    case "revised":
      return `You ask for a change. ${entry.note}`
    case "approved":
      return "The plan is approved."
    case "checkpoint":
      return `Checkpoint after iteration ${entry.checkpoint.iteration}: ${entry.checkpoint.decision ?? entry.checkpoint.by}`
    case "regressed":
      return `The work so far has broken something. ${entry.reason}`
    case "task-started":
      return `${nameOfTask(entry.task)} begins.`
    case "rejected":
      return `${nameOfTask(entry.task)} is refused. ${entry.reason}`
    case "split":
      return `${nameOfTask(entry.task)} is split into ${plural(entry.parts.length, "part")}.`
    case "unsplit":
      return `${nameOfTask(entry.task)} is left whole. ${entry.reason}`
    case "joined":
      return `${nameOfTask(entry.task)}: its parts are joined.`
    case "delivered":
    case "landed":
    case "task-stopped":
      return `${nameOfTask(entry.task)}: ${state.tasks.get(entry.task)?.state}.`
    case "ended":
    case "applied":
    case "abandoned":
      return `The run: ${state.state}${state.cause ? ` (${state.cause})` : ""}.`
    default:
      return undefined
  }
}

export function drawTimeline({ spans, moments, ms }: Timeline): Html {
  const shown = spans.slice(-MOST.spans)
  const percent = (time: number): string => `${((100 * time) / ms).toFixed(2)}%`
  const drawSpan = (span: Span): Html => {
    const start = Math.max(0, span.end - span.ms)
    return html`<rect class="${span.kind}" x="${percent(start)}" width="${percent(Math.max(span.end - start, ms / 500))}" height="100%" rx="2"><title>${span.text}, in ${duration(span.ms)}</title></rect>`
  }
  const names = [...new Set(shown.map(({ lane }) => lane))].sort(
    (a, b) => Number(b === RUN_LANE) - Number(a === RUN_LANE) || a.localeCompare(b, "en", { numeric: true }),
  )
  const lanes = names.map(
    (lane) => html`<span>${lane}</span><svg>${shown.filter((span) => span.lane === lane).map(drawSpan)}</svg>`,
  )
  const ticks = Array.from({ length: TICKS + 1 }, (_, index) => html`<span>${duration((ms * index) / TICKS)}</span>`)
  const legend = Object.entries(KINDS)
    .filter(([kind]) => shown.some((span) => span.kind === kind))
    .map(([kind, name]) => html`<span><i class="${kind}"></i>${name}</span>`)
  const earlier = (count: number, noun: string): Html | false =>
    count > 0 && html`<p class="cut">${plural(count, `earlier ${noun}`)} left out.</p>`
  const rows = moments.slice(-MOST.moments).map(({ at, text }) => [html`<time>${timeOf(at)}</time>`, prose(text)])
  return html`${
    shown.length > 0 &&
    html`<div class="scroll figure"><div class="lanes">${lanes}<span></span><div class="ticks">${ticks}</div></div></div>
<p class="legend muted">${legend}<span>Pauses and waits for you are left out.</span></p>`
  }${earlier(spans.length - shown.length, "step")}
<details><summary>${plural(moments.length, "event")}</summary>${earlier(moments.length - rows.length, "event")}${table(["When", "What"], rows)}</details>`
}

export function timeOf(at: number): string {
  return `${new Date(at).toISOString().slice(0, 19).replace("T", " ")} UTC`
}
