import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs"
import { basename, dirname, isAbsolute, join } from "node:path"
import { folderIn } from "../crew/folders.ts"
import { workerRefusal } from "../guard/access.ts"
import { UsageError } from "../system/errors.ts"

const MAX_DEPTH = 4

export function isInside(directory: string, path: string): boolean {
  return !workerRefusal("", { action: "read", resources: [path], directory })
}

/**
 * What a folder that a setting names holds, by name in lower case: each `NAME/FILE` at any depth, and each `NAME.md`
 * at the top. In a folder of the project, which may have come with a clone, no link leads out.
 */
export function onShelf(root: string, setting: string, fileName: string): Map<string, string> {
  const shelf = folderIn(root, setting)
  if (!statSync(shelf, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`Your settings name the folder ${shelf}, which is not there. Make it, or correct the setting.`)
  const isProjects = !isAbsolute(setting) && !/^(~|\.\.)/.test(setting)
  const seen = new Set<string>()
  const filesIn = (folder: string, depth: number): string[] => {
    if (depth > MAX_DEPTH || seen.has(realpathSync(folder))) return []
    seen.add(realpathSync(folder))
    return readdirSync(folder, { withFileTypes: true }).flatMap(({ name }: Dirent) => {
      const path = join(folder, name)
      if (/^(\.git|node_modules)$/.test(name) || (isProjects && !isInside(root, path))) return []
      const stats = statSync(path, { throwIfNoEntry: false })
      if (stats?.isDirectory()) return filesIn(path, depth + 1)
      const isLoose = depth === 0 && /^(?!readme|license|contributing|changelog).+\.md$/i.test(name)
      return stats?.isFile() && (isLoose || name.toLowerCase() === fileName.toLowerCase()) ? path : []
    })
  }
  const nameOf = (path: string): string =>
    basename(path).toLowerCase() === fileName.toLowerCase() ? basename(dirname(path)) : basename(path).slice(0, -3)
  return new Map(
    filesIn(shelf, 0)
      .sort()
      .map((path) => [nameOf(path).toLowerCase(), path]),
  )
}

/** A word that is safe as a file's name. */
export function slugOf(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-").slice(0, 48).replace(/-$/, "")
}
