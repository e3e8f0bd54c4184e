import type { Settings } from "../config/schema.ts"
import type { SandboxSupport } from "../guard/sandbox/sandbox.ts"
import type { Secrets } from "../guard/secrets.ts"
import type { Activity, Host } from "../hosts/host.ts"
import type { Role } from "../models/routing.ts"
import type { Plan } from "../plan/plan.ts"
import type { Prover } from "../proof/prover.ts"
import type { Queue } from "../system/queue.ts"
import type { Budget } from "./budget.ts"
import type { EventOf } from "./events.ts"
import type { Stock } from "./stock.ts"
import type { Run } from "./store.ts"

/** The person behind a run, as the engine sees them. No model can stand in for this. */
export interface User {
  /** Absent when nobody is there. */
  answer?(questions: string[], asker: Role): Promise<string[]>
  /** A question that only a person may answer. Absent when nobody is there, and under `--yes`. */
  confirm?(question: string): Promise<boolean>
  /** Shows a plan. `changed` means that its file may have been edited, and that it is to be shown again. `unseen`: it may not have reached a person. */
  approve(plan: PlanToApprove): Promise<"approved" | "changed" | "withheld" | "unseen">
  /** Their command was to go on from a checkpoint. */
  resumes?: boolean
  /** They have left, and pass every checkpoint of theirs. */
  away?: boolean
  /** Whether `approve` can ever say yes. */
  canApprove: boolean
  tell(message: string): void
  observe(activity: Activity): void
}

/** `seen`: this very text has been shown to the user before. */
export type PlanToApprove = { file: string; text: string; seen: boolean } & (
  | { plan: Plan; notes: string[]; sandbox: SandboxSupport }
  | { error: Error }
)

export interface RunContext {
  run: Run
  settings: Settings
  user: User
  host: Host
  secrets: Secrets
  budget: Budget
  signal: AbortSignal
}

export interface BuildContext extends RunContext {
  plan: Plan
  prover: Prover
  /** Tasks land one at a time. */
  inTurn: Queue
  stock: Stock
  /** The Oracle's review of a result, by commit, where it was heard beside the auditor. */
  reviews: Map<string, Omit<EventOf<"checkpoint">, "type">>
}
