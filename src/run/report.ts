import type { Git } from "../git/git.ts"
import { type ChangedFile, changedFiles } from "../git/history.ts"
import type { Verdict } from "../hosts/closing.ts"
import type { Usage } from "../hosts/host.ts"
import { checksShowing } from "../plan/plan.ts"
import { type CheckReport, describeProof } from "../proof/describe.ts"
import { type Due, FINAL } from "./events.ts"
import { type Metrics, measure, totalUsage } from "./metrics.ts"
import { isResumable, isWaiting, nextCheckpoint } from "./schedule.ts"
import { ancestorsOf, type RunState, taskOf, withParts } from "./state.ts"
import { attemptsOf, isFinished, isSplit, type TaskState } from "./task-state.ts"

export interface TaskReport
  extends Pick<TaskState, "id" | "title" | "commit" | "reason" | "after" | "parent" | "usage" | "model"> {
  /** How many splits lie above it. */
  depth: number
  /** `stopped` is begun, in a run that is not running. `split` waits for its parts, and `waiting` for other tasks. */
  state: TaskState["state"] | "stopped" | "split" | "waiting"
  /** Builders' attempts, also those at repairing a join. */
  attempts: number
  /** The commit that holds work which did not land. */
  work?: string
  checks: CheckReport[]
  notes: string[]
  verdict?: Verdict
}

/** What `--json` prints for a run, and what the terminal's report is made from. */
export interface Report
  extends Pick<
    RunState,
    | "run"
    | "state"
    | "cause"
    | "schedule"
    | "checkpoints"
    | "reason"
    | "branch"
    | "request"
    | "base"
    | "head"
    | "leftOut"
    | "subject"
    | "ms"
  > {
  title: string
  resumable: boolean
  /** The plan's tasks, each followed by the parts that it was split into. */
  tasks: TaskReport[]
  /** The proof of the whole result, once it has begun. */
  final?: TaskReport
  /** Work that mended what a checkpoint found broken. */
  repairs: TaskReport[]
  nextCheckpoint?: Due
  metrics: Metrics
  changes: ChangedFile[]
  outcomes: { text: string; shownBy: string[] }[]
  assumptions: string[]
  warnings: string[]
  models: RunState["models"]["roles"]
  usage: Usage
  usageByRole: RunState["usage"]
}

export async function reportOn(state: RunState, git: Git): Promise<Report> {
  const { run, reason, branch, request, base, head, leftOut, ms, plan, cause, schedule, checkpoints } = state
  return {
    ...{ run, state: state.state, cause, reason, branch, ...reportOnTasks(state) },
    ...{ schedule, checkpoints, nextCheckpoint: nextCheckpoint(state), metrics: await measure(state, git) },
    ...{
      title: plan?.title ?? request,
      request,
      resumable: isResumable(state),
      base,
      head,
      leftOut,
      subject: state.subject,
    },
    changes: head === base ? [] : await changedFiles(git, base, head),
    outcomes: plan?.outcomes.map((outcome) => ({ text: outcome.text, shownBy: checksShowing(plan, outcome) })) ?? [],
    ...{ assumptions: plan?.assumptions ?? [], warnings: plan?.warnings ?? [], models: state.models.roles },
    ...{ usage: totalUsage(state), usageByRole: state.usage, ms },
  }
}

export function reportOnTasks(state: RunState): Pick<Report, "tasks" | "repairs" | "final"> {
  const report = (task: TaskState): TaskReport => reportOnTask(task, state)
  const final = state.tasks.get(FINAL)
  return {
    tasks: (state.plan?.tasks ?? []).flatMap(({ id }) => withParts(state, taskOf(state, id))).map(report),
    repairs: [...state.tasks.values()].filter(({ fault }) => fault).map(report),
    final: final && final.state !== "pending" ? report(final) : undefined,
  }
}

function reportOnTask(task: TaskState, run: RunState): TaskReport {
  const { id, title, commit, reason, proof } = task
  const state = stateOf(run, task)
  const checks = describeProof(proof?.checks ?? [], run.evidence)
  const attempts = attemptsOf(task)
  const work = isFinished(task) || task.work === task.base ? undefined : task.work
  return {
    id,
    state,
    title,
    ...{
      after: task.after,
      parent: task.parent,
      depth: ancestorsOf(run, task).length,
      usage: task.usage,
      model: task.model,
    },
    attempts,
    commit,
    work,
    reason,
    checks,
    notes: proof?.notes ?? [],
    verdict: proof?.verdict,
  }
}

function stateOf(run: RunState, task: TaskState): TaskReport["state"] {
  if (task.state !== "running") return task.state
  if (isSplit(task)) return "split"
  return run.state !== "running" ? "stopped" : isWaiting(run, task) ? "waiting" : "running"
}
