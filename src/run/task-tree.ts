import { Worktree } from "../git/worktree.ts"
import type { BuildContext } from "./context.ts"
import { baseOf, haltIfUnusable, type Job } from "./job.ts"
import { taskTreePath } from "./trees.ts"

/** A worktree at the task's base, set up, with whatever work there is on top. */
export async function openTree({ run, prover, plan }: BuildContext, { state, task }: Job): Promise<Worktree> {
  const base = baseOf(state)
  const tree = await Worktree.create(run.repository, taskTreePath(run, state.id), base)
  const failedSetup = await prover.runner.setUp(tree, base)
  if (task.kind !== "bootstrap") haltIfUnusable(failedSetup)
  await tree.markReady(state.work, plan.secrets)
  return tree
}

/** Gives up a tree whose work is in a commit. A tree that is not closed is swept, with its work kept. */
export async function closeTree(_context: BuildContext, tree: Worktree | undefined): Promise<void> {
  await tree?.remove()
}
