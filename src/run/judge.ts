import { everyCheck } from "../plan/plan.ts"
import { failureDetail } from "../prompts/briefs.ts"
import { passed } from "../proof/evidence.ts"
import { type Claim, failureIn, type Proved, proveClaim, type Rejection, regressionIn } from "../proof/gate.ts"
import { trespassIn } from "../proof/ownership.ts"
import { accepts, describeVerdict } from "../proof/verdict.ts"
import { conformanceFaults } from "../split/conform.ts"
import { audit } from "./audit.ts"
import { reviewEarly } from "./checkpoint.ts"
import type { BuildContext } from "./context.ts"
import type { Proof } from "./events.ts"
import { baseOf, type Job, runBaseline } from "./job.ts"
import { contractsBelow } from "./parts.ts"
import { hiddenChecksOf } from "./proving.ts"
import { workflowRuling } from "./workflow.ts"

export type Judgement = { proof: Proof } | { rejection: Rejection } | { blocked: string }

/** A commit passes on checks that luff ran and on an auditor's verdict, and on nothing else. */
export async function judge(context: BuildContext, job: Job, commit: string): Promise<Judgement> {
  const ruling = job.state.part ? undefined : await workflowRuling(context, job, commit)
  if (ruling) return ruling
  const proved = await (job.isFinal ? proveResult : job.state.fault ? proveRepair : proveTask)(context, job, commit)
  if ("reason" in proved) return { rejection: proved }
  // A single task's audit has already covered the whole diff.
  const isOneTask = context.plan.tasks.length === 1 && context.run.state.revisions.length === 0
  if (job.isFinal && commit === baseOf(job.state) && isOneTask) return { proof: proved }
  // Its exporting part's audit has covered this contract, and the plan's task gets one of the whole diff.
  if (job.state.part && job.state.candidate?.asFound) return { proof: proved }
  const [audited, reviewed] = [audit(context, job, commit, proved), job.isFinal && reviewEarly(context, commit)]
  await Promise.allSettled([audited, reviewed])
  const [verdict] = await Promise.all([audited, reviewed])
  if (accepts(verdict)) return { proof: { ...proved, verdict } }
  const reason = `The auditor's verdict was ${describeVerdict(verdict)}.${verdict.findings.map((finding) => `\n- ${finding}`).join("")}`
  return verdict.status === "blocked"
    ? { blocked: reason }
    : { rejection: { reason, detail: `The checks pass. ${reason}` } }
}

export function claimOf({ plan }: BuildContext, { task, state, checks, before }: Job, commit: string): Claim {
  const commands = [...plan.setup, ...everyCheck(plan), ...checks]
  return { base: baseOf(state), commit, checks, before, commands, kind: task.kind, rewrites: task.rewrites }
}

async function proveTask(context: BuildContext, job: Job, commit: string): Promise<Proved | Rejection> {
  const { prover, run } = context
  const claim = claimOf(context, job, commit)
  if (commit !== claim.base) return proveChange(context, job, claim)
  // A task needs no change of its own if its own check failed when it was asked for and passes now.
  const { since = run.state.base } = job.state
  if (job.task.checks.length > 0 && job.before.every(passed) && commit !== since) {
    const before = await prover.check(since, job.checks)
    const proved = await proveClaim(prover, { ...claim, base: since, before, kind: "change" })
    if (!("reason" in proved)) return proved
  }
  const detail = `You changed no file. Use edit or write to make the change, then call finish.\n\n${failureDetail(job.before)}`
  return { reason: "The builder changed nothing.", detail }
}

async function proveChange({ prover, run, signal }: BuildContext, job: Job, claim: Claim): Promise<Proved | Rejection> {
  const { base, commit } = claim
  const trespass = job.scope && (await trespassIn(run.repository.git, base, commit, job.scope))
  const proved = trespass ?? (await proveClaim(prover, claim))
  const contracts = contractsBelow(run.state, job.state)
  if ("reason" in proved || contracts.length === 0) return proved
  const faults = await prover.lend(commit, ({ path }) =>
    conformanceFaults(contracts, {
      ...{ directory: path, signal },
      shell: prover.runner.options.sandbox.launcher(path, "work"),
    }),
  )
  const names = contracts.map((each) => each.export).join(", ")
  if (faults.length === 0)
    return { ...proved, notes: [...proved.notes, `The code matches what was frozen for ${names}.`] }
  const reason = `The code does not match its contract.${faults
    .slice(0, 10)
    .map((fault) => `\n- ${fault}`)
    .join("")}`
  return { reason, detail: `The checks pass. ${reason}` }
}

async function proveRepair(context: BuildContext, job: Job, commit: string): Promise<Proved | Rejection> {
  const { prover, plan } = context
  const proved = await proveClaim(prover, claimOf(context, job, commit))
  if ("reason" in proved) return proved
  return regressionIn(await prover.check(commit, plan.checks), await runBaseline(context)) ?? proved
}

async function proveResult(context: BuildContext, job: Job, commit: string): Promise<Proved | Rejection> {
  const { prover, run, plan } = context
  const claim = claimOf(context, job, commit)
  if (commit !== claim.base) {
    // A repair has no more right than any task to the tests that the tasks have added.
    const repair = await proveClaim(prover, {
      ...claim,
      kind: "refactor",
      rewrites: [],
      before: await prover.check(claim.base, job.checks),
    })
    if ("reason" in repair) return repair
  }
  const proved = await proveClaim(prover, { ...claim, base: run.state.base })
  // Putting a file back as it was at the base would undo other tasks' work.
  if ("reason" in proved) return { ...proved, restore: undefined }

  const hidden = await prover.checkHidden(commit, hiddenChecksOf(run, plan))
  const failure = failureIn(hidden, [])
  if (!failure) return { ...proved, checks: [...proved.checks, ...hidden.map(({ id }) => ({ green: id }))] }
  const detail =
    "A check that you cannot see fails. Make the code right for every input that the request covers, not only for the visible tests."
  return { reason: failure.reason, detail }
}
