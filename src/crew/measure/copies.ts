import { constants, lstatSync, mkdirSync, readdirSync, symlinkSync } from "node:fs"
import { cp } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import type { Repository } from "../../git/repository.ts"

const DEPENDENCIES = /^(node_modules|\.?venv|vendor|\.tox|\.direnv)$/
/** Build output and data are copied up to this. A program that needs more fails, and says what it misses. */
const MAX_IGNORED_BYTES = 256 * 1024 * 1024
const LISTING = ["ls-files", "-z", "--others", "--exclude-standard"]

/**
 * Copies the checkout to `before` and `after` in `folder`, and then puts back in `before` what `tree` has. Both are
 * copies, so that neither gains by its disk. New files are in both, so that a new benchmark can run on the old code.
 */
export async function makeCopies(
  repository: Repository,
  tree: string,
  changed: string[],
  folder: string,
): Promise<{ before: string; after: string }> {
  const { git, root } = repository
  const [before, after] = [join(folder, "a"), join(folder, "b")]
  const ignored = (await git.list([...LISTING, "--ignored", "--directory"])).map((path) => path.replace(/\/$/, ""))
  const linked = ignored.filter((path) => DEPENDENCIES.test(basename(path)))
  // Git also lists a folder that holds only ignored things, beside those things.
  const innermost = ignored.filter((path, index) => !ignored[index + 1]?.startsWith(`${path}/`))
  const small = innermost.filter((path) => !linked.includes(path) && sizeOf(join(root, path)) <= MAX_IGNORED_BYTES)
  const copied = new Set([...(await git.list([...LISTING, "--cached"])), ...small])
  const options = {
    recursive: true,
    preserveTimestamps: true,
    verbatimSymlinks: true,
    mode: constants.COPYFILE_FICLONE,
  }
  const filter = (path: string): boolean => {
    const stats = lstatSync(path, { throwIfNoEntry: false })
    return Boolean(stats?.isFile() || stats?.isDirectory() || stats?.isSymbolicLink())
  }
  for (const copy of [before, after]) {
    mkdirSync(copy)
    for (const path of copied) await cp(join(root, path), join(copy, path), { ...options, filter })
    for (const path of linked.filter((each) => !copied.has(each))) {
      mkdirSync(dirname(join(copy, path)), { recursive: true })
      if (!filter(join(copy, path))) symlinkSync(join(root, path), join(copy, path))
    }
  }
  const env = { GIT_INDEX_FILE: join(folder, "index") }
  await git.run(["read-tree", tree], { env })
  const input = changed.map((path) => `${path}\0`).join("")
  await git.run(["checkout-index", "--force", `--prefix=${before}/`, "-z", "--stdin"], { env, input })
  return { before, after }
}

/** Stops counting past the limit. */
function sizeOf(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false })
  if (!stats?.isDirectory()) return stats?.size ?? 0
  let size = 0
  for (const name of readdirSync(path)) if (size <= MAX_IGNORED_BYTES) size += sizeOf(join(path, name))
  return size
}
