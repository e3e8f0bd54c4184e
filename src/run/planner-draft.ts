import type { Turn } from "../hosts/host.ts"
import { parsePlan, readPlan } from "../plan/parse.ts"
import { type Commands, checksOf, everyCheck, type Plan, PlanError } from "../plan/plan.ts"
import { renderPlan } from "../plan/render.ts"
import { validatePlan } from "../plan/validate.ts"
import { programsIn } from "../proof/evidence.ts"
import { findProgram } from "../system/programs.ts"

/** Small models often give the plan as their reply, in a code block. */
export function draftIn({ closing, text }: Turn): string {
  const written = (closing?.input as { content?: unknown } | undefined)?.content
  const draft = typeof written === "string" ? written : text
  return /^(`{3,})(?:markdown|md)?\n(# .*)\n\1\s*$/ms.exec(draft)?.[2] ?? draft
}

/** Adds what luff knows better than a model: the request word for word, the commands that it left out, and what a workflow requires. */
export function completePlan(
  draft: string,
  request: string,
  detected: Commands,
  answers: string[],
  bind: (plan: Plan) => Plan,
): string {
  const plan = { ...readPlan(draft), request }
  refuseInventedCommands(draft, plan)
  const mentions = (label: RegExp): boolean => new RegExp(`^\\W*${label.source}\\W*:`, "im").test(draft)
  plan.assumptions.push(...answers.map((answer) => `Asked and answered: ${answer}`))
  if (!mentions(/(dev[- ]?)?shell/)) plan.shell ??= detected.shell
  if (!mentions(/set[- ]?up/) && plan.setup.length === 0) plan.setup = detected.setup
  if (plan.checks.length === 0) plan.checks = detected.checks
  const bound = bind(validatePlan(plan))
  const unchecked = bound.tasks.find((task) => !task.uncheckable && checksOf(bound, task).length === 0)
  if (unchecked)
    throw new PlanError(unchecked.line, 'This task has no check. Give it one, or write "- check: none" under it.')
  const text = renderPlan(bound)
  parsePlan(text)
  return text
}

const INSTALLS = /\b(?:npm|pnpm|yarn|bun|pip3?|uv|poetry|cargo|go) (?:install|i|add|get) ([^;&|]*)/g

/** Small models describe a check in words, copy the example's capitals, and install packages that they have made up. */
function refuseInventedCommands(draft: string, plan: Plan): void {
  const refuse = (command: string, reason: string): PlanError =>
    new PlanError(draft.slice(0, Math.max(0, draft.indexOf(command))).split("\n").length, reason)
  for (const command of [...plan.setup, ...everyCheck(plan)]) {
    const [program = ""] = programsIn(command)
    const looksLikeProse = !draft.includes(`\`${command}\``) || /^[A-Z]/.test(program)
    if (looksLikeProse && !program.includes("/") && program !== "cd" && !findProgram(program))
      throw refuse(command, `"${program}" is not a program. Give a real shell command, in backticks.`)
  }
  for (const command of plan.setup) {
    const words = [...command.matchAll(INSTALLS)].flatMap(([, rest = ""]) =>
      rest.replace(/(^| )(-[rec]|--\w*(prefix|filter|extras|with|group)) \S+/g, "").split(" "),
    )
    const invented = words.find(
      (word) => /^["']?[@a-z]/i.test(word) && word !== "pytest" && !plan.request.includes(word),
    )
    if (invented)
      throw refuse(
        command,
        `Set-up installs only what the project declares, and so not "${invented}". Use the suggested Setup.`,
      )
  }
}
