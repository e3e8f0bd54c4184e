import { existsSync, mkdirSync } from "node:fs"
import { join } from "node:path"
import { LuffError } from "../system/errors.ts"
import { removeFolder } from "../system/files.ts"
import { Git } from "./git.ts"

export async function submodulesAt(git: Git, commit: string): Promise<{ path: string; commit: string }[]> {
  const entries = (await git.list(["ls-tree", "-r", "-z", "--full-tree", commit])).map((entry) =>
    /^160000 commit (\w+)\t(.*)$/s.exec(entry),
  )
  return entries.flatMap((entry) => (entry?.[1] && entry[2] ? [{ commit: entry[1], path: entry[2] }] : []))
}

/**
 * Fills a worktree's submodule folders with plain files, from the clones in the user's checkout. That needs no network
 * and changes no configuration. A submodule that the user has not initialised stays empty, as it is for them.
 */
export async function fillSubmodules(source: Git, commit: string, target: string): Promise<void> {
  if (!existsSync(join(target, ".gitmodules"))) return
  for (const submodule of await submodulesAt(source, commit)) {
    const [clone, folder] = [new Git(join(source.cwd, submodule.path)), join(target, submodule.path)]
    removeFolder(folder)
    mkdirSync(folder)
    if (!existsSync(join(clone.cwd, ".git"))) continue
    if (!(await clone.resolve(`${submodule.commit}^{commit}`)))
      throw new LuffError(
        `The submodule ${submodule.path} lacks commit ${submodule.commit}. Get it: git submodule update --init --recursive`,
      )
    const index = { env: { GIT_INDEX_FILE: `${target}.submodule-index` } }
    await clone.run(["read-tree", submodule.commit], index)
    await clone.run(["checkout-index", "--all", `--prefix=${folder}/`], index)
    removeFolder(index.env.GIT_INDEX_FILE)
    await fillSubmodules(clone, submodule.commit, folder)
  }
}

/** The submodules that no worktree will have the files of. */
export async function uninitialisedSubmodules(source: Git, commit: string): Promise<string[]> {
  if (!existsSync(join(source.cwd, ".gitmodules"))) return []
  const paths = (await submodulesAt(source, commit)).map(({ path }) => path)
  return paths.filter((path) => !existsSync(join(source.cwd, path, ".git")))
}
