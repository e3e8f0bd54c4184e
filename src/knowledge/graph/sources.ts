import { existsSync, readFileSync } from "node:fs"
import { dirname, join, posix } from "node:path"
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
  // In a repository, this flag would also bring in a `.gitignore` from above it, such as the home folder's.
  const ignoring = isInRepository(root) ? [] : ["--no-require-git", "--no-ignore-parent"]
  const args = ["--no-config", "--files", "--null", "--hidden", ...ignoring, ...wanted, "--type=wanted", ...unwanted]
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
  return (key) => known.getOrInsertComputed(key, compute)
}

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (folder !== dirname(folder) && isInRepository(dirname(folder)))
}
