import { listSome, plural } from "../../system/text.ts"
import { oneLine } from "../../web/text/markdown.ts"

export type Action =
  | { action: "open"; path: string }
  | { action: "click"; target: string }
  | { action: "type"; target: string; text: string; enter?: boolean | null }
  | { action: "expect"; text: string; absent?: boolean | null }
  | { action: "screenshot" }
  /** Sent by luff. A test that was cut short has not passed. */
  | { action: "end"; cutShort?: string }

/** The app that the user named. */
export interface App {
  /** A URL, or the path of an HTML file or of a folder. */
  source: string
  /** The other servers that the user named, such as its API. */
  others: string[]
  /** A shell command that starts it. */
  start?: string
}

export type Step = Action & {
  error?: string
  /** The element was there, but covered or disabled. */
  isObstacle?: boolean
  screenshot?: string
}

export interface UiRecord {
  version: 1
  app: string
  /** Where this record and its screenshots are kept. */
  folder: string
  steps: Step[]
  /** Uncaught exceptions, answers of 500 and over, and requests with no answer. Each fails the test. */
  faults: string[]
  consoleErrors: string[]
  blocked: string[]
}

/** What the browser's process answers to its start and to each action. */
export type Reply = { view: string; record: UiRecord } | { error: string }

export type UiVerdict = "passed" | "failed" | "unproved"

/**
 * A slip in naming an element is forgiven if a try of the same kind follows and works. An element that could not be
 * used must itself work later. An expectation is never forgiven.
 */
export function failuresIn({ steps }: Pick<UiRecord, "steps">): Step[] {
  const targetOf = (step: Step): string => `${step.action} ${"target" in step ? step.target.toLowerCase() : ""}`
  return steps.filter((step, index) => {
    if (!step.error) return false
    const later = steps.slice(index + 1)
    if (step.action === "expect") return true
    if (step.isObstacle) return !later.some((each) => !each.error && targetOf(each) === targetOf(step))
    return later.find((each) => each.action !== step.action || !each.error)?.action !== step.action
  })
}

/** A test that was stopped has no end, and has not passed. */
export function verdictOn(record: Pick<UiRecord, "steps" | "faults">): UiVerdict {
  if (record.faults.length > 0 || failuresIn(record).length > 0 || record.steps.at(-1)?.action !== "end")
    return "failed"
  return record.steps.some(({ action }) => action === "expect") ? "passed" : "unproved"
}

export function describeRecord(record: UiRecord): string {
  const failures = failuresIn(record)
  const expectations = record.steps.filter(({ action }) => action === "expect")
  const met = expectations.filter(({ error }) => !error).length
  const lines = record.steps.map((step) => {
    const state = failures.includes(step) ? "FAILED" : step.error ? "missed" : "ok"
    const notes = [step.error && `: ${step.error}`, step.screenshot && ` (${step.screenshot})`]
    return `  ${state.padEnd(6)}  ${describeAction(step)}${notes.filter(Boolean).join("")}`
  })
  const listed = (heading: string, items: string[]): string[] =>
    items.length > 0 ? [`${heading}:\n  ${listSome(items, 5, "\n  ")}`] : []
  const tally =
    expectations.length > 0 ? `${met} of ${plural(expectations.length, "expectation")} met` : "nothing was expected"
  return [
    `UI test ${verdictOn(record)}: ${tally} on ${record.app}`,
    ...lines,
    ...listed("Faults of the app", record.faults),
    ...listed("Console errors", record.consoleErrors),
    ...listed("Blocked, since you did not name them", record.blocked),
    `Record and screenshots: ${record.folder}`,
  ].join("\n")
}

function describeAction(step: Action): string {
  const quoted = (text: string): string => `"${oneLine(text, 80)}"`
  if (step.action === "open") return `open ${oneLine(step.path, 80)}`
  if (step.action === "click") return `click ${quoted(step.target)}`
  if (step.action === "type")
    return `type ${quoted(step.text)} into ${quoted(step.target)}${step.enter ? ", then Enter" : ""}`
  return step.action === "expect" ? `expect ${step.absent ? "no " : ""}${quoted(step.text)}` : step.action
}
