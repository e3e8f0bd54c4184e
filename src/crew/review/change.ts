import { join } from "node:path"
import { snapshotCheckout } from "../../git/checkout.ts"
import { Git } from "../../git/git.ts"
import { currentBranch, type Repository, TRUNKS } from "../../git/repository.ts"
import { UsageError } from "../../system/errors.ts"
import { inTemporaryFolder } from "../../system/temporary.ts"

const MAX_LINE_CHARS = 500

/** The checkout, untracked files included, against where it left `revision`. Without one: the trunk, or else HEAD. */
export async function changeSince(
  repository: Repository,
  revision: string | undefined,
  leaveOut: string[],
): Promise<{ base: string; patch: string }> {
  const isOwnBranch = !TRUNKS.includes((await currentBranch(repository)) ?? "")
  const base = await forkPoint(repository.git, revision ? [revision] : [...(isOwnBranch ? TRUNKS : []), "HEAD"])
  // The snapshot's objects go elsewhere, so that a review leaves the repository as it was.
  return inTemporaryFolder("diff", async (objects) => {
    const own = JSON.stringify(join(repository.commonDir, "objects"))
    const git = new Git(repository.root, { GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: own })
    const tree = await snapshotCheckout({ ...repository, git }, leaveOut)
    const excluded = leaveOut.map((path) => `:(exclude,literal)${path}`)
    return { base, patch: await git.output(["diff-tree", "-p", "-M", base, tree, "--", ...excluded]) }
  })
}

async function forkPoint(git: Git, candidates: string[]): Promise<string> {
  for (const candidate of candidates) {
    const base = await git.maybe(["merge-base", candidate, "HEAD"])
    if (base) return base
  }
  throw new UsageError(`HEAD shares no commit with ${candidates.at(-1)}. Commit first, or name another base.`)
}

export interface FileDiff {
  path: string
  /** Each with its number in the new file, since a model cannot count from a hunk's header. */
  lines: string[]
}

export function numbered(patch: string): FileDiff[] {
  return patch
    .split(/^diff --git /m)
    .slice(1)
    .map((section) => {
      const [header = "", ...hunks] = section.split(/^@@ -\S+ \+(?=\d)/m)
      const [first = "", ...facts] = header.trimEnd().split("\n")
      const moved = /^rename to "?(.*?)"?$/m.exec(header)?.[1]
      const path = moved ?? first.slice(Math.ceil(first.length / 2)).replace(/^"?b\/|"$/g, "")
      const notes = facts.filter((fact) => /^(deleted|rename from|new mode|Binary)/.test(fact))
      return {
        path,
        lines: [...notes, ...hunks.flatMap((hunk, index) => [...(index ? ["..."] : []), ...linesOf(hunk)])],
      }
    })
}

function linesOf(hunk: string): string[] {
  let line = Number.parseInt(hunk, 10)
  const lines = hunk.split(/\r?\n/).slice(1)
  return lines
    .filter((text) => /^[-+ ]/.test(text))
    .map((text) => (text.length > MAX_LINE_CHARS ? `${text.slice(0, MAX_LINE_CHARS)} [cut]` : text))
    .map((text) => (text.startsWith("-") ? text : `${line++} ${text}`))
}

/** Texts of about `maxChars` at most. A file is divided only if it fits none. */
export function inParts(files: FileDiff[], maxChars: number): string[] {
  const parts: string[] = []
  const add = (text: string, room: number): boolean => {
    const fits = parts.length > 0 && (parts.at(-1)?.length ?? 0) + room <= maxChars
    if (fits) parts[parts.length - 1] += text
    return fits
  }
  for (const { path, lines } of files) {
    const title = `File: ${path}\n`
    const size = lines.reduce((sum, line) => sum + line.length + 1, title.length)
    if (!add(title, size)) parts.push(title)
    for (const line of lines) if (!add(`${line}\n`, line.length + 1)) parts.push(`${title}${line}\n`)
  }
  return parts
}
