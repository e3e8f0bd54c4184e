import { posix } from "node:path"
import picomatch from "picomatch"

/** What a task owns is written as files, folders and globs, from the repository's root. */

const bare = (pattern: string): string => pattern.replace(/\/+$/, "").replace(/^\.$/, "")
const isUnder = (path: string, folder: string): boolean => !folder || `${path}/`.startsWith(`${folder}/`)

// Brackets and parentheses are common in routes' file names, so only these make a glob.
const isGlob = (pattern: string): boolean => /[*?]|\{.*,.*\}/.test(pattern)

/** Told by its extension, since the file may not exist yet. */
export const namesOneFile = (pattern: string): boolean => !isGlob(pattern) && /\.[^/]+$/.test(pattern)

/** The folder above a glob's first wildcard, or the path itself. */
const rootOf = (pattern: string): string => bare(isGlob(pattern) ? pattern.replace(/[^/]*[*?{].*/s, "") : pattern)

function covers(pattern: string, path: string): boolean {
  if (!isGlob(pattern)) return isUnder(path, bare(pattern))
  const glob = bare(pattern).replace(/[()[\]!+@]/g, "\\$&")
  return picomatch.isMatch(path, [glob, `${glob}/**`], { dot: true })
}

export function isOwned(path: string, owns: string[]): boolean {
  return owns.some((pattern) => covers(pattern, path))
}

/** Whether everything that `pattern` names is owned. */
export function isWithin(pattern: string, owns: string[]): boolean {
  if (owns.includes(pattern)) return true
  // Stand-ins for any file under a glob's root, at two depths.
  const samples = isGlob(pattern) ? ["\0", "\0/\0"].map((rest) => posix.join(rootOf(pattern), rest)) : [bare(pattern)]
  return samples.every((path) => isOwned(path, owns))
}

/** A pattern of `a` that may name a file of `b`. A glob is taken to reach any folder or glob below its root. */
export function overlapOf(a: string[], b: string[]): string | undefined {
  const reaches = (one: string, other: string): boolean =>
    isGlob(one) && namesOneFile(other) ? covers(one, bare(other)) : isUnder(rootOf(other), rootOf(one))
  return a.find((one) => b.some((other) => reaches(one, other) || reaches(other, one)))
}
