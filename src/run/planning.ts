import { join } from "node:path"
import { type CommittedFiles, filesAt } from "../git/history.ts"
import { Worktree } from "../git/worktree.ts"
import { askInput } from "../hosts/closing.ts"
import { ModelError } from "../hosts/host.ts"
import { detectCommands } from "../plan/detect.ts"
import { parsePlan } from "../plan/parse.ts"
import { type Commands, PLAN_FILE, type Plan, PlanError } from "../plan/plan.ts"
import { renderPlan } from "../plan/render.ts"
import { answerList, type PlannerBrief, plannerBrief } from "../prompts/briefs.ts"
import { sections } from "../prompts/material.ts"
import { describeMachine, inspectMachine } from "../system/machine.ts"
import { findProgram } from "../system/programs.ts"
import { clip, plural } from "../system/text.ts"
import { amended } from "./amendment.ts"
import type { RunContext } from "./context.ts"
import { askUser, converse } from "./converse.ts"
import { Halt } from "./endings.ts"
import { FINAL, nameOfTask } from "./events.ts"
import { keepPlanAside, placePlan } from "./plan-file.ts"
import { completePlan, draftIn } from "./planner-draft.ts"
import { openResearch } from "./research.ts"
import type { RunState } from "./state.ts"
import { isOpen } from "./task-state.ts"
import { bindPlan, planningRules } from "./workflow.ts"

export function suggestedCommands(files: CommittedFiles): Promise<Commands> {
  return detectCommands(files, (program) => findProgram(program) !== undefined)
}

/** Has the planner write a valid plan, or amend the one that the user has corrected. */
export async function writePlan(context: RunContext): Promise<void> {
  const { run, user } = context
  const { revision } = run.state
  run.record({ type: "step", step: "plan" })
  const earlier = revision && parsePlan(revision.text)
  const text = await draftPlan(context, earlier).catch((error: unknown) => {
    if (!earlier || !(error instanceof ModelError || (error instanceof Halt && error.cause === "no-plan"))) throw error
    user.tell(
      "The planner did not amend the plan, so your note is added to it as it is. To change a check, use luff revise --check.",
    )
    return renderPlan(amended(run.state, earlier, earlier, revision.note))
  })
  // Once work has begun, the checkout is no place for a second plan.
  const file = run.state.plan ? keepPlanAside(run, text) : await placePlan(run, text, user.tell)
  run.record({ type: "planned", text, file, byPlanner: true })
}

async function draftPlan(context: RunContext, earlier: Plan | undefined): Promise<string> {
  const { run, user, host, settings } = context
  const { head, answers } = run.state
  const note = run.state.revision?.note ?? ""
  const request = earlier?.request || run.state.request
  const files = await filesAt(run.repository.git, head)
  const detected = earlier ?? (await suggestedCommands(files))
  const tree = await Worktree.create(run.repository, join(run.folders.trees, "plan"), head)
  const mayAsk = (): boolean => user.answer !== undefined && answers.length === 0
  const research = await openResearch(context)
  const withheld = [...research.withheld, ...(mayAsk() ? [] : ["ask_user"])]
  const send = await converse(context, "planner", { directory: tree.path, withheld })
  const machine = describeMachine(await inspectMachine())
  const amendment = earlier && amendmentOf(run.state, earlier, note)
  const brief = await plannerBrief(
    { request, files, detected, machine, attended: mayAsk(), answers, amendment },
    host.contextOf("planner"),
  )
  let prompt = sections(["", planningRules(run.state)], ["", brief], ["", research.known])
  let failure = { draft: "", reason: "" }

  for (let attempt = 0; attempt < settings.attempts;) {
    const turn = await send(prompt)
    const questions = askInput.safeParse(turn.closing?.input).data?.questions
    if (questions && mayAsk()) {
      prompt = sections(
        ["The user's answers", answerList(await askUser(context, "planner", questions))],
        ["", `Now write ${PLAN_FILE}.`],
      )
      continue
    }
    const findings = await research.answer(turn)
    if (findings !== undefined) {
      prompt = findings
      continue
    }
    const draft = draftIn(turn)
    try {
      const answered = earlier ? [] : answerList(answers.filter(({ answer }) => answer))
      // What the user wrote or approved is no invention of the planner's.
      const text = completePlan(
        draft,
        earlier ? [request, note, ...earlier.setup].join("\n") : request,
        detected,
        answered,
        (plan) => bindPlan(run.state, plan).plan,
      )
      return await research.checkSources(
        earlier ? renderPlan(amended(run.state, earlier, parsePlan(text), note)) : text,
      )
    } catch (error) {
      if (!(error instanceof PlanError)) throw error
      const quoted = draft.split("\n")[error.line - 1]?.trim()
      failure = {
        draft,
        reason: draft ? `Line ${error.line}${quoted ? ` (${quoted})` : ""}: ${error.reason}` : "No plan was written.",
      }
      run.record({ type: "plan-refused", reason: failure.reason })
      prompt = `The plan was refused. ${failure.reason}\nAsk no more questions. Write the whole of ${PLAN_FILE} again, corrected.`
      attempt++
    }
  }
  const mend = failure.draft
    ? `Mend ${keepPlanAside(run, failure.draft)} and pass it to luff run --plan, or skip`
    : "Skip"
  throw new Halt(
    "no-plan",
    `The planner gave no valid plan in ${plural(settings.attempts, "attempt")}. ${failure.reason}\n${mend} the planner: luff run "REQUEST" --check "TEST COMMAND"`,
  )
}

/** No model sees a hidden check, nor its name in a task's reason. */
function amendmentOf({ tasks }: RunState, earlier: Plan, note: string): PlannerBrief["amendment"] {
  const standing = [...tasks.values()]
    .filter((task) => !isOpen(task))
    .map(({ id, state, reason = "" }) =>
      `${nameOfTask(id)} is ${state}. ${id === FINAL && earlier.hiddenChecks.length > 0 ? "" : clip(reason, 600)}`.trim(),
    )
  return { plan: renderPlan({ ...earlier, request: "", hiddenChecks: [], hiddenFiles: [] }), standing, note }
}
