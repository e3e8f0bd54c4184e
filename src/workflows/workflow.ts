import type { Plan } from "../plan/plan.ts"

/** A rule that a run is held to from its start, whatever becomes of its plan. */
export type Workflow = { name: "overhaul" } | Simplification

export interface Simplification {
  name: "simplify"
  /** The only code that may change. */
  paths: string[]
  /** The run's base is a snapshot of the checkout, so its work goes back into the files, and into no commit. */
  uncommitted: boolean
}

/** A plan with what a workflow requires put into it, and the notes that tell the user so. */
export interface Bound {
  plan: Plan
  notes: string[]
}
