import type { Settings } from "../config/schema.ts"
import { snapshotCheckout } from "../git/checkout.ts"
import { readSecrets } from "../guard/secrets.ts"
import { PLAN_FILE } from "../plan/plan.ts"
import type { Scope } from "../proof/ownership.ts"
import { UsageError } from "../system/errors.ts"
import { listSome } from "../system/text.ts"
import type { BuildContext } from "./context.ts"
import { Halt } from "./endings.ts"
import { prepareJob, scopeOf, whyUnprovable } from "./job.ts"
import { judge } from "./judge.ts"
import { land, replayed } from "./landing.ts"
import { taskOf } from "./state.ts"
import type { Run } from "./store.ts"
import { isFinished, pendingTask, type TaskState } from "./task-state.ts"

/** Tasks that somebody says they have done in the checkout. */
export interface HandWork {
  tasks: string[]
  /** The checkout's files, as one commit on the last that the checkout shares with the run. */
  commit: string
}

export async function takeHandWork(run: Run, tasks: string[], settings: Settings): Promise<HandWork> {
  const { state, repository } = run
  const { plan } = state
  if (!plan || state.revision)
    throw new UsageError(`Run ${state.run} has no approved plan yet. Approve it with: luff resume`)
  if (state.hold)
    throw new UsageError(`Run ${state.run} stands at a checkpoint. First go on with luff resume, or luff revise.`)
  const open = plan.tasks.filter(({ id }) => !isFinished(taskOf(state, id)))
  const named = tasks.map((name) => {
    const task = open.find(({ id, title }) =>
      [id, `task ${id}`, title].some((each) => each.toLowerCase() === name.trim().toLowerCase()),
    )
    if (task) return task.id
    throw new UsageError(
      `"${name}" is not an unfinished task of run ${state.run}. Those are: ${
        listSome(
          open.map(({ id }) => id),
          30,
        ) || "none"
      }.`,
    )
  })
  const { files } = await readSecrets(repository, [...settings.secrets, ...plan.secrets])
  const planFile = state.draft?.file.startsWith(`${repository.root}/`)
    ? [state.draft.file.slice(repository.root.length + 1)]
    : []
  const tree = await snapshotCheckout(repository, [PLAN_FILE, ...planFile, ...files, ...plan.hiddenFiles])
  // The user may have merged the run's branch, to build on it.
  const parent = (await repository.git.maybe(["merge-base", "HEAD", state.head])) ?? state.base
  const titles = named.map((id) => taskOf(state, id).title)
  return {
    tasks: [...new Set(named)],
    commit: await repository.git.commitTree(tree, parent, `${titles.join("\n")}\n`),
  }
}

/** Puts work that was done by hand through the same gate. A refusal changes no task, and starts no builder. */
export async function judgeHandWork(context: BuildContext, { tasks, commit }: HandWork): Promise<void> {
  const { run, plan } = context
  const lines: string[] = []
  // One commit holds the work of all of them.
  const claimed = plan.tasks.filter(({ id }) => tasks.includes(id))
  const scopes = claimed.flatMap((task) => scopeOf(task, true) ?? [])
  const scope =
    scopes.length === claimed.length
      ? { owns: scopes.flatMap(({ owns }) => owns), addsTests: scopes.some(({ addsTests }) => addsTests) }
      : undefined
  for (const id of tasks) {
    const refusal = await judgeOne(context, taskOf(run.state, id), commit, scope)
    lines.push(refusal ? `Task ${id} is not accepted. ${refusal}` : `Task ${id} is ${taskOf(run.state, id).state}.`)
  }
  const isDone = (id: string): boolean => isFinished(taskOf(run.state, id))
  if (!plan.tasks.every(({ id }) => isDone(id)))
    throw new Halt(tasks.every(isDone) ? "claim-accepted" : "claim-refused", lines.join("\n"))
}

async function judgeOne(
  context: BuildContext,
  task: TaskState,
  work: string,
  scope: Scope | undefined,
): Promise<string | undefined> {
  const { run } = context
  const { head } = run.state
  const waitsFor = task.after.find((id) => !isFinished(taskOf(run.state, id)))
  if (waitsFor) return `It comes after task ${waitsFor}, which is not finished.`
  const commit = await replayed(context, work, head)
  if (typeof commit !== "string") return `Your checkout conflicts with the run's work in ${listSome(commit.paths, 10)}.`
  const job = { ...(await prepareJob(context, { ...pendingTask(task), since: task.since, base: head })), scope }
  const unprovable = await whyUnprovable(context, job)
  if (unprovable) return unprovable
  const judgement = await judge(context, job, commit)
  if ("blocked" in judgement) return judgement.blocked
  if ("rejection" in judgement)
    return commit === head ? "Your checkout has no change for it." : judgement.rejection.reason
  run.record({ type: "task-started", task: task.id, base: head })
  await land(context, { ...job, state: task }, commit, judgement.proof)
  return undefined
}
