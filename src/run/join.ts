import type { Git } from "../git/git.ts"
import type { Contract } from "../split/contract.ts"
import { stubOf } from "../split/stub.ts"
import type { BuildContext } from "./context.ts"
import { changeOf, type Edits, withEdits } from "./edits.ts"
import { nameOfTask, type Proof } from "./events.ts"
import { baseOf } from "./job.ts"
import { rootOf } from "./parts.ts"
import { partsOf, providersOf, type RunState } from "./state.ts"
import type { TaskState } from "./task-state.ts"
import { workRef } from "./trees.ts"

/** Parts own different files, so their work is put together file by file. */

async function stubIn(git: Git, commit: string, contract: Contract): Promise<Edits> {
  const [mode, , id] = (await git.run(["--literal-pathspecs", "ls-tree", commit, "--", contract.file])).split(/\s/)
  const text = stubOf(contract, id && (await git.output(["cat-file", "blob", id])))
  return text === undefined ? [] : [[contract.file, { mode: mode || "100644", text }]]
}

/** What a part starts from: the files as they were at the split, and its imports, as stubs where they are unwritten. */
export async function worldOf(run: RunState, git: Git, task: TaskState): Promise<string> {
  const base = baseOf(rootOf(run, task))
  const edits = providersOf(run, task).map((provider) => {
    const written = provider.commit ?? provider.candidate?.commit
    if (written) return changeOf(git, baseOf(provider), written)
    return provider.part ? stubIn(git, base, provider.part.contract) : []
  })
  return withEdits(git, base, (await Promise.all(edits)).flat(), `The imports of ${nameOfTask(task.id).toLowerCase()}`)
}

/** A part's own module with its types and signatures in place, so that only the bodies are left to write. */
export async function skeletonOf(git: Git, base: string, contract: Contract): Promise<string> {
  return withEdits(git, base, await stubIn(git, base, contract), `The skeleton of ${contract.export}`)
}

/** A part's work on another world. */
export async function movedTo(git: Git, task: TaskState, work: string, base: string): Promise<string> {
  return withEdits(git, base, await changeOf(git, baseOf(task), work), await git.messageOf(work))
}

/** The finished work below a task, with that of the part which is about to be finished. */
async function finishedIn(run: RunState, git: Git, task: TaskState, next?: TaskState): Promise<Edits> {
  const edits = partsOf(run, task).map((part) => {
    const commit = part === next ? part.candidate?.commit : part.commit
    return commit ? changeOf(git, baseOf(part), commit) : finishedIn(run, git, part, next)
  })
  return (await Promise.all(edits)).flat()
}

/** Makes a task's candidate of its finished parts. It is judged, and repaired, as any other. */
export async function join({ run }: BuildContext, task: TaskState): Promise<void> {
  const { git } = run.repository
  const summary = partsOf(run.state, task)
    .map(({ title }) => `- ${title}`)
    .join("\n")
  const commit = await withEdits(
    git,
    baseOf(task),
    await finishedIn(run.state, git, task),
    `${task.title}\n\n${summary}`,
  )
  await git.keep(workRef(run, task.id), commit, "join")
  run.record({ type: "joined", task: task.id, candidate: { commit, summary } })
}

/** Finishes a part. Its plan's task holds all finished parts as its work, so an amended plan does not redo them. */
export async function deliver({ run }: BuildContext, task: TaskState, commit: string, proof: Proof): Promise<void> {
  const { git } = run.repository
  const root = rootOf(run.state, task)
  const finished = await finishedIn(run.state, git, root, task)
  const work = await withEdits(git, baseOf(root), finished, `Unfinished: ${root.title}`)
  await git.keep(workRef(run, root.id), work, "finished parts")
  // In this order, no kill leaves a part finished and its work out of the whole.
  run.record({ type: "saved", task: root.id, commit: work })
  run.record({ type: "delivered", task: task.id, commit, proof })
}
