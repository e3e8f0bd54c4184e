import type { Git } from "../../git/git.ts"
import { changedPaths } from "../../git/history.ts"
import { changesBetween, editTree } from "../../git/objects.ts"
import { fewerTests, lostTests, nameTests, runOf } from "../../proof/compare.ts"
import { type CheckRun, passed, testsThat } from "../../proof/evidence.ts"
import { failureIn, type Rejection } from "../../proof/gate.ts"
import { belongsToTests, isTestFile } from "../../proof/judges/paths.ts"
import type { Prover } from "../../proof/prover.ts"
import { listSome } from "../../system/text.ts"
import { judgesCode } from "../code.ts"
import { spoilCode } from "./spoil.ts"

/** Tests that record what the old code does. */
export interface Contract {
  /** The old code. */
  base: string
  /** The old code with the contract's tests. */
  commit: string
  checks: string[]
}

const refuse = (reason: string, advice: string, restore?: string[]): Rejection => ({
  reason,
  detail: `${reason} ${advice}`,
  restore,
})

const gitOf = (prover: Prover): Git => prover.runner.options.repository.git

/** With anything but tests changed, a pass would no longer be the old code's. */
export async function codeChangedBy(prover: Prover, base: string, commit: string): Promise<Rejection | undefined> {
  const code = (await changedPaths(gitOf(prover), base, commit)).filter((path) => !belongsToTests(path))
  if (code.length === 0) return undefined
  const reason = `The contract must pass on the code as it is, and this changes ${listSome(code, 10)}.`
  return refuse(reason, "Write only tests, and have them expect what the code does now.", code)
}

/** Why green tests are no contract. `rebuilt` is what the later tasks own. */
export async function whyNoContract(
  prover: Prover,
  { base, commit, checks }: Contract,
  rebuilt: string[],
): Promise<Rejection | undefined> {
  const runs = await prover.check(commit, checks)
  // The gate says why.
  if (commit === base || !runs.every(passed)) return undefined
  const before = await prover.check(base, checks)
  const added = addedTests(before, runs)
  const isNamed = runs.every((run) => run.tests.length > 0)
  if (isNamed && added.length === 0)
    return refuse("The contract's check runs no new test.", "Put the tests where that check runs them.")
  const spoiled = await spoilCode(gitOf(prover), commit, rebuilt)
  if (!spoiled) return refuse("There is no code whose behaviour could be recorded.", 'Finish as "blocked".')
  const after = await prover.check(spoiled.commit, checks, spoiled.variant)
  const stillPass = new Set(after.flatMap((run) => testsThat("passed", run)))
  if (!after.every(passed) && !(isNamed && added.every((id) => stillPass.has(id)))) return undefined
  return refuse(
    `The contract cannot fail: it also passes ${spoiled.variant}.`,
    "Call the code that is to be rebuilt, and assert its exact results.",
  )
}

/** Why a later commit does not keep the contract. No `rewrites` of a task has a say in this. */
export async function breachOf(prover: Prover, contract: Contract, commit: string): Promise<Rejection | undefined> {
  const frozen = new Set(await changedPaths(gitOf(prover), contract.base, contract.commit))
  const touched = (await changedPaths(gitOf(prover), contract.commit, commit)).filter((path) => frozen.has(path))
  if (touched.length > 0)
    return refuse(
      `The change alters the contract: ${listSome(touched, 10)}.`,
      "Those tests stay as they are. Make the code pass them.",
      touched,
    )
  const recorded = await prover.check(contract.commit, contract.checks)
  const runs = await prover.check(commit, contract.checks)
  const failure = failureIn(runs, recorded)
  if (failure) return { ...failure, reason: `The contract is broken. ${failure.reason}` }
  const own = new Set(addedTests(await prover.check(contract.base, contract.checks), recorded))
  const lost = runs.flatMap((run) => lostTests(runOf(recorded, run), run)).filter((id) => own.has(id))
  if (lost.length > 0 || runs.some((run) => fewerTests(runOf(recorded, run), run) > 0))
    return refuse(`Tests of the contract no longer run. ${nameTests(lost)}`.trim(), "Every one must run and pass.")
  return weakeningOf(prover, contract, commit, own)
}

/**
 * The contract also rests on helpers, fixtures and hooks such as `conftest.py`, which `rewrites` may have opened to a
 * slice. So the new code must pass it with those as they were, unless they no longer load because their code has moved.
 */
async function weakeningOf(
  prover: Prover,
  contract: Contract,
  commit: string,
  own: Set<string>,
): Promise<Rejection | undefined> {
  const git = gitOf(prover)
  const changes = (await changesBetween(git, contract.commit, commit)).files.filter(({ path }) => judgesCode(path))
  const support = changes.map(({ path }) => path).filter((path) => !isTestFile(path))
  if (support.length === 0) return undefined
  // A rewritten test may need the new helpers, and would keep the others from loading.
  const edits = changes.map(({ path, before }) => [path, isTestFile(path) ? undefined : before] as const)
  const variant = "with the tests' helpers as they were recorded"
  const tree = await editTree(git, commit, new Map(edits))
  const runs = await prover.check(
    await git.commitTree(tree, commit, `The contract ${variant}`),
    contract.checks,
    variant,
  )
  const failed = runs.flatMap((run) => testsThat("failed", run)).filter((id) => own.has(id))
  if (own.size > 0 ? failed.length === 0 : runs.every(passed)) return undefined
  const reason = `The contract passes only because of the change to ${listSome(support, 10)}. ${nameTests(failed)}`
  return refuse(reason.trim(), "Make the code pass it without that.", support)
}

function addedTests(before: CheckRun[], after: CheckRun[]): string[] {
  const old = new Set(before.flatMap((run) => run.tests.map(({ id }) => id)))
  return after.flatMap((run) => testsThat("passed", run)).filter((id) => !old.has(id))
}
