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

export type Step = Action & { error?: string; screenshot?: string }

export interface UiRecord {
  version: 1
  app: string
  /** Where this record and its screenshots are kept. */
  folder: string
  steps: Step[]
  /** Uncaught exceptions, and answers of 500 and over. Each fails the test. */
  faults: string[]
  consoleErrors: string[]
  blocked: string[]
}

/** What the browser's process answers to its start and to each action. */
export type Reply = { view: string; record: UiRecord } | { error: string }

export type UiVerdict = "passed" | "failed" | "unproved"

/** A slip in naming an element is forgiven if a try of the same kind follows and works. An expectation never is. */
export function failuresIn({ steps }: Pick<UiRecord, "steps">): Step[] {
  return steps.filter((step, index) => {
    if (!step.error) return false
    const next = steps.slice(index + 1).find((each) => each.action !== step.action || !each.error)
    return step.action === "expect" || next?.action !== step.action
  })
}

export function verdictOn(record: Pick<UiRecord, "steps" | "faults">): UiVerdict {
  if (record.faults.length > 0 || failuresIn(record).length > 0) return "failed"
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
