import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Settings } from "../config/schema.ts"
import { repositoryMounts } from "../guard/sandbox/git.ts"
import { writeLauncher } from "../guard/sandbox/launcher.ts"
import { privatePaths, systemMounts } from "../guard/sandbox/machine.ts"
import { hide, type Mount, show } from "../guard/sandbox/mounts.ts"
import { Spaces } from "../guard/sandbox/space.ts"
import { findToolchains } from "../guard/sandbox/toolchains.ts"

const HOME = "/luff/home"

export interface Project {
  root: string
  commonDir?: string
  /** From the root. */
  secretFiles: string[]
}

/**
 * Writes, into `folder`, a shell in which the project can be read and run but not changed. Like a worker's, it has no
 * network and no sight of the user's home. Only its own /tmp and home can be written.
 */
export async function writeReadOnlyShell(
  folder: string,
  { root, commonDir, secretFiles }: Project,
  { sandboxPaths, sandboxVariables }: Settings,
): Promise<string> {
  const emptyFile = join(folder, "empty")
  writeFileSync(emptyFile, "")
  const closed = privatePaths(root, commonDir ?? root, folder)
  const toolchains = findToolchains(closed)
  const space = new Spaces(join(folder, "spaces"), toolchains.links).of(root)
  const isLinked = commonDir && commonDir !== join(root, ".git")
  const mounts: Mount[] = [
    ...[...toolchains.mounts, ...systemMounts(), ...sandboxPaths.flatMap((path) => show(path))],
    ...closed.flatMap(hide),
    ...show(root),
    ...secretFiles.flatMap((file) => hide(join(root, file))),
    ...(commonDir ? await historyMounts(commonDir, folder, isLinked ? "worktrees" : "index") : []),
    { kind: "write", path: HOME, source: space.home },
  ]
  const variables = { HOME, TMPDIR: "/tmp", GIT_OPTIONAL_LOCKS: "0", GIT_PAGER: "cat" }
  const rules = { registries: false, network: false, pass: sandboxVariables }
  return writeLauncher(folder, undefined, {
    mounts,
    emptyFile,
    temp: space.temp,
    variables,
    rules,
    start: [],
    limits: [],
  })
}

/** `own` is where the checkout's index is, which `git status` and `git diff` need. */
async function historyMounts(commonDir: string, folder: string, own: string): Promise<Mount[]> {
  const path = join(commonDir, own)
  return [...(await repositoryMounts(commonDir, folder)), ...(existsSync(path) ? show(path) : [])]
}
