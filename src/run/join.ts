import type { Git } from "../git/git.ts"
import { type Content, changesBetween, editTree } from "../git/objects.ts"
import type { Contract } from "../split/contract.ts"
import { stubOf } from "../split/stub.ts"
import type { BuildContext } from "./context.ts"
import { nameOfTask, type Proof } from "./events.ts"
import { baseOf } from "./job.ts"
import { rootOf } from "./parts.ts"
import { partsOf, providersOf, type RunState } from "./state.ts"
import { isFinished, type TaskState } from "./task-state.ts"
import { workRef } from "./trees.ts"

/** Parts own different files, so their work is put together file by file, with no merge and no checkout. */

type Edits = [path: string, content: Content][]

async function changeOf(git: Git, from: string, to: string): Promise<Edits> {
  return (await changesBetween(git, from, to)).files.map(({ path, after }) => [path, after])
}

async function withEdits(git: Git, base: string, edits: Edits, message: string): Promise<string> {
  return edits.length > 0 ? git.commitTree(await editTree(git, base, new Map(edits)), base, `${message}\n`) : base
}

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

/** The finished work below a task. */
async function finishedIn(run: RunState, git: Git, task: TaskState): Promise<Edits> {
  const edits = partsOf(run, task).map((part) =>
    isFinished(part) && part.commit ? changeOf(git, baseOf(part), part.commit) : finishedIn(run, git, part),
  )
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
  run.record({ type: "delivered", task: task.id, commit, proof })
  const root = rootOf(run.state, task)
  if (partsOf(run.state, root).every(isFinished)) return
  const work = await withEdits(git, baseOf(root), await finishedIn(run.state, git, root), `Unfinished: ${root.title}`)
  // The last part may have been joined meanwhile.
  if (root.joined) return
  run.record({ type: "saved", task: root.id, commit: work })
  await git.keep(run.ref(`parts/${root.id}`), work, "finished parts")
}
