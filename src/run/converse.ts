import { appendFileSync, mkdirSync } from "node:fs"
import { join } from "node:path"
import type { Worktree } from "../git/worktree.ts"
import { redact, redactDeep } from "../guard/secrets.ts"
import {
  type Activity,
  addUsage,
  type Conversation,
  ModelError,
  NO_USAGE,
  type Turn,
  type TurnOptions,
  type Workplace,
} from "../hosts/host.ts"
import { limitsOf, sendWatched } from "../hosts/watch.ts"
import type { Role } from "../models/routing.ts"
import { CHARS_PER_TOKEN } from "../system/text.ts"
import type { BuildContext, RunContext } from "./context.ts"
import type { EventOf } from "./events.ts"
import { recallFor } from "./recall.ts"
import type { Run } from "./store.ts"

export const TRANSCRIPT = "transcript.jsonl"

export function workplaceIn({ plan, prover }: BuildContext, { path }: Worktree): Workplace {
  const { sandbox, timeoutMs } = prover.runner.options
  return { directory: path, shell: sandbox.launcher(path, "work"), network: plan.network, commandMs: timeoutMs }
}

export type Send = (prompt: string, afterEdit?: TurnOptions["afterEdit"]) => Promise<Turn>

/** Opens a fresh conversation. One that the server refuses, as it may a garbled call, is begun again, once. */
export async function converse(context: RunContext, role: Role, place: Workplace, task?: string): Promise<Send> {
  let send = await open(context, role, place, task)
  const prompts: string[] = []
  let isSecond = false
  return (prompt, afterEdit) => {
    prompts.push(prompt)
    return send(prompt, afterEdit).catch(async (error: unknown) => {
      if (isSecond || !(error instanceof ModelError && error.isRefusal)) throw error
      isSecond = true
      context.user.observe({ type: "retry", reason: error.message })
      send = await open(context, role, place, task)
      return send(prompts.join("\n\n"), afterEdit)
    })
  }
}

/** Each turn's cost goes to the journal and its words to the transcript. */
async function open(context: RunContext, role: Role, place: Workplace, task?: string): Promise<Send> {
  const { run, host, settings, budget, user, secrets } = context
  const conversation = await host.open(role, { ...place, secrets, run: run.state.run })
  mkdirSync(run.folders.logs, { recursive: true, mode: 0o700 })
  const transcribe = (entry: object): void =>
    appendFileSync(
      join(run.folders.logs, TRANSCRIPT),
      `${JSON.stringify({ at: Date.now(), role, task, ...redactDeep(entry, secrets) })}\n`,
      { mode: 0o600 },
    )

  let recalled = await recallFor(context, role, place.directory, task)

  const takeTurn = async (model: string, ...[prompt, afterEdit]: Parameters<Send>): Promise<Turn> => {
    const overBudget = new AbortController()
    const signal = AbortSignal.any([context.signal, overBudget.signal])
    const started = performance.now()
    let [usage, errors] = [NO_USAGE, 0]
    let turn: Turn | undefined
    const observe = (activity: Activity): void => {
      if (activity.type === "step") {
        usage = addUsage(usage, activity.usage)
        budget.spend(activity.usage)
        // A turn that ends with the last request of the budget has succeeded.
        const halt = activity.last ? undefined : budget.exhaustion()
        if (halt) overBudget.abort(halt)
      }
      if (activity.type === "retry" || (activity.type === "result" && activity.failed)) errors++
      transcribe(activity)
      user.observe(redactDeep(activity, secrets))
    }
    transcribe({ type: "prompt", text: prompt })
    try {
      const message = redact(prompt + recalled, secrets)
      recalled = ""
      turn = await sendWatched(conversation, message, {
        ...limitsOf(settings),
        signal,
        observe,
        afterEdit,
      })
      return redactDeep(turn, secrets)
    } finally {
      const ms = Math.round(performance.now() - started)
      run.record({ type: "turn", role, task, model, usage, ms, errors, cutShort: turn?.cutShort })
    }
  }
  return (prompt, afterEdit) => inSlot(context, conversation, (model) => takeTurn(model, prompt, afterEdit))
}

/** The runs whose user has heard why they wait. */
const told = new WeakSet<Run>()

/** Holds a slot on the model's server for a whole turn, so helpers' requests inside it need none of their own. */
async function inSlot<T>(
  { run, user, signal, budget }: RunContext,
  conversation: Conversation,
  turn: (model: string) => Promise<T>,
): Promise<T> {
  const requireBudget = (): void => {
    const halt = budget.exhaustion()
    if (halt) throw halt
  }
  const onWait = (message: string): void => {
    if (!told.has(run)) user.tell(message)
    told.add(run)
  }
  requireBudget()
  const { model, release } = await conversation.reserve({ owner: `run ${run.state.run}`, signal, onWait })
  try {
    // Other turns may have used it up meanwhile.
    requireBudget()
    return await turn(model)
  } finally {
    await release()
  }
}

/** Puts a role's questions to the user, and records the answers. */
export async function askUser(
  { run, user, secrets }: RunContext,
  role: Role,
  questions: string[],
): Promise<EventOf<"answered">["answers"]> {
  const given = (await user.answer?.(questions, role)) ?? []
  const answers = questions.map((question, index) => ({ question, answer: redact(given[index] ?? "", secrets) }))
  run.record({ type: "answered", answers })
  return answers
}

/** One request outside any turn, within the run's budget. The host reports no usage for it, so that is estimated. */
export async function askAside(context: RunContext, role: Role, prompt: string): Promise<string> {
  const { run, host, budget, settings, signal, secrets } = context
  const conversation = await host.open(role, { directory: run.folders.scratch, secrets })
  return inSlot(context, conversation, async (model) => {
    const started = performance.now()
    const inTime = AbortSignal.any([signal, AbortSignal.timeout(limitsOf(settings).requestMs)])
    const text = (await conversation.generate?.(prompt, inTime)) ?? ""
    const tokensIn = (words: string): number => Math.ceil(words.length / CHARS_PER_TOKEN)
    const usage = { requests: 1, input: tokensIn(prompt), cached: 0, output: tokensIn(text) }
    budget.spend(usage)
    run.record({ type: "turn", role, model, usage, ms: Math.round(performance.now() - started) })
    return text
  })
}
