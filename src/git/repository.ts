import { UsageError } from "../system/errors.ts"
import { Git } from "./git.ts"

export interface Repository {
  /** The user's checkout. */
  root: string
  /** The Git directory that all worktrees share. */
  commonDir: string
  git: Git
}

/** Where a branch of work usually starts. */
export const TRUNKS = ["origin/HEAD", "main", "master"]

export async function findRepository(cwd: string): Promise<Repository | undefined> {
  const query = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"]
  const { exit, stdout, stderr } = await new Git(cwd).attempt(query, { env: { LC_ALL: "C" } })
  if (exit !== 0 && /not a git repository/.test(stderr)) return undefined
  const [root, commonDir] = stdout.split("\n")
  if (exit !== 0 || !root || !commonDir) throw new UsageError(`Run luff in a Git checkout. Git says: ${stderr.trim()}`)
  if (root.startsWith("--")) throw new UsageError("luff needs Git 2.31 or newer. Upgrade Git.")
  return { root, commonDir, git: new Git(root) }
}

export async function openRepository(cwd: string): Promise<Repository> {
  const repository = await findRepository(cwd)
  if (repository) return repository
  throw new UsageError(
    `${cwd} is not in a Git repository. Go to one, or make one: git init && git add -A && git commit -m "Start"`,
  )
}

export async function headCommit({ git }: Repository): Promise<string> {
  const head = await git.resolve("HEAD^{commit}")
  if (head) return head
  throw new UsageError(
    'This branch has no commits, and a run starts from one. Make the first: git add -A && git commit --allow-empty -m "Start"',
  )
}

/** Undefined on a detached HEAD. */
export async function currentBranch({ git }: Repository): Promise<string | undefined> {
  return (await git.maybe(["symbolic-ref", "--quiet", "HEAD"]))?.replace("refs/heads/", "")
}

export async function uncommittedPaths({ git }: Repository): Promise<string[]> {
  const entries = await git.list(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"])
  return entries.map((entry) => entry.slice(3))
}

export async function isTracked({ git }: Repository, path: string): Promise<boolean> {
  return (await git.list(["ls-files", "-z", "--", `:(literal,icase)${path}`])).length > 0
}

export async function hasIdentity({ git }: Repository): Promise<boolean> {
  return (await git.maybe(["-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"])) !== undefined
}

/** The repository as a committer: the user where Git knows them, else luff. */
export async function withIdentity(repository: Repository): Promise<Repository> {
  if (await hasIdentity(repository)) return repository
  const [name, email] = ["luff", "luff@localhost"]
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email }
  return { ...repository, git: new Git(repository.root, env) }
}

/** Deletes a branch that is still at `commit` and is checked out nowhere. Says whether it is gone. */
export async function deleteBranch({ git }: Repository, branch: string, commit: string): Promise<boolean> {
  const ref = `refs/heads/${branch}`
  const inUse = (await git.run(["worktree", "list", "--porcelain"])).split("\n").includes(`branch ${ref}`)
  if (!inUse) await git.attempt(["update-ref", "-d", ref, commit])
  return (await git.resolve(ref)) === undefined
}
