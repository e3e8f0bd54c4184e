import { existsSync } from "node:fs"
import { COMMAND_NAMES, CREW_RPC, type Order, type Outcome } from "../../crew/protocol.ts"
import type { Workplace } from "../../hosts/host.ts"
import { runCommand } from "../../hosts/opencode/command.ts"
import type { OpenCodeServer } from "../../hosts/opencode/server.ts"
import { UsageError } from "../../system/errors.ts"
import { switchedOff } from "./line.ts"

export type Slash = Omit<Order, "sessionID">

/** `/tmp is full` is about a folder. `/docs` is a command also where that is a folder. */
export function isFolder(slash: Slash): boolean {
  return !isLuffs(slash) && existsSync(`/${slash.name}`)
}

function isLuffs({ name }: Slash): boolean {
  return COMMAND_NAMES.includes(name.toLowerCase())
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
