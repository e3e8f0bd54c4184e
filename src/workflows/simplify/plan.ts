import { isOwned } from "../../plan/owns.ts"
import { type Commands, emptyPlan, newTask, type Plan, PlanError, type Task } from "../../plan/plan.ts"
import instructions from "../../prompts/workflows/simplify.md"
import { listSome } from "../../system/text.ts"
import type { Bound, Simplification } from "../workflow.ts"
import type { Scope } from "./scope.ts"

/** As many as a small model can read at once. */
const FILES_PER_TASK = 4

export function simplifyPlan({ name, files }: Scope, commands: Commands): Plan {
  const tasks: Task[] = []
  for (let at = 0; at < files.length; at += FILES_PER_TASK) {
    const group = files.slice(at, at + FILES_PER_TASK)
    const owns = group.map(({ path }) => path)
    tasks.push({
      ...newTask(String(tasks.length + 1), `Simplify ${listSome(owns, 2)}`),
      ...{ kind: "refactor", owns, uncheckable: commands.checks.length === 0 },
      details: group
        .filter(({ lines }) => lines.length > 0)
        .map(({ path, lines }) => `- Changed lines of \`${path}\`: ${listSome(lines, 12)}`),
    })
  }
  const title = `Simplify ${name}`
  return { ...emptyPlan(), ...commands, title, request: `${title}. ${instructions.trim()}`, tasks }
}

/** Makes every task a refactoring of the files that the run began with. */
export function bindSimplify(plan: Plan, { paths, uncommitted }: Simplification, file?: string): Bound {
  const tasks = plan.tasks.map((task): Task => {
    if (task.rewrites.length > 0)
      throw new PlanError(task.line, 'A simplification passes the tests as they are. Remove "rewrites".', file)
    const stray = task.owns.find((pattern) => !paths.some((path) => isOwned(path, [pattern])))
    if (stray)
      throw new PlanError(
        task.line,
        `This run may change only ${listSome(paths, 10)}, and so not ${stray}. For other files, start another: luff simplify PATH`,
        file,
      )
    const owns = task.owns.length > 0 ? paths.filter((path) => isOwned(path, task.owns)) : paths
    return { ...task, kind: "refactor", owns }
  })
  const notes = uncommitted
    ? ["The run works on a copy of your uncommitted edits. Applying it changes those files, and commits nothing."]
    : []
  return { plan: { ...plan, tasks }, notes }
}
