import { relative } from "node:path"
import { changedFiles, filesAt } from "../git/history.ts"
import type { Worktree } from "../git/worktree.ts"
import { scrubFiles } from "../guard/secrets.ts"
import { type Finish, finishInput } from "../hosts/closing.ts"
import type { Turn } from "../hosts/host.ts"
import { updateCommands } from "../plan/detect.ts"
import { builderBrief, failureDetail } from "../prompts/briefs.ts"
import { passed } from "../proof/evidence.ts"
import { clip, listSome, printable } from "../system/text.ts"
import type { BuildContext } from "./context.ts"
import { converse, workplaceIn } from "./converse.ts"
import { installerFor } from "./install.ts"
import { baseOf, type Job } from "./job.ts"
import { workRef } from "./trees.ts"

const MAX_SUMMARY_CHARS = 1500

/** One attempt by a builder with a fresh context. It ends in a commit to judge, or in a blocked task. */
export async function build(context: BuildContext, job: Job, tree: Worktree): Promise<void> {
  const { run, plan, secrets } = context
  const base = baseOf(job.state)
  const install = installerFor(context, tree, base)
  const place = {
    ...workplaceIn(context, tree),
    manifests: [...updateCommands(plan.setup).keys()],
    keepsTests: job.task.rewrites.length === 0,
  }
  const { git } = run.repository
  const task = job.state.id
  run.record({ type: "step", step: "build", task })
  const [send, brief] = await Promise.all([converse(context, "builder", place, task), briefFor(context, job)])
  const { status, summary } = finishOf(await send(brief, install))
  if (status !== "done") {
    const reason =
      status === "split"
        ? `The builder finds it too large. Divide it in the plan. ${summary}`
        : summary || "The builder gave no reason."
    run.record({ type: "task-stopped", task, state: "blocked", reason })
    return
  }
  await install()
  let leaks: string[] = []
  const files = await tree.snapshot((changed) => {
    leaks = scrubFiles(changed, secrets).map((file) => relative(tree.path, file))
  })
  const message = `${[job.task.title, summary].filter(Boolean).join("\n\n")}\n`
  const commit = files === (await git.treeOf(base)) ? base : await git.commitTree(files, base, message)
  if (commit !== base) await git.keep(workRef(run, task), commit, "attempt")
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

async function briefFor({ run, plan, host }: BuildContext, { task, state, checks, before }: Job): Promise<string> {
  const { git } = run.repository
  const work = state.work ?? baseOf(state)
  const [files, changed] = await Promise.all([filesAt(git, work), changedFiles(git, baseOf(state), work)])
  const needsTest = task.kind === "change" && checks.length > 0 && before.every(passed)
  const guidance = run.state.checkpoints.slice(run.state.earlierCheckpoints).flatMap((each) => each.guidance ?? [])
  const refused = state.rejections.at(-1)
  const setback = refused
    ? { title: "Why the last attempt was refused", detail: refused.detail }
    : { title: "How the checks fail now", detail: failureDetail(before) }
  return builderBrief(
    { plan, task, checks, files, changed: changed.map((file) => file.path), setback, needsTest, guidance },
    host.contextOf("builder"),
  )
}
