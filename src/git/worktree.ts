import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { LuffError } from "../system/errors.ts"
import { readText, removeFolder, writeAtomically } from "../system/files.ts"
import { createQueue } from "../system/queue.ts"
import { Git, type GitOptions } from "./git.ts"
import { addWorktree, removeWorktree } from "./registry.ts"
import type { Repository } from "./repository.ts"
import { literalPattern, scrub } from "./scrub.ts"
import { fillSubmodules, submodulesAt } from "./submodules.ts"

/** Made by running a project, and never part of a change, even where nobody wrote a .gitignore. */
const BY_PRODUCTS = [
  "node_modules/",
  "__pycache__/",
  ".pytest_cache/",
  ".mypy_cache/",
  ".ruff_cache/",
  ".venv/",
  "*.egg-info/",
]

const UNTRACKED = [
  "ls-files",
  "-z",
  "--others",
  "--exclude-standard",
  ...BY_PRODUCTS.map((name) => `--exclude=${name}`),
]
const EXCLUDE_FILE = "luff-exclude"

/** The user's settings may let Git overlook a changed file, leave files out, or start a daemon for each tree. */
const SETTINGS = [
  "core.trustctime=true",
  "core.checkStat=default",
  "core.ignoreStat=false",
  "core.fsmonitor=",
  "core.untrackedCache=false",
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "checkout.workers=0",
]

export class ConflictError extends LuffError {
  constructor(readonly paths: string[]) {
    super(`The changes conflict in ${paths.join(", ")}.`)
  }
}

/** Stages every change and every new file that is not excluded, and returns the tree's hash. */
export async function stageAll(git: Git, excludes: string[], options: GitOptions = {}): Promise<string> {
  await git.run(["add", "--update"], options)
  const input = await git.output([...UNTRACKED, ...excludes], options)
  await git.run(["update-index", "--add", "--replace", "-z", "--stdin"], { ...options, input })
  return git.run(["write-tree"], options)
}

/** A detached worktree that belongs to luff. */
export class Worktree {
  readonly git: Git
  /** Known once this object has made the tree: what its .git file says, and what was last checked out. */
  private made?: { pointer?: string; commit: string }

  private readonly inTurn = createQueue()

  /** A tree that is there already, or that the first `reset` makes. */
  constructor(
    private readonly repository: Repository,
    readonly path: string,
  ) {
    // If the tree's .git file is gone, Git must fail, not find a repository further up.
    this.git = new Git(path, { ...repository.git.env, GIT_CEILING_DIRECTORIES: dirname(path) }, SETTINGS)
  }

  /** A tree to be, under its real path. */
  static at(repository: Repository, path: string): Worktree {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    return new Worktree(repository, join(realpathSync(dirname(path)), basename(path)))
  }

  static async create(repository: Repository, path: string, commit: string): Promise<Worktree> {
    const tree = Worktree.at(repository, path)
    await tree.reset(commit)
    return tree
  }

  /** Leaves exactly the commit's files, with nothing beside them but the `spared` paths, which the caller answers for. */
  reset(commit: string, spared: string[] = []): Promise<void> {
    return this.inTurn(() => this.checkOut(commit, spared))
  }

  private async checkOut(commit: string, spared: string[]): Promise<void> {
    const { made } = this
    const isSound = made && made.pointer === this.pointer() && (await scrub(this.git, made.commit, commit, spared))
    if (!isSound) {
      if (made || existsSync(this.path)) await this.remove()
      await addWorktree(this.repository, this.path, commit)
      await this.git.run(["reset", "--quiet", "--hard"])
    }
    this.made = { pointer: this.pointer(), commit }
    await fillSubmodules(this.repository.git, commit, this.path)
  }

  get isMade(): boolean {
    return this.made !== undefined
  }

  /** A file of luff's in the tree's own Git folder, which no sandboxed command can write. */
  ownFile(name: string): string | undefined {
    const folder = /^gitdir: (.+)/.exec(this.made?.pointer ?? this.pointer() ?? "")?.[1]
    return folder && resolve(this.path, folder, name)
  }

  private pointer(): string | undefined {
    const file = join(this.path, ".git")
    return lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readText(file) : undefined
  }

  /** Notes what set-up left behind, so that no snapshot takes it for work. Then lays earlier work over the tree. */
  async markReady(work: string | undefined, neverCommitted: string[], wasSetUp = true): Promise<void> {
    const others = ["ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"]
    const [leftovers = [], modified = []] = wasSetUp ? await Promise.all([this.git.list(others), this.modified()]) : []
    if (work || modified.length > 0) await this.git.run(["read-tree", "--reset", "-u", work ?? "HEAD"])
    writeAtomically(this.excludeFile(), `${[...leftovers, ...neverCommitted].map(literalPattern).join("\n")}\n`)
  }

  isReady(): boolean {
    return this.pointer() !== undefined && existsSync(this.ownFile(EXCLUDE_FILE) ?? "")
  }

  /** Committed files that differ on the disk. */
  modified(): Promise<string[]> {
    return this.git.list(["diff", "--name-only", "--no-renames", "--ignore-submodules", "-z", "HEAD"])
  }

  /** Removes any symbolic link on the way to a path, so that a write there stays in the tree. */
  unlinkAlong(path: string): void {
    let place = this.path
    for (const name of path.split("/")) {
      place = join(place, name)
      const found = lstatSync(place, { throwIfNoEntry: false })
      if (!found?.isDirectory()) return void (found && rmSync(place))
    }
  }

  /** Stores the files as they are now, and returns the tree's hash. `vet` may rewrite changed files first. */
  async snapshot(vet: (files: string[]) => void): Promise<string> {
    // Git would enter a repository that a command planted in a submodule's folder, and obey its configuration.
    for (const { path } of existsSync(join(this.path, ".gitmodules")) ? await submodulesAt(this.git, "HEAD") : []) {
      this.unlinkAlong(path)
      removeFolder(join(this.path, path, ".git"))
    }
    const changed = await this.changed()
    vet(changed.map((path) => join(this.path, path)))
    // Naming the files spares two more walks through the tree. Git refuses one whose folder has become a link.
    const update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]
    const { exit } = await this.git.attempt(update, { input: changed.map((path) => `${path}\0`).join("") })
    return exit === 0 ? this.git.run(["write-tree"]) : stageAll(this.git, [`--exclude-from=${this.excludeFile()}`])
  }

  /** New and modified files that are in no snapshot yet. */
  changed(): Promise<string[]> {
    return this.git.list([...UNTRACKED, `--exclude-from=${this.excludeFile()}`, "--modified"])
  }

  private excludeFile(): string {
    const file = this.ownFile(EXCLUDE_FILE)
    if (file) return file
    throw new LuffError(`${this.path} has lost its .git file, so luff cannot store its changes.`)
  }

  /** Stages a commit's change on top of what is checked out. Throws `ConflictError`. */
  async pick(commit: string): Promise<string> {
    const picked = await this.git.attempt(["cherry-pick", "--no-commit", commit])
    if (picked.exit === 0) return this.git.run(["write-tree"])
    const paths = await this.git.list(["diff-files", "--name-only", "--diff-filter=U", "-z"])
    await this.git.run(["reset", "--quiet", "--hard"])
    throw paths.length > 0 ? new ConflictError([...new Set(paths)]) : new LuffError(picked.stderr.trim())
  }

  remove(): Promise<void> {
    this.made = undefined
    return removeWorktree(this.repository, this.path)
  }
}
