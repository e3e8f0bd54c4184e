import { UsageError } from "../system/errors.ts"

export const PLAN_FILE = "IMPLEMENTATION_PLAN.md"
export const MAX_PLAN_BYTES = 256 * 1024
export const MAX_TASKS = 500

/** A `change` needs a check that fails before it and passes after. The others must only break nothing. */
export const KINDS = ["change", "refactor", "docs", "tests", "bootstrap"] as const
export type Kind = (typeof KINDS)[number]

export interface Task {
  id: string
  title: string
  line: number
  kind: Kind
  /** Whatever else is written under the task. */
  details: string[]
  owns: string[]
  /** Existing tests and test configuration that this task may change. */
  rewrites: string[]
  after: string[]
  checks: string[]
  /** The plan says `check: none`. */
  uncheckable: boolean
  /** It goes to the splitter before any builder. */
  large?: boolean
}

export interface Commands {
  /** A prefix that runs a command in the project's dev shell, such as `nix develop -c`. */
  shell?: string
  setup: string[]
  checks: string[]
}

export interface Outcome {
  text: string
  line: number
  /** What the plan says shows it: tasks' checks, or commands of its own. */
  tasks: string[]
  checks: string[]
}

export interface Plan extends Commands {
  title: string
  request: string
  /** Run once, on the result. */
  ci: string[]
  /** Run on the result with `hiddenFiles` in place. No model sees either. */
  hiddenChecks: string[]
  hiddenFiles: string[]
  network: boolean
  services: string[]
  /** Untracked files that worktrees get a copy of, and whose values no model sees. */
  secrets: string[]
  outcomes: Outcome[]
  outOfScope: string[]
  assumptions: string[]
  warnings: string[]
  /** Prose that belongs to no task and to no known section. */
  notes: string[]
  tasks: Task[]
}

export class PlanError extends UsageError {
  constructor(
    readonly line: number,
    readonly reason: string,
    file = "The plan",
  ) {
    super(`${file}, line ${line}: ${reason}`)
  }
}

export function emptyPlan(): Plan {
  return {
    ...{ title: "", request: "", setup: [], checks: [], ci: [], hiddenChecks: [], hiddenFiles: [], tasks: [] },
    ...{
      network: false,
      services: [],
      secrets: [],
      outcomes: [],
      outOfScope: [],
      assumptions: [],
      warnings: [],
      notes: [],
    },
  }
}

export function newTask(id: string, title: string, line = 1): Task {
  return {
    id,
    title,
    line,
    kind: "change",
    details: [],
    owns: [],
    rewrites: [],
    after: [],
    checks: [],
    uncheckable: false,
  }
}

/** The commands that must pass for a task. With none, it can only end `unproved`. */
export function checksOf(plan: Plan, task: Task): string[] {
  if (task.uncheckable) return []
  return task.checks.length > 0 ? task.checks : plan.checks
}

/** The checks that are run for the whole result, and for no single task. */
export function resultChecks(plan: Plan): string[] {
  return [...new Set([...plan.checks, ...plan.outcomes.flatMap((outcome) => outcome.checks), ...plan.ci])]
}

export function everyCheck(plan: Plan): string[] {
  return [...new Set([...plan.tasks.flatMap((task) => task.checks), ...resultChecks(plan)])]
}

/** An outcome that names no task and no command rests on every task's check. */
export function checksShowing(plan: Plan, { tasks, checks }: Outcome): string[] {
  const tied = plan.tasks.filter((task) => tasks.length + checks.length === 0 || tasks.includes(task.id))
  return [...new Set([...checks, ...tied.flatMap((task) => checksOf(plan, task))])]
}
