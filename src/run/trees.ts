import { existsSync, rmSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { worktreePaths } from "../git/registry.ts"
import { Worktree } from "../git/worktree.ts"
import { readSecrets, scrubFiles } from "../guard/secrets.ts"
import { namesIn, readText, removeLarge, writeAtomically } from "../system/files.ts"
import { emptyTrash, moveToTrash } from "../system/trash.ts"
import type { Run } from "./store.ts"
import { isFinished } from "./task-state.ts"

/** Whose work a builder's tree holds. It is on the disk for as long as that is so, since a kill can come at any time. */
export interface Tenancy {
  task: string
  /** Absent in a tree of an older luff, which was named after its task. */
  base?: string
}

const TENANCY_FILE = "luff-task.json"

export function setTenancy(tree: Worktree, tenancy: Tenancy | undefined): void {
  const file = tree.ownFile(TENANCY_FILE)
  if (file && tenancy) writeAtomically(file, JSON.stringify({ version: 1, ...tenancy }))
  else if (file) rmSync(file, { force: true })
}

function tenancyOf(tree: Worktree): Tenancy | undefined {
  if (!tree.isReady()) return undefined
  const [stored, task] = [readText(tree.ownFile(TENANCY_FILE) ?? ""), /^task-(.+)/.exec(basename(tree.path))?.[1]]
  if (stored) return JSON.parse(stored)
  return task ? { task } : undefined
}

export function workRef(run: Run, task: string): string {
  return run.ref(`tasks/${task}`)
}

/** Removes every worktree of a run, after putting any unfinished work in them on a ref. */
export async function sweepTrees(run: Run): Promise<void> {
  const trash = join(dirname(run.folders.trees), "trash")
  const sweep = async (name: string): Promise<void> => {
    const tree = new Worktree(run.repository, join(run.folders.trees, name))
    const tenancy = tenancyOf(tree)
    if (tenancy) await saveWork(run, tenancy, tree)
    // A tree that is half removed must not pass for work that deletes files.
    setTenancy(tree, undefined)
    moveToTrash(tree.path, trash)
    await tree.remove()
  }
  const failed = (await Promise.allSettled((await treeNames(run)).map(sweep))).find(
    (each) => each.status === "rejected",
  )
  if (failed) throw failed.reason
  for (const folder of [run.folders.trees, run.folders.scratch]) if (existsSync(folder)) await removeLarge(folder)
  await emptyTrash(trash)
}

/** A kill can leave a folder that Git does not know of yet, or a tree whose folder is gone already. */
async function treeNames({ folders, repository, state }: Run): Promise<string[]> {
  if (!existsSync(folders.trees)) return []
  const known = (await worktreePaths(repository)).filter((path) => basename(dirname(path)) === state.run)
  return [...new Set([...namesIn(folders.trees), ...known.map((path) => basename(path))])]
}

/** Puts what a tree holds on its task's ref, unless the task is finished or has that work already. */
export async function saveWork(run: Run, tenancy: Tenancy, tree: Worktree): Promise<void> {
  const { git } = run.repository
  const task = run.state.tasks.get(tenancy.task)
  if (!task || isFinished(task)) return
  const current = task.base ?? run.state.head
  const { base = current } = tenancy
  // Its worker is gone, so a lock in there is one that a killed Git left.
  rmSync(tree.ownFile("index.lock") ?? "", { force: true })
  const secrets = await readSecrets(run.repository, run.state.plan?.secrets ?? [])
  const files = await tree.snapshot((changed) => scrubFiles(changed, secrets))
  if (files === (await git.treeOf(base === current ? (task.work ?? base) : base))) return
  const commit = await git.commitTree(files, base, `Unfinished: ${task.title}\n`)
  // On another base than the task has by now, it would undo what lies between them.
  if (base !== current) return git.keep(run.ref(`earlier/${task.id}`), commit, "work on an earlier base")
  await git.keep(workRef(run, task.id), commit, "unfinished work")
  run.record({ type: "saved", task: task.id, commit })
}
