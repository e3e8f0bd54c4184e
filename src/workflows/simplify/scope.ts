import type { Git } from "../../git/git.ts"
import { changedFiles, filesAt } from "../../git/history.ts"
import { redact, type Secrets } from "../../guard/secrets.ts"
import { isOwned } from "../../plan/owns.ts"
import { UsageError } from "../../system/errors.ts"
import { isProductCode, judgesCode } from "../code.ts"

export const MAX_FILES = 60

/** The code to simplify. */
export interface Scope {
  /** As the end of "Simplify ...". */
  name: string
  /** `lines` are ranges, and there are none if the whole file is meant. */
  files: { path: string; lines: string[] }[]
}

/** A plan could not name any other file without being misread. */
const isPlain = (path: string): boolean => !/[\p{Cc}`\\*?{]|^[~\s]|[\s)]$/u.test(path)

/** The code that was added or changed between two commits. */
export async function changedCode(git: Git, name: string, from: string, to: string): Promise<Scope> {
  const present = await filesAt(git, to)
  const paths = (await changedFiles(git, from, to))
    .filter(({ path, added }) => added && present.sizeOf(path) && isProductCode(path) && isPlain(path))
    .map(({ path }) => path)
  refuseTooMany(paths)
  const files: Scope["files"] = []
  for (const path of paths)
    files.push({ path, lines: rangesIn(await git.output(["diff-tree", "-U0", from, to, "--", `:(literal)${path}`])) })
  return { name, files }
}

/** The code in some files, folders or globs, from the repository's root. A file may be of any kind if it is named itself. */
export async function namedCode(git: Git, commit: string, patterns: string[]): Promise<Scope> {
  const { paths } = await filesAt(git, commit)
  const found = patterns.flatMap((pattern) => {
    const all = paths.filter((path) => isOwned(path, [pattern]))
    if (all.length === 0)
      throw new UsageError(`The project has no file "${pattern}". Name files or folders that Git does not ignore.`)
    const code = all.filter((path) => isPlain(path) && (path === pattern ? !judgesCode(path) : isProductCode(path)))
    if (code.length > 0) return code
    throw new UsageError(`${pattern} holds no code to simplify. Tests stay as they are, since they judge the work.`)
  })
  const unique = [...new Set(found)].sort()
  refuseTooMany(unique)
  return { name: "the named code", files: unique.map((path) => ({ path, lines: [] })) }
}

/** luff takes a secret value out of each file that a builder changes, and applying would then lose the user's own. */
export async function refuseSecrets(git: Git, commit: string, { files }: Scope, secrets: Secrets): Promise<void> {
  if (secrets.values.length === 0) return
  const { read } = await filesAt(git, commit)
  for (const { path } of files) {
    const text = await read(path)
    if (redact(text, secrets) !== text)
      throw new UsageError(
        `${path} holds a value from ${secrets.files.join(" or ") || "luff's own keys"}, which no model may see or copy. Read the value at run time, commit it if it is no secret, or name other files: luff simplify PATH`,
      )
  }
}

/** The lines that a patch of one file adds, as in "3-8". None for a new file. */
export function rangesIn(patch: string): string[] {
  if (/^new file mode /m.test(patch)) return []
  return [...patch.matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm)].flatMap(([, first, count = "1"]) =>
    count === "0" ? [] : count === "1" ? `${first}` : `${first}-${Number(first) + Number(count) - 1}`,
  )
}

function refuseTooMany({ length }: string[]): void {
  if (length > MAX_FILES)
    throw new UsageError(
      `That is ${length} files of code, and one run simplifies at most ${MAX_FILES}. Name some of them: luff simplify PATH`,
    )
}
