import { join } from "node:path"
import { currentBranch, openRepository, type Repository } from "../../git/repository.ts"
import { readSecrets } from "../../guard/secrets.ts"
import { describePublication, verifiedWork } from "../../run/publication.ts"
import { reportOn } from "../../run/report.ts"
import type { RunState } from "../../run/state.ts"
import { findRun, readRun, runFolder } from "../../run/store.ts"
import { LuffError, messageOf, UsageError } from "../../system/errors.ts"
import { writeAtomically } from "../../system/files.ts"
import { shortHash } from "../../system/text.ts"
import { ForgeApi, forgeAt } from "../../workflows/forge.ts"
import { describeOffer, type Offer, refusalOf } from "../../workflows/publish/offer.ts"
import { comment, findOpen, linkTo, open } from "../../workflows/publish/pull-request.ts"
import { scanCommits, scanText } from "../../workflows/publish/scan.ts"
import { prepareShipment, push, type Wishes } from "../../workflows/publish/shipment.ts"
import { type Errand, findRemote, withoutLogin } from "../../workflows/remote.ts"
import type { Flags, Status } from "../flags.ts"
import { print } from "../output.ts"
import { settingsFor } from "../settings.ts"
import { Terminal } from "../terminal.ts"

export interface PublishFlags extends Wishes {
  remote?: string
  draft?: boolean
  dryRun?: boolean
  notSecret?: string[]
}

export async function publish(flags: Flags & PublishFlags, name?: string): Status {
  const terminal = new Terminal(flags)
  terminal.requireUser("publish")
  if (!flags.dryRun && (flags.yes || !terminal.attended))
    throw new UsageError(
      "Publishing needs you to read and confirm it, so it takes a terminal or the TUI, and no --yes or --away. To see what would go: luff publish --dry-run",
    )
  const repository = await openRepository(process.cwd())
  const state = readRun(repository, findRun(repository, name))
  const errand = { signal: terminal.signal, mayPrompt: terminal.attended && !flags.attached }
  const offer = await prepare(repository, state, flags, errand)
  const { shipment, pullRequest, findings } = offer
  const { remote, commit, branch, base, commits } = shipment
  const facts = { run: state.run, remote: remote.name, url: withoutLogin(remote.url), commit, branch, base }

  const refusal = refusalOf(findings)
  if (refusal) throw new LuffError(refusal)
  const screen = describeOffer(offer)
  if (flags.dryRun) {
    const { title, body } = pullRequest
    print(flags, { ...facts, pushed: false, commits, findings, title, body }, () => `${screen}\n\nNothing was sent.`)
    return 0
  }
  terminal.say(`${screen}\n`)
  if (!(await terminal.confirm(`Publish this to ${withoutLogin(remote.url)}?`))) {
    print(flags, { ...facts, pushed: false }, () => "Nothing was sent.")
    return 3
  }

  // The user may have taken a while.
  if ((await findRemote(repository, undefined, remote.name))?.url !== remote.url)
    throw new LuffError(`The address of ${remote.name} has changed since you were shown it. Nothing was sent.`)
  await push(repository, shipment, errand)
  const pushed = `Pushed ${shortHash(commit)} to ${branch} on ${remote.name}.`
  const { exit, text, ...where } = await propose(offer, join(runFolder(repository, state.run), "pull-request.md"))
  print(flags, { ...facts, pushed: true, ...where }, () => `${pushed}\n${text}`)
  return exit
}

/** Finds out all that the user is to confirm. */
async function prepare(repository: Repository, state: RunState, flags: PublishFlags, errand: Errand): Promise<Offer> {
  const work = await verifiedWork(repository, state)
  const branch = work.ownBranch ?? state.from ?? (await currentBranch(repository))
  const remote = await findRemote(repository, branch, flags.remote)
  if (!remote) throw new UsageError("This repository has no remote. Add one: git remote add origin URL")
  const shipment = await prepareShipment(repository, remote, work, flags, errand)
  const { title, body } = describePublication(await reportOn(state, repository.git), shipment)
  const pullRequest = { title, body, branch: shipment.branch, base: shipment.base, draft: Boolean(flags.draft) }

  const declared = [...(await settingsFor(repository, {})).secrets, ...(state.plan?.secrets ?? [])]
  // A value is still a secret if only the commits to be pushed hold it.
  const secrets = await readSecrets(repository, declared, shipment.baseCommit)
  const findings = [
    ...(await scanCommits(repository.git, shipment.fresh, secrets)),
    ...(await scanText("the branch's name", shipment.branch, secrets)),
    ...(await scanText("the pull request's text", `${title}\n${body}`, secrets)),
  ].map((each) => (each.path && flags.notSecret?.includes(each.path) ? { ...each, isCertain: false } : each))

  const forge = forgeAt(remote.url)
  const api = forge ? await ForgeApi.open(forge, errand.signal) : `${remote.name} is on no server that luff knows.`
  const existing = shipment.tip && typeof api !== "string" ? await findOpen(api, pullRequest) : undefined
  return { run: state.run, shipment, pullRequest, findings, forge, api, existing }
}

/** Opens the pull request, or leaves the user all that they need to. */
async function propose(
  { api, forge, existing, pullRequest }: Offer,
  file: string,
): Promise<{ exit: number; text: string; pullRequest?: string; link?: string; file?: string }> {
  const byHand = (exit: number, why: string): Awaited<ReturnType<typeof propose>> => {
    writeAtomically(file, pullRequest.body)
    const link = existing?.url ?? (forge && linkTo(forge, pullRequest))
    return {
      exit,
      link,
      file,
      text: `${why}\nOpen the pull request yourself${link ? `: ${link}` : "."}\nIts text is in ${file}`,
    }
  }
  if (typeof api === "string") return byHand(0, api)
  try {
    if (existing) await comment(api, existing, pullRequest.body)
    const { url } = existing ?? (await open(api, pullRequest))
    return { exit: 0, pullRequest: url, text: `${existing ? "Added the evidence to" : "Opened"} ${url}` }
  } catch (error) {
    if (error instanceof LuffError) return byHand(1, messageOf(error))
    throw error
  }
}
