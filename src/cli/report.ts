import type { Git } from "../git/git.ts"
import { cacheReadsOf } from "../hosts/host.ts"
import { describeVerdict } from "../proof/verdict.ts"
import { describeCheckpoint, describeSchedule } from "../run/progress.ts"
import { type Report, reportOn, type TaskReport } from "../run/report.ts"
import type { RunState } from "../run/state.ts"
import { duration, headline, indent, listSome, plural, shortHash } from "../system/text.ts"
import type { Flags, Status } from "./flags.ts"
import { print } from "./output.ts"

const LISTED_FILES = 15
const LISTED_CHECKPOINTS = 5

const EXIT_STATUS: Partial<Record<RunState["state"], number>> = {
  verified: 0,
  paused: 3,
  unproved: 4,
  interrupted: 130,
}

/** Returns the exit status that stands for the run's state. */
export async function printReport(flags: Flags, state: RunState, git: Git): Status {
  const report = await reportOn(state, git)
  print(flags, report, () => renderReport(report, flags))
  return EXIT_STATUS[report.state] ?? 1
}

/** What changed, what proves it, what was assumed and what it cost. */
function renderReport(report: Report, flags: Flags): string {
  const { final, tasks, usage, changes, schedule } = report
  const cached = usage.cached > 0 ? ` (${count(usage.cached)} cached)` : ""
  const files = changes.map(
    ({ path, added, removed }) => `${path}  ${added === undefined ? "binary" : `+${added} -${removed}`}`,
  )
  const repeatsTheTask =
    tasks.filter(({ parent }) => !parent).length === 1 &&
    !final?.commit &&
    final?.checks.length === tasks[0]?.checks.length
  const parts: [title: string, lines: string[]][] = [
    ["", [`Run ${report.run}: ${report.state}`, headline(report.title), ...(report.reason ? ["", report.reason] : [])]],
    [
      "Tasks",
      tasks.flatMap((task) => taskLines(task, `${task.id}. ${task.title}`, report.reason, branchOf(task, tasks))),
    ],
    ["Repairs", report.repairs.flatMap((task) => taskLines(task, task.title, report.reason))],
    [
      "Iterations",
      schedule && schedule.complexity !== "trivial" && final?.state !== "verified" ? describeSchedule(schedule) : [],
    ],
    ["Checkpoints", report.checkpoints.slice(-LISTED_CHECKPOINTS).map(describeCheckpoint)],
    [
      "The whole result",
      final && !repeatsTheTask ? taskLines(final, final.commit ? "after a repair" : "as built", report.reason) : [],
    ],
    [
      report.subject || report.state === "applied" || report.state === "abandoned"
        ? "Changed"
        : `Changed on ${report.branch}`,
      files.length > 0 ? [listSome(files, LISTED_FILES, "\n")] : [],
    ],
    ["Outcomes", final?.state === "verified" || final?.state === "unproved" ? report.outcomes.map(outcomeLine) : []],
    ["Assumed", report.assumptions.map((each) => `- ${each}`)],
    ["Warnings", report.warnings.map((each) => `- ${each}`)],
    [
      "Uncommitted when the run began, so not seen by it",
      report.leftOut.length > 0 ? [listSome(report.leftOut, LISTED_FILES)] : [],
    ],
    [
      "",
      [
        `${plural(usage.requests, "model request")}, ${count(usage.input)} tokens in${cached}, ${count(usage.output)} out, ${usage.cost ? `$${usage.cost.toFixed(2)}, ` : ""}${duration(report.ms)}`,
        ...nextSteps(report, flags),
      ],
    ],
  ]
  return parts
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => (title ? `${title}\n${indent(lines.join("\n"))}` : lines.join("\n")))
    .join("\n\n")
}

/** The lines of the tree that stand before a task's name, and before what is said under it. */
function branchOf(task: TaskReport, tasks: TaskReport[]): { head: string; body: string } {
  const goesOn = (each: TaskReport): boolean => tasks.findLast(({ parent }) => parent === each.parent) !== each
  const below = (each: TaskReport | undefined): string =>
    each?.parent ? below(tasks.find(({ id }) => id === each.parent)) + (goesOn(each) ? "│  " : "   ") : ""
  const head = task.parent ? below(task).slice(0, -3) + (goesOn(task) ? "├─ " : "└─ ") : ""
  return { head, body: below(task) + (tasks.some(({ parent }) => parent === task.id) ? "│  " : "") }
}

const count = (tokens: number): string => tokens.toLocaleString("en-US")

function costLine({ model, usage }: TaskReport): string[] {
  if (!usage?.requests) return []
  const reads = cacheReadsOf(usage)
  const cache = `cache reads ${reads === undefined ? "unknown" : count(reads)}`
  return [[model, `${count(usage.input)} tokens in`, `${count(usage.output)} out`, cache].filter(Boolean).join(", ")]
}

function taskLines(
  task: TaskReport,
  name: string,
  runReason?: string,
  { head, body } = { head: "", body: "" },
): string[] {
  const facts = [task.commit && shortHash(task.commit), task.attempts > 0 && plural(task.attempts, "attempt")].filter(
    Boolean,
  )
  const details = [
    ...costLine(task),
    ...task.checks.map((check) => check.sentence),
    ...task.notes,
    ...(task.state === "unproved" ? ["No check shows that this works."] : []),
    ...(task.verdict
      ? [`Audit: ${describeVerdict(task.verdict)}`, ...task.verdict.findings.map((finding) => `- ${finding}`)]
      : []),
    ...(task.reason && !runReason?.includes(task.reason) ? [task.reason] : []),
    ...(task.work ? [`Its unfinished work: git show ${shortHash(task.work)}`] : []),
  ]
  return [
    `${task.state.padEnd(10)}${head}${name}${facts.length > 0 ? ` (${facts.join(", ")})` : ""}`,
    ...details.map((line) => indent(line, " ".repeat(10) + body)),
  ]
}

function outcomeLine({ text, shownBy }: Report["outcomes"][number]): string {
  return `- ${text} (${shownBy.length > 0 ? `shown by \`${shownBy.join("`, `")}\`` : "no check shows it"})`
}

function nextSteps(report: Report, { attached }: Flags): string[] {
  const number = report.run.split("-")[0]
  const inTui = (command: string): string[] =>
    command === "resume" ? ["/go"] : command === "diff" ? [] : [`/${command.replace("status --", "")}`]
  const commands = nextCommands(report).flatMap((command) => (attached ? inTui(command) : `luff ${command} ${number}`))
  const hint =
    report.cause === "awaiting-approval" && !attached ? ["Without a terminal, resume --yes approves a plan."] : []
  return commands.length > 0 ? [`Next: ${commands.join("  |  ")}`, ...hint] : []
}

function nextCommands({ state, resumable, subject, base, head, tasks, cause }: Report): string[] {
  if (state === "applied" || state === "abandoned") return []
  if (state === "running") return ["status --watch", "stop"]
  const publish = state === "verified" ? ["publish"] : []
  if (subject) return resumable ? ["resume", "evidence"] : ["evidence", ...publish]
  if (state === "verified" || state === "unproved")
    return head === base ? ["abandon"] : ["diff", "apply", ...publish, "abandon"]
  return [
    ...(resumable ? ["resume"] : ["evidence"]),
    ...(tasks.length > 0 || cause === "awaiting-approval" ? ['revise "NOTE"'] : []),
    ...(head === base ? [] : ["apply --partial"]),
    "abandon",
  ]
}
