import type { Secrets } from "../guard/secrets.ts"
import type { Role } from "../models/routing.ts"
import type { SlotRequest } from "../models/slots/slots.ts"
import type { Scope } from "../proof/ownership.ts"
import { LuffError } from "../system/errors.ts"
/** How the engine reaches models: run this role, in this directory, with this prompt, until it ends or is cancelled. */
export interface Host {
  /** Starts a conversation with nothing in it. */
  open(role: Role, place: Workplace): Promise<Conversation>
  /** Does now what the first conversation in a directory would have to wait for. */
  prepare?(directory: string): Promise<void>
  /** Its conversations have `generate`. */
  readonly generate?: boolean
  /** The role's window, in tokens. */
  contextOf(role: Role, retry?: boolean): number
  describe(role: Role, retry?: boolean): string
  close(): Promise<void>
}

/** The model or its server failed. The run can be resumed once that is mended. */
export class ModelError extends LuffError {
  constructor(
    message: string,
    /** The server is there, and would not take this conversation's request or its model's reply. */
    readonly isRefusal = false,
  ) {
    super(message)
  }
}

export interface Workplace {
  /** The run that the work belongs to. */
  run?: string
  directory: string
  /** The program that runs the role's shell commands. */
  shell?: string
  /** Somebody is there to answer questions and permission requests. */
  attended?: boolean
  /** Nobody is, and the user has allowed all work inside the project. */
  away?: boolean
  /** Tools of the role that it is not offered this time. */
  withheld?: string[]
  /** luff itself follows each turn, and ends one that stalls. */
  watched?: boolean
  network?: boolean
  /** The longest that one shell command may take. */
  commandMs?: number
  secrets?: Secrets
  /** An earlier attempt failed, so the role gets the model of the next tier up, where there is one. */
  retry?: boolean
  /** The setting, for a host whose tools cannot read it. */
  slopScan?: boolean
  /** What the task owns. */
  scope?: Scope
  /** The task may rewrite no test. */
  keepsTests?: boolean
  /** Names of the files whose edits `afterEdit` is to hear of. */
  manifests?: string[]
}

export interface Conversation {
  /** Waits for a slot on the model's server, to be held for a turn. All turns of a conversation get the same server. */
  reserve(request: SlotRequest): Promise<Reservation>
  /** Throws if the model fails, or with the signal's reason. */
  send(prompt: string, options: TurnOptions): Promise<Turn>
  /** One request in place of a turn. */
  generate?(prompt: string, signal: AbortSignal): Promise<string>
}

export interface Reservation {
  /** The short id of the model that answers. */
  model: string
  release(): Promise<void>
}

export interface TurnOptions {
  signal: AbortSignal
  observe(activity: Activity): void
  /** Awaited after an edit to a manifest. What it returns is added to the edit's result. */
  afterEdit?(): Promise<string>
  /** Answers the host's permission requests. Without it they are refused. */
  permit?(request: string): Promise<boolean>
}

export interface Turn {
  /** The call that ended the turn, if the role made one. */
  closing?: { tool: string; input: unknown }
  /** The last thing the model said. */
  text: string
  /** Why the turn was cut short, if it was. */
  cutShort?: "steps" | "repetition" | "window"
}

export type Activity =
  | { type: "text"; text: string }
  | { type: "call"; id?: string; tool: string; input: Record<string, unknown> }
  | { type: "result"; id?: string; tool: string; text: string; failed: boolean }
  /** `last` ends the turn. `aside` is a helper's or a child's request, and no step of this conversation. */
  | { type: "step"; usage: Usage; last?: boolean; aside?: boolean }
  | { type: "warning"; text: string }
  | { type: "retry"; reason: string }
  /** Another process has the server's slot. With no reason, the wait is over. */
  | { type: "wait"; reason?: string }

/** As the server reported it. */
export interface Usage {
  requests: number
  /** Prompt tokens, the cached ones included. */
  input: number
  cached: number
  /** The requests for which the provider gave a figure for `cached`, be it 0. */
  cacheReports?: number
  output: number
  /** In dollars, where the host knows a price. */
  cost?: number
}

export const NO_USAGE: Usage = { requests: 0, input: 0, cached: 0, output: 0 }

/** Undefined where the provider reported none. */
export function cacheReadsOf({ cached, cacheReports }: Usage): number | undefined {
  return cached > 0 || cacheReports ? cached : undefined
}

/** A step as OpenCode counted it, with the cache reads that were seen on the wire, if any were. */
export function stepUsage(
  {
    tokens,
    cost,
  }: {
    tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } }
    cost: number
  },
  reported?: number,
): Usage {
  const { read, write } = tokens.cache
  const input = tokens.input + read + write
  const usage = { requests: 1, input, cached: read || (reported ?? 0), output: tokens.output + tokens.reasoning, cost }
  return read > 0 || reported !== undefined ? { ...usage, cacheReports: 1 } : usage
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    requests: a.requests + b.requests,
    input: a.input + b.input,
    cached: a.cached + b.cached,
    output: a.output + b.output,
    ...(a.cacheReports || b.cacheReports ? { cacheReports: (a.cacheReports ?? 0) + (b.cacheReports ?? 0) } : {}),
    ...(a.cost || b.cost ? { cost: (a.cost ?? 0) + (b.cost ?? 0) } : {}),
  }
}
