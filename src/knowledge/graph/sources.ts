import { readFileSync } from "node:fs"
import { join, posix } from "node:path"
import { ripgrepFolder } from "../../hosts/opencode/binaries.ts"
import { LuffError } from "../../system/errors.ts"
import { capture } from "../../system/process.ts"
import type { Sources } from "./language.ts"

const MANIFESTS = ["package.json", "tsconfig.json", "jsconfig.json", "go.mod", "Cargo.toml"]
const NOT_THE_PROJECTS = [".git", "node_modules", ".venv", "__pycache__", "site-packages", "*.min.js"]

/** Lists with ripgrep, which obeys `.gitignore` and, unlike Git, runs nothing that a repository's settings name. */
export async function findSources(root: string, endings: string[]): Promise<Sources> {
  const wanted = [`*.{${endings.join(",")}}`, ...MANIFESTS].map((glob) => `--type-add=wanted:${glob}`)
  const unwanted = NOT_THE_PROJECTS.map((glob) => `--glob=!${glob}`)
  const args = [
    "--no-config",
    "--files",
    "--null",
    "--hidden",
    "--no-require-git",
    ...wanted,
    "--type=wanted",
    ...unwanted,
  ]
  const { exit, stdout, stderr } = await capture(join(ripgrepFolder(), "rg"), args, { cwd: root })
  if (exit > 1 && !stdout) throw new LuffError(`The files in ${root} could not be listed: ${stderr.trim()}`)
  const files = new Set(stdout.split("\0").filter(Boolean).sort())
  return { root, files, read: (file) => new TextDecoder().decode(readFileSync(join(root, file))) }
}

/** The closest file of one of these names in the folders around a file. */
export function nearest(files: ReadonlySet<string>, from: string, ...names: string[]): string | undefined {
  const folder = posix.dirname(from)
  const found = names.map((name) => posix.join(folder, name)).find((path) => files.has(path))
  return found ?? (folder === "." ? undefined : nearest(files, folder, ...names))
}

export function memoized<Value>(compute: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>()
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key))
    return known.get(key) as Value
  }
}

export function grouped<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return groups
}
