import { join } from "node:path"
import type { Settings } from "../config/schema.ts"
import { advanceCheckout, refuseUnfinishedOperation } from "../git/checkout.ts"
import { commitsBetween } from "../git/history.ts"
import { currentBranch, headCommit } from "../git/repository.ts"
import { everyCheck, type Plan } from "../plan/plan.ts"
import { renderPlan } from "../plan/render.ts"
import { failureIn, regressionIn } from "../proof/gate.ts"
import type { Prover } from "../proof/prover.ts"
import { LuffError } from "../system/errors.ts"
import { writeAtomically } from "../system/files.ts"
import { clip } from "../system/text.ts"
import { beganOnEdits, retire } from "./abandon.ts"
import { applyAsEdits } from "./apply-edits.ts"
import { finishedChecks } from "./job.ts"
import { finishLanding } from "./landing.ts"
import { hiddenChecksOf, withProver } from "./proving.ts"
import { byHand, recommit } from "./recommit.ts"
import { type RunState, taskOf } from "./state.ts"
import type { Run } from "./store.ts"
import { isFinished } from "./task-state.ts"
import { sweepTrees } from "./trees.ts"

export interface ApplyOptions {
  settings: Settings
  /** Takes what has landed, though the run is not finished. */
  partial?: boolean
  signal: AbortSignal
  confirm(question: string): Promise<boolean>
}

export interface Applied {
  commit: string
  commits: number
  rebased: boolean
  undo: string
  /** After a partial apply: a plan of the tasks that are left. */
  rest?: string
}

/** Brings a finished run into the user's checkout, or changes nothing there. */
export async function applyRun(run: Run, { settings, partial, signal, confirm }: ApplyOptions): Promise<Applied> {
  const { repository, state } = run
  const plan = await refuseUnfit(run, partial)
  const branch = await currentBranch(repository)
  const question = `Run ${state.run} began on ${state.from ?? "a detached HEAD"}, and you are on ${branch ?? "a detached HEAD"}. Apply it here?`
  if (state.from && branch !== state.from && !(await confirm(question)))
    throw new LuffError(
      `Nothing was changed. Go back with "git switch ${state.from}", or apply the run here with --yes.`,
    )

  await sweepTrees(run)
  try {
    return await withProver(run, plan, settings, signal, (prover) =>
      (beganOnEdits(state) ? applyAsEdits : bringIn)(run, plan, prover, signal),
    )
  } finally {
    await sweepTrees(run)
  }
}

async function bringIn(run: Run, plan: Plan, prover: Prover, signal: AbortSignal): Promise<Applied> {
  const { repository, state } = run
  const { git } = repository
  const from = await headCommit(repository)
  const undo = run.ref("undo")
  // An earlier apply may have been killed after it moved the branch.
  const to = state.applying?.to === from ? from : await recommit(run, prover, from)
  const partial = !isWhole(state)
  if (partial) {
    const checks = finishedChecks(state, plan)
    const failure =
      failureIn(await prover.check(to, checks), []) ??
      regressionIn(
        await prover.check(to, plan.checks),
        await prover.check(state.applying?.to === from ? state.applying.from : from, plan.checks),
      )
    if (failure)
      throw byHand(
        run,
        `Without the rest of the plan, this work breaks something. ${clip(failure.detail, 3000)}\n`,
        "Finish the run with luff revise",
      )
  } else if ((await git.treeOf(to)) !== (await git.treeOf(state.head))) {
    const runs = [
      ...(await prover.check(to, everyCheck(plan))),
      ...(await prover.checkHidden(to, hiddenChecksOf(run, plan))),
    ]
    const failure = failureIn(runs, [])
    if (failure)
      throw byHand(run, `On top of your branch as it is now, the work is not proved. ${clip(failure.detail, 3000)}\n`)
  }
  const before = async (edits: string | undefined): Promise<void> => {
    signal.throwIfAborted()
    run.record({ type: "applying", from, to })
    await git.keep(undo, from, "before apply")
    if (edits) await git.keep(run.ref("edits"), edits, "uncommitted edits before apply")
  }
  const reason = `apply ${state.run}`
  if (to !== from)
    await prover.lend(from, (scratch) => advanceCheckout(repository, { from, to, scratch, before, reason }), true)
  else if (!state.applying) await before(undefined)
  const rest = partial ? keepRest(run, plan) : undefined
  run.record({ type: "applied", commit: to, partial })
  await retire(run)
  const start = state.applying?.from ?? from
  return {
    commit: to,
    commits: (await commitsBetween(git, start, to)).length,
    rebased: start !== state.base,
    undo,
    rest,
  }
}

function isWhole({ state }: RunState): boolean {
  return state === "verified" || state === "unproved"
}

function keepRest(run: Run, plan: Plan): string | undefined {
  const isLeft = (id: string): boolean => !isFinished(taskOf(run.state, id))
  const tasks = plan.tasks.filter(({ id }) => isLeft(id)).map((task) => ({ ...task, after: task.after.filter(isLeft) }))
  const outcomes = plan.outcomes.filter((outcome) => outcome.tasks.every(isLeft))
  if (tasks.length === 0) return undefined
  const file = join(run.folder, "rest.md")
  writeAtomically(file, renderPlan({ ...plan, tasks, outcomes }))
  return file
}

async function refuseUnfit(run: Run, partial = false): Promise<Plan> {
  const { state, repository } = run
  if (state.subject)
    throw new LuffError(
      `Run ${state.run} only verified work that you already have. There is nothing to apply. To name another run, see: luff status --all`,
    )
  if (state.state === "applied" || state.state === "abandoned")
    throw new LuffError(`Run ${state.run} is ${state.state} already. To see the others: luff status --all`)
  for (const task of state.tasks.values()) await finishLanding(run, task)
  const hasWork = state.head !== state.base
  if (!state.plan || !(isWhole(state) || (partial && hasWork)))
    throw new LuffError(
      `Run ${state.run} is not verified, ${hasWork ? "so luff does not apply it. To take its finished tasks: luff apply --partial." : "and no task of it has landed."} See why with "luff status ${state.run}".`,
    )
  const tip = await repository.git.resolve(`refs/heads/${state.branch}`)
  if (tip && tip !== state.head)
    throw new LuffError(
      `${state.branch} has changed since it was proved. Put it back with "git branch -f ${state.branch} ${state.head}", or merge it yourself.`,
    )
  await refuseUnfinishedOperation(repository)
  return state.plan
}
