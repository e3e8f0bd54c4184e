import type { Git } from "../git/git.ts"
import { commitsBetween } from "../git/history.ts"
import { checksOf } from "../plan/plan.ts"
import { RED_WORDS } from "../proof/compare.ts"
import type { CheckReport } from "../proof/describe.ts"
import { describeCounts, type Evidence, passed } from "../proof/evidence.ts"
import { accepts, describeVerdict } from "../proof/verdict.ts"
import { FINAL } from "../run/events.ts"
import type { TaskReport } from "../run/report.ts"
import { type RunState, taskOf, withParts } from "../run/state.ts"
import type { TaskState } from "../run/task-state.ts"
import type { Part } from "../split/contract.ts"
import { clip, duration, plural, shortHash } from "../system/text.ts"
import type { Allowance } from "./allowance.ts"
import { type DiffSources, drawDiff } from "./diff.ts"
import { type Html, html, list, prose } from "./html.ts"
import { brief, isDone, labelOf, lookOf } from "./words.ts"

const OUTPUT_LINES = 200
const REASON_CHARS = 2000
const CONTRACT_CHARS = 8000

/** Of a task's room on the page. */
const DIFF_SHARE = 0.7

export function badge(state: string): Html {
  const { mark, tone } = lookOf(state)
  return html`<span class="badge ${tone}">${mark} ${state}</span>`
}

export function drawReason(reason: string): Html {
  return html`<span class="lines-kept">${prose(clip(reason, REASON_CHARS))}</span>`
}

/** A task's diff, and beside it what proves it or what refused it. */
export async function drawTask(
  task: TaskReport,
  state: RunState,
  sources: DiffSources,
  isOpen: boolean,
): Promise<Html> {
  const { id, commit, attempts, usage, model } = task
  const facts = [
    task.parent && `part of ${task.parent}`,
    commit && shortHash(commit),
    attempts > 1 && plural(attempts, "attempt"),
    usage && `${brief(usage.input + usage.output)} tokens`,
    model,
  ]
  const { part } = taskOf(state, id)
  const range = rangeOf(task, state)
  sources.allowance.open(DIFF_SHARE)
  const diff = range && (await drawDiff(sources, ...range))
  sources.allowance.open(1 - DIFF_SHARE)
  const proof = await drawProof(task, state, sources)
  const change = diff && html`<div>${!commit && html`<h4>Work that has not landed</h4>`}${diff}</div>`
  const details = state.plan?.tasks.find((each) => each.id === id)?.details.join("\n")
  const isEmpty = !diff && !details && !part && !proof.source.trim()
  return html`<details class="task" id="task-${id}"${!isEmpty && (isOpen || !isDone(task)) && html` open`}>
<summary>${badge(task.state)} <h3>${prose(labelOf(task))}</h3><span class="end muted">${facts.filter(Boolean).join(" · ")}</span></summary>
${details && html`<p class="muted">${drawReason(details)}</p>`}
${part && drawContract(part)}
${isEmpty ? html`<p class="muted">Nothing to show yet.</p>` : html`<div class="${diff ? "beside" : "alone"}">${change}<div class="proof">${proof}</div></div>`}
</details>`
}

/** What is on the run's branch and belongs to no task, since an amended plan has dropped that task or done it again. */
export async function drawEarlierWork(state: RunState, sources: DiffSources): Promise<Html | false> {
  if (state.revisions.length === 0 || state.subject) return false
  const shown = new Set(state.tasks.values().map(({ commit }) => commit))
  const commits = (await commitsBetween(sources.git, state.base, state.head)).filter((commit) => !shown.has(commit))
  const diffs: Html[] = []
  sources.allowance.open(1)
  for (const commit of commits)
    diffs.push(html`<h4>${shortHash(commit)}</h4>${await drawDiff(sources, `${commit}^`, commit)}`)
  return (
    diffs.length > 0 &&
    html`<details class="task" open><summary><h3>Landed before the plan was amended</h3></summary>${diffs}</details>`
  )
}

function drawContract({ contract: { file, wit, behaviour } }: Part): Html {
  return html`<details class="file"><summary>The frozen contract of <code>${file}</code></summary>
<pre>${clip(`${wit.trim()}\n\n${behaviour.trim()}`, CONTRACT_CHARS)}</pre></details>`
}

/** A task that was replayed on another has a parent that is not its base. */
function rangeOf({ id, commit, work }: TaskReport, state: RunState): [from: string, to: string] | undefined {
  const { base } = taskOf(state, id)
  if (state.subject) return id === FINAL ? undefined : [state.base, state.subject]
  // A part that needed no change has its base as its commit.
  if (commit) return commit === base ? undefined : [`${commit}^`, commit]
  return base && work ? [base, work] : undefined
}

async function drawProof(task: TaskReport, state: RunState, { git, allowance }: DiffSources): Promise<Html> {
  const { rejections, summary } = taskOf(state, task.id)
  const { verdict, notes, reason } = task
  const runs = isDone(task)
    ? task.checks.map((check) => drawCheck(check, state, allowance))
    : (await latestRuns(task, state, git)).map(([label, evidence]) => drawEvidence(label, evidence, allowance))
  const audit =
    verdict &&
    html`<h4>Audit</h4><p class="${accepts(verdict) ? "good" : "bad"}">${describeVerdict(verdict)}</p>${list(verdict.findings.map(drawReason))}`
  const refusals =
    rejections.length > 0 &&
    html`<h4>Refused attempts</h4><ol>${rejections.map((each) => html`<li>${drawReason(each.reason)}</li>`)}</ol>`
  return html`${reason && html`<p class="callout ${lookOf(task.state).tone}">${drawReason(reason)}</p>`}
${task.state === "unproved" && html`<p class="callout warn">No check shows that this works.</p>`}
${runs}${list(notes.map(drawReason))}${audit}${refusals}
${summary && html`<h4>The builder's own words, which prove nothing</h4><p class="muted">${drawReason(summary)}</p>`}`
}

function drawCheck({ evidence, redEvidence = "", red }: CheckReport, state: RunState, allowance: Allowance): Html {
  const [before, after] = [state.evidence.get(redEvidence), state.evidence.get(evidence)]
  return html`${before && drawEvidence("Before", before, allowance)}${after && drawEvidence(before ? "After" : "Passes", after, allowance)}
${red && red !== "tests" && html`<p class="muted">It ${RED_WORDS[red]}.</p>`}`
}

/**
 * For a task with no proof: how each command last went at its base, and on its latest work. A result is reused for any
 * commit with the same files, so it is found by the tree.
 */
async function latestRuns({ id, work }: TaskReport, state: RunState, git: Git): Promise<[label: string, Evidence][]> {
  const task = taskOf(state, id)
  const own = new Set((task.joined ? withParts(state, task) : [task]).flatMap((each) => ownChecks(state, each)))
  // A task that starts on this one's work runs its own check there. The whole result and a repair answer for all.
  const others = id === FINAL || task.fault ? [] : [...state.tasks.values()].flatMap((each) => ownChecks(state, each))
  const foreign = new Set(others).difference(own)
  const all = [...state.evidence.values()].filter(
    ({ variant, kind, command }) => !variant && kind !== "setup" && !foreign.has(command),
  )
  const at = async (commit?: string): Promise<Evidence[]> => {
    const tree = commit && (await git.resolve(`${commit}^{tree}`))
    const runs = tree ? all.filter((each) => each.tree === tree) : []
    return [...new Map(runs.map((each) => [each.command, each])).values()]
  }
  const latest = await at(state.subject ?? work ?? (id === FINAL ? task.base : undefined))
  for (const { command } of latest) own.add(command)
  const before = (await at(task.base)).filter((each) => own.has(each.command) && !latest.includes(each))
  return [
    ...before.map((each): [string, Evidence] => ["Before", each]),
    ...latest.map((each): [string, Evidence] => ["Latest", each]),
  ]
}

export function ownChecks({ plan }: RunState, { id, part }: TaskState): string[] {
  const planned = plan?.tasks.find((each) => each.id === id)
  return part ? [part.check] : plan && planned ? checksOf(plan, planned) : []
}

/** A pass says all in its counts, so its output is folded. */
function drawEvidence(label: string, evidence: Evidence, allowance: Allowance): Html {
  const { kind, command, commit, variant, exit, timedOut, flaky, ms, output } = evidence
  const isGreen = passed(evidence)
  const all = output ? output.split("\n") : []
  // A runner sums up at the end.
  const lines = allowance.take(all.toReversed(), OUTPUT_LINES).reverse()
  const facts = [
    timedOut ? "timed out" : `exit status ${exit}`,
    flaky && "flaky",
    variant ?? `at ${shortHash(commit)}`,
    duration(ms),
  ]
  const left = all.length - lines.length
  return html`<details class="evidence ${isGreen ? "green" : "red"}"${!isGreen && html` open`}>
<summary><b>${isGreen ? "✓" : "✗"} ${label}</b> ${kind === "hidden" ? command : html`<code>${clip(command, 400)}</code>`}
<small>${describeCounts(evidence)} · ${facts.filter(Boolean).join(" · ")}</small></summary>
${left > 0 && html`<p class="cut">${plural(left, "earlier line")} left out. <code>luff evidence</code> names the full log.</p>`}
${lines.length > 0 ? html`<pre>${lines.join("\n")}</pre>` : left === 0 && html`<p class="muted">${kind === "hidden" ? "Its command and output are withheld." : "No output."}</p>`}</details>`
}
