import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs"
import { dirname, join } from "node:path"
import { setImmediate as breathe } from "node:timers/promises"
import { LuffError } from "../../system/errors.ts"
import { removeFolder } from "../../system/files.ts"
import { capture } from "../../system/process.ts"

type Entry = { path: string; mode: number } & (
  | { kind: "folder"; names: Set<string> }
  | { kind: "link"; target: string }
  | { kind: "file"; modified: number; namesTree?: boolean }
)

/** Where files are, and the name of the worktree that they serve. */
export interface Site {
  folder: string
  tree: string
}

/** The calls are synchronous, which is several times quicker, so other work gets a turn after this many. */
const BATCH = 256

/** macOS ends a program whose signed bytes were changed. */
const MACH_O = /^(cffaedfe|cafebabe)/

/**
 * A private copy of some folders of a worktree, and the means to make them the same in any other. Nothing is ever
 * linked. Where a file or link names the first tree, as a shebang or an editable install does, it names its own.
 */
export class Mirror {
  /** For each site, the inode and change time of each file as it was put there. No command can set a change time. */
  private readonly stamps = new Map<string, Float64Array>()

  private constructor(
    private readonly store: Site,
    readonly roots: string[],
    private readonly entries: Entry[],
  ) {}

  /** Copies the `roots` of a site, as far as they are `wanted`, to the folder `store`. */
  static async of(site: Site, roots: string[], store: string, wanted = (_path: string) => true): Promise<Mirror> {
    const entries: Entry[] = []
    const stamps: number[] = []
    const visit = async (path: string): Promise<void> => {
      const [from, to] = [join(site.folder, path), join(store, path)]
      const stats = lstatSync(from)
      const { mode } = stats
      if (entries.length % BATCH === 0) await breathe()
      // A hard link may lead into a package manager's store, so the first tree gets a copy of that too.
      stamps.push(stats.nlink > 1 ? 0 : stats.ino, stats.ctimeMs)
      if (stats.isDirectory()) {
        const children = readdirSync(from, { withFileTypes: true })
        const plain = children.filter((each) => each.isFile() || each.isDirectory() || each.isSymbolicLink())
        const names = new Set(plain.map(({ name }) => name).filter((name) => wanted(join(path, name))))
        entries.push({ kind: "folder", path, mode: mode | 0o700, names })
        mkdirSync(to)
        for (const name of names) await visit(join(path, name))
      } else if (stats.isSymbolicLink()) {
        entries.push({ kind: "link", path, mode, target: readlinkSync(from) })
      } else {
        entries.push({ kind: "file", path, mode, modified: stats.mtimeMs / 1000 })
        copyFileSync(from, to, constants.COPYFILE_FICLONE)
      }
    }
    mkdirSync(store, { recursive: true, mode: 0o700 })
    for (const root of roots) {
      mkdirSync(dirname(join(store, root)), { recursive: true })
      await visit(root)
    }
    const naming = await filesWith(site.tree, store)
    for (const entry of entries) if (entry.kind === "file" && naming.has(`./${entry.path}`)) entry.namesTree = true
    const mirror = new Mirror({ folder: store, tree: site.tree }, roots, entries)
    mirror.stamps.set(site.folder, Float64Array.from(stamps))
    return mirror
  }

  /** Makes the roots at a site what they were, writing only what was changed, added or removed since. */
  async restore(site: Site): Promise<void> {
    const stamps = this.stamps.get(site.folder) ?? new Float64Array(this.entries.length * 2)
    this.stamps.set(site.folder, stamps)
    for (const [index, entry] of this.entries.entries()) {
      if (index % BATCH === 0) await breathe()
      const path = join(site.folder, entry.path)
      const found = lstatSync(path, { throwIfNoEntry: false })
      if (entry.kind === "folder") {
        restoreFolder(path, found, entry.mode, entry.names)
        continue
      }
      // A file system that counts whole seconds could hide a quick change.
      const isIntact = found?.ino === stamps[index * 2] && found?.ctimeMs === stamps[index * 2 + 1]
      if (found && isIntact && found.ctimeMs % 1000 !== 0) continue
      if (found) (found.isDirectory() ? removeFolder : unlinkSync)(path)
      if (entry.kind === "link") symlinkSync(entry.target.replaceAll(this.store.tree, site.tree), path)
      else this.copy(entry, path, site.tree)
      const { ino, ctimeMs } = lstatSync(path)
      stamps.set([ino, ctimeMs], index * 2)
    }
  }

  private copy(entry: Entry & { kind: "file" }, to: string, tree: string): void {
    const from = join(this.store.folder, entry.path)
    if (entry.namesTree) {
      const bytes = readFileSync(from)
      const name = this.store.tree
      if (!MACH_O.test(bytes.toString("hex", 0, 4)))
        for (let at = bytes.indexOf(name); at >= 0; at = bytes.indexOf(name, at + name.length)) bytes.write(tree, at)
      writeFileSync(to, bytes, { mode: entry.mode })
    } else {
      copyFileSync(from, to, constants.COPYFILE_FICLONE)
    }
    // Python and Cargo compare these times.
    utimesSync(to, entry.modified, entry.modified)
  }
}

function restoreFolder(path: string, found: Stats | undefined, mode: number, names: Set<string>): void {
  if (!found?.isDirectory()) {
    if (found) unlinkSync(path)
    return void mkdirSync(path, { recursive: true, mode })
  }
  if (found.mode !== mode) chmodSync(path, mode)
  const strays = readdirSync(path).filter((name) => !names.has(name))
  // A name that is not UTF-8 cannot be spelled here, so its whole folder is made again.
  if (strays.some((name) => name.includes("\uFFFD"))) {
    removeFolder(path)
    mkdirSync(path, { mode })
  } else for (const name of strays) removeFolder(join(path, name))
}

async function filesWith(text: string, folder: string): Promise<Set<string>> {
  const env = { PATH: process.env.PATH, LC_ALL: "C" }
  const { exit, stdout, stderr } = await capture("grep", ["-rlF", "--null", text, "."], { cwd: folder, env })
  if (exit > 1) throw new LuffError(`grep failed in ${folder}: ${stderr.trim()}`)
  return new Set(stdout.split("\0"))
}
