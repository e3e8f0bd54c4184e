import type { Git } from "../git/git.ts"
import { type Content, changesBetween, editTree } from "../git/objects.ts"

/** Work that moves between commits as whole files, with no merge and no checkout. */

export type Edits = [path: string, content: Content][]

export async function changeOf(git: Git, from: string, to: string): Promise<Edits> {
  return (await changesBetween(git, from, to)).files.map(({ path, after }) => [path, after])
}

/** A commit on `base`, or `base` itself if there are no edits. */
export async function withEdits(git: Git, base: string, edits: Edits, message: string): Promise<string> {
  return edits.length > 0 ? git.commitTree(await editTree(git, base, new Map(edits)), base, `${message}\n`) : base
}

/** The edits that touch none of these paths, nor a folder above one or a file below one. */
export function clearOf(edits: Edits, paths: string[]): Edits {
  const holds = (folder: string, path: string): boolean => `${path}/`.startsWith(`${folder}/`)
  return edits.filter(([path]) => !paths.some((other) => holds(other, path) || holds(path, other)))
}
