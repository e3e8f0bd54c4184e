import { checksOf, everyCheck, newTask, type Plan, resultChecks, type Task } from "../plan/plan.ts"
import { type CheckRun, describeEvidence, type Evidence, missingProgram, passed } from "../proof/evidence.ts"
import { namesTests, type Scope } from "../proof/ownership.ts"
import { clip } from "../system/text.ts"
import type { BuildContext } from "./context.ts"
import { Halt } from "./endings.ts"
import { FINAL } from "./events.ts"
import { orderOf } from "./parts.ts"
import { type RunState, taskOf, withParts } from "./state.ts"
import { isFinished, type TaskState } from "./task-state.ts"

/** A task of the plan, or the final proof of the whole result, with what judges it. */
export interface Job {
  task: Task
  state: TaskState
  isFinal: boolean
  checks: string[]
  /** The checks' results before the work. For the whole result, at the run's base. */
  before: CheckRun[]
  /** Absent if it may change any file. */
  scope?: Scope
}

export async function prepareJob(context: BuildContext, state: TaskState): Promise<Job> {
  const { plan, prover } = context
  const planned = orderOf(context.run.state, plan, state)
  if (planned) {
    const own = checksOf(plan, planned)
    const before = await prover.check(baseOf(state), own)
    // A join must keep what each part has shown.
    const parts = withParts(context.run.state, state).flatMap(({ part }) => part?.check ?? [])
    const checks = [...new Set([...own, ...parts])]
    if (planned.kind !== "bootstrap") before.forEach(haltIfUnusable)
    return { task: planned, state, isFinal: false, checks, before, scope: scopeOf(planned, !state.part) }
  }
  if (state.fault) {
    const checks = finishedChecks(context.run.state, plan)
    const task: Task = { ...newTask(state.id, state.title), kind: "tests", details: [clip(state.fault, 3000)] }
    return { task, state, isFinal: false, checks, before: await prover.check(baseOf(state), checks) }
  }
  const task: Task = {
    ...newTask(FINAL, state.title),
    // Its tasks have shown their own failures, so the whole need only break nothing.
    kind: startsEmpty(context) ? "bootstrap" : "tests",
    rewrites: plan.tasks.flatMap((each) => each.rewrites),
    details: ["The plan's tasks are done, but the whole does not pass. Mend only what is reported above."],
  }
  return { task, state, isFinal: true, checks: everyCheck(plan), before: await runBaseline(context) }
}

/** A part owns exactly what was frozen. A task of the plan also has what it may rewrite, and room for its test. */
export function scopeOf({ owns, rewrites }: Pick<Task, "owns" | "rewrites">, isPlanned: boolean): Scope | undefined {
  if (owns.length === 0) return undefined
  return isPlanned ? { owns: [...owns, ...rewrites], addsTests: !namesTests(owns) } : { owns, addsTests: false }
}

/** What has passed for the tasks that have landed, and must go on passing. */
export function finishedChecks(run: RunState, plan: Plan): string[] {
  return [
    ...new Set(plan.tasks.filter(({ id }) => isFinished(taskOf(run, id))).flatMap((task) => checksOf(plan, task))),
  ]
}

export function baseOf(state: TaskState): string {
  if (state.base) return state.base
  throw new Error(`Task ${state.id} has not started.`)
}

function startsEmpty({ plan }: BuildContext): boolean {
  return plan.tasks.some((task) => task.kind === "bootstrap")
}

/** The result's checks at the run's base, to tell later what was failing already. */
export async function runBaseline(context: BuildContext): Promise<CheckRun[]> {
  const results = await context.prover.check(context.run.state.base, resultChecks(context.plan))
  if (!startsEmpty(context)) results.forEach(haltIfUnusable)
  return results
}

/** A check may fail before the work, but a broken set-up or a missing tool is nothing that a builder can mend. */
export function haltIfUnusable(evidence: Evidence | undefined): void {
  if (!evidence || passed(evidence)) return
  const missing = missingProgram(evidence)
  const cause = missing
    ? `\`${evidence.command}\` needs ${missing}, which is not installed. Install it, or show it to the sandbox with the setting "sandboxPaths", then resume.`
    : `${describeEvidence(evidence)} before any change. Mend what it needs, then resume. Or start again with another Setup.\n${clip(evidence.output, 1500)}`
  if (missing || evidence.kind === "setup") throw new Halt("unusable-command", cause)
}

/** Why no work at all could prove this task. */
export async function whyUnprovable(
  { prover }: BuildContext,
  { state, isFinal, checks, before }: Job,
): Promise<string | undefined> {
  if (isFinal || state.fault || state.parts || checks.length === 0 || before.some((run) => !passed(run) || run.results))
    return undefined
  for (const command of checks) if (!(await prover.cannotFail(command, baseOf(state)))) return undefined
  return `\`${checks[0]}\` passes even with no files at all, so it proves nothing. Give a check that can fail, or "none" to take the work unproved.`
}
