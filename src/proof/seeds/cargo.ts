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

/**
 * The compiled crates that come from a registry or from Git. Cargo knows those by version and checksum. It knows the
 * project's own crates only by the times of their files, which say nothing across commits, so they are left out.
 */
export function compiledCrates(tree: string, paths: string[]): Compiled | undefined {
  const foldersWith = (name: string): string[] =>
    paths.filter((path) => posix.basename(path) === name).map(posix.dirname)
  const vendored = foldersWith(".cargo-checksum.json")
  const roots: string[] = []
  const kept: string[] = []
  for (const folder of foldersWith("Cargo.toml")) {
    const root = pathFrom(folder, "target")
    const crates = crateFolders(tree, root, foreignCrates(join(tree, folder, "Cargo.lock")))
    if (crates.length === 0 || paths.some((path) => isUnder(path, root))) continue
    roots.push(root)
    // Cargo writes the tag only into a folder that it makes, and backup programs and `cargo clean` look for it.
    kept.push(...crates, `${root}/CACHEDIR.TAG`)
  }
  if (roots.length === 0) return undefined
  return {
    roots,
    wanted: (path) => kept.some((each) => isUnder(path, each) || isUnder(each, path)),
    reads: (path) => /(^|\/)\.cargo\//.test(path) || vendored.some((folder) => isUnder(path, folder)),
  }
}

function foreignCrates(lockfile: string): Set<string> {
  const packages = (readText(lockfile, Number.POSITIVE_INFINITY) ?? "").split("[[package]]").slice(1)
  const names = (isForeign: boolean): Set<string> =>
    new Set(
      packages.flatMap((text) => (/^source = /m.test(text) === isForeign && /^name = "(.*)"/m.exec(text)?.[1]) || []),
    )
  return names(true).difference(names(false))
}

/** Since 1.100, Cargo keeps all of a crate in `target/[PLATFORM/]PROFILE/build/CRATE`. */
function crateFolders(tree: string, target: string, crates: Set<string>): string[] {
  const inside = (folder: string): string[] => {
    const path = join(tree, folder)
    return existsSync(path) && lstatSync(path).isDirectory() ? readdirSync(path).map((name) => `${folder}/${name}`) : []
  }
  const profiles = inside(target).flatMap((folder) => [folder, ...inside(folder)])
  return profiles.flatMap((profile) => inside(`${profile}/build`)).filter((path) => crates.has(posix.basename(path)))
}
