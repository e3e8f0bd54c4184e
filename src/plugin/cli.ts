import type { Context } from "@opencode/plugin/promise/plugin"
import { LUFF_COMMAND } from "../hosts/opencode/protocol.ts"
import { SHARED_MODEL, without } from "../system/environment.ts"
import { messageOf } from "../system/errors.ts"
import { capture } from "../system/process.ts"

/** Puts luff's own words in a conversation, without waking the model. */
export async function show(ctx: Context, sessionID: string, text: string): Promise<void> {
  await ctx.session.synthetic({ sessionID, text, description: text, resume: false })
}

export { wordsOf } from "../crew/words.ts"

/** The `luff` command with the flags that this OpenCode was started with, and none of this OpenCode's own settings. */
export function luffCommand(): { program: string; flags: string[]; env: NodeJS.ProcessEnv } {
  const [program = "luff", ...flags]: string[] = JSON.parse(process.env[LUFF_COMMAND] ?? "[]")
  const env = without(process.env, /^OPENCODE_(CONFIG_CONTENT|PASSWORD|LUFF_)/)
  return { program, flags, env: { ...env, [SHARED_MODEL]: process.env[SHARED_MODEL] } }
}

export function notStarted(error: unknown): string {
  return `The luff command did not start (${messageOf(error)}). Put it on PATH.`
}

/** What the `luff` command prints. */
export async function runLuff(args: string[], cwd: string): Promise<string> {
  const { program, flags, env } = luffCommand()
  return capture(program, [...flags, ...args], { cwd, env }).then(
    ({ stdout, stderr }) => (stdout || stderr).trim(),
    notStarted,
  )
}
