import type { Settings } from "../config/schema.ts"
import { workersOf } from "../models/routing.ts"
import type { Plan } from "../plan/plan.ts"
import { createQueue } from "../system/queue.ts"
import { admitted, type Capacity, mostAtOnce } from "./admission.ts"
import { reachCheckpoint } from "./checkpoint.ts"
import { type HandWork, judgeHandWork } from "./claim.ts"
import type { BuildContext, RunContext } from "./context.ts"
import type { Event } from "./events.ts"
import { runBaseline } from "./job.ts"
import { finishLanding } from "./landing.ts"
import { watchForLull } from "./lull.ts"
import { analyse } from "./oracle.ts"
import { sandboxSupport, withProver } from "./proving.ts"
import { currentIteration, dueWork, type Work } from "./schedule.ts"
import { openStock } from "./stock.ts"
import { runTask } from "./task.ts"

/** How far one start of the engine goes. Without any of this, to the end. */
export interface Reach {
  iterations?: number
  handWork?: HandWork
}

/** Works through an approved plan until nothing is due. */
export function buildPlan(outer: RunContext, plan: Plan, reach: Reach): Promise<void> {
  const halt = new AbortController()
  const signal = AbortSignal.any([outer.signal, halt.signal])
  return withProver(outer.run, plan, outer.settings, signal, async (prover) => {
    const capacity = await capacityFor(outer.settings, plan)
    const stock = openStock({ ...outer, prover }, capacity.workers > 1 ? mostAtOnce(capacity) : 1)
    const { secrets } = prover.runner.options
    const context = { ...outer, signal, plan, prover, secrets, stock, inTurn: createQueue(), reviews: new Map() }
    const { run } = context
    const { git } = run.repository
    const branch = `refs/heads/${run.state.branch}`
    try {
      if (!run.state.subject && !(await git.resolve(branch)))
        await git.moveRef(branch, undefined, run.state.head, "start")
      for (const task of run.state.tasks.values()) await finishLanding(run, task)
      if (!run.state.subject && !reach.handWork) stock.refill(capacity.workers)
      await runBaseline(context)
      if (reach.handWork) await judgeHandWork(context, reach.handWork)
      if (!run.state.schedule) await analyse(context)
      await loop(context, halt, capacity, reach.iterations && currentIteration(run.state) + reach.iterations - 1)
    } finally {
      await stock.close()
    }
  })
}

async function capacityFor(settings: Settings, plan: Plan): Promise<Capacity> {
  const isIsolated = (await sandboxSupport(settings)).available && !plan.network && plan.services.length === 0
  // An attempt that begins early may be thrown away, and could take the last one from the task before it.
  return { workers: workersOf(settings), overlaps: isIsolated && !settings.maxAttempts }
}

/** Entries that change nothing about what may begin. */
const IDLE: Event["type"][] = ["step", "turn", "evidence", "verdict"]

async function loop(
  context: BuildContext,
  halt: AbortController,
  capacity: Capacity,
  lastIteration: number | undefined,
): Promise<void> {
  const { run, signal } = context
  const keyOf = (work: Work): string => ("task" in work ? `task ${work.task.id}` : "checkpoint")
  const due = (): Work[] => dueWork(run.state, capacity.workers, lastIteration)
  const active = new Map<string, Work>()
  const setAside: unknown[] = []
  // A task that began early must not cost the one before it its judging, so its error waits for that one's end.
  const fail = (work: Work, error: unknown): unknown =>
    "task" in work && work.task.ahead && !work.task.part ? setAside.push(error) : halt.abort(error)
  let wake = (): void => {}
  const unwatch = run.watch(({ type }) => IDLE.includes(type) || wake())
  const lull = watchForLull(run, () => wake())
  for (;;) {
    const woken = new Promise<void>((resolve) => {
      wake = resolve
    })
    // After PAUSE, tasks that are under way come to their end. After TERMINATE, they do not.
    if (run.state.hold?.decision === "TERMINATE") halt.abort()
    const waiting = signal.aborted || setAside.length > 0 ? [] : due().filter((work) => !active.has(keyOf(work)))
    const overlaps = capacity.overlaps && (capacity.workers > 1 || lull.isOn())
    for (const work of admitted(run.state, waiting, [...active.values()], { ...capacity, overlaps })) {
      active.set(keyOf(work), work)
      const started = "task" in work ? runTask(context, work.task) : reachCheckpoint(context, work.checkpoint)
      started.catch((error: unknown) => fail(work, error)).finally(() => active.delete(keyOf(work)) && wake())
    }
    if (active.size === 0) break
    await woken
  }
  unwatch()
  lull.close()
  if (setAside.length > 0) halt.abort(setAside[0])
  if (!run.state.hold && (due().length > 0 || halt.signal.aborted)) signal.throwIfAborted()
}
