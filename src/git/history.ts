import { type Git, isHash } from "./git.ts"
import { changesBetween, isFile } from "./objects.ts"

export interface ChangedFile {
  path: string
  /** Undefined for a binary file. */
  added?: number
  removed?: number
}

export interface CommittedFiles {
  paths: string[]
  sizeOf(path: string): number | undefined
  read(path: string): Promise<string>
}

type Sizes = Map<string, number>

/** The latest listing of each repository. A run's commits are near each other, so the next needs only a diff. */
const listings = new WeakMap<Git, { commit: string; sizes: Sizes }>()

/** Reads a commit without checking it out. Submodules and symbolic links are left out. */
export async function filesAt(git: Git, commit: string): Promise<CommittedFiles> {
  const near = listings.get(git)
  const sizes = await (near ? sizesAfter(git, near.sizes, near.commit, commit) : sizesAt(git, commit))
  if (isHash(commit)) listings.set(git, { commit, sizes })
  return {
    paths: [...sizes.keys()],
    sizeOf: (path) => sizes.get(path),
    read: (path) => git.output(["cat-file", "blob", `${commit}:${path}`]),
  }
}

async function sizesAt(git: Git, commit: string): Promise<Sizes> {
  const sizes: Sizes = new Map()
  for (const entry of await git.list(["ls-tree", "-r", "-l", "-z", "--full-tree", commit])) {
    const [, size, path] = /^100\d+ blob \w+ +(\d+)\t(.*)$/s.exec(entry) ?? []
    if (path) sizes.set(path, Number(size))
  }
  return sizes
}

/** Below this, one listing costs less than a diff and a query. */
const MANY_FILES = 500

async function sizesAfter(git: Git, known: Sizes, from: string, to: string): Promise<Sizes> {
  if (from === to) return known
  if (known.size < MANY_FILES || !isHash(to)) return sizesAt(git, to)
  const { files } = await changesBetween(git, from, to)
  const present = files.filter(({ after }) => isFile(after))
  const input = present.map(({ after }) => `${after?.id}\n`).join("")
  const found = (await git.run(["cat-file", "--batch-check=%(objectsize)"], { input })).split("\n")
  const sizes = new Map(known)
  for (const { path, after } of files) if (!isFile(after)) sizes.delete(path)
  for (const [index, { path }] of present.entries()) sizes.set(path, Number(found[index]))
  if (present.every(({ path }) => known.has(path))) return sizes
  // In Git's order, so that a prompt does not depend on which commit was listed before.
  return new Map([...sizes].sort(([a], [b]) => (a < b ? -1 : 1)))
}

/** Every path that differs, submodules included. */
export async function changedPaths(git: Git, from: string, to: string): Promise<string[]> {
  return from === to ? [] : (await changesBetween(git, from, to)).files.map(({ path }) => path)
}

export async function changedFiles(git: Git, from: string, to: string): Promise<ChangedFile[]> {
  if (from === to) return []
  const entries = await git.list(["diff-tree", "-r", "--numstat", "--no-renames", "-z", from, to])
  return entries.map((entry) => {
    const [added = "-", removed = "-", ...path] = entry.split("\t")
    return { path: path.join("\t"), ...(added === "-" ? {} : { added: Number(added), removed: Number(removed) }) }
  })
}

/** A patch that the user's diff settings have no say in. */
export function patchBetween(git: Git, from: string, to: string): Promise<string> {
  return git.output(["diff-tree", "-p", "-M", from, to])
}

/** Oldest first. */
export async function commitsBetween(git: Git, from: string, to: string): Promise<string[]> {
  return (await git.run(["rev-list", "--reverse", `${from}..${to}`])).split("\n").filter(Boolean)
}

export function addedPaths(git: Git, from: string, to: string): Promise<string[]> {
  return git.list(["diff-tree", "-r", "--name-only", "--no-renames", "--diff-filter=A", "-z", from, to])
}
