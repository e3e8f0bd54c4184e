import { mkdirSync } from "node:fs"
import { join } from "node:path"
import * as z from "zod"
import { filesAt } from "../git/history.ts"
import { classify } from "../guard/shell/classify.ts"
import { ModelError } from "../hosts/host.ts"
import { isOwned } from "../plan/owns.ts"
import { failureDetail } from "../prompts/briefs.ts"
import { splitterBrief } from "../prompts/splitter-brief.ts"
import { missingProgram, passed } from "../proof/evidence.ts"
import { isTestFile } from "../proof/judges/paths.ts"
import { mayChange, namesTests } from "../proof/ownership.ts"
import type { Part } from "../split/contract.ts"
import { type SplitInput, splitInput } from "../split/input.ts"
import { contractFiles } from "../split/stub.ts"
import { writeAtomically } from "../system/files.ts"
import { clip, plural, printable } from "../system/text.ts"
import type { BuildContext } from "./context.ts"
import { converse } from "./converse.ts"
import { baseOf, type Job } from "./job.ts"
import { contractsOf, roomForParts, rootOf, whyWhole } from "./parts.ts"
import { partsOf, providersOf, withParts } from "./state.ts"

const MAX_REASON_CHARS = 600

/** Why a task stays whole. `tried`: the splitter was asked. */
export interface Refusal {
  reason: string
  tried?: boolean
}

type Outcome = { parts: Part[] } | { faults: string[] }

/** Has the splitter divide a task, and freezes its parts once they are valid. `why` is what has gone wrong so far. */
export async function split(context: BuildContext, job: Job, why: string | undefined): Promise<Refusal | undefined> {
  const { run, plan, settings, prover, host } = context
  const { state, task, checks, before } = job
  const whole = whyWhole(run.state, plan, settings, state)
  if (whole) return { reason: `It is not split. ${whole}` }
  const refuse = (reason: string): Refusal => ({ reason: clip(printable(reason), MAX_REASON_CHARS), tried: true })

  run.record({ type: "step", step: "split", task: state.id })
  const files = await filesAt(run.repository.git, baseOf(state))
  const imports = contractsOf(providersOf(run.state, state).filter(({ id }) => state.imports?.includes(id)))
  const brief = {
    plan,
    task,
    checks,
    files,
    why,
    failing: failureDetail(before),
    contract: state.part?.contract,
    imports,
  }
  const talk = async (directory: string): Promise<Refusal | undefined> => {
    const send = await converse(context, "splitter", { directory }, state.id)
    let prompt = await splitterBrief(brief, host.contextOf("splitter"))
    let faults: string[] = []
    for (let tries = 0, silences = 0; tries < settings.attempts && silences < 2;) {
      const { closing } = await send(prompt)
      if (!closing) {
        silences++
        prompt = "Words split nothing. Call the split tool now."
        continue
      }
      tries++
      const { data, error } = splitInput.safeParse(closing.input)
      if (data?.parts.length === 0) return refuse(`The splitter leaves it whole. ${data.reason ?? ""}`.trim())
      const outcome = data ? await validate(context, job, data) : { faults: [z.prettifyError(error)] }
      faults = "faults" in outcome ? outcome.faults : await freeze(context, job, outcome.parts)
      if (faults.length === 0) return undefined
      run.record({ type: "split-refused", task: state.id, faults })
      prompt = `Not accepted:\n${faults.map((fault) => `- ${fault}`).join("\n")}\nMend these, and call split again with all parts.`
    }
    return refuse(`The splitter gave no valid split. ${faults.join(" ")}`.trim())
  }
  // A model that cannot make this call is no reason to end the other tasks.
  const orRefusal = (error: unknown): Refusal => {
    if (error instanceof ModelError && error.isRefusal) return refuse(`The splitter gave no split. ${error.message}`)
    throw error
  }
  return prover.lend(baseOf(state), ({ path }) => talk(path).catch(orRefusal), true)
}

async function validate(context: BuildContext, job: Job, given: SplitInput): Promise<Outcome> {
  const { run } = context
  const { state, scope, checks } = job
  const root = rootOf(run.state, state)
  const files = await filesAt(run.repository.git, baseOf(root))
  // A test that a part's check names and that nobody has written is that part's to write.
  const unwritten = (check: string): string[] =>
    (check.match(/[\w@.][\w@./-]*/g) ?? [])
      .map((word) => word.replace(/^\.\//, ""))
      .filter((path) => isTestFile(path) && files.sizeOf(path) === undefined)
      .filter((path) => !given.parts.some(({ owns }) => isOwned(path, owns)))
  const parts = given.parts.map((part) => ({ ...part, owns: [...part.owns, ...new Set(unwritten(part.check))] }))
  const tests = scope ? parts.flatMap(({ owns }) => owns.filter((path) => mayChange(path, scope))) : []
  const taken = contractsOf(withParts(run.state, root).filter((each) => each !== state)).map((each) => each.export)
  const { validateSplit } = await import("../split/validate.ts")
  const outcome = await validateSplit(
    { ...given, parts },
    { owns: [...(scope?.owns ?? []), ...tests], contract: state.part?.contract, checks, taken },
    files,
  )
  if ("faults" in outcome) return outcome
  const faults: string[] = []
  for (const part of outcome.parts) {
    const fault = await faultInCheck(context, job, part, baseOf(root))
    if (fault) faults.push(`The check of ${part.contract.export}, \`${part.check}\`, ${fault}`)
  }
  return faults.length > 0 ? { faults } : outcome
}

/** Nobody has approved these commands, so they are held to what a builder may run. */
async function faultInCheck(
  { run, plan, prover }: BuildContext,
  { task }: Job,
  { check, owns }: Part,
  base: string,
): Promise<string | undefined> {
  const root = join(run.folders.trees, "part")
  const decision = classify(check, { root, actor: "worker", network: plan.network })
  if (decision.effect !== "allow") return `is not allowed. ${decision.reason}`
  const [result] = await prover.check(base, [check])
  const missing = result && missingProgram(result)
  if (missing) return `needs ${missing}, which is not installed. Use the project's own test runner.`
  if (!result || !passed(result)) return undefined
  if (!result.results && (await prover.cannotFail(check, base)))
    return "passes with no files at all. Give a command that runs this part's test."
  return task.kind === "change" && !namesTests(owns)
    ? "passes already, and the part owns no test. Give it a new test file, and run that."
    : undefined
}

/** Records the parts, unless other splits have used up the run's share meanwhile. */
async function freeze({ run, settings }: BuildContext, { state }: Job, parts: Part[]): Promise<string[]> {
  // Its own attempts are left behind, and stay on a ref.
  if (state.work) await run.repository.git.keep(run.ref(`before-split/${state.id}`), state.work, "split")
  const room = roomForParts(run.state, settings)
  if (parts.length > room) return [`There is room for only ${plural(Math.max(room, 0), "more part")}.`]
  run.record({ type: "split", task: state.id, parts })
  for (const { id, part } of partsOf(run.state, state)) {
    const folder = join(run.folder, "contracts", id)
    mkdirSync(folder, { recursive: true })
    for (const [name, text] of Object.entries(part ? contractFiles(part.contract) : {}))
      writeAtomically(join(folder, name), text)
  }
  return []
}
