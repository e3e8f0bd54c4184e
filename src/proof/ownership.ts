import { posix } from "node:path"
import type { Git } from "../git/git.ts"
import { changesBetween, type Entry } from "../git/objects.ts"
import { isOwned } from "../plan/owns.ts"
import { listSome } from "../system/text.ts"
import type { Rejection } from "./gate.ts"
import { belongsToTests, isLockfile } from "./judges/paths.ts"

/** What a task may change. */
export interface Scope {
  owns: string[]
  /** Its plan gave it no place for the test that must prove it, so it may add one wherever tests are. */
  addsTests: boolean
}

const MANIFESTS = ["package.json", "Cargo.toml", "pyproject.toml", "go.mod"]
const LINK = "120000"

export function namesTests(owns: string[]): boolean {
  return owns.some((pattern) => belongsToTests(pattern) || belongsToTests(posix.join(pattern, "any")))
}

export function mayChange(path: string, { owns, addsTests }: Scope): boolean {
  if (isOwned(path, owns) || (addsTests && belongsToTests(path))) return true
  if (!isLockfile(path) && posix.basename(path) !== "go.sum") return false
  // A lockfile goes with its manifest, which in a workspace is further down.
  return owns.some((own) => MANIFESTS.includes(posix.basename(own)) && isOwned(own, [posix.dirname(path)]))
}

export function notYours(paths: string[], { owns }: Scope): string {
  return `${listSome(paths, 10)} ${paths.length > 1 ? "are" : "is"} outside what this task owns (${listSome(owns, 10)}).`
}

export const KEEP_TO_YOURS = 'Change only those. If the task cannot be done so, finish as "blocked".'

/** Reads the whole diff with no regard for renames, so that both ends, deletions and changes of mode all count. */
export async function trespassIn(git: Git, base: string, commit: string, scope: Scope): Promise<Rejection | undefined> {
  const { files } = await changesBetween(git, base, commit)
  const foreign = files.map(({ path }) => path).filter((path) => !mayChange(path, scope))
  if (foreign.length > 0) {
    const reason = `The change goes too far: ${notYours(foreign, scope)}`
    return { reason, detail: `${reason} ${KEEP_TO_YOURS}`, restore: foreign }
  }
  const leadsOut = async ({ path, after }: Entry): Promise<string[]> => {
    const target = after?.mode === LINK ? await git.output(["cat-file", "blob", after.id]) : "."
    return /^(\/|\.\.(\/|$))/.test(target.startsWith("/") ? target : posix.join(path, "..", target)) ? [path] : []
  }
  const links = (await Promise.all(files.map(leadsOut))).flat()
  if (links.length === 0) return undefined
  const reason = `The change goes too far: the link ${listSome(links, 10)} leads out of the project.`
  return { reason, detail: `${reason} Use real files.`, restore: links }
}
