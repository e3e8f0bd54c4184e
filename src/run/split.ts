import { mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as z from "zod"
import { filesAt } from "../git/history.ts"
import { ModelError } from "../hosts/host.ts"
import { overlapOf } from "../plan/owns.ts"
import { failureDetail } from "../prompts/briefs.ts"
import { splitterBrief } from "../prompts/splitter-brief.ts"
import type { Part } from "../split/contract.ts"
import { splitInput } from "../split/input.ts"
import { contractFiles } from "../split/stub.ts"
import { writeAtomically } from "../system/files.ts"
import { clip, plural, printable } from "../system/text.ts"
import type { BuildContext } from "./context.ts"
import { converse } from "./converse.ts"
import { idOfPart } from "./events.ts"
import { baseOf, type Job } from "./job.ts"
import { contractsOf, orderOf, ownedElsewhere, roomForParts, rootOf, whyWhole } from "./parts.ts"
import { providersOf } from "./state.ts"

const MAX_REASON_CHARS = 600

/** Why a task stays whole. `tried`: the splitter was asked. */
export interface Refusal {
  reason: string
  tried?: boolean
}

/** Has the splitter divide a task, and freezes its parts once they are valid. `why` is what has gone wrong so far. */
export async function split(context: BuildContext, job: Job, why: string | undefined): Promise<Refusal | undefined> {
  const { run, plan, settings, prover, host } = context
  const { state, task, checks, before } = job
  const whole = whyWhole(run.state, plan, settings, state)
  if (whole) return { reason: `It is not split. ${whole}` }
  const refuse = (reason: string): Refusal => ({ reason: clip(printable(reason), MAX_REASON_CHARS), tried: true })

  run.record({ type: "step", step: "split", task: state.id })
  const { vet } = await import("./vetting.ts")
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
    bounds: orderOf(run.state, plan, rootOf(run.state, state))?.owns ?? [],
    taken: ownedElsewhere(run.state, state),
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
      const outcome = data ? await vet(context, job, data) : { faults: [z.prettifyError(error)] }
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

/** Records the parts, unless other splits have taken their files, or the run's share of parts. */
async function freeze({ run, settings }: BuildContext, { state }: Job, parts: Part[]): Promise<string[]> {
  // Its own attempts are left behind, and stay on a ref.
  if (state.work) await run.repository.git.keep(run.ref(`before-split/${state.id}`), state.work, "split")
  // From here to the record nothing waits, so no other split comes between.
  const room = roomForParts(run.state, settings)
  if (parts.length > room) return [`There is room for only ${plural(Math.max(room, 0), "more part")}.`]
  const elsewhere = ownedElsewhere(run.state, state).map((path) => path.toLowerCase())
  const taken = parts.flatMap(({ owns }) => owns).filter((path) => overlapOf([path.toLowerCase()], elsewhere))
  if (taken.length > 0) return taken.map((path) => `${path} belongs to another task. Choose another path.`)
  for (const [index, { contract }] of parts.entries()) {
    const folder = join(run.folder, "contracts", idOfPart(state.id, index))
    rmSync(folder, { recursive: true, force: true })
    mkdirSync(folder, { recursive: true })
    for (const [name, text] of Object.entries(contractFiles(contract))) writeAtomically(join(folder, name), text)
  }
  run.record({ type: "split", task: state.id, parts })
  return []
}
