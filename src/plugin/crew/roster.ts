import { danger } from "../commands.ts"
import { KNOWLEDGE_COMMANDS, KNOWLEDGE_SPECIALISTS } from "../knowledge/roster.ts"
import { debuggerAgent } from "./debugger.ts"
import type { Command, Specialist } from "./declare.ts"
import { benchmarker, optimizer } from "./measurers.ts"
import { paperExplainer } from "./paper-explainer.ts"
import { critic, inspector, security } from "./reviewers.ts"
import { audit, critique, securityReview } from "./reviews.ts"

export const SPECIALISTS: Specialist[] = [
  ...KNOWLEDGE_SPECIALISTS,
  // One a line.
  critic,
  debuggerAgent,
  benchmarker,
  optimizer,
  paperExplainer,
  security,
  inspector,
]

export const COMMANDS: Command[] = [
  ...KNOWLEDGE_COMMANDS,
  // One a line.
  danger,
  critique,
  audit,
  securityReview,
]
