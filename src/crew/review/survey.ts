import { lstatSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import type { Git } from "../../git/git.ts"
import { isScanned, type Slop, scanText } from "../../proof/slop.ts"

const MAX_FILE_BYTES = 512 * 1024

export interface Survey {
  /** Longest first. */
  files: { path: string; lines: number }[]
  slop: Slop[]
}

/** The code and prose under some paths, as it is on disk. What Git ignores is left out. */
export async function survey(git: Git, paths: string[], signal: AbortSignal): Promise<Survey> {
  const listing = [
    "--literal-pathspecs",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    "--",
    ...paths,
  ]
  const found: Survey = { files: [], slop: [] }
  for (const path of [...new Set(await git.list(listing))].filter(isScanned).sort()) {
    const stats = lstatSync(join(git.cwd, path), { throwIfNoEntry: false })
    if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) continue
    const text = new TextDecoder().decode(await readFile(join(git.cwd, path), { signal }))
    found.files.push({ path, lines: text.trimEnd().split("\n").length })
    found.slop.push(...scanText(path, text))
  }
  found.files.sort((a, b) => b.lines - a.lines)
  return found
}
