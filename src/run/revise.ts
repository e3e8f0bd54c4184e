import { resolve } from "node:path"
import type { Settings } from "../config/schema.ts"
import { readSecrets, redact } from "../guard/secrets.ts"
import { parsePlan } from "../plan/parse.ts"
import { renderPlan } from "../plan/render.ts"
import { LuffError, UsageError } from "../system/errors.ts"
import { readText } from "../system/files.ts"
import { amended, inheritance } from "./amendment.ts"
import { finishLanding } from "./landing.ts"
import { keepPlanAside, removePlan, wasReplaced } from "./plan-file.ts"
import { withoutIterations } from "./progress.ts"
import { endingOf } from "./schedule.ts"
import { readPlanFile, refuseBadWords } from "./start.ts"
import type { Run } from "./store.ts"
import { isFinished } from "./task-state.ts"
import { sweepTrees } from "./trees.ts"
import { bindPlan } from "./workflow.ts"

export interface Correction {
  note?: string
  /** In place of the checks that the run is stuck on, or for a new task. There is then no planner. */
  checks?: string[]
  /** The plan as the user has amended it. */
  planFile?: string
}

/** Records that the plan is to be amended and approved again. A bad correction records nothing. */
export async function beginRevision(
  run: Run,
  settings: Settings,
  { note = "", checks, planFile }: Correction,
): Promise<void> {
  const { state } = run
  refuseBadWords(note, checks)
  if (state.subject) throw new LuffError(`Run ${state.run} only verified work. Change that work, and verify it again.`)
  if (planFile !== undefined && (note || checks))
    throw new UsageError("Give --plan FILE alone, or a note without --plan.")
  if (planFile === undefined && !note.trim() && !checks)
    throw new UsageError(
      'Say what to change: luff revise "NOTE". Or edit the plan: luff plan > plan.md, then luff revise --plan plan.md',
    )
  for (const task of state.tasks.values()) await finishLanding(run, task)

  const text = currentText(run)
  if (text === undefined)
    throw new UsageError(`Run ${state.run} has no plan to amend. Resume it, or start again with luff run.`)
  const words = redact(
    note.trim(),
    await readSecrets(run.repository, [...settings.secrets, ...(state.plan?.secrets ?? [])]),
  )
  const earlier = parsePlan(text, state.draft?.file)
  const given =
    planFile === undefined
      ? checks && renderPlan(amended(state, earlier, earlier, words, checks))
      : withoutIterations(readPlanFile(resolve(planFile)))
  if (given !== undefined) inheritance(state, bindPlan(state, parsePlan(given, planFile), planFile).plan, planFile)

  // Tasks may get other numbers, under which their worktrees and refs would be taken for those of others.
  await sweepTrees(run)
  for (const { id, base, work } of [...state.tasks.values()].filter((task) => !isFinished(task)))
    if (work && work !== base)
      await run.repository.git.keep(run.ref(`before-revision/${state.revisions.length + 1}/${id}`), work, "revise")
  await removePlan(run)
  run.record({ type: "revised", note: words, text })
  if (given !== undefined)
    run.record({ type: "planned", text: given, file: keepPlanAside(run, given), byPlanner: false })
}

/** Takes back an amendment that was never approved. */
export function withdrawRevision(run: Run): void {
  const { state } = run
  if (!state.plan || !state.revision)
    throw new UsageError(`Run ${state.run} has no amendment of an approved plan to take back.`)
  run.record({ type: "withdrawn" })
  run.record({ type: "ended", held: state.hold && true, ...endingOf(state) })
}

/** The draft that waits for approval, with the user's edits, or else the approved plan. */
function currentText(run: Run): string | undefined {
  const { plan, revision, draft, approvedText } = run.state
  if (plan && !revision) return approvedText
  if (!draft) return revision?.text
  return (wasReplaced(run) ? undefined : readText(draft.file)) ?? draft.text
}
