import { workersOf } from "../models/routing.ts"
import { regressionIn } from "../proof/gate.ts"
import type { BuildContext } from "./context.ts"
import type { Due } from "./events.ts"
import { runBaseline } from "./job.ts"
import { describeMetrics, measure } from "./metrics.ts"
import { decide } from "./oracle.ts"
import { iterationsOf } from "./schedule.ts"

/** Measures the work so far, and has the Oracle or the user say whether the run goes on. */
export async function reachCheckpoint(context: BuildContext, { iteration, by }: Due): Promise<void> {
  const { run, plan, prover, user } = context
  run.record({ type: "step", step: "checkpoint" })
  const regression = regressionIn(await prover.check(run.state.head, plan.checks), await runBaseline(context))
  if (regression) {
    // The checkpoint stays due, and is reached again once the repair has landed.
    const repairs = [...run.state.tasks.values()].filter((task) => task.fault).length
    return run.record({ type: "regressed", id: `repair-${repairs + 1}`, ...regression })
  }
  const metrics = await measure(run.state, run.repository.git)
  if (by === "oracle")
    return run.record({
      type: "checkpoint",
      ...(context.reviews.get(run.state.head) ?? (await decide(context, iteration, metrics))),
    })
  const question = `Your checkpoint after iteration ${iteration}: ${describeMetrics(metrics)}.\nThe work so far is on ${run.state.branch}. Go on?`
  const passes = user.away || (await user.confirm?.(question))
  run.record({ type: "checkpoint", checkpoint: { iteration, by, metrics }, holds: !passes })
}

/** With a worker to spare, the Oracle reads a result whose checks pass while the auditor does. It counts only if that commit stands. */
export async function reviewEarly(context: BuildContext, commit: string): Promise<void> {
  const { run, settings, reviews } = context
  const iterations = iterationsOf(run.state)
  if (workersOf(settings) === 1 || commit !== run.state.head || !iterations.at(-1)?.oracle) return
  reviews.set(commit, await decide(context, iterations.length, await measure(run.state, run.repository.git)))
}
