import { advanceFiles, snapshotCheckout } from "../git/checkout.ts"
import { headCommit } from "../git/repository.ts"
import { ConflictError } from "../git/worktree.ts"
import { everyCheck, PLAN_FILE, type Plan } from "../plan/plan.ts"
import { failureIn } from "../proof/gate.ts"
import type { Prover } from "../proof/prover.ts"
import { LuffError } from "../system/errors.ts"
import { clip, listSome } from "../system/text.ts"
import { retire } from "./abandon.ts"
import type { Applied } from "./apply.ts"
import { hiddenChecksOf } from "./proving.ts"
import type { Run } from "./store.ts"

/** Puts the work of a run that began on uncommitted edits into the user's files. Their index and branch stay. */
export async function applyAsEdits(run: Run, plan: Plan, prover: Prover, signal: AbortSignal): Promise<Applied> {
  const { repository, state } = run
  const { git } = repository
  const leaveOut = [PLAN_FILE, ...prover.runner.options.secrets.files, ...plan.hiddenFiles]
  const files = await snapshotCheckout(repository, leaveOut)
  const from = await git.commitTree(files, await headCommit(repository), "The files before apply\n")
  const work = await git.commitTree(await git.treeOf(state.head), state.base, `apply ${state.run}\n`)
  const newFiles = await prover
    .lend(from, (scratch) => scratch.pick(work), true)
    .catch((error: unknown) => {
      throw error instanceof ConflictError
        ? unapplied(`You have since changed the same lines of ${listSome(error.paths, 10)}. `)
        : error
    })
  const to = await git.commitTree(newFiles, from, "The files after apply\n")
  const rebased = newFiles !== (await git.treeOf(state.head))
  if (rebased || state.state !== "verified") {
    const checks = await prover.check(to, everyCheck(plan))
    const failure = failureIn([...checks, ...(await prover.checkHidden(to, hiddenChecksOf(run, plan)))], [])
    if (failure)
      throw unapplied(`On your files as they are now, the work is not proved. ${clip(failure.detail, 3000)}\n`)
  }
  const undo = run.ref("undo")
  // An earlier apply may have been killed after it wrote the files.
  if (newFiles !== files || !state.applying)
    await advanceFiles(repository, leaveOut, files, newFiles, async () => {
      signal.throwIfAborted()
      run.record({ type: "applying", from, to })
      await git.keep(undo, from, "before apply")
      await git.keep(run.ref("applied"), to, "after apply")
    })
  const commit = state.applying?.to ?? to
  run.record({ type: "applied", commit })
  await retire(run)
  return { commit, commits: 0, rebased, undo }
}

function unapplied(cause: string): LuffError {
  return new LuffError(`${cause}Nothing was changed. To start from the files as they are now: luff simplify`)
}
