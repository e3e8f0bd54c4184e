import { fenced, headline, indent } from "../system/text.ts"
import { type Commands, emptyPlan, newTask, type Outcome, type Plan, type Task } from "./plan.ts"

/** A plan as Markdown that `parsePlan` reads back to the same plan. */
export function renderPlan(plan: Plan, isDone: (task: Task) => boolean = () => false): string {
  const commands = [
    ...(plan.shell ? [command("Shell", plan.shell)] : []),
    ...plan.setup.map((each) => command("Setup", each)),
    ...plan.checks.map((each) => command("Check", each)),
    ...plan.ci.map((each) => command("CI", each)),
    ...plan.hiddenChecks.map((each) => command("Hidden check", each)),
    ...list("Hidden files", plan.hiddenFiles),
    ...(plan.network ? ["Network: yes"] : []),
    ...list("Services", plan.services),
    ...list("Secrets", plan.secrets),
  ]
  const bullets = (items: string[]): string[] => items.map((item) => (item.includes("\n") ? fenced(item) : `- ${item}`))
  const blocks = [
    `# ${plan.title}`,
    commands.join("\n"),
    plan.notes.join("\n"),
    section("Request", plan.request ? plan.request.split("\n").map((line) => (line ? `> ${line}` : ">")) : []),
    section("Warnings", bullets(plan.warnings)),
    section("Outcomes", bullets(plan.outcomes.map(renderOutcome))),
    section("Out of scope", bullets(plan.outOfScope)),
    section("Assumptions", bullets(plan.assumptions)),
    section(
      "Tasks",
      plan.tasks.map((task) => renderTask(task, isDone(task))),
    ),
  ]
  return `${blocks.filter(Boolean).join("\n\n")}\n`
}

/** The plan behind `luff run TASK --check CMD`. */
export function oneTaskPlan(
  request: string,
  commands: Commands,
  traits: Partial<Pick<Task, "kind" | "rewrites">> = {},
): Plan {
  const title = headline(request)
  const task = { ...newTask("1", title), ...traits, uncheckable: commands.checks.length === 0 }
  return { ...emptyPlan(), ...commands, title, request, tasks: [task] }
}

function renderOutcome({ text, tasks, checks }: Outcome): string {
  if (checks.length > 0) return `${text} (${list("check", checks)})`
  return tasks.length > 0 ? `${text} (task ${tasks.join(", ")})` : text
}

function list(label: string, items: string[]): string[] {
  return items.length > 0 ? [`${label}: ${items.map((item) => `\`${item}\``).join(", ")}`] : []
}

function section(name: string, lines: string[]): string {
  return lines.length > 0 ? `## ${name}\n\n${lines.join("\n")}` : ""
}

function renderTask(task: Task, done: boolean): string {
  const lines = [
    ...task.details,
    ...(task.kind === "change" ? [] : [`- kind: ${task.kind}`]),
    ...(task.large ? ["- size: large"] : []),
    ...list("- owns", task.owns),
    ...list("- rewrites", task.rewrites),
    ...(task.after.length > 0 ? [`- after: ${task.after.join(", ")}`] : []),
    ...(task.uncheckable ? ["- check: none"] : task.checks.map((each) => command("- check", each))),
  ]
  return [`- [${done ? "x" : " "}] ${task.id}. ${task.title}`, ...lines.map((line) => indent(line))].join("\n")
}

function command(label: string, text: string): string {
  return /[`\r\n]/.test(text) ? `${label}:\n${fenced(text, "sh")}` : `${label}: \`${text}\``
}
