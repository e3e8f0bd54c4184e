import type { Git } from "../git/git.ts"
import { type ChangedFile, changedFiles } from "../git/history.ts"
import type { Verdict } from "../hosts/closing.ts"
import type { Usage } from "../hosts/host.ts"
import { checksShowing } from "../plan/plan.ts"
import { type CheckReport, describeProof } from "../proof/describe.ts"
import { type Due, FINAL } from "./events.ts"
import { type Metrics, measure, totalUsage } from "./metrics.ts"
import { isResumable, nextCheckpoint } from "./schedule.ts"
import { depthOf, type RunState, taskOf } from "./state.ts"
import { isFinished, type TaskState } from "./task-state.ts"

export interface TaskReport
  extends Pick<TaskState, "id" | "title" | "commit" | "reason" | "after" | "parent" | "usage" | "model"> {
  /** How many splits lie above it. */
  depth: number
  /** `stopped` is begun, in a run that is not running. */
  state: TaskState["state"] | "stopped"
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
  const all = [...state.tasks.values()].map((task) => reportOnTask(task, state))
  return {
    tasks: all.slice(0, state.plan?.tasks.length),
    repairs: all.filter(({ id }) => taskOf(state, id).fault),
    final: all.find((task) => task.id === FINAL && task.state !== "pending"),
  }
}

function reportOnTask(task: TaskState, run: RunState): TaskReport {
  const { evidence, state: runState } = run
  const { id, title, commit, reason, proof, rejections } = task
  const state = task.state === "running" && runState !== "running" ? "stopped" : task.state
  const checks = describeProof(proof?.checks ?? [], evidence)
  const attempts = rejections.length + Number(state !== "pending" && state !== "failed")
  const work = isFinished(task) || task.work === task.base ? undefined : task.work
  return {
    id,
    state,
    title,
    ...{ after: task.after, parent: task.parent, depth: depthOf(run, task), usage: task.usage, model: task.model },
    attempts,
    commit,
    work,
    reason,
    checks,
    notes: proof?.notes ?? [],
    verdict: proof?.verdict,
  }
}
