import { existsSync, lstatSync, readdirSync } from "node:fs"
import { join, posix } from "node:path"
import { readText } from "../../system/files.ts"
import { isUnder, pathFrom } from "./install.ts"

/** What can be kept of a worktree after Cargo has built in it. */
export interface Compiled {
  roots: string[]
  wanted(path: string): boolean
  /** Whether a change to this path may make it stale without Cargo's noticing. */
  reads(path: string): boolean
}

/** `target`, a platform's folder if there is one, a profile, and one of the three folders that hold units. */
const UNITS = /^(?:[^/]+\/){1,2}(?:\.fingerprint|build|deps)\/([^/]+)/
const UNIT = /^(.*)-([\da-f]{16})(?:\.|$)/

/**
 * The compiled crates that come from a registry or from Git. Cargo knows those by version and checksum. It knows the
 * project's own crates only by the times of their files, which say nothing across commits, so they are left out.
 */
export function compiledCrates(tree: string, paths: string[]): Compiled | undefined {
  const foldersWith = (name: string): string[] =>
    paths.filter((path) => posix.basename(path) === name).map(posix.dirname)
  const vendored = foldersWith(".cargo-checksum.json")
  const kept = new Map<string, Set<string>>()
  for (const folder of foldersWith("Cargo.toml")) {
    const root = pathFrom(folder, "target")
    if (!isFolder(join(tree, root))) continue
    if (paths.some((path) => isUnder(path, root))) continue
    const parts = foreignParts(join(tree, root), foreignCrates(join(tree, folder, "Cargo.lock")))
    if (parts.size > 0) kept.set(root, parts)
  }
  const roots = [...kept.keys()]
  if (roots.length === 0) return undefined
  return {
    roots,
    wanted: (path) =>
      [...kept].some(([root, parts]) => {
        const inside = path.slice(root.length + 1)
        return isUnder(path, root) && parts.has(UNITS.exec(inside)?.[0] ?? inside)
      }),
    reads: (path) => /(^|\/)\.cargo\//.test(path) || vendored.some((folder) => isUnder(path, folder)),
  }
}

function isFolder(path: string): boolean {
  return existsSync(path) && lstatSync(path).isDirectory()
}

function foreignCrates(lockfile: string): Set<string> {
  const packages = (readText(lockfile, Number.POSITIVE_INFINITY) ?? "").split("[[package]]").slice(1)
  const names = (isForeign: boolean): string[] =>
    packages.flatMap((text) => (/^source = /m.test(text) === isForeign && /^name = "(.*)"/m.exec(text)?.[1]) || [])
  const own = names(false)
  return new Set(names(true).filter((name) => !own.includes(name)))
}

/** The paths in `target` of those crates' units, and of the folders on the way to them. */
function foreignParts(target: string, crates: Set<string>): Set<string> {
  const inside = (folder: string): string[] =>
    isFolder(join(target, folder)) ? readdirSync(join(target, folder)).map((name) => posix.join(folder, name)) : []
  const unitOf = (path: string): string[] => UNIT.exec(posix.basename(path))?.slice(1) ?? []
  const parts = new Set<string>()
  for (const profile of inside(".").flatMap((folder) => [folder, ...inside(folder)])) {
    const fingerprints = inside(`${profile}/.fingerprint`).map(unitOf)
    const hashes = new Set(fingerprints.flatMap(([name = "", hash]) => (crates.has(name) && hash) || []))
    for (const unit of [".fingerprint", "build", "deps"].flatMap((name) => inside(`${profile}/${name}`))) {
      if (!hashes.has(unitOf(unit)[1] ?? "")) continue
      for (let path = unit; path !== "."; path = posix.dirname(path)) parts.add(path)
    }
  }
  // Cargo writes this only into a folder that it makes, and backup programs and `cargo clean` look for it.
  return parts.size > 0 && existsSync(join(target, "CACHEDIR.TAG")) ? parts.add("CACHEDIR.TAG") : parts
}
