import type { Repository } from "../git/repository.ts"
import { describeVerdict } from "../proof/verdict.ts"
import { LuffError } from "../system/errors.ts"
import { clip, fenced, headline, indent, listSome, printable, shortHash } from "../system/text.ts"
import type { Shipment, Verified } from "../workflows/publish/shipment.ts"
import { beganOnEdits } from "./abandon.ts"
import type { Report, TaskReport } from "./report.ts"
import type { RunState } from "./state.ts"

/** GitHub takes 65,536 characters. */
const MAX_EVIDENCE_CHARS = 40_000
const MAX_REQUEST_CHARS = 4000

/** The commit that a run has proved. Throws unless there is one that may be published. */
export async function verifiedWork({ git }: Repository, state: RunState): Promise<Verified> {
  const { run, from, subject, applying } = state
  const refuse = (reason: string): LuffError => new LuffError(`Run ${run} ${reason}`)
  const verifyAgain = "Commit the work, then: luff verify && luff publish"
  const isWhole = [...state.tasks.values()].every((task) => task.state === "verified")
  if (state.state !== "verified" && !(state.state === "applied" && isWhole))
    throw refuse(
      `is ${state.state}${state.state === "applied" ? " with unfinished or unproved tasks" : ""}, and only verified work is published. To find another run: luff status --all`,
    )
  if (state.head === state.base) throw refuse("changed nothing. To find another run: luff status --all")
  if (beganOnEdits(state)) throw refuse(`worked on uncommitted edits. ${verifyAgain}`)

  // Applying either keeps the proved files, or runs every check again on the new commit.
  const applied = state.state === "applied" ? applying : undefined
  const work = { run, commit: applied?.to ?? state.head, since: applied?.from ?? state.base, runBranch: state.branch }
  if (!subject && !applied) return { ...work, from }
  const branchesThat = async (relation: string): Promise<string[]> =>
    (await git.run(["for-each-ref", "--format=%(refname:lstrip=2)", `--${relation}=${work.commit}`, "refs/heads"]))
      .split("\n")
      .filter(Boolean)
  const [holding, atTip] = await Promise.all([branchesThat("contains"), branchesThat("points-at")])
  if (holding.length === 0)
    throw refuse(`verified ${shortHash(work.commit)}, which is uncommitted work or on no branch now. ${verifyAgain}`)
  return { ...work, ownBranch: holding.find((name) => name === from) ?? atTip[0] ?? holding[0] }
}

/** The pull request's text. Whatever a model wrote stays in a code block, where it mentions and closes nothing. */
export function describePublication(report: Report, { commit, commits }: Shipment): { title: string; body: string } {
  const block = (text: string, most: number): string => fenced(clip(printable(text), most), "text")
  const section = (title: string, lines: string[], most = MAX_REQUEST_CHARS): string[] =>
    lines.length > 0 ? [`### ${title}`, block(lines.join("\n"), most)] : []
  const { tasks, repairs, final, outcomes, assumptions, warnings, request } = report
  const evidence = [
    ...tasks.flatMap((task) => taskLines(task, `${task.id}. ${task.title}`)),
    ...repairs.flatMap((task) => taskLines(task, task.title)),
    ...(final ? taskLines(final, "The whole result") : []),
  ]
  const along = commits.filter(({ isAlong }) => isAlong).map(({ hash, subject }) => `${shortHash(hash)} ${subject}`)
  const again =
    commit === report.head
      ? ""
      : ` It was then applied as ${commit}, whose files are the same or passed every check again.`
  const body = [
    `luff verified ${report.head}: it ran the checks below on a clean checkout, and a model audited the diff.${again}`,
    ...section("Request", [request]),
    ...section("Evidence", evidence, MAX_EVIDENCE_CHARS),
    ...section(
      "Outcomes",
      outcomes.map(({ text, shownBy }) => `- ${text} (shown by: ${shownBy.join("; ") || "no check"})`),
    ),
    ...section(
      "Assumptions and warnings",
      [...assumptions, ...warnings].map((each) => `- ${each}`),
    ),
    ...section("Earlier commits, which were not audited", along.length > 0 ? [listSome(along, 30, "\n")] : []),
  ]
  return { title: headline(printable(report.title), 120), body: `${body.join("\n\n")}\n` }
}

function taskLines({ checks, notes, verdict }: TaskReport, name: string): string[] {
  const details = [
    // To name it would give it away to the next model that reads the project's pull requests.
    ...checks.map(({ hidden, sentence }) => (hidden ? "A hidden check passes" : sentence)),
    ...notes,
    ...(verdict ? [`Audit: ${describeVerdict(verdict)}`, ...verdict.findings.map((finding) => `- ${finding}`)] : []),
  ]
  return [name, ...details.map((line) => indent(line, "   "))]
}
