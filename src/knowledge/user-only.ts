import { AGENT_SHELL } from "../system/environment.ts"
import { UsageError } from "../system/errors.ts"

/** These commands go out on the user's word. A model could give one from its shell, and so pass for the user. */
export function refuseModelsShell(command: string): void {
  if (process.env[AGENT_SHELL]) throw new UsageError(`This shell belongs to a model. Ask the user to give ${command}.`)
}
