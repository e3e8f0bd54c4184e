import { LuffError, UsageError } from "../../system/errors.ts"
import { supervise } from "../../system/process.ts"
import { luffCommand, notStarted } from "../cli.ts"

const LONGEST_MS = 5 * 60_000
const NOT_FOUND = 127

/** What a `luff` command prints. It ends with the signal or with OpenCode, and its failure is thrown. */
export async function outputOf(args: string[], cwd: string, signal: AbortSignal): Promise<string> {
  const { program, flags, env } = luffCommand()
  const { exit, output, timedOut } = await supervise([program, ...flags, ...args], {
    cwd,
    env,
    signal,
    timeoutMs: LONGEST_MS,
  })
  const text = output.trim().replace(/^luff: /, "")
  if (exit === 0) return text
  if (timedOut) throw new LuffError(`luff ${args[0]} was stopped after ${LONGEST_MS / 60_000} minutes.`)
  throw exit === 2 ? new UsageError(text) : new LuffError(exit === NOT_FOUND ? notStarted(text) : text)
}
