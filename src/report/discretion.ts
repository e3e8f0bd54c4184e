import { redactDeep, type Secrets } from "../guard/secrets.ts"
import { parsePlan } from "../plan/parse.ts"
import { type Plan, PlanError } from "../plan/plan.ts"
import { type Entry, FINAL } from "../run/events.ts"

const HIDDEN_FAILED = "A hidden check failed."

/**
 * A journal as it may be passed on: with no secret's value, and with nothing of the hidden checks but their results.
 * A page is made from this alone, so no part of it can show more.
 */
export function discreet(entries: Entry[], secrets: Secrets): Entry[] {
  const commands = entries.flatMap((entry) => (entry.type === "approved" ? entry.plan.hiddenChecks : []))
  // Each has a name of its own, or a later one's pass would stand for an earlier one's failure.
  const nameOf = (command: string): string => `hidden check ${commands.indexOf(command) + 1}`
  // The reason of such a refusal names the command and its tests, and later reasons quote it.
  const telling: string[] = []
  let isAfterHidden = false
  const told = (reason: string): string =>
    telling
      .reduce((text, each) => text.replaceAll(each, HIDDEN_FAILED), reason)
      .replace(/Hidden check `.*/s, HIDDEN_FAILED)

  const withheld = entries.map((entry): Entry => {
    if (entry.type === "evidence" || entry.type === "verdict" || entry.type === "built")
      isAfterHidden = entry.type === "evidence" && entry.evidence.kind === "hidden"
    if (entry.type === "rejected" && entry.task === FINAL && isAfterHidden) telling.push(entry.reason)
    if (entry.type === "evidence" && isAfterHidden) {
      const command = nameOf(entry.evidence.command)
      return { ...entry, evidence: { ...entry.evidence, command, output: "", touched: [], flaky: undefined } }
    }
    if (entry.type === "step" && entry.command && commands.includes(entry.command))
      return { ...entry, command: nameOf(entry.command) }
    if (entry.type === "approved") return { ...entry, text: "", plan: withoutHidden(entry.plan) }
    return "reason" in entry && entry.reason ? { ...entry, reason: told(entry.reason) } : entry
  })
  return redactDeep(withheld, secrets)
}

/** A plan that waits for approval. One that cannot be read is not shown, since its hidden parts cannot be told. */
export function discreetDraft(text: string): Plan | undefined {
  try {
    return withoutHidden(parsePlan(text))
  } catch (error) {
    if (error instanceof PlanError) return undefined
    throw error
  }
}

function withoutHidden(plan: Plan): Plan {
  return { ...plan, hiddenChecks: plan.hiddenChecks.map(() => "withheld"), hiddenFiles: [] }
}
