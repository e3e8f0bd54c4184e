import { join } from "node:path"
import { removeLarge } from "../system/files.ts"
import { withLock } from "../system/lock.ts"
import { createQueue } from "../system/queue.ts"
import type { Repository } from "./repository.ts"

const queue = createQueue()

/**
 * Git reads every worktree's files while it adds, lists or removes one, and fails on one that is half made. So these
 * take turns, also with another luff process. None of them writes the project's files, so a turn is short.
 */
function inTurn<T>({ commonDir }: Repository, job: () => Promise<T>): Promise<T> {
  return queue(() => withLock(join(commonDir, "luff", "worktree-lock"), job))
}

/** Registers a detached worktree, with no files yet. */
export async function addWorktree(repository: Repository, path: string, commit: string): Promise<void> {
  const add = ["worktree", "add", "--force", "--detach", "--no-checkout", path, commit]
  await inTurn(repository, () => repository.git.run(["-c", "core.sparseCheckout=false", ...add]))
}

export async function worktreePaths(repository: Repository): Promise<string[]> {
  const listing = await inTurn(repository, () => repository.git.maybe(["worktree", "list", "--porcelain"]))
  return listing?.match(/(?<=^worktree ).*/gm) ?? []
}

export async function removeWorktree(repository: Repository, path: string): Promise<void> {
  // With the folder gone first, Git also forgets a tree that a worker has damaged.
  await removeLarge(path)
  await inTurn(repository, () => repository.git.attempt(["worktree", "remove", "--force", "--force", path]))
}
