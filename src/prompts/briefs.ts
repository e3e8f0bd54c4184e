import type { CommittedFiles } from "../git/history.ts"
import { updateCommands } from "../plan/detect.ts"
import { type Commands, checksShowing, PLAN_FILE, type Plan, type Task } from "../plan/plan.ts"
import { describeEvidence, type Evidence, passed } from "../proof/evidence.ts"
import { mayChange, type Scope } from "../proof/ownership.ts"
import { clip, fenced, listSome } from "../system/text.ts"
import { background, describeTask, fileList, namedFiles, projectInstructions, sections, share } from "./material.ts"

/** The first message of each role. What changes least comes first, so that a server can reuse what it has read. */

export interface PlannerBrief {
  request: string
  files: CommittedFiles
  detected: Commands
  machine: string
  attended: boolean
  answers: { question: string; answer: string }[]
  /** Present when a plan is to be amended. */
  amendment?: { plan: string; standing: string[]; note: string }
}

const AMEND =
  "Write the whole plan again, changing only what the correction needs. Keep each finished task word for word. To change finished work, add a task at the end, with `rewrites` for any test that must change."

export async function plannerBrief(
  { request, files, detected, machine, attended, answers, amendment }: PlannerBrief,
  window: number,
): Promise<string> {
  const commands = [
    ...(detected.shell ? [`Shell: \`${detected.shell}\``] : []),
    ...(detected.setup.length > 0 ? detected.setup.map((each) => `Setup: \`${each}\``) : ["Setup: none"]),
    ...detected.checks.map((each) => `Check: \`${each}\``),
    ...(detected.checks.length > 0
      ? []
      : ["No test command was found. Find one, or plan tests that need nothing installed."]),
  ]
  const doubts = attended
    ? "Only if the request is ambiguous, call ask_user first."
    : "Nobody can answer questions: write down what you assume."
  return sections(
    ["Project instructions", await projectInstructions(files, share(window, 0.15))],
    ["Files", fileList(files, share(window, 0.1))],
    ["Commands that the project's files suggest", commands.join("\n")],
    ["This machine", machine],
    [
      "Files that the request names",
      await namedFiles(files, `${amendment?.note ?? ""}\n${request}`, share(window, 0.25)),
    ],
    ["The user's request", request],
    ["The user's answers", answerList(answers)],
    ["The plan so far", amendment && fenced(amendment.plan.trimEnd(), "markdown")],
    ["How its tasks stand", amendment?.standing],
    ["The user's correction", amendment && `${amendment.note}\n\n${AMEND}`],
    ["", `${doubts} End by writing ${PLAN_FILE}.`],
  )
}

export function answerList(answers: PlannerBrief["answers"]): string[] {
  return answers.map(
    ({ question, answer }) => `${question} ${answer || "(No answer. Decide, and write down what you assume.)"}`,
  )
}

export interface BuilderBrief {
  plan: Plan
  task: Task
  checks: string[]
  /** The project with the builder's earlier work in it. */
  files: CommittedFiles
  changed: string[]
  needsTest: boolean
  guidance: string[]
  scope?: Scope
  /** What it must know of a split that it belongs to. */
  standing: string
  /** Why the last attempt was refused, or else how the checks fail before any work. */
  setback?: { title: string; detail: string }
}

export async function builderBrief(
  { plan, task, checks, files, changed, setback, needsTest, guidance, scope, standing }: BuilderBrief,
  window: number,
): Promise<string> {
  const manifests = [...updateCommands(plan.setup).keys()].filter((name) => !scope || mayChange(name, scope))
  const detail = clip(setback?.detail ?? "", share(window, 0.12))
  const mentions = [
    describeTask(plan, task),
    ...changed,
    plan.tasks.length === 1 ? plan.request : "",
    ...checks,
    detail,
  ].join("\n")
  const others =
    task.after.length > 0 && plan.tasks.length > 1
      ? `\nThe tasks before this one are done. Later tasks are not yours.`
      : ""
  return sections(
    ["Project instructions", await projectInstructions(files, share(window, 0.12))],
    ["", background(plan, task)],
    ["Guidance", clip(guidance.join("\n"), share(window, 0.06))],
    [
      "Dependencies",
      manifests.length > 0
        ? `To add one, edit ${manifests.join(" or ")}. It is installed for you.`
        : "None can be added.",
    ],
    ["Files", fileList(files, share(window, 0.06))],
    ["File contents now", await namedFiles(files, mentions, share(window, 0.25))],
    ["Already changed for this task", changed.slice(0, 30)],
    [setback?.title ?? "", detail],
    ["Your task", describeTask(plan, task) + others],
    ["", clip(standing, share(window, 0.12))],
    ["Checks that must pass", checks.map((check) => `\`${check}\``)],
    [
      "",
      `${needsTest ? "No test fails for this task yet: add one that fails without your change. " : ""}Change the code now with edit or write. Then call finish.`,
    ],
  )
}

/** A failed command as a builder is shown it. */
export function failureDetail(results: Evidence[]): string {
  const failures = results.filter((evidence) => !passed(evidence))
  return failures.map((evidence) => `${describeEvidence(evidence)}:\n${fenced(evidence.output)}`).join("\n\n")
}

export interface AuditorBrief {
  plan: Plan
  /** Absent for the review of the whole result. */
  task?: Task
  checks: string[]
  changed: string[]
  part: { number: number; of: number; diff: string }
}

export function patchRoom(window: number): number {
  return share(window, 0.55)
}

export function auditorBrief({ plan, task, checks, changed, part }: AuditorBrief): string {
  const isWhole = !task || (plan.tasks.length === 1 && plan.tasks[0] === task)
  const scope = task ? describeTask(plan, task) : plan.tasks.map((each) => `${each.id}. ${each.title}`).join("\n")
  const outcomes = plan.outcomes.map(
    (outcome) => `${outcome.text} (shown by: ${checksShowing(plan, outcome).join("; ") || "no check"})`,
  )
  const inParts = `Changed: ${listSome(changed, 30)}. The other parts are judged separately, so object only to faults that you see here.`
  return sections(
    ["", background(plan, task)],
    ["Outcomes that must hold", isWhole ? outcomes : []],
    [
      task ? "The task to judge" : "Judge the whole result of these tasks",
      scope + (isWhole ? "" : "\nOther tasks cover the rest of the request."),
    ],
    ["Checks", checks.length > 0 ? checks : "There is none, so your reading is all that stands behind this change."],
    ["", part.of > 1 ? inParts : ""],
    [
      part.of > 1 ? `The diff, part ${part.number} of ${part.of}` : "The diff",
      part.diff ? fenced(part.diff.trimEnd(), "diff") : "It is empty: earlier tasks may have done this work.",
    ],
  )
}
