import { patchBetween } from "../git/history.ts"
import { ConflictError } from "../git/worktree.ts"
import { proveClaim } from "../proof/gate.ts"
import { fenced } from "../system/text.ts"
import type { BuildContext } from "./context.ts"
import { changeOf, clearOf, withEdits } from "./edits.ts"
import type { EventOf, Proof } from "./events.ts"
import { baseOf, type Job } from "./job.ts"
import { claimOf } from "./judge.ts"
import type { Run } from "./store.ts"
import type { TaskState } from "./task-state.ts"
import { workRef } from "./trees.ts"

export type Setback = Omit<EventOf<"rejected">, "type" | "task">

/** Puts a judged commit on the run's branch. */
export async function land(
  context: BuildContext,
  job: Job,
  judged: string,
  proof: Proof,
): Promise<Setback | undefined> {
  const { run, prover } = context
  const { git } = run.repository
  const { head } = run.state
  const base = baseOf(job.state)
  let [commit, proved] = [judged, proof]
  // Another task has landed meanwhile, so this one is proved again on top of it.
  if (head !== base) {
    const moved = judged === base ? head : await replayed(context, judged, head)
    if (typeof moved !== "string") return conflictOf(run, job.state, moved, judged, head)
    if (moved !== head) await git.keep(workRef(run, job.state.id), moved, "replay")
    // Its red stands as it was shown. On the new head it must break nothing.
    const before = await prover.check(head, job.checks)
    const kind = job.task.kind === "bootstrap" ? "bootstrap" : "refactor"
    const again = await proveClaim(prover, { ...claimOf(context, job, moved), base: head, before, kind })
    if ("reason" in again)
      return { reason: again.reason, detail: again.detail, conflict: true, moveTo: { base: head, work: moved } }
    commit = moved
    proved = { ...proof, checks: again.checks.map((check, index) => ({ ...proof.checks[index], ...check })) }
  }
  const state = job.checks.length > 0 || job.state.fault ? "verified" : "unproved"
  run.record({ type: "landing", task: job.state.id, commit, state, proof: proved })
  await finishLanding(run, job.state)
  return undefined
}

/** Sends a task back to the commit that it conflicts with. It keeps the files that only it has changed. */
export async function conflictOf(
  run: Run,
  task: TaskState,
  { paths }: ConflictError,
  work: string,
  onto: string,
): Promise<Setback> {
  const { git } = run.repository
  const base = baseOf(task)
  const theirs = (await changeOf(git, base, onto)).map(([path]) => path)
  const kept = clearOf(await changeOf(git, base, work), [...paths, ...theirs])
  const keptOn = (commit: string): Promise<string> => withEdits(git, commit, kept, `Unfinished: ${task.title}`)
  const moved = kept.length > 0 ? await keptOn(onto) : undefined
  await git.keep(run.ref(`before-conflict/${task.id}`), work, "conflict")
  if (moved) await git.keep(workRef(run, task.id), moved, "conflict")
  const reason = `Another task changed ${paths.join(", ")} first.`
  const patch = fenced(await patchBetween(git, await keptOn(base), work), "diff")
  const detail = `${reason} Make this change again, on the files as they are now:\n${patch}`
  return { reason, detail, conflict: true, moveTo: { base: onto, work: moved } }
}

/** A commit's change on top of another commit, or that commit itself if it has the change already. */
export async function replayed(
  { run, prover }: BuildContext,
  commit: string,
  onto: string,
): Promise<string | ConflictError> {
  const { git } = run.repository
  try {
    const files = await prover.replay(commit, onto)
    if (files === (await git.treeOf(onto))) return onto
    return await git.commitTree(files, onto, await git.messageOf(commit))
  } catch (error) {
    if (error instanceof ConflictError) return error
    throw error
  }
}

/** Carries out a recorded intent to land. Safe to repeat after a crash. */
export async function finishLanding(run: Run, task: TaskState): Promise<void> {
  if (!task.landing) return
  const { git } = run.repository
  if (!run.state.subject)
    await git.moveRef(`refs/heads/${run.state.branch}`, run.state.head, task.landing.commit, `task ${task.id}`)
  run.record({ type: "landed", task: task.id })
  if (task.work) await git.attempt(["update-ref", "-d", workRef(run, task.id)])
}
