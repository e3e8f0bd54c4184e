import { mkdirSync } from "node:fs"
import type { Settings } from "../config/schema.ts"
import { readSecrets } from "../guard/secrets.ts"
import type { Host } from "../hosts/host.ts"
import type { Role } from "../models/routing.ts"
import { messageOf } from "../system/errors.ts"
import { obtainApproval } from "./approval.ts"
import { Budget } from "./budget.ts"
import type { User } from "./context.ts"
import { outcomeOf } from "./endings.ts"
import { buildPlan, type Reach } from "./loop.ts"
import { writePlan } from "./planning.ts"
import { keepProgress } from "./progress.ts"
import { rememberRun } from "./remember.ts"
import { PLANNING_ROLES } from "./research.ts"
import { endingOf, wasHeld } from "./schedule.ts"
import type { Run } from "./store.ts"
import { sweepTrees } from "./trees.ts"

export interface EngineOptions extends Reach {
  settings: Settings
  user: User
  /** A `Halt` as its reason names the ending. Any other reason is a stop. */
  signal: AbortSignal
  /** Resolves once the roles' models answer and their limits are in force. */
  startHost(roles: Role[], directory: string, signal: AbortSignal): Promise<Host>
}

/**
 * Takes a run from wherever its journal ends to a named ending, and records that. Starting and resuming are the same.
 * Returns the error that ended it, if one did.
 */
export async function driveRun(run: Run, options: EngineOptions): Promise<unknown> {
  const { settings } = options
  const { state } = run
  const user = offTheClock(run, options.user)
  const budget = new Budget(run, settings)
  const signal = AbortSignal.any([options.signal, budget.signal])
  const needsApproval = (): boolean => !state.plan || state.revision !== undefined
  let host: Host | undefined
  let failure: unknown
  keepProgress(run)
  try {
    await sweepTrees(run)
    // With a plan that nobody can approve, there is no call for a model.
    if (state.draft && needsApproval() && !user.canApprove) await obtainApproval(run, settings, user)
    if (
      !needsApproval() &&
      wasHeld(state) &&
      (user.resumes || (await user.confirm?.(`${endingOf(state).reason}\nGo on?`)))
    )
      run.record({ type: "continued" })
    if (needsApproval() || !state.hold) {
      mkdirSync(run.folders.scratch, { recursive: true, mode: 0o700 })
      const roles: Role[] = [...(state.draft ? [] : PLANNING_ROLES), "builder", "auditor", "oracle", "splitter"]
      host = await options.startHost(roles, run.folders.scratch, signal)
      const secrets = await readSecrets(run.repository, [...settings.secrets, ...(state.plan?.secrets ?? [])])
      const context = { run, settings, user, host, budget, signal, secrets }
      if (!state.draft) await writePlan(context)
      if (needsApproval()) await obtainApproval(run, settings, user)
      if (state.plan) await buildPlan(context, state.plan, options)
      await rememberRun(context)
    }
  } catch (error) {
    failure = signal.aborted ? signal.reason : error
  }
  budget.close()
  await host?.close()
  await sweepTrees(run).catch((error: unknown) =>
    user.tell(`The worktrees in ${run.folders.trees} were kept: ${messageOf(error)}`),
  )
  const held = failure === undefined && state.hold ? true : undefined
  run.record({ type: "ended", held, ...(failure === undefined ? endingOf(state) : outcomeOf(failure, signal)) })
  return options.signal.aborted ? undefined : failure
}

/** Time spent waiting for the user is none of the run's. */
function offTheClock(run: Run, user: User): User {
  const { answer, confirm } = user
  return {
    ...user,
    approve: (plan) => run.waitFor(user.approve(plan)),
    answer: answer && ((questions, asker) => run.waitFor(answer(questions, asker))),
    confirm: confirm && ((question) => run.waitFor(confirm(question))),
  }
}
