import type { Settings } from "../config/schema.ts"
import { keepNotified } from "../run/notify.ts"
import type { Run } from "../run/store.ts"
import type { Terminal } from "./terminal.ts"

/** Lets those who watch a run from elsewhere know its budget, and when it needs them. */
export function announce(run: Run, settings: Settings, terminal: Terminal): void {
  const { maxSteps, maxAttempts, maxTokens, maxCost, maxTime } = settings
  run.record({ type: "limits", limits: { maxSteps, maxAttempts, maxTokens, maxCost, maxTime } })
  terminal.onAsk = (about) => run.record({ type: "asking", about })
  keepNotified(run, settings, terminal.say)
}
