import { deleteBranch } from "../git/repository.ts"
import { LuffError } from "../system/errors.ts"
import { shellQuote } from "../system/text.ts"
import { removePlan } from "./plan-file.ts"
import type { RunState } from "./state.ts"
import type { Run } from "./store.ts"
import { sweepTrees } from "./trees.ts"

/** Cleans up after a run. Returns the refs that hold its work. */
export async function abandonRun(run: Run): Promise<string[]> {
  const { state, repository } = run
  if (state.state === "applied")
    throw new LuffError(
      `Run ${state.run} is applied already. To take it back: ${undoCommand(run, state.applying?.to ?? "")}`,
    )
  run.record({ type: "step", step: "abandon" })
  await sweepTrees(run)
  await retire(run)
  const refs = (await repository.git.run(["for-each-ref", "--format=%(refname)", run.ref("")]))
    .split("\n")
    .filter(Boolean)
  run.record({ type: "abandoned", refs })
  return refs
}

/** Takes the run's branch and plan file out of the user's sight. A branch that they use or have moved stays. */
export async function retire(run: Run): Promise<void> {
  const { state, repository } = run
  if (state.head !== state.base) await repository.git.keep(run.ref("result"), state.head, "result")
  await deleteBranch(repository, state.branch, state.head)
  await removePlan(run)
}

/** The command that takes an applied run back. */
export function undoCommand(run: Run, to: string): string {
  const undo = run.ref("undo")
  // In a subfolder, both would pass over the files outside it.
  const git = `git -C ${shellQuote(run.repository.root)}`
  return beganOnEdits(run.state) ? `${git} diff-tree -p ${to} ${undo} | ${git} apply` : `git revert ${undo}..${to}`
}

/** Such a run is applied to the user's files, and makes no commit. */
export function beganOnEdits({ workflow }: RunState): boolean {
  return workflow?.name === "simplify" && workflow.uncommitted
}
