import type { Usage } from "../hosts/host.ts"
import type { Plan } from "../plan/plan.ts"
import { renderPlan } from "../plan/render.ts"
import { accepts, describeVerdict } from "../proof/verdict.ts"
import { nameOfTask } from "../run/events.ts"
import { describeMetrics } from "../run/metrics.ts"
import type { Report } from "../run/report.ts"
import type { RunState } from "../run/state.ts"
import { duration, plural, shortHash } from "../system/text.ts"
import { type Content, type Html, html, list, prose, table } from "./html.ts"
import { drawReason } from "./tasks.ts"
import { brief, isDone } from "./words.ts"

const SHOWN_VERDICTS = 500

export function drawFigures({ tasks, changes, metrics, usage, ms }: Report): Html {
  const planned = tasks.filter(({ depth }) => depth === 0)
  const sum = (side: "added" | "removed"): string => brief(changes.reduce((all, file) => all + (file[side] ?? 0), 0))
  const { testsPassed, testsFailed } = metrics
  const figures: [Content, string][] = [
    [`${planned.filter(isDone).length} of ${planned.length}`, "tasks done"],
    testsPassed + testsFailed > 0
      ? [`${testsPassed} of ${testsPassed + testsFailed}`, "tests pass"]
      : ["No", "test counted"],
    [
      html`<span class="good">+${sum("added")}</span> <span class="bad">−${sum("removed")}</span>`,
      changes.length > 0 ? `lines in ${plural(changes.length, "file")}` : "nothing has landed",
    ],
    [brief(usage.input + usage.output), `tokens in ${plural(usage.requests, "request")}`],
    [duration(ms), "of work"],
  ]
  return html`<div class="figures">${figures.map(([value, unit]) => html`<p><b>${value}</b> <span class="muted">${unit}</span></p>`)}</div>`
}

export function drawPlan(
  plan: Plan,
  isApproved: boolean,
  { outcomes, tasks, final, leftOut }: Report,
  state: RunState,
): Html {
  const part = (title: string, items: Content[]): Content => items.length > 0 && html`<h4>${title}</h4>${list(items)}`
  const shownBy = (index: number): Content => {
    const checks = outcomes[index]?.shownBy ?? []
    const words = checks.length > 0 ? `shown by \`${checks.join("`, `")}\`` : "no check shows it"
    return isApproved && final && isDone(final) && html` <span class="muted">(${drawReason(words)})</span>`
  }
  const done = new Set(isApproved ? tasks.filter(isDone).map(({ id }) => id) : [])
  return html`${!isApproved && html`<p class="callout warn">This plan has not been approved.</p>`}
<blockquote>${drawReason(plan.request || state.request)}</blockquote>
${part(
  "Changes that you asked for",
  state.revisions.flatMap(({ note }) => (note ? drawReason(note) : [])),
)}
${part(
  "Outcomes",
  plan.outcomes.map(({ text }, index) => html`${prose(text)}${shownBy(index)}`),
)}
${part("Assumed", plan.assumptions.map(drawReason))}${part("Out of scope", plan.outOfScope.map(drawReason))}
${part("Warnings", plan.warnings.map(drawReason))}
${leftOut.length > 0 && html`<p class="muted">The run did not see the uncommitted edits in ${plural(leftOut.length, "path")}.</p>`}
<details${done.size === 0 && html` open`}><summary>The plan's text</summary><pre>${renderPlan(plan, ({ id }) => done.has(id))}</pre></details>`
}

/** The auditor's, then the checkpoints'. */
export function drawVerdicts({ verdicts, checkpoints }: RunState): Html | false {
  const audits = verdicts
    .slice(-SHOWN_VERDICTS)
    .map(({ task, commit, verdict }) => [
      nameOfTask(task),
      html`<code>${shortHash(commit)}</code>`,
      html`<span class="${accepts(verdict) ? "good" : "bad"}">${accepts(verdict) ? "✓" : "✗"} ${describeVerdict(verdict)}</span>`,
      list(verdict.findings.map(drawReason)) ?? html`<span class="muted">None</span>`,
    ])
  const decisions = checkpoints.map(({ iteration, by, decision, reason = "", guidance, metrics }) => [
    `After iteration ${iteration}`,
    by === "user" ? "Your checkpoint" : `The Oracle: ${decision ?? "no decision"}`,
    html`${drawReason([reason, guidance !== reason && guidance].filter(Boolean).join("\n"))}<small>${describeMetrics(metrics)}</small>`,
  ])
  const left = verdicts.length - audits.length
  return (
    audits.length + decisions.length > 0 &&
    html`${left > 0 && html`<p class="cut">${plural(left, "earlier verdict")} left out. <code>luff evidence</code> has all.</p>`}
${audits.length > 0 && table(["Audit of", "Commit", "Verdict", "Findings"], audits)}
${decisions.length > 0 && table(["Checkpoint", "Decision", "Reason"], decisions)}`
  )
}

export function drawTokens({ usage, usageByRole, models }: Report): Html | false {
  const tokensOf = ({ input, output }: Usage): number => input + output
  const cells = ({ requests, input, cached, output, cost = 0 }: Usage): string[] => [
    ...[requests, input, cached, output].map((count) => count.toLocaleString("en-US")),
    ...(usage.cost ? [`$${cost.toFixed(2)}`] : []),
  ]
  const modelOf: Record<string, string | undefined> = models
  const rows = Object.entries(usageByRole).map(([role, used]) => {
    const share = Math.round((100 * tokensOf(used)) / Math.max(1, tokensOf(usage)))
    const bar = html`<svg class="share"><rect class="builder" width="${share}%" height="100%" rx="2"/></svg> ${share}%`
    return [role, html`<span class="muted">${modelOf[role]}</span>`, bar, ...cells(used)]
  })
  const headings = ["Role", "Model", "Share", "Requests", "Tokens in", "Of those, cached", "Tokens out"]
  const total = ["All", "", "", ...cells(usage)].map((cell) => html`<b>${cell}</b>`)
  return rows.length > 0 && table([...headings, ...(usage.cost ? ["Cost"] : [])], [...rows, total], 3)
}
