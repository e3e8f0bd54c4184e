import type { Git } from "../../git/git.ts"
import { filesAt } from "../../git/history.ts"
import { type Content, editTree, readBlobs } from "../../git/objects.ts"
import { isOwned } from "../../plan/owns.ts"
import { isProductCode, judgesCode } from "../code.ts"

export interface Spoiled {
  commit: string
  /** What was done to the code, as the end of a sentence. */
  variant: string
}

/** A result that is empty already would stay much as it is. */
const RESULT = String.raw`(?![ \t]*(?:(?:null|undefined|false|None|False|0)\b|[;}#*\r\n]|//|$))`
const IN_SCRIPT = new RegExp(String.raw`(?<=(?:^|[;{})]|\belse)[ \t]*)return ${RESULT}`, "gm")
/** Any expression may end a conditional. After `&&`, a `??` or a lambda would not parse, and then every test fails. */
const RETURNS: [files: RegExp, site: RegExp, spoiled: string][] = [
  [/\.[cm]?jsx?$/, IN_SCRIPT, "return true ? null : "],
  [/\.[cm]?tsx?$/, IN_SCRIPT, "return true ? (null as never) : "],
  [/\.py$/, new RegExp(String.raw`(?<=(?:^|:)[ \t]*)return ${RESULT}`, "gm"), "return None if True else "],
]

/** Code that still loads, and whose functions give back nothing. Only a test that looks at results notices that. */
export function withoutResults(path: string, text: string): string {
  const [, site, spoiled] = RETURNS.find(([files]) => files.test(path)) ?? []
  return site && spoiled ? text.replace(site, spoiled) : text
}

/** A commit in which the code that is to be rebuilt no longer works. Undefined if there is no such code. */
export async function spoilCode(git: Git, commit: string, rebuilt: string[]): Promise<Spoiled | undefined> {
  const { paths } = await filesAt(git, commit)
  const owned = paths.filter((path) => isOwned(path, rebuilt) && !judgesCode(path))
  const [targets] = [owned.filter(isProductCode), paths.filter(isProductCode), owned].filter(({ length }) => length)
  if (!targets) return undefined
  const files = await blobsOf(git, commit, new Set(targets))
  const texts = await readBlobs(
    git,
    files.map(({ id }) => id),
  )
  const muted = files.flatMap(({ path, mode, id }): [string, Content][] => {
    const text = withoutResults(path, texts.get(id) ?? "")
    return text === texts.get(id) ? [] : [[path, { mode, text }]]
  })
  const empty = await git.run(["hash-object", "-w", "--stdin"], { input: "" })
  const emptied = files.map(({ path, mode }): [string, Content] => [path, { mode, id: empty }])
  // Where most of the code is of another kind, the few results may be none of its behaviour.
  const [edits, variant] =
    muted.length * 2 >= files.length
      ? [muted, "with the code's functions returning nothing"]
      : [emptied, "with the code's files emptied"]
  const tree = await editTree(git, commit, new Map(edits))
  return { commit: await git.commitTree(tree, commit, `The contract ${variant}`), variant }
}

async function blobsOf(
  git: Git,
  commit: string,
  paths: Set<string>,
): Promise<Record<"path" | "mode" | "id", string>[]> {
  return (await git.list(["ls-tree", "-r", "-z", "--full-tree", commit])).flatMap((entry) => {
    const [, mode = "", id = "", path = ""] = /^(\d+) blob (\w+)\t(.*)$/s.exec(entry) ?? []
    return paths.has(path) ? [{ path, mode, id }] : []
  })
}
