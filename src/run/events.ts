import type { SettingsLayer } from "../config/schema.ts"
import type { Verdict } from "../hosts/closing.ts"
import type { Turn, Usage } from "../hosts/host.ts"
import type { Decision } from "../hosts/oracle-control.ts"
import type { Role } from "../models/routing.ts"
import type { Plan } from "../plan/plan.ts"
import type { Evidence } from "../proof/evidence.ts"
import type { Proved } from "../proof/gate.ts"
import type { Part } from "../split/contract.ts"
import type { Workflow } from "../workflows/workflow.ts"
import type { Cause, Outcome } from "./endings.ts"
import type { Schedule } from "./iterations.ts"
import type { Metrics } from "./metrics.ts"
import type { Researched } from "./research.ts"

export const JOURNAL_VERSION = 1

export type TaskEnding = "verified" | "unproved" | "failed" | "blocked"

/** The id of the job that proves the whole result, and repairs it if need be. */
export const FINAL = "final"

export function nameOfTask(id: string | undefined): string {
  return id === FINAL ? "The whole result" : id?.startsWith("repair-") ? id.replace("repair-", "Repair ") : `Task ${id}`
}

/** 1.a, 1.b and so on, as no plan can number a task. */
export function idOfPart(parent: string, index: number): string {
  return `${parent}.${String.fromCharCode(97 + index)}`
}

export interface Start {
  run: string
  request: string
  base: string
  /** The user's branch at the start. Absent on a detached HEAD. */
  from?: string
  /** Uncommitted paths, which the run does not see. */
  leftOut: string[]
  /** For `luff verify`: the commit to judge. Nothing is built, and there is no branch. */
  subject?: string
  workflow?: Workflow
}

/** A commit that waits to be judged. */
export interface Candidate {
  commit: string
  summary: string
  /** No builder made it: it is a join, or the whole result as it stands. */
  asFound?: boolean
}

/** What stands behind a finished task. */
export interface Proof extends Proved {
  verdict?: Verdict
}

/** A checkpoint of the schedule. Iterations count from 1. */
export interface Due {
  iteration: number
  by: "oracle" | "user"
}

export interface Checkpoint extends Due {
  metrics: Metrics
  /** The Oracle's, if it gave one. */
  decision?: Decision
  reason?: string
  /** For the builders from here on. */
  guidance?: string
}

/** For an amended plan: which earlier task each task takes over from. */
export interface Inheritance {
  /** Finished, and asked for nothing new. */
  kept?: Record<string, string>
  /** Unfinished, or to be shown by another check. */
  carried?: Record<string, string>
}

/** A line of the journal. `step`, `landing` and `applying` record an intent; the others an outcome. */
export type Event =
  | ({ type: "started"; version: number } & Start)
  | { type: "opened"; flags: SettingsLayer }
  | { type: "limits"; limits: Pick<SettingsLayer, "maxSteps" | "maxAttempts" | "maxTokens" | "maxCost" | "maxTime"> }
  /** With no `about`, the user has answered. */
  | { type: "asking"; about?: "approval" | "question" | "checkpoint" }
  | { type: "models"; roles: Partial<Record<Role, string>>; picked?: string }
  | {
      type: "step"
      step: "plan" | "setup" | "check" | "build" | "split" | "audit" | "analyse" | "checkpoint" | "abandon"
      task?: string
      command?: string
    }
  | {
      type: "turn"
      role: Role
      task?: string
      model?: string
      usage: Usage
      ms: number
      errors?: number
      cutShort?: Turn["cutShort"]
    }
  | { type: "answered"; answers: { question: string; answer: string }[] }
  | { type: "researched"; research: Researched }
  | { type: "plan-refused"; reason: string }
  | { type: "planned"; text: string; file: string; byPlanner: boolean }
  | { type: "shown"; text: string }
  | { type: "revised"; note: string; text: string }
  | ({ type: "approved"; text: string; plan: Plan } & Inheritance)
  | { type: "withdrawn" }
  | { type: "reopened"; task: string }
  | { type: "scheduled"; schedule: Schedule; note?: string }
  | { type: "checkpoint"; checkpoint: Checkpoint; holds: boolean; schedule?: Schedule }
  | { type: "continued" }
  | { type: "regressed"; id: string; reason: string; detail: string }
  | { type: "evidence"; evidence: Evidence }
  | { type: "task-started"; task: string; base: string; work?: string; ahead?: string[] }
  | { type: "deferred"; task: string; blocked?: string }
  | { type: "rebased"; task: string; base: string; work: string }
  | { type: "too-large"; task: string; summary: string }
  | { type: "split-refused"; task: string; faults: string[] }
  | { type: "split"; task: string; parts: Part[] }
  | { type: "unsplit"; task: string; reason: string }
  | { type: "delivered"; task: string; commit: string; proof: Proof }
  | { type: "joined"; task: string; candidate: Candidate }
  | { type: "built"; task: string; candidate: Candidate }
  | { type: "saved"; task: string; commit: string }
  | { type: "verdict"; task: string; commit: string; verdict: Verdict }
  | {
      type: "rejected"
      task: string
      reason: string
      detail: string
      files?: string
      /** Another task's work is the cause. */
      conflict?: boolean
      moveTo?: { base: string; work?: string }
    }
  | { type: "landing"; task: string; commit: string; state: "verified" | "unproved"; proof: Proof }
  | { type: "landed"; task: string }
  | { type: "task-stopped"; task: string; state: "failed" | "blocked"; reason: string; cause?: Cause }
  | ({ type: "ended"; held?: boolean } & Outcome)
  | { type: "applying"; from: string; to: string }
  | { type: "applied"; commit: string; partial?: boolean }
  | { type: "abandoned"; refs: string[] }

export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>

/** `idle` is how much of the time since the last entry the machine slept, or luff waited for the user. */
export type Entry = Event & { at: number; idle?: number }
