import { loadSettings } from "../../config/load.ts"
import { COMMAND_LINES } from "../../crew/command-lines.ts"
import { slashIn } from "../../crew/words.ts"
import { findRepository } from "../../git/repository.ts"
import { UsageError } from "../../system/errors.ts"
import type { Flags } from "../flags.ts"
import { asFlags, settingFlags } from "../settings.ts"

export function isLine({ name }: { name: string }): boolean {
  return Object.hasOwn(COMMAND_LINES, name.toLowerCase())
}

export function switchedOff(name: string): UsageError {
  return new UsageError(`The setting "commands" is false, so there is no /${name}. See luff --help.`)
}

/** The `luff` command line that a prompt stands for, if it is such a slash command. */
export async function lineFor(flags: Flags, prompt = ""): Promise<string[] | undefined> {
  const slash = slashIn(prompt)
  if (!slash || !isLine(slash)) return undefined
  const { commands } = await loadSettings({ repository: await findRepository(process.cwd()), warn: () => {} })
  if (!commands) throw switchedOff(slash.name)
  const switches = (["json", "yes", "away"] as const).filter((flag) => flags[flag])
  const line = COMMAND_LINES[slash.name.toLowerCase()]?.(slash.text) ?? []
  return [...switches.map((flag) => `--${flag}`), ...asFlags(settingFlags(flags)), ...line]
}
