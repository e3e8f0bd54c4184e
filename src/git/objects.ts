import { randomUUID } from "node:crypto"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { type Git, isHash } from "./git.ts"

export interface Blob {
  mode: string
  id: string
}

export interface Entry {
  path: string
  before?: Blob
  after?: Blob
}

/** What a path holds in a tree that is being built: an object, new text, or nothing. */
export type Content = Blob | { mode: string; text: string } | undefined

const FOLDER = "040000"

/** The gate, the worktrees and the listings all ask for the same few differences. */
const recent = new Map<string, string[]>()
const MAX_RECENT = 64

async function rawDiff(git: Git, from: string, to: string, pathspecs: string[]): Promise<string[]> {
  const key = `${from} ${to}`
  const isFixed = isHash(from) && isHash(to) && pathspecs.length === 0
  const options = ["-r", "-t", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"]
  const fields =
    (isFixed && recent.get(key)) || (await git.list(["diff-tree", ...options, from, to, "--", ...pathspecs]))
  if (recent.size >= MAX_RECENT) recent.clear()
  if (isFixed) recent.set(key, fields)
  return fields
}

export async function changesBetween(
  git: Git,
  from: string,
  to: string,
  pathspecs: string[] = [],
): Promise<{ files: Entry[]; newFolders: Set<string> }> {
  const fields = await rawDiff(git, from, to, pathspecs)
  const files: Entry[] = []
  const newFolders = new Set<string>()
  const blob = (mode = "", id = ""): Blob | undefined => (Number(mode) ? { mode, id } : undefined)
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[at] ?? "").slice(1).split(" ")
    const entry = { path: fields[at + 1] ?? "", before: blob(oldMode, oldId), after: blob(newMode, newId) }
    if (oldMode !== FOLDER && newMode !== FOLDER) files.push(entry)
    else if (!entry.before) newFolders.add(entry.path)
  }
  return { files, newFolders }
}

export function isFile(blob: Blob | undefined): blob is Blob {
  return blob?.mode.startsWith("100") ?? false
}

/** The text of many objects from one process, by id. */
export async function readBlobs(git: Git, ids: string[]): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map()
  // Git's sizes count bytes and the output is decoded, so a marker that no file can hold divides it instead.
  const marker = randomUUID()
  const output = await git.output(["cat-file", `--batch=${marker}%(objectname)`], { input: `${ids.join("\n")}\n` })
  const records = output.split(marker).slice(1)
  return new Map(records.map((each) => [each.slice(0, each.indexOf("\n")), each.slice(each.indexOf("\n") + 1, -1)]))
}

/** The tree of a commit with some paths replaced. It needs no checkout and leaves the real index alone. */
export async function editTree(git: Git, commit: string, edits: Map<string, Content>): Promise<string> {
  const nothing = "0".repeat((await git.treeOf(commit)).length)
  const lines: string[] = []
  // Removals go first, since a file may take the place of a folder.
  for (const [path, content] of edits) if (!content) lines.push(`0 ${nothing}\t${path}\0`)
  for (const [path, content] of edits) {
    if (!content) continue
    const id = "id" in content ? content.id : await git.run(["hash-object", "-w", "--stdin"], { input: content.text })
    lines.push(`${content.mode} ${id}\t${path}\0`)
  }
  const folder = mkdtempSync(join(tmpdir(), "luff-index-"))
  try {
    const env = { GIT_INDEX_FILE: join(folder, "index") }
    await git.run(["read-tree", "--no-sparse-checkout", commit], { env })
    await git.run(["update-index", "--replace", "-z", "--index-info"], { env, input: lines.join("") })
    return await git.run(["write-tree"], { env })
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}
