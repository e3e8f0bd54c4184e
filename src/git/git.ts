import { without } from "../system/environment.ts"
import { hasCode, LuffError, UsageError } from "../system/errors.ts"
import { type Captured, capture } from "../system/process.ts"

export interface GitOptions {
  input?: string
  env?: NodeJS.ProcessEnv
  /** Leaves the user's hooks on. */
  hooks?: boolean
}

// Inherited from a hook or an alias, these would point every command at the wrong tree.
export const GIT_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/

const SETTINGS = [
  "core.quotePath=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "submodule.recurse=false",
  "rerere.enabled=false",
  // Many workers move and delete refs at once, and Git would give up after a second or less.
  "core.packedRefsTimeout=20000",
  "core.filesRefLockTimeout=5000",
]

/** The tree of each commit, by its hash. That is the same in every repository, for ever. */
const trees = new Map<string, string>()

export function isHash(revision: string): boolean {
  return /^([\da-f]{40}|[\da-f]{64})$/.test(revision)
}

/** Git in one directory. It takes no optional lock, so reading never rewrites the user's index. */
export class Git {
  constructor(
    readonly cwd: string,
    readonly env: NodeJS.ProcessEnv = {},
    private readonly settings: string[] = [],
  ) {}

  async attempt(args: string[], options: GitOptions = {}): Promise<Captured> {
    const env = { ...without(process.env, GIT_LOCATION), GIT_OPTIONAL_LOCKS: "0", ...this.env, ...options.env }
    const settings = [...SETTINGS, ...this.settings, ...(options.hooks ? [] : ["core.hooksPath=/dev/null"])]
    try {
      return await capture("git", ["-C", this.cwd, ...settings.flatMap((each) => ["-c", each]), ...args], {
        env,
        input: options.input,
      })
    } catch (error) {
      throw hasCode(error, "ENOENT") ? new UsageError("Git is not installed. Install it and put it on PATH.") : error
    }
  }

  /** Standard output, whole. */
  async output(args: string[], options?: GitOptions): Promise<string> {
    const { exit, stdout, stderr } = await this.attempt(args, options)
    if (exit !== 0) throw new LuffError(`git ${args[0]} failed in ${this.cwd}: ${(stderr || stdout).trim()}`)
    return stdout
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    return (await this.output(args, options)).trimEnd()
  }

  /** The answer of a query that fails when there is none. */
  async maybe(args: string[]): Promise<string | undefined> {
    const { exit, stdout } = await this.attempt(args)
    return exit === 0 ? stdout.trimEnd() : undefined
  }

  /** The entries of a command that was given `-z`. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.output(args, options)).split("\0").filter(Boolean)
  }

  /** Where Git keeps one of its own files, such as `index` or `hooks`. */
  pathOf(name: string): Promise<string> {
    return this.run(["rev-parse", "--path-format=absolute", "--git-path", name], { hooks: true })
  }

  resolve(revision: string): Promise<string | undefined> {
    return this.maybe(["rev-parse", "--quiet", "--verify", revision])
  }

  async treeOf(commit: string): Promise<string> {
    const tree = trees.get(commit) ?? (await this.run(["rev-parse", `${commit}^{tree}`]))
    if (isHash(commit)) trees.set(commit, tree)
    return tree
  }

  async commitTree(tree: string, parent: string, message: string): Promise<string> {
    const commit = await this.run(["commit-tree", "--no-gpg-sign", "-p", parent, tree], { input: message })
    if (isHash(tree)) trees.set(commit, tree)
    return commit
  }

  messageOf(commit: string): Promise<string> {
    return this.run(["log", "-1", "--no-show-signature", "--format=%B", commit])
  }

  /** Compare-and-swap. `from` is undefined for a new ref. Repeating a move that was made changes nothing. */
  async moveRef(ref: string, from: string | undefined, to: string, reason: string): Promise<void> {
    const moved = await this.attempt(["update-ref", "--create-reflog", "-m", `luff: ${reason}`, ref, to, from ?? ""])
    if (moved.exit === 0 || (await this.resolve(ref)) === to) return
    throw new LuffError(`${ref} is not where luff left it, so luff did not move it: ${moved.stderr.trim()}`)
  }

  /** Points one of luff's own refs at a commit. Its reflog keeps what it held before. */
  async keep(ref: string, commit: string, reason: string): Promise<void> {
    await this.run(["update-ref", "--create-reflog", "-m", `luff: ${reason}`, ref, commit])
  }
}
