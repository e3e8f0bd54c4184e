import { headline, indent, listSome, plural, shortHash } from "../../system/text.ts"
import type { Forge, ForgeApi } from "../forge.ts"
import { withoutLogin } from "../remote.ts"
import type { Opened, PullRequest } from "./pull-request.ts"
import type { Finding } from "./scan.ts"
import type { Commit, Shipment } from "./shipment.ts"

/** What goes where, if the user says yes. */
export interface Offer {
  run: string
  shipment: Shipment
  pullRequest: PullRequest
  findings: Finding[]
  forge?: Forge
  /** Or why luff cannot open the pull request itself. */
  api: ForgeApi | string
  existing?: Opened
}

const LISTED = 30

const listed = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [`${title}\n${indent(listSome(lines, LISTED, "\n"))}`] : []
const findingLine = ({ place, kind }: Finding): string => `${place}: ${kind}`

/** The text comes first, so that what matters most stands next to the question. */
export function describeOffer({ run, shipment, pullRequest, findings, api, existing }: Offer): string {
  const { remote, commit, branch, base, tip, commits, fresh } = shipment
  const commitLines = (wanted: (commit: Commit) => boolean): string[] =>
    commits
      .filter(wanted)
      .map(
        ({ hash, subject }) =>
          `${shortHash(hash)} ${headline(subject)}${fresh.includes(hash) ? "" : " (pushed before)"}`,
      )
  const state = tip === commit ? "which has it already" : tip ? "which exists and moves forward" : "a new branch"
  const proposal =
    typeof api === "string"
      ? `You then open the pull request into ${base} yourself: ${api}`
      : existing
        ? `Add the text above as a comment to ${existing.url}`
        : `Open a ${pullRequest.draft ? "draft " : ""}pull request into ${base} of ${api.forge.page}, with the text above`
  return [
    indent(`${pullRequest.title}\n\n${pullRequest.body.trimEnd()}`),
    ...listed(
      `Verified by run ${run}:`,
      commitLines(({ isAlong }) => !isAlong),
    ),
    ...listed(
      "Earlier commits that GO ALONG, and that the run did not audit:",
      commitLines(({ isAlong }) => isAlong),
    ),
    ...listed("These MAY BE SECRETS. Look at them first:", findings.map(findingLine)),
    ...(findings.length === 0 ? [`No secret was found in the text, or in ${plural(fresh.length, "new commit")}.`] : []),
    `Push ${shortHash(commit)} to ${branch}, ${state}, on ${remote.name} (${withoutLogin(remote.url)})\n${proposal}`,
  ].join("\n\n")
}

/** Why nothing may be sent. */
export function refusalOf(findings: Finding[]): string | undefined {
  const certain = findings.filter(({ isCertain }) => isCertain)
  if (certain.length === 0) return undefined
  return [
    ...listed("Nothing was sent, because it would give away secrets:", certain.map(findingLine)),
    "Take them out of those commits, since a later commit that removes them is not enough. Then: luff verify && luff publish",
    ...(certain.some(({ path }) => path)
      ? ["If a file holds only made-up values: luff publish --not-secret PATH"]
      : []),
  ].join("\n")
}
