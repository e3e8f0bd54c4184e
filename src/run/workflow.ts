import { changedFiles } from "../git/history.ts"
import { checksOf, type Plan, PlanError } from "../plan/plan.ts"
import overhaulRules from "../prompts/workflows/overhaul.md"
import { failureIn, type Rejection } from "../proof/gate.ts"
import { belongsToTests } from "../proof/judges/paths.ts"
import { listSome } from "../system/text.ts"
import { breachOf, codeChangedBy, whyNoContract } from "../workflows/overhaul/contract.ts"
import { bindOverhaul } from "../workflows/overhaul/plan.ts"
import { bindSimplify } from "../workflows/simplify/plan.ts"
import type { Bound, Simplification } from "../workflows/workflow.ts"
import { inheritance } from "./amendment.ts"
import type { BuildContext } from "./context.ts"
import type { Job } from "./job.ts"
import type { Judgement } from "./judge.ts"
import { type RunState, taskOf } from "./state.ts"
import { isFinished } from "./task-state.ts"

/** Where a run's workflow has a say: in the planner's brief, in each plan that is shown, and on each commit. */

export function planningRules({ workflow }: RunState): string | undefined {
  return workflow?.name === "overhaul" ? overhaulRules : undefined
}

/** The plan as the run's workflow will carry it out. Throws a `PlanError` if it cannot. */
export function bindPlan(state: RunState, plan: Plan, file?: string): Bound {
  const { workflow } = state
  if (!workflow) return { plan, notes: [] }
  if (workflow.name === "simplify") return bindSimplify(plan, workflow, file)
  const bound = bindOverhaul(plan, file)
  const [recorded, first] = [state.plan?.tasks[0], bound.plan.tasks[0]]
  if (!recorded || !first || !isFinished(taskOf(state, recorded.id))) return bound
  const isKept = inheritance(state, bound.plan, file).kept[first.id] === recorded.id
  if (isKept && JSON.stringify(first.checks) === JSON.stringify(recorded.checks)) return bound
  throw new PlanError(
    first.line,
    `The contract is recorded, so "${recorded.title}" stays the first task, with its details and its check. For more tests, add a task with "kind: tests".`,
    file,
  )
}

/** The workflow's word on a commit, before the gate's. Undefined leaves it to the gate. */
export async function workflowRuling(context: BuildContext, job: Job, commit: string): Promise<Judgement | undefined> {
  const { workflow } = context.run.state
  if (workflow?.name === "simplify") return simplifyRuling(context, job, commit, workflow)
  const rejection = workflow && (await overhaulRuling(context, commit))
  return rejection && { rejection }
}

async function overhaulRuling({ run, plan, prover }: BuildContext, commit: string): Promise<Rejection | undefined> {
  const [first, ...later] = plan.tasks
  if (!first) return undefined
  const { base } = run.state
  const checks = checksOf(plan, first)
  const recorded = taskOf(run.state, first.id)
  if (isFinished(recorded))
    return breachOf(prover, { base, commit: recorded.commit ?? recorded.base ?? base, checks }, commit)
  const rebuilt = later.flatMap(({ owns }) => owns)
  return (await codeChangedBy(prover, base, commit)) ?? whyNoContract(prover, { base, commit, checks }, rebuilt)
}

async function simplifyRuling(
  { run }: BuildContext,
  { state, isFinal, before }: Job,
  commit: string,
  { paths }: Simplification,
): Promise<Judgement | undefined> {
  const changed = await changedFiles(run.repository.git, run.state.base, commit)
  // The gate lets tests be added, and sees to it that none is changed.
  const strays = changed.map(({ path }) => path).filter((path) => !paths.includes(path) && !belongsToTests(path))
  if (strays.length > 0) {
    const reason = `The change goes beyond the code to simplify: ${listSome(strays, 10)}.`
    return { rejection: { reason, detail: reason, restore: strays } }
  }
  const account = state.candidate?.summary
  // A builder that only stopped has not said that there is nothing to do.
  const isLeftAlone = isFinal ? commit === run.state.base : commit === state.base && account
  if (!isLeftAlone || failureIn(before, [])) return undefined
  const refused = state.rejections.at(-1)
  const notes = [
    `Nothing was changed. The builder says: ${account}`,
    ...(refused ? [`An earlier attempt was refused. ${refused.reason}`] : []),
  ]
  return { proof: { checks: before.map(({ id }) => ({ green: id })), notes: isFinal ? [] : notes } }
}

/** Checks that fail already cannot show that a simplification keeps the behaviour. */
export function whyWorkflowCannotBegin({ workflow }: RunState, { isFinal, state, before }: Job): string | undefined {
  const failure = workflow?.name === "simplify" && !isFinal && !state.fault ? failureIn(before, []) : undefined
  return (
    failure &&
    `${failure.reason} That is before any change, so it cannot show that the behaviour stays. Mend the code and simplify again, or give another check: luff revise --check "COMMAND"`
  )
}
