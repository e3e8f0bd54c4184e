import type { Git } from "./git.ts"
import { ConflictError } from "./worktree.ts"

/**
 * The tree that a commit's change makes on top of another commit, with no checkout. Throws `ConflictError`. Undefined
 * where Git cannot do that, as before 2.38.
 */
export async function replayInMemory(git: Git, commit: string, onto: string): Promise<string | undefined> {
  // With the same parent on both sides, a merge is a cherry-pick. `--merge-base` would need Git 2.40.
  const sibling = await git.commitTree(await git.treeOf(onto), `${commit}^`, "The other side")
  const options = ["--write-tree", "--name-only", "--no-messages", "-z"]
  const { exit, stdout } = await git.attempt(["merge-tree", ...options, sibling, commit])
  const [tree, ...paths] = stdout.split("\0").filter(Boolean)
  if (exit === 1 && paths.length > 0) throw new ConflictError(paths)
  return exit === 0 ? tree : undefined
}
