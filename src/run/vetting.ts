import { join } from "node:path"
import { type CommittedFiles, filesAt } from "../git/history.ts"
import { classify } from "../guard/shell/classify.ts"
import { isOwned, namesOneFile } from "../plan/owns.ts"
import { missingProgram, passed } from "../proof/evidence.ts"
import { isTestFile } from "../proof/judges/paths.ts"
import { mayChange, namesTests } from "../proof/ownership.ts"
import type { Part } from "../split/contract.ts"
import type { PartInput, SplitInput } from "../split/input.ts"
import { hasCheck, tidy } from "../split/rules.ts"
import { MAX_PARTS, validateSplit } from "../split/validate.ts"
import type { BuildContext } from "./context.ts"
import { baseOf, type Job, scopeOf } from "./job.ts"
import { contractsOf, orderOf, rootOf } from "./parts.ts"
import { withParts } from "./state.ts"

/** Holds a proposed split to its task, and tries its checks on the project as it is. */
export async function vet(
  context: BuildContext,
  job: Job,
  given: SplitInput,
): Promise<{ parts: Part[] } | { faults: string[] }> {
  const { run } = context
  const { state, checks } = job
  const root = rootOf(run.state, state)
  const files = await filesAt(run.repository.git, baseOf(root))
  const parts = withTheirTests(given.parts.map(tidy), files)
  const faults: string[] = []
  const passing: string[] = []
  for (const part of parts.length <= MAX_PARTS ? parts.filter(hasCheck) : []) {
    const { fault, passes } = await tryCheck(context, job, part, files)
    if (fault) faults.push(`The check of ${part.export}, \`${part.check}\`, ${fault}`)
    if (passes) passing.push(part.check)
  }
  const taken = contractsOf(withParts(run.state, root).filter((each) => each !== state)).map((each) => each.export)
  const parent = { owns: allowedFor(context, job, parts, files), contract: state.part?.contract, checks, taken }
  const outcome = await validateSplit({ ...given, parts }, { ...parent, passing }, files)
  if (faults.length === 0) return outcome
  return { faults: [...("faults" in outcome ? outcome.faults : []), ...faults] }
}

/** What a command's words may name, Python's dotted modules included. */
function pathsIn(command: string): string[] {
  return (command.match(/[\w@.][\w@./-]*/g) ?? [])
    .map((word) => word.replace(/^\.\//, ""))
    .map((word) => (/^(\w+\.)*test_\w+$/.test(word) && /\bunittest\b/.test(command) ? moduleFile(word) : word))
}

const moduleFile = (dotted: string): string => `${dotted.replaceAll(".", "/")}.py`

/** A test that a part's check names and that nobody has written is that part's to write. */
function withTheirTests(parts: PartInput[], files: CommittedFiles): PartInput[] {
  const owned = parts.flatMap(({ owns }) => owns)
  const isNobodys = (path: string): boolean =>
    isTestFile(path) &&
    !isOwned(path, owned) &&
    // A command may name a test from another folder than the root.
    ![...files.paths, ...owned].some((other) => `/${other}`.endsWith(`/${path}`))
  return parts.map((part) => ({ ...part, owns: [...part.owns, ...new Set(pathsIn(part.check).filter(isNobodys))] }))
}

/** A part owns one module, so it can be split only into new ones. The plan's task is the bound for those. */
function allowedFor(
  { run, plan }: BuildContext,
  { state, scope }: Job,
  parts: PartInput[],
  files: CommittedFiles,
): string[] {
  if (!scope) return []
  const planned = orderOf(run.state, plan, rootOf(run.state, state))
  const outer = planned && scopeOf(planned, true)
  const isNew = (path: string): boolean => namesOneFile(path) && files.sizeOf(path) === undefined
  const wanted = parts
    .flatMap(({ owns }) => owns)
    .filter((path) => mayChange(path, scope) || (state.part && isNew(path) && (!outer || mayChange(path, outer))))
  return [...new Set([...scope.owns, ...wanted])]
}

/** Nobody has approved these commands, so they are held to what a builder may run. */
async function tryCheck(
  { run, plan, prover }: BuildContext,
  { task, state, checks }: Job,
  { check, owns }: PartInput,
  files: CommittedFiles,
): Promise<{ fault?: string; passes?: boolean }> {
  const base = baseOf(rootOf(run.state, state))
  const decision = classify(check, { root: join(run.folders.trees, "part"), actor: "worker", network: plan.network })
  if (decision.effect !== "allow") return { fault: `is not allowed. ${decision.reason}` }
  const [result] = await prover.check(base, [check])
  if (!result) return {}
  const missing = missingProgram(result)
  if (missing) return { fault: `needs ${missing}, which is not installed. Use the project's own test runner.` }
  const passes = passed(result)
  if (passes && !result.results && (await prover.cannotFail(check, base)))
    return { passes, fault: "passes with no files at all. Give a command that runs this part's test." }
  if (namesTests(owns) || (passes && task.kind !== "change")) return { passes }
  const advice = 'and the part owns no test. Add a new test file to its "owns".'
  if (passes) return { passes, fault: `passes already, ${advice}` }
  const { counts, broken } = result.results ?? {}
  const hasSubject = pathsIn(check).some((path) => files.sizeOf(path) !== undefined || isOwned(path, owns))
  const canPass = hasSubject || checks.includes(check) || (counts?.failed && !broken)
  return canPass ? {} : { fault: `runs no test that exists, ${advice}` }
}
