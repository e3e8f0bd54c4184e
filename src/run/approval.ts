import type { Settings } from "../config/schema.ts"
import { filesAt } from "../git/history.ts"
import type { SandboxSupport } from "../guard/sandbox/sandbox.ts"
import { parsePlan } from "../plan/parse.ts"
import { checksOf, type Plan } from "../plan/plan.ts"
import { UsageError } from "../system/errors.ts"
import { readText } from "../system/files.ts"
import { inheritance } from "./amendment.ts"
import type { PlanToApprove, User } from "./context.ts"
import { Halt } from "./endings.ts"
import { keepPlanAside, wasReplaced } from "./plan-file.ts"
import { suggestedCommands } from "./planning.ts"
import { freezeHiddenFiles, refuseUnmetNeeds, sandboxSupport } from "./proving.ts"
import type { Run } from "./store.ts"
import { bindPlan } from "./workflow.ts"

/** Shows the plan until the user approves it or leaves. What is frozen is exactly the text that they last saw. */
export async function obtainApproval(run: Run, settings: Settings, user: User): Promise<void> {
  const { draft } = run.state
  if (!draft) throw new Error("There is no plan to approve.")
  if (wasReplaced(run) || readText(draft.file) === undefined) {
    run.record({ type: "planned", text: draft.text, file: keepPlanAside(run, draft.text), byPlanner: false })
  }
  const file = run.state.draft?.file ?? draft.file
  const sandbox = await sandboxSupport(settings)
  for (;;) {
    const shown = await inspect(run, file, sandbox)
    const decision = await user.approve(shown)
    if (decision === "changed" || (decision === "approved" && (readText(file) ?? "") !== shown.text)) continue
    if ("error" in shown) throw shown.error
    if (decision !== "approved") {
      if (decision === "withheld" && !shown.seen) run.record({ type: "shown", text: shown.text })
      const waits = run.state.plan
        ? "The amended plan waits for your approval"
        : "The plan waits for your approval, and nothing has been built"
      throw new Halt(
        "awaiting-approval",
        `${waits}. It is in ${file}${run.state.plan ? "\nTo take it back: luff revise --cancel" : ""}`,
      )
    }
    freezeHiddenFiles(run, shown.plan)
    run.record({ type: "approved", text: shown.text, plan: shown.plan, ...inheritance(run.state, shown.plan) })
    return
  }
}

async function inspect(run: Run, file: string, sandbox: SandboxSupport): Promise<PlanToApprove> {
  const text = readText(file) ?? ""
  const seen = text === run.state.shown
  try {
    const { plan, notes } = bindPlan(run.state, parsePlan(text, file), file)
    await refuseUnmetNeeds(run, plan, sandbox)
    return { file, text, seen, plan, sandbox, notes: [...notes, ...(await notesOn(run, plan, text, file))] }
  } catch (error) {
    if (error instanceof UsageError) return { file, text, seen, error }
    throw error
  }
}

async function notesOn(run: Run, plan: Plan, text: string, file: string): Promise<string[]> {
  const suggested = await suggestedCommands(await filesAt(run.repository.git, run.state.base))
  const unchecked = plan.tasks.filter((task) => checksOf(plan, task).length === 0)
  const notes = [
    ...plan.warnings,
    ...unchecked.map((task) => `Task ${task.id} has no check, so it can only end unproved.`),
  ]
  if (plan.setup.length === 0 && suggested.setup.length > 0)
    notes.push(
      `The plan has no Setup, and a fresh worktree has no dependencies. This project may need: ${suggested.setup.join(" && ")}`,
    )
  const kept = Object.keys(inheritance(run.state, plan, file).kept)
  const others = plan.tasks.map(({ id }) => id).filter((id) => !kept.includes(id))
  if (run.state.plan)
    notes.push(
      `Finished tasks that are kept: ${kept.join(", ") || "none"}. To be built: ${others.join(", ") || "none"}. The whole result is proved again.`,
    )
  else if (/^\s*[-*+] \[x\]/im.test(text))
    notes.push("A tick proves nothing, so ticked tasks are built too. Remove those that are done.")
  return notes
}
