import { createHash } from "node:crypto"
import { basename } from "node:path"
import type { Repository } from "../git/repository.ts"
import { readSecrets, redact } from "../guard/secrets.ts"
import { readEntries } from "../run/follow.ts"
import { replay } from "../run/journal.ts"
import { numberOf } from "../run/news.ts"
import { describeStep } from "../run/progress.ts"
import { type Report, reportOn } from "../run/report.ts"
import { type RunState, taskOf } from "../run/state.ts"
import { journalPath, KILLED, readRun } from "../run/store.ts"
import { headline, plural, shortHash } from "../system/text.ts"
import { Allowance } from "./allowance.ts"
import { discreet, discreetDraft } from "./discretion.ts"
import { drawGraph } from "./graph.ts"
import { type Content, Html, html, prose } from "./html.ts"
import { drawFigures, drawPlan, drawTokens, drawVerdicts } from "./sections.ts"
import { STYLE } from "./style.ts"
import { badge, drawEarlierWork, drawReason, drawTask } from "./tasks.ts"
import { drawTimeline, timelineOf, timeOf } from "./timeline.ts"
import { lookOf } from "./words.ts"

/** How every page begins, by which one is told from a file of the user's. */
export const PAGE_START = '<!doctype html>\n<html lang="en" data-made-by="luff">'

/** In a longer run, finished tasks are folded. */
const OPEN_TASKS = 12

const MEANINGS: Partial<Record<RunState["state"], string>> = {
  verified: "Every task and the whole result passed checks that luff ran itself, and an auditor accepted the work.",
  unproved: "The work is finished and reviewed, but the plan gave a task no check.",
  applied: "The tasks that are done were taken into your branch.",
  abandoned: "The run was given up. Its work is kept on refs.",
  interrupted: "The run was stopped. Its work is kept.",
}

export interface Page {
  state: RunState["state"]
  source: string
  /** Lines that were shortened or left out, and files that were left out. */
  cut: Allowance["cut"]
}

/** `secretFiles` are those that the settings name. */
export async function pageFor(repository: Repository, id: string, secretFiles: string[]): Promise<Page> {
  const { git } = repository
  const seen = readRun(repository, id)
  const draft = seen.draft && (!seen.plan || seen.revision) ? seen.draft.text : undefined
  const declared = [seen.plan, draft ? discreetDraft(draft) : undefined].flatMap((plan) => plan?.secrets ?? [])
  const named = [...secretFiles, ...declared]
  // A diff may hold a secret file that the checkout does not.
  const secrets = { ...(await readSecrets(repository, named)), files: named }
  const entries = discreet(readEntries(repository, id), secrets)
  const state = Object.assign(replay(entries, journalPath(repository, id)), seen.cause === "killed" && KILLED)
  const report = await reportOn(state, git)
  const plan = draft ? discreetDraft(redact(draft, secrets)) : state.plan

  const tasks = [...report.tasks, ...report.repairs, ...(report.final ? [report.final] : [])]
  const allowance = new Allowance(tasks.length)
  const sources = { git, secrets, allowance }
  const cards: Content[] = [await drawEarlierWork(state, sources)]
  for (const task of tasks) cards.push(await drawTask(task, state, sources, tasks.length <= OPEN_TASKS))
  const boxes = tasks.map((task) => ({ ...task, imports: taskOf(state, task.id).imports }))
  const tooLarge = html`<p class="cut">The graph of ${plural(tasks.length, "task")} is too large to draw.</p>`
  const sections: [string, Content][] = [
    ["Plan", plan && drawPlan(plan, !draft, report, state)],
    ["Graph", tasks.length > 1 && (drawGraph(boxes) ?? tooLarge)],
    ["Timeline", drawTimeline(timelineOf(entries))],
    ["Tasks", tasks.length > 0 && cards],
    ["Verdicts", drawVerdicts(state)],
    ["Tokens", drawTokens(report)],
  ]
  const title = headline(plan?.title ?? report.title, 200)
  const shown = sections.filter(([, content]) => content)
  const body = html`${drawHeader(title, report, state, basename(repository.root), entries[0]?.at ?? 0)}
<nav>${shown.map(([name]) => html`<a href="#${name.toLowerCase()}">${name}</a>`)}</nav>
<main>${shown.map(([name, content]) => html`<section id="${name.toLowerCase()}"><h2>${name}</h2>${content}</section>`)}</main>
<footer class="muted">Written by <code>luff report ${numberOf(state)}</code> from the run's journal as it stood at ${timeOf(state.lastAt)}.</footer>`
  return { state: state.state, source: document(`${title} · luff run ${numberOf(state)}`, body), cut: allowance.cut }
}

function drawHeader(title: string, report: Report, state: RunState, project: string, startedAt: number): Html {
  const step = state.step ? ` Its latest step: ${describeStep(state, state.step)}.` : ""
  const meaning = state.state === "running" ? `The run goes on, and this page does not.${step}` : MEANINGS[state.state]
  const commits = `${shortHash(state.base)}${state.head === state.base ? "" : ` → ${shortHash(state.head)}`}`
  return html`<header><p class="muted">${project} · luff run ${state.run} · ${timeOf(startedAt)} · <code>${commits}</code></p>
<h1>${prose(title)}</h1>
<p class="callout ${lookOf(state.state).tone}">${badge(state.state)} ${drawReason(state.reason ?? meaning ?? "")}</p>
${drawFigures(report)}</header>`
}

/** The policy allows the one style sheet, by its hash, and nothing else. */
function document(title: string, body: Html): string {
  const hash = createHash("sha256").update(STYLE).digest("base64")
  const policy = `default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'`
  return html`${new Html(PAGE_START)}
<head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Html(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Html(STYLE)}</style></head>
<body>${body}</body></html>
`.source
}
