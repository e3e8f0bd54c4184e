import type { Settings } from "../config/schema.ts"
import { LuffError } from "../system/errors.ts"
import { duration } from "../system/text.ts"
import type { Activity, Conversation, Turn, TurnOptions } from "./host.ts"
import { REPETITION_WARNING, Repetition } from "./repetition.ts"

export interface TurnLimits {
  maxSteps: number
  /** The longest that the model may take over one reply. */
  requestMs: number
}

export function limitsOf({ steps, requestTimeout }: Settings): TurnLimits {
  return { maxSteps: steps, requestMs: requestTimeout * 1000 }
}

export class RequestTimeout extends LuffError {
  constructor(ms: number) {
    super(
      `The model took more than ${duration(ms)} over one reply. If it is only slow, raise the setting "requestTimeout".`,
    )
  }
}

/** One turn within its limits, on any host. A model that goes round in circles gets one warning. */
export async function sendWatched(
  conversation: Conversation,
  prompt: string,
  options: TurnOptions & TurnLimits,
): Promise<Turn> {
  const watch = new Watch(options)
  const first = await watch.send(conversation, prompt)
  if (first.cutShort !== "repetition") return first
  options.observe({ type: "warning", text: REPETITION_WARNING })
  return watch.send(conversation, REPETITION_WARNING)
}

class Watch {
  private readonly repetition = new Repetition()
  private readonly running: Extract<Activity, { type: "call" }>[] = []
  private steps = 0
  private isQueued = false

  constructor(private readonly options: TurnOptions & TurnLimits) {}

  async send(conversation: Conversation, prompt: string): Promise<Turn> {
    const { signal, requestMs } = this.options
    const end = new AbortController()
    const turn: Turn = { text: "" }
    // A tool has its own limit, so the clock counts only while the model has the word.
    const clock = setTimeout(
      () => this.running.length === 0 && !this.isQueued && end.abort(new RequestTimeout(requestMs)),
      requestMs,
    )
    const observe = (activity: Activity): void => {
      clock.refresh()
      this.options.observe(activity)
      if (activity.type === "text") turn.text = activity.text
      turn.cutShort ??= this.limitReachedBy(activity)
      if (turn.cutShort) end.abort()
    }
    try {
      return await conversation.send(prompt, {
        ...this.options,
        signal: AbortSignal.any([signal, end.signal]),
        observe,
      })
    } catch (error) {
      signal.throwIfAborted()
      if (turn.cutShort) return turn
      throw error
    } finally {
      clearTimeout(clock)
    }
  }

  private limitReachedBy(activity: Activity): Turn["cutShort"] {
    if (activity.type === "wait") this.isQueued = activity.reason !== undefined
    if (activity.type === "call") this.running.push(activity)
    if (activity.type === "result") this.count(activity)
    if (activity.type !== "step" || activity.aside) return undefined
    this.steps++
    if (activity.last) return undefined
    if (this.steps >= this.options.maxSteps) return "steps"
    return this.repetition.isCaught() ? "repetition" : undefined
  }

  private count({ id, tool, text }: Extract<Activity, { type: "result" }>): void {
    const index = this.running.findIndex((call) => call.tool === tool && call.id === id)
    const [call] = index < 0 ? [] : this.running.splice(index, 1)
    this.repetition.add(tool, call?.input, text)
  }
}
