import { TreePool } from "../git/pool.ts"
import type { Worktree } from "../git/worktree.ts"
import type { Prover } from "../proof/prover.ts"
import type { BuildContext } from "./context.ts"
import { installerFor } from "./install.ts"
import { baseOf, haltIfUnusable, type Job } from "./job.ts"
import { isFinished } from "./task-state.ts"
import { saveWork, setTenancy, type Tenancy } from "./trees.ts"

/** Builders' trees, which are never used for a check. */
interface Workshop {
  pool: TreePool
  taken: Map<Worktree, Tenancy>
}

const workshops = new WeakMap<Prover, Workshop>()

export function workshopOf({ run, prover }: Pick<BuildContext, "run" | "prover">): Workshop {
  const known = workshops.get(prover)
  const workshop = known ?? { pool: new TreePool(run.repository, run.folders.trees, "build"), taken: new Map() }
  workshops.set(prover, workshop)
  return workshop
}

/** A worktree at the task's base, set up, with whatever work there is on top. */
export async function openTree(context: BuildContext, { state, task }: Job): Promise<Worktree> {
  const { prover, plan } = context
  const { pool, taken } = workshopOf(context)
  for (const [held, tenancy] of taken) if (tenancy.task === state.id) await closeTree(context, held)
  const base = baseOf(state)
  const tree = pool.take()
  const failedSetup = await prover.runner.setUp(tree, base)
  if (task.kind !== "bootstrap") haltIfUnusable(failedSetup)
  const isBare = plan.setup.length === 0 && !plan.shell && !(await prover.runner.options.seeds?.compilesAt())
  await tree.markReady(state.work, plan.secrets, !isBare)
  const tenancy = { task: state.id, base }
  setTenancy(tree, tenancy)
  taken.set(tree, tenancy)
  // Set-up was of the base, and the earlier work may have added a dependency.
  if (state.work) await installerFor(context, tree, base)(state.work)
  return tree
}

/** Frees a tree for another task. Edits that are in no commit go to the task's ref first. */
export async function closeTree(context: BuildContext, tree: Worktree | undefined): Promise<void> {
  const { run } = context
  const { pool, taken } = workshopOf(context)
  const tenancy = tree && taken.get(tree)
  if (!tree || !tenancy) return
  taken.delete(tree)
  const task = run.state.tasks.get(tenancy.task)
  if (task && !isFinished(task) && (await tree.changed()).length > 0) await saveWork(run, tenancy, tree)
  setTenancy(tree, undefined)
  pool.give(tree)
}
