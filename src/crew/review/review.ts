import { clip, headline, indent, plural } from "../../system/text.ts"
import type { Outcome } from "../protocol.ts"
import { type Claim, checkClaim, type Finding, type Project, type Ran, withoutFalsePlaces } from "./findings.ts"

/** A small model may never get a place right, and its other findings are still worth having. */
const MAX_RETURNS = 2

/** What one reviewer has run and found. */
export class Review {
  readonly ran: Ran[] = []
  findings: Finding[] = []
  /** Claims whose place does not exist. */
  dropped = 0
  /** Undefined until it has reported. */
  summary?: string
  private returns = 0

  constructor(private readonly project: Project) {}

  /** Throws what the model is to correct. What was right is kept either way. */
  take(claims: Claim[], summary: string, needsPlace: boolean): void {
    const checked = claims.map((claim) => checkClaim(this.project, claim, this.ran, needsPlace))
    const faults = checked.filter((each) => typeof each === "string")
    const found = checked
      .filter((each) => typeof each !== "string")
      .map((each) => ({ ...each, problem: this.told(each.problem) }))
    const keyOf = ({ path, line, problem }: Finding): string => (path ? `${path}:${line}` : problem)
    this.findings = [...this.findings.filter((old) => !found.map(keyOf).includes(keyOf(old))), ...found]
    this.dropped = faults.length
    this.summary = this.told(summary)
    if (faults.length > 0 && ++this.returns <= MAX_RETURNS)
      throw new Error([...faults, "Call again with these corrected or left out. The others are kept."].join("\n"))
  }

  told(prose: string): string {
    return withoutFalsePlaces(this.project, prose.trim())
  }
}

/** One report for the parts of a review. `words` is what a reviewer said that never reported. */
export function renderReviews(reviews: Review[], words = ""): Outcome {
  const findings = reviews.flatMap((review) => review.findings)
  const verified = findings.filter(({ evidence }) => evidence)
  const suspected = findings.filter(({ evidence }) => !evidence)
  const dropped = reviews.reduce((sum, review) => sum + review.dropped, 0)
  const complete = reviews.every(({ summary }) => summary !== undefined)
  const summary = reviews.flatMap((review) => review.summary || []).join("\n")
  const said = reviews[0]?.told(words)
  const parts = [
    section("Verified (luff saw the command print this)", verified, 0),
    section("Suspected (nothing that ran shows it)", suspected, verified.length),
    complete && findings.length + dropped === 0 && "No findings.",
    dropped > 0 && `Left out: ${plural(dropped, "finding")} whose file or line does not exist.`,
    summary,
    !complete && `The model did not report its findings.${said ? ` Its words, unchecked:\n${indent(said)}` : ""}`,
  ]
  return {
    text: parts.filter(Boolean).join("\n\n"),
    exit: complete ? 0 : 1,
    data: { verified, suspected, dropped, summary, complete },
  }
}

function section(title: string, findings: Finding[], before: number): string {
  const items = findings.map(({ problem, path, line, code, evidence, doubt }, index) => {
    const details = [
      code && `| ${headline(code, 160)}`,
      evidence && `$ ${clip(evidence.command.trim(), 600)}\n${clip(evidence.output, 400)}`,
      doubt && `Not verified: ${doubt}.`,
    ]
    // On one line, so that a problem's text cannot pass for a heading or for evidence.
    const head = `${before + index + 1}. ${path ? `${path}:${line}  ` : ""}${problem.replace(/\s+/g, " ")}`
    return [head, ...details.flatMap((detail) => (detail ? indent(detail, "   ") : []))].join("\n")
  })
  return items.length > 0 ? [`${title}:`, ...items].join("\n") : ""
}
