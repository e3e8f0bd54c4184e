import { addUsage, cacheReadsOf, NO_USAGE, type Usage } from "../hosts/host.ts"
import { plural } from "../system/text.ts"
import { type Effect, type LedgerEntry, MECHANISMS, type Mechanism, PARTS, type Parts } from "./ledger.ts"

export interface UsageReport {
  total: Usage
  byRole: Record<string, Usage>
  /** Requests outside the conversation, by purpose. They are part of the total. */
  helpers: Record<string, Usage>
  /** Prompt tokens over all requests, estimated. */
  prompt: Parts
  mechanisms: Record<Mechanism, Required<Effect>>
  faults: Record<string, number>
}

const PART_NAMES: Record<keyof Parts, string> = {
  system: "System text",
  tools: "Tool schemas",
  user: "Your words, briefs",
  assistant: "The model's replies",
  results: "Tool results",
}
const MECHANISM_NAMES: Record<Mechanism, string> = {
  lean: "Lean prompts",
  fusion: "then_run",
  packing: "Packing",
  reducer: "Receipts",
  compaction: "Compaction",
  recall: "obs_recall",
}

export function summariseLedger(entries: LedgerEntry[]): UsageReport {
  const report: UsageReport = {
    ...{ total: NO_USAGE, byRole: {}, helpers: {}, faults: {} },
    prompt: { system: 0, tools: 0, user: 0, assistant: 0, results: 0 },
    mechanisms: Object.fromEntries(
      MECHANISMS.map((name) => [name, { uses: 0, saved: 0, cost: 0 }]),
    ) as UsageReport["mechanisms"],
  }
  for (const { by = "", helper, usage, parts, effects, fault } of entries) {
    const group = helper ? report.helpers : report.byRole
    if (usage) [group[by], report.total] = [addUsage(group[by] ?? NO_USAGE, usage), addUsage(report.total, usage)]
    for (const part of PARTS) report.prompt[part] += parts?.[part] ?? 0
    for (const name of MECHANISMS)
      for (const figure of ["uses", "saved", "cost"] as const)
        report.mechanisms[name][figure] += effects?.[name]?.[figure] ?? 0
    if (fault) report.faults[fault] = (report.faults[fault] ?? 0) + 1
  }
  return report
}

export function renderUsage(report: UsageReport, byTask: Record<string, Usage> = {}): string {
  const { total, byRole, helpers, prompt, mechanisms, faults } = report
  if (total.requests === 0) return "No model request has been made yet."
  const row = ([name, usage]: [string, Usage]): Row => [
    ...[name, usage.requests, usage.input, cacheReadsOf(usage) ?? "unknown", usage.output],
    ...(total.cost ? [`$${(usage.cost ?? 0).toFixed(4)}`] : []),
  ]
  const labelled = (group: Record<string, Usage>, prefix: string): Row[] =>
    Object.entries(group).map(([name, usage]) => row([prefix + name, usage]))
  const sent = PARTS.reduce((sum, part) => sum + prompt[part], 0)
  const counted = table([
    ["As the server counted", "Requests", "In", "Cached", "Out", ...(total.cost ? ["Price"] : [])],
    ...Object.entries(byRole).map(row),
    row(["Total", total]),
    ...labelled(byTask, "  of it, task "),
    ...labelled(helpers, "  of it, helper: "),
  ])
  if (sent === 0) return counted
  const parts = PARTS.map((part) => [PART_NAMES[part], prompt[part], `${Math.round((100 * prompt[part]) / sent)}%`])
  const effects = MECHANISMS.map((name) => [MECHANISM_NAMES[name], ...Object.values(mechanisms[name])])
  return [
    counted,
    table([["Prompts, estimated", "Tokens", "Share"], ...parts]),
    table([["Economy, estimated", "Uses", "Saved", "Cost"], ...effects]),
    ...Object.entries(faults).map(([fault, times]) => `Left as it was, ${plural(times, "time")}: ${fault}`),
  ].join("\n\n")
}

type Row = (string | number)[]

function table(rows: Row[]): string {
  const cells = rows.map((row) => row.map((cell) => cell.toLocaleString("en-US")))
  const width = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0))
  const line = (row: string[]): string =>
    row.map((cell, column) => (column === 0 ? cell.padEnd(width(0)) : cell.padStart(width(column)))).join("  ")
  return cells.map(line).join("\n")
}
