import type { Settings } from "../config/schema.ts"
import { snapshotCheckout } from "../git/checkout.ts"
import { filesAt } from "../git/history.ts"
import { currentBranch, headCommit, type Repository, TRUNKS } from "../git/repository.ts"
import { readSecrets } from "../guard/secrets.ts"
import { PLAN_FILE } from "../plan/plan.ts"
import { UsageError } from "../system/errors.ts"
import { suggestedCommands } from "./planning.ts"
import { type Order, startRun } from "./start.ts"
import type { Run } from "./store.ts"

export interface Verification extends Omit<Order, "planFile" | "range"> {
  /** A branch or a commit. Without it, the working tree. */
  revision?: string
  base?: string
}

/** Records a run that puts work which exists already through the gate. */
export async function startVerification(repository: Repository, settings: Settings, given: Verification): Promise<Run> {
  const { git } = repository
  const head = await headCommit(repository)
  const subject = given.revision
    ? await commitNamed(repository, given.revision)
    : await workingTree(repository, head, settings)
  // On a branch of its own, the working tree stands for all of that branch.
  const isOwnBranch = !given.revision && !TRUNKS.includes((await currentBranch(repository)) ?? "")
  const candidates = isOwnBranch ? [...TRUNKS, head] : [head, ...TRUNKS]
  const base = await baseFor(repository, subject, given.base ? [await commitNamed(repository, given.base)] : candidates)
  const checks = given.checks ?? (await suggestedCommands(await filesAt(git, subject))).checks
  if (checks.length === 0) throw new UsageError('No test command was found. Give one: luff verify --check "COMMAND"')
  const subjects = await git.run([
    "log",
    "--no-show-signature",
    "--reverse",
    "--max-count=30",
    "--format=%s",
    `${base}..${subject}`,
  ])
  const run = await startRun(repository, settings, {
    ...given,
    request: given.request ?? (subjects || "The change"),
    checks,
    range: { base, subject },
  })
  await git.keep(run.ref("subject"), subject, "verify")
  return run
}

export async function commitNamed({ git }: Repository, name: string): Promise<string> {
  const commit = name.startsWith("-") ? undefined : await git.resolve(`${name}^{commit}`)
  if (commit) return commit
  throw new UsageError(`There is no branch or commit "${name}". See them with: git branch --all`)
}

/** The user's files as a commit on `head`, or `head` itself if they are the same. */
export async function workingTree(repository: Repository, head: string, settings: Settings): Promise<string> {
  const { git } = repository
  const files = await snapshotCheckout(repository, [
    PLAN_FILE,
    ...(await readSecrets(repository, settings.secrets)).files,
  ])
  return files === (await git.treeOf(head)) ? head : git.commitTree(files, head, "The uncommitted changes\n")
}

/** Where the work left the first of the candidates that does not hold all of it. */
async function baseFor({ git }: Repository, subject: string, candidates: string[]): Promise<string> {
  for (const candidate of candidates) {
    const base = await git.maybe(["merge-base", candidate, subject])
    if (base && (await git.treeOf(base)) !== (await git.treeOf(subject))) return base
  }
  throw new UsageError(
    "There is no change to verify. Name a branch, or say where the work begins: luff verify --base HEAD~1",
  )
}
