import { danger } from "../commands.ts"
import { debuggerAgent } from "./debugger.ts"
import type { Command, Specialist } from "./declare.ts"

export const SPECIALISTS: Specialist[] = [
  // One a line.
  debuggerAgent,
]

export const COMMANDS: Command[] = [
  // One a line.
  danger,
]
