import { existsSync } from "node:fs"
import { loadSettings } from "../../config/load.ts"
import { COMMAND_LINES } from "../../crew/command-lines.ts"
import { COMMAND_NAMES, CREW_RPC, type Order, type Outcome } from "../../crew/protocol.ts"
import { findRepository } from "../../git/repository.ts"
import type { Workplace } from "../../hosts/host.ts"
import { runCommand } from "../../hosts/opencode/command.ts"
import type { OpenCodeServer } from "../../hosts/opencode/server.ts"
import { UsageError } from "../../system/errors.ts"
import type { Flags, Status } from "../flags.ts"
import { createProgram } from "../program.ts"
import { asFlags, settingFlags } from "../settings.ts"

export type Slash = Omit<Order, "sessionID">

/** `/tmp is full` is about a folder. `/go` is a command also where that is a folder, as in Go's container images. */
export function isFolder(slash: Slash): boolean {
  return !isLuffs(slash) && existsSync(`/${slash.name}`)
}

function isLuffs(slash: Slash): boolean {
  return isLine(slash) || COMMAND_NAMES.includes(slash.name.toLowerCase())
}

export function isLine({ name }: Slash): boolean {
  return Object.hasOwn(COMMAND_LINES, name.toLowerCase())
}

function switchedOff(name: string): UsageError {
  return new UsageError(`The setting "commands" is false, so there is no /${name}. See luff --help.`)
}

/** Runs the `luff` command line that a slash command stands for. */
export async function runLine(flags: Flags, { name, text }: Slash): Status {
  const { commands } = await loadSettings({ repository: await findRepository(process.cwd()), warn: () => {} })
  if (!commands) throw switchedOff(name)
  const line = COMMAND_LINES[name.toLowerCase()]?.(text) ?? []
  const switches = (["json", "yes", "away"] as const).filter((flag) => flags[flag])
  const given = [...switches.map((flag) => `--${flag}`), ...asFlags(settingFlags(flags))]
  // As if it had been typed, so that an error is printed as that line's `--json` asks.
  process.argv = [...process.argv.slice(0, 2), ...given, ...line]
  await createProgram().parseAsync()
  return Number(process.exitCode ?? 0)
}

export async function runSlash(
  { client, attach }: OpenCodeServer,
  place: Workplace,
  slash: Slash,
  options: Parameters<typeof runCommand>[2],
): Promise<Outcome> {
  const { directory } = place
  const name = slash.isOwn ? slash.name : await nameOf(client, directory, slash)
  await attach(place)
  // Nobody sees a form here, so it would wait for ever.
  const permissions = [{ action: "question", resource: "*", effect: "deny" as const }]
  const { id: sessionID } = await client.session.create({
    location: { directory },
    title: `luff /${name}`,
    permissions,
  })
  return runCommand(client, { ...slash, directory, sessionID, name }, options)
}

/** Throws if there is no such command. */
export async function needsModel({ client }: OpenCodeServer, directory: string, slash: Slash): Promise<boolean> {
  const name = await nameOf(client, directory, slash)
  const answer = await client.rpc(CREW_RPC).describe({ name, text: slash.text }, { location: { directory } })
  return !(answer as { noModel: boolean }).noModel
}

async function nameOf(client: OpenCodeServer["client"], directory: string, slash: Slash): Promise<string> {
  const known = (await client.command.list({ location: { directory } })).data.map(({ name }) => name)
  const name = [slash.name, slash.name.toLowerCase()].find((each) => known.includes(each))
  if (name) return name
  if (isLuffs(slash)) throw switchedOff(slash.name)
  throw new UsageError(`There is no command /${slash.name}. The commands are: /${known.toSorted().join(", /")}.`)
}
