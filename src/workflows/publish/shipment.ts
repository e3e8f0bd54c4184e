import type { Git } from "../../git/git.ts"
import type { Repository } from "../../git/repository.ts"
import { LuffError, UsageError } from "../../system/errors.ts"
import { shellQuote } from "../../system/text.ts"
import { type Errand, type Remote, remoteGit } from "../remote.ts"

/** Work that has passed the gate. */
export interface Verified {
  run: string
  commit: string
  /** What it stands on. The gate has judged only what came after. */
  since: string
  /** The user's branch that holds it, if one does. */
  ownBranch?: string
  runBranch: string
  /** The user's branch when the run began. */
  from?: string
}

export interface Commit {
  hash: string
  subject: string
  /** It is the user's, and goes along because the work stands on it. */
  isAlong: boolean
}

/** What a push would do, by what the remote holds now. */
export interface Shipment {
  remote: Remote
  commit: string
  branch: string
  /** Where the remote has that branch now. */
  tip?: string
  base: string
  baseCommit: string
  /** Those of the pull request, oldest first. */
  commits: Commit[]
  /** The hashes of those that the remote does not have. */
  fresh: string[]
}

export interface Wishes {
  branch?: string
  base?: string
}

/** A push sends the real history, and so that is what is read. */
export const AS_PUSHED = { env: { GIT_NO_REPLACE_OBJECTS: "1" } }

/** Reads the remote, and changes no ref on either side. Throws if a push would have to force. */
export async function prepareShipment(
  repository: Repository,
  remote: Remote,
  work: Verified,
  wishes: Wishes,
  errand: Errand,
): Promise<Shipment> {
  const { git } = repository
  const { commit } = work
  for (const name of [wishes.branch, wishes.base]) if (name !== undefined) await refuseBadName(git, name)
  const listing = await remoteGit(
    repository,
    ["ls-remote", "--symref", "--", remote.source, "HEAD", "refs/heads/*"],
    errand,
  )
  const heads = new Map(
    [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, hash = "", name]) => [name, hash]),
  )
  const trunk = [/^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1], "main", "master"].find((each) => heads.has(each))
  const { branch, base, baseCommit } = chooseBranches(work, wishes, heads, trunk, remote)

  // The remote may have moved on, and then all of history would look new.
  const fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"]
  if (!(await git.resolve(`${baseCommit}^{commit}`)))
    await remoteGit(repository, [...fetch, "--refmap=", "--", remote.source, `refs/heads/${base}`], errand)
  const tip = heads.get(branch)
  if (tip && (await git.attempt(["merge-base", "--is-ancestor", tip, commit], AS_PUSHED)).exit !== 0)
    throw new LuffError(
      `${remote.name} has a branch ${branch} with other commits, and luff never forces. Give another name: --branch NAME`,
    )
  if (!(await git.maybe(["merge-base", baseCommit, commit])))
    throw new LuffError(`The work shares no history with ${base} on ${remote.name}. Check --remote and --base.`)

  const beyond = async (others: string[], ...format: string[]): Promise<string[]> => {
    const input = [commit, ...others.map((hash) => `^${hash}`), ""].join("\n")
    const args = ["rev-list", "--ignore-missing", "--topo-order", "--reverse", ...format, "--stdin"]
    return (await git.run(args, { ...AS_PUSHED, input })).split("\n").filter((line) => /^[\da-f]{40}/.test(line))
  }
  const judged = new Set(await beyond([work.since]))
  const commits = (await beyond([baseCommit], "--format=%H %s")).map((line): Commit => {
    const [hash = "", ...words] = line.split(" ")
    return { hash, subject: words.join(" "), isAlong: !judged.has(hash) }
  })
  if (commits.length === 0) throw new LuffError(`${base} on ${remote.name} has the work of run ${work.run} already.`)
  return { remote, commit, branch, tip, base, baseCommit, commits, fresh: await beyond([...heads.values()]) }
}

function chooseBranches(
  { ownBranch, runBranch, from }: Verified,
  wishes: Wishes,
  heads: Map<string | undefined, string>,
  trunk: string | undefined,
  { name }: Remote,
): Pick<Shipment, "branch" | "base" | "baseCommit"> {
  const mayTakeOwn = ownBranch !== undefined && ![trunk, wishes.base, "main", "master"].includes(ownBranch)
  const branch = wishes.branch ?? (mayTakeOwn ? ownBranch : runBranch)
  const base = wishes.base ?? (!ownBranch && from !== branch && heads.has(from) ? from : trunk)
  const baseCommit = heads.get(base)
  if (heads.size === 0)
    throw new UsageError(`${name} is empty. Push your main branch first: git push ${shellQuote(name)} BRANCH`)
  if (base === undefined || baseCommit === undefined)
    throw new UsageError(
      `${name} has no ${base ? `branch ${base}` : "main branch"}. Say what to merge into: --base NAME`,
    )
  if (branch === base || branch === trunk)
    throw new UsageError(`luff opens a pull request, and does not push to ${branch}. Give another --branch.`)
  return { branch, base, baseCommit }
}

async function refuseBadName(git: Git, name: string): Promise<void> {
  if (/^(-|refs\/|HEAD$)/.test(name) || (await git.maybe(["check-ref-format", `refs/heads/${name}`])) === undefined)
    throw new UsageError(`"${name}" cannot be the name of a branch. Give one such as fix/slugs.`)
}

/** Sends the one commit to the one branch. Without a plus sign Git refuses all but a fast-forward. */
export async function push(
  repository: Repository,
  { remote, commit, branch }: Shipment,
  errand: Errand,
): Promise<void> {
  const alone = ["--no-follow-tags", "--recurse-submodules=no"]
  await remoteGit(repository, ["push", ...alone, "--", remote.name, `${commit}:refs/heads/${branch}`], errand)
}
