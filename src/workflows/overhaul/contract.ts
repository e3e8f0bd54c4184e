import { changedFiles } from "../../git/history.ts"
import { fewerTests, lostTests, nameTests, runOf } from "../../proof/compare.ts"
import { type CheckRun, passed, testsThat } from "../../proof/evidence.ts"
import { failureIn, type Rejection } from "../../proof/gate.ts"
import { belongsToTests } from "../../proof/judges/paths.ts"
import type { Prover } from "../../proof/prover.ts"
import { listSome } from "../../system/text.ts"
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

async function changedPaths(prover: Prover, from: string, to: string): Promise<string[]> {
  return (await changedFiles(prover.runner.options.repository.git, from, to)).map(({ path }) => path)
}

/** With anything but tests changed, a pass would no longer be the old code's. */
export async function codeChangedBy(prover: Prover, base: string, commit: string): Promise<Rejection | undefined> {
  const code = (await changedPaths(prover, base, commit)).filter((path) => !belongsToTests(path))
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
  const spoiled = await spoilCode(prover.runner.options.repository.git, commit, rebuilt)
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
  const frozen = new Set(await changedPaths(prover, contract.base, contract.commit))
  const touched = (await changedPaths(prover, contract.commit, commit)).filter((path) => frozen.has(path))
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
  if (lost.length === 0 && runs.every((run) => fewerTests(runOf(recorded, run), run) === 0)) return undefined
  return refuse(`Tests of the contract no longer run. ${nameTests(lost)}`.trim(), "Every one must run and pass.")
}

function addedTests(before: CheckRun[], after: CheckRun[]): string[] {
  const old = new Set(before.flatMap((run) => run.tests.map(({ id }) => id)))
  return after.flatMap((run) => testsThat("passed", run)).filter((id) => !old.has(id))
}
