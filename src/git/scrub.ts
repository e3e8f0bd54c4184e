import { capture } from "../system/process.ts"
import type { Git } from "./git.ts"
import { changesBetween, type Entry } from "./objects.ts"

/** What Git neither sees nor mends: a nested `.git`, a pipe or socket, and permissions that were taken away. */
const UNSEEN = "-name .git -o -type d ! -perm -700 -o -type f ! -perm -600 -o ! -type d ! -type f ! -type l".split(" ")

/** Git does not write files again when their attributes change, and leaves the files of a submodule that is gone. */
function outlastsCheckout({ path, before, after }: Entry): boolean {
  return path.endsWith(".gitattributes") || (before?.mode === "160000" && after?.mode !== "160000")
}

/** The ignore pattern that matches one path only. */
export function literalPattern(path: string): string {
  return `/${escapeGlob(path)}`
}

function escapeGlob(path: string): string {
  return path.replace(/[\\*?[ ]/g, "\\$&")
}

/**
 * Takes a used worktree from one commit to another, writing only what differs. False if it may not be just like a new
 * checkout now, and so has to be replaced by one.
 */
export async function scrub(git: Git, from: string, to: string, spared: string[]): Promise<boolean> {
  // Cleaning comes first, or a link that has taken a folder's place would pass for that folder.
  const [{ files }, cleaned] = await Promise.all([
    from === to ? { files: [] } : changesBetween(git, from, to),
    git.attempt(["clean", "-ffdxq", ...spared.map((path) => `--exclude=${literalPattern(path)}`)]),
  ])
  if (cleaned.exit !== 0 || files.some(outlastsCheckout)) return false
  const checkout = await git.attempt(["checkout", "--quiet", "--force", "--detach", to])
  if (checkout.exit !== 0) return false
  const skipped = [".git", ...spared].flatMap((path) => ["-path", `./${escapeGlob(path)}`, "-prune", "-o"])
  const found = await capture("find", [".", ...skipped, "(", ...UNSEEN, ")", "-print"], { cwd: git.cwd })
  return found.exit === 0 && found.stdout === ""
}
