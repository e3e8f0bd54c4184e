import type { Worktree } from "../git/worktree.ts"
import { createQueue } from "../system/queue.ts"
import type { BuildContext } from "./context.ts"
import { FINAL } from "./events.ts"
import { readyTasks } from "./schedule.ts"
import { workshopOf } from "./task-tree.ts"

/** Uses the time in which a model thinks to get worktrees ready for the builders and auditors that come next. */
export interface Stock {
  /** Returns at once. `trees` is how many builders to be ready for, if not all that can be under way. */
  refill(trees?: number): void
  /** Resolves once nothing more is being made, so that the trees can be removed. */
  close(): Promise<void>
}

/** `most` is how many tasks are usually under way at once. */
export function openStock(context: Pick<BuildContext, "run" | "prover" | "host">, most: number): Stock {
  const { run, prover, host } = context
  const { pool } = workshopOf(context)
  const prepared = new Set<Worktree>()
  const inTurn = createQueue()
  let isOpen = true
  const fill = async (trees: number): Promise<void> => {
    const wanted = Math.min(trees, readyTasks(run.state).filter(({ id }) => id !== FINAL).length)
    while (isOpen) {
      const cold = [...pool.all, ...prover.benches.all].find((tree) => tree.isMade && !prepared.has(tree))
      if (cold) {
        prepared.add(cold)
        await host.prepare?.(cold.path)
      } else if (pool.all.length < wanted) await pool.stock(run.state.head)
      else return
    }
  }
  return {
    // What fails here is done again when it is needed, and is reported then.
    refill: (trees = most) => void inTurn(() => fill(trees)).catch(() => {}),
    close() {
      isOpen = false
      return inTurn(async () => {})
    },
  }
}
