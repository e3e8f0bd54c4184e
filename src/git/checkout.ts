import { copyFileSync, existsSync, lstatSync, rmSync, statSync, utimesSync } from "node:fs"
import { dirname, join } from "node:path"
import { hasCode, LuffError } from "../system/errors.ts"
import { listSome } from "../system/text.ts"
import type { GitOptions } from "./git.ts"
import { addedPaths } from "./history.ts"
import type { Repository } from "./repository.ts"
import { ConflictError, stageAll, type Worktree } from "./worktree.ts"

export interface Advance {
  from: string
  to: string
  scratch: Worktree
  reason: string
  /** Called when nothing stands in the way, before the first file changes. `edits` holds the unfinished work. */
  before(edits: string | undefined): Promise<void>
}

const UNFINISHED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "BISECT_LOG"]

export async function refuseUnfinishedOperation(repository: Repository): Promise<void> {
  const gitDir = dirname(await repository.git.pathOf("HEAD"))
  const unmerged = await repository.git.list(["ls-files", "-z", "--unmerged"])
  if (unmerged.length > 0 || UNFINISHED.some((name) => existsSync(join(gitDir, name))))
    throw new LuffError(
      "A merge, rebase, cherry-pick or bisect is under way here. Finish or abort it, then apply again.",
    )
}

/**
 * Fast-forwards the user's checkout. Staged edits stay staged and unstaged ones unstaged, also in files that the new
 * commits change. On any clash it throws before it has changed anything.
 */
export async function advanceCheckout(
  repository: Repository,
  { from, to, scratch, reason, before }: Advance,
): Promise<void> {
  const { git } = repository
  await withIndexCopy(repository, async (onCopy) => {
    const staged = await git.run(["write-tree"], onCopy)
    await git.run(["add", "--update"], onCopy)
    await adoptTwins(repository, from, to, onCopy)
    const files = await git.run(["write-tree"], onCopy)

    const clean = await git.treeOf(from)
    const change = await git.commitTree(await git.treeOf(to), from, reason)
    const commitOf = (tree: string): Promise<string> => git.commitTree(tree, from, "Unfinished edits")
    const carried = async (tree: string): Promise<string> => {
      if (tree === clean) return git.treeOf(to)
      await scratch.reset(await commitOf(tree))
      return scratch.pick(change).catch((error: unknown) => {
        throw error instanceof ConflictError
          ? clash("Your uncommitted edits to", error.paths, "Commit or stash them")
          : error
      })
    }
    const [newStaged, newFiles] = [await carried(staged), await carried(files)]
    await refuseOverwriting(repository, files, newFiles)
    await git.run(["read-tree", "-m", "-i", "--dry-run", staged, newStaged])
    const trial = await git.attempt(["read-tree", "-m", "-u", "--dry-run", files, newFiles], onCopy)
    if (trial.exit !== 0)
      throw new LuffError(
        `${trial.stderr.trim()}\nNothing was changed. If Git is told to overlook that file, apply again after: git update-index --no-skip-worktree FILE, or --no-assume-unchanged`,
      )
    if ((await git.resolve("HEAD")) !== from)
      throw new LuffError("Your branch moved just now. Nothing was changed. Apply again.")

    await before(files === clean ? undefined : await commitOf(files))
    await git.run(["read-tree", "-m", "-u", files, newFiles], onCopy)
    await git.run(["read-tree", "-m", "-i", staged, newStaged])
    await git.moveRef("HEAD", from, to, reason)
    await git.attempt(["update-index", "-q", "--refresh"])
    if ((await git.maybe(["config", "--type=bool", "core.sparseCheckout"])) === "true")
      await git.attempt(["sparse-checkout", "reapply"])
  })
}

/** The tree of the user's files as they are now, untracked ones included. */
export function snapshotCheckout(repository: Repository, leaveOut: string[]): Promise<string> {
  return withIndexCopy(repository, (onCopy) => stageFiles(repository, leaveOut, onCopy))
}

/** Changes the user's files from one snapshot to another, and leaves their index alone. `before` is as in `Advance`. */
export async function advanceFiles(
  repository: Repository,
  leaveOut: string[],
  files: string,
  newFiles: string,
  before: () => Promise<void>,
): Promise<void> {
  await withIndexCopy(repository, async (onCopy) => {
    if ((await stageFiles(repository, leaveOut, onCopy)) !== files)
      throw new LuffError("Your files changed just now. Nothing was changed. Apply again.")
    await refuseOverwriting(repository, files, newFiles)
    await repository.git.run(["read-tree", "-m", "-u", "--dry-run", files, newFiles], onCopy)
    await before()
    await repository.git.run(["read-tree", "-m", "-u", files, newFiles], onCopy)
  })
}

function stageFiles({ git }: Repository, leaveOut: string[], onCopy: GitOptions): Promise<string> {
  return stageAll(
    git,
    leaveOut.map((path) => `--exclude=/${path}`),
    onCopy,
  )
}

/** Lets Git work on the user's files without touching their index. */
async function withIndexCopy<T>({ git }: Repository, use: (onCopy: GitOptions) => Promise<T>): Promise<T> {
  const index = await git.pathOf("index")
  const copy = `${index}.luff-${process.pid}`
  try {
    const { atime, mtime } = statSync(index)
    copyFileSync(index, copy)
    // Git compares each file's time with the index's own to notice an edit made within the same instant.
    utimesSync(copy, atime, mtime)
    return await use({ env: { GIT_INDEX_FILE: copy } })
  } finally {
    rmSync(copy, { force: true })
  }
}

/** An untracked file that is just what the run adds, such as one written by hand and claimed, is in nobody's way. */
async function adoptTwins({ git, root }: Repository, from: string, to: string, onCopy: GitOptions): Promise<void> {
  for (const path of await addedPaths(git, from, to)) {
    if (kindOf(join(root, path)) !== "file") continue
    if ((await git.maybe(["hash-object", "--", path])) === (await git.resolve(`${to}:${path}`)))
      await git.run(["update-index", "--add", "--", path], onCopy)
  }
}

/** Git would replace an ignored file without a word. */
async function refuseOverwriting({ git, root }: Repository, files: string, newFiles: string): Promise<void> {
  const listed = (kind: string): Promise<string[]> =>
    git.list(["diff-tree", "-r", "--name-only", "--no-renames", `--diff-filter=${kind}`, "-z", files, newFiles])
  const deleted = new Set(await listed("D"))
  const inTheWay = new Set<string>()
  for (const added of await listed("A")) {
    if (kindOf(join(root, added)) === "folder") {
      for (const path of await git.list(["ls-files", "-z", "--others", "--", `:(literal)${added}`])) inTheWay.add(path)
    }
    for (let path = added; path !== "."; path = dirname(path)) {
      if (kindOf(join(root, path)) === "file" && !deleted.has(path)) inTheWay.add(path)
    }
  }
  if (inTheWay.size > 0) throw clash("Your untracked files", [...inTheWay], "Move them aside")
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    return lstatSync(path).isDirectory() ? "folder" : "file"
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined
    throw error
  }
}

function clash(subject: string, paths: string[], fix: string): LuffError {
  return new LuffError(
    `${subject} ${listSome(paths, 10)} conflict with the run's work. Nothing was changed. ${fix}, then apply again.`,
  )
}
