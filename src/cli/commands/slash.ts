import { existsSync } from "node:fs"
import { COMMAND_LINES } from "../../crew/command-lines.ts"
import type { Outcome } from "../../crew/protocol.ts"
import type { Workplace } from "../../hosts/host.ts"
import { runCommand } from "../../hosts/opencode/command.ts"
import type { OpenCodeServer } from "../../hosts/opencode/server.ts"
import { UsageError } from "../../system/errors.ts"
import { distPath } from "../../system/paths.ts"
import { runInTerminal } from "../../system/process.ts"
import type { Flags, Status } from "../flags.ts"
import { asFlags, settingFlags } from "../settings.ts"

export interface Slash {
  name: string
  text: string
}

/** `/tmp is full` is about a folder. */
export function isFolder({ name }: Slash): boolean {
  return existsSync(`/${name}`)
}

/** Runs the `luff` command line that a slash command stands for, if there is one. */
export function runLine(flags: Flags, { name, text }: Slash): Status | undefined {
  if (!Object.hasOwn(COMMAND_LINES, name)) return undefined
  const line = COMMAND_LINES[name]?.(text) ?? []
  const onlyPlans = name === "plan" && text
  const switches = (onlyPlans ? (["json"] as const) : (["json", "yes", "away"] as const)).filter((flag) => flags[flag])
  const given = [...switches.map((flag) => `--${flag}`), ...asFlags(settingFlags(flags))]
  // The line's own process hears Ctrl-C, and this one waits while it cleans up.
  const stop = new AbortController()
  process.on("SIGINT", () => {}).on("SIGTERM", () => stop.abort())
  return runInTerminal(process.execPath, [distPath("cli/main.js"), ...given, ...line], { signal: stop.signal })
}

export async function runSlash(
  { client, attach }: OpenCodeServer,
  place: Workplace,
  slash: Slash,
  options: Parameters<typeof runCommand>[2],
): Promise<Outcome> {
  const { directory } = place
  const known = (await client.command.list({ location: { directory } })).data.map(({ name }) => name)
  const name = [slash.name, slash.name.toLowerCase()].find((each) => known.includes(each))
  if (!name)
    throw new UsageError(`There is no command /${slash.name}. The commands are: /${known.toSorted().join(", /")}.`)
  await attach(place)
  // Nobody sees a form here, so it would wait for ever.
  const permissions = [{ action: "question", resource: "*", effect: "deny" as const }]
  const { id: sessionID } = await client.session.create({
    location: { directory },
    title: `luff /${name}`,
    permissions,
  })
  return runCommand(client, { directory, sessionID, name, text: slash.text }, options)
}
