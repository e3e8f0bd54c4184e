import type { Git } from "../git/git.ts"
import { addUsage, NO_USAGE, type Usage } from "../hosts/host.ts"
import type { Evidence } from "../proof/evidence.ts"
import { duration, plural } from "../system/text.ts"
import { type RunState, taskOf } from "./state.ts"
import { isFinished } from "./task-state.ts"

/** Measured from Git and the journal, over the whole run so far. No model has a say in any of it. */
export interface Metrics {
  filesCreated: number
  filesModified: number
  filesDeleted: number
  /** Refused attempts, failed tool calls and retried requests. */
  errors: number
  testsPassed: number
  testsFailed: number
  tasksCompleted: number
  tasks: number
  tokens: number
  ms: number
}

export function totalUsage(state: RunState): Usage {
  return Object.values(state.usage).reduce(addUsage, NO_USAGE)
}

export async function measure(state: RunState, git: Git): Promise<Metrics> {
  const { base, head, plan } = state
  const changes =
    head === base ? [] : await git.list(["diff-tree", "-r", "--name-status", "--no-renames", "-z", base, head])
  const files = (kinds: string): number =>
    changes.filter((field, index) => index % 2 === 0 && kinds.includes(field)).length
  const counts = latestChecks(state).flatMap(({ results }) => results?.counts ?? [])
  const tasks = plan?.tasks.map(({ id }) => taskOf(state, id)) ?? []
  const { input, output } = totalUsage(state)
  return {
    ...{ filesCreated: files("A"), filesModified: files("MT"), filesDeleted: files("D") },
    errors: [...state.tasks.values()].reduce((sum, task) => sum + task.rejections.length, state.errors),
    testsPassed: counts.reduce((sum, each) => sum + each.passed, 0),
    testsFailed: counts.reduce((sum, each) => sum + each.failed, 0),
    ...{ tasksCompleted: tasks.filter(isFinished).length, tasks: tasks.length, tokens: input + output, ms: state.ms },
  }
}

/** The latest run of the plan's own checks on the branch. Where it has none, of its tasks' checks. */
function latestChecks({ plan, base, tasks, evidence }: RunState): Evidence[] {
  const landed = new Set([base, ...[...tasks.values()].map((task) => !task.part && task.commit)])
  const counts = ({ kind, commit, variant, command }: Evidence): boolean =>
    kind === "check" && !variant && landed.has(commit) && (!plan?.checks.length || plan.checks.includes(command))
  return [...new Map([...evidence.values()].filter(counts).map((each) => [each.command, each])).values()]
}

export function describeMetrics(metrics: Metrics): string {
  const { tasksCompleted, tasks, filesCreated, filesModified, filesDeleted, testsPassed, testsFailed } = metrics
  return [
    `${tasksCompleted} of ${plural(tasks, "task")} done`,
    `${plural(filesCreated, "file")} created, ${filesModified} modified${filesDeleted > 0 ? `, ${filesDeleted} deleted` : ""}`,
    testsPassed + testsFailed > 0 ? `${plural(testsPassed, "test")} passed, ${testsFailed} failed` : "no test counted",
    plural(metrics.errors, "error"),
    plural(metrics.tokens, "token"),
    duration(metrics.ms),
  ].join("; ")
}
