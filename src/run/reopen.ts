import { ancestorsOf } from "./state.ts"
import type { Run } from "./store.ts"
import { failedAttempts, isOpen, isSplit } from "./task-state.ts"

/** Gives tasks that ran out of attempts the further ones that are now allowed. A part takes its tree along. */
export function reopenFailed(run: Run, attempts: number): void {
  if (run.state.subject) return
  for (const task of run.state.tasks.values()) {
    const { state, cause = "out-of-attempts" } = task
    if (state !== "failed" || cause !== "out-of-attempts" || isSplit(task)) continue
    if (failedAttempts(task).length >= attempts) continue
    // From the top, so that a kill in between leaves no open part under a closed task.
    for (const each of [...ancestorsOf(run.state, task).toReversed(), task])
      if (!isOpen(each)) run.record({ type: "reopened", task: each.id })
  }
}
