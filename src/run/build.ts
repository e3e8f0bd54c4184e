import { relative } from "node:path"
import { type CommittedFiles, changedFiles, filesAt } from "../git/history.ts"
import type { Worktree } from "../git/worktree.ts"
import { scrubFiles } from "../guard/secrets.ts"
import { type Finish, finishInput } from "../hosts/closing.ts"
import type { Turn } from "../hosts/host.ts"
import { updateCommands } from "../plan/detect.ts"
import { builderBrief, failureDetail } from "../prompts/briefs.ts"
import { passed } from "../proof/evidence.ts"
import { isTestFile } from "../proof/judges/paths.ts"
import type { Contract } from "../split/contract.ts"
import { describeExport, STUB_MARKER } from "../split/stub.ts"
import { clip, listSome, printable } from "../system/text.ts"
import type { BuildContext } from "./context.ts"
import { converse, workplaceIn } from "./converse.ts"
import { installerFor } from "./install.ts"
import { baseOf, type Job } from "./job.ts"
import { contractsBelow, contractsOf } from "./parts.ts"
import { providersOf, type RunState } from "./state.ts"
import { failedAttempts, type TaskState } from "./task-state.ts"
import { workRef } from "./trees.ts"

const MAX_SUMMARY_CHARS = 1500

/** One attempt by a builder with a fresh context. It ends in a commit to judge, a call for a split, or a blocked task. */
export async function build(context: BuildContext, job: Job, tree: Worktree): Promise<void> {
  const { run, plan, secrets } = context
  const base = baseOf(job.state)
  const install = installerFor(context, tree, base)
  const place = {
    ...workplaceIn(context, tree),
    manifests: [...updateCommands(plan.setup).keys()],
    keepsTests: job.task.rewrites.length === 0,
    scope: job.scope,
    retry: failedAttempts(job.state).length > 0,
  }
  const { git } = run.repository
  const task = job.state.id
  run.record({ type: "step", step: "build", task })
  const [send, brief] = await Promise.all([converse(context, "builder", place, task), briefFor(context, job)])
  context.stock.refill()
  const { status, summary } = finishOf(await send(brief, install))
  if (status !== "blocked") await install()
  let leaks: string[] = []
  const files = await tree.snapshot((changed) => {
    leaks = scrubFiles(changed, secrets).map((file) => relative(tree.path, file))
  })
  const message = `${[job.task.title, summary].filter(Boolean).join("\n\n")}\n`
  const commit = files === (await git.treeOf(base)) ? base : await git.commitTree(files, base, message)
  if (commit !== base) await git.keep(workRef(run, task), commit, "attempt")
  if (status !== "done" && commit !== base) run.record({ type: "saved", task, commit })
  if (status === "split") return run.record({ type: "too-large", task, summary })
  if (status === "blocked") {
    const reason = summary || "The builder gave no reason."
    // The cause may be a stub, or work ahead of it that will be refused.
    if (job.state.ahead) return run.record({ type: "deferred", task, blocked: reason })
    return run.record({ type: "task-stopped", task, state: "blocked", reason })
  }
  run.record({ type: "built", task, candidate: { commit, summary } })
  if (leaks.length === 0) return
  const reason = `A secret value was written to ${listSome(leaks, 5)}, and luff took it out again.`
  run.record({ type: "rejected", task, reason, detail: `${reason} Remove the copy, and read the secret at run time.` })
}

/** A builder that stops without `finish` is checked as if it had said done. */
function finishOf(turn: Turn): Finish {
  const { status, summary } = finishInput.safeParse(turn.closing?.input).data ?? { status: "done", summary: "" }
  return { status, summary: clip(printable(summary).trim(), MAX_SUMMARY_CHARS) }
}

async function briefFor(
  { run, plan, host }: BuildContext,
  { task, state, checks, before, scope }: Job,
): Promise<string> {
  const { git } = run.repository
  const work = state.work ?? baseOf(state)
  const [files, changed] = await Promise.all([filesAt(git, work), changedFiles(git, baseOf(state), work)])
  // A part's skeleton is nobody's earlier work.
  const earlier = changed.map(({ path }) => path).filter((path) => state.built || path !== state.part?.contract.file)
  const needsTest = task.kind === "change" && checks.length > 0 && !state.joined && before.every(passed)
  const guidance = run.state.checkpoints.slice(run.state.earlierCheckpoints).flatMap((each) => each.guidance ?? [])
  const refused = state.rejections.at(-1)
  const setback = refused
    ? { title: `Why the ${state.joined ? "joined work" : "last attempt"} was refused`, detail: refused.detail }
    : { title: "How the checks fail now", detail: failureDetail(before) }
  return builderBrief(
    {
      ...{ plan, task, checks, files, setback, needsTest, guidance, scope },
      ...{ changed: earlier, standing: await standingOf(run.state, state, files) },
    },
    host.contextOf("builder", failedAttempts(state).length > 0),
  )
}

/** Where a task stands among the others, as far as its builder must know. */
async function standingOf(run: RunState, state: TaskState, files: CommittedFiles): Promise<string> {
  if (state.joined)
    return [
      "This task was built in parts, and they are all written. Mend only what was refused above, in any of their files. Keep these signatures.",
      ...contractsBelow(run, state).map(describeExport),
    ].join("\n\n")
  if (!state.part) return state.unsplit && state.bounces ? "This task will not be split. Do all of it." : ""
  const isStub = async ({ file }: Contract): Promise<boolean> =>
    files.sizeOf(file) === undefined || (await files.read(file)).includes(STUB_MARKER)
  const hasStubs = (await Promise.all(contractsOf(providersOf(run, state)).map(isStub))).includes(true)
  const lacksTest = state.part.owns.some((path) => isTestFile(path) && files.sizeOf(path) === undefined)
  return [
    `This is one part of a larger task, and others do the rest. Fill in this module${lacksTest ? " and write its test" : ""}. Keep the signatures.`,
    hasStubs &&
      "Your imports are stubs for now, so your check cannot pass yet. Call them as if they worked, and finish as done: it is run later, with the real ones.",
    state.unsplit && state.bounces && "It will not be split. Do all of it.",
  ]
    .filter(Boolean)
    .join(" ")
}
