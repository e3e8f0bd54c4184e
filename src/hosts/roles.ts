import type { Role } from "../models/routing.ts"
import auditor from "../prompts/auditor.md"
import builder from "../prompts/builder.md"
import librarian from "../prompts/librarian.md"
import oracle from "../prompts/oracle.md"
import planner from "../prompts/planner.md"
import splitter from "../prompts/splitter.md"

export type WorkerRole = Exclude<Role, "luff">

export interface Worker {
  system: string
  /** Everything else is hidden from the role and refused. */
  tools: string[]
}

export const WORKERS: Record<WorkerRole, Worker> = {
  planner: { system: planner.trim(), tools: ["read", "grep", "glob", "write", "ask_user", "research"] },
  librarian: { system: librarian.trim(), tools: ["websearch", "webfetch", "report"] },
  splitter: { system: splitter.trim(), tools: ["read", "grep", "glob", "split"] },
  // OpenCode gives some models `patch` in place of `edit` and `write`.
  builder: { system: builder.trim(), tools: ["read", "edit", "write", "patch", "shell", "finish"] },
  oracle: { system: oracle.trim(), tools: ["oracle_control", "ask_user"] },
  auditor: { system: auditor.trim(), tools: ["read", "shell", "verdict"] },
}
