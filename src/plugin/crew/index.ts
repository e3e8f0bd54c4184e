import type { Context } from "@opencode/plugin/promise/plugin"
import type { Holds } from "../holds.ts"
import type { Site } from "../site.ts"
import type { Desk } from "../web/desk.ts"
import { addAgents } from "./agents.ts"
import { Assignments } from "./assignments.ts"
import { addCommands } from "./commands.ts"
import type { Command } from "./declare.ts"
import { COMMANDS, SPECIALISTS } from "./roster.ts"
import { addRouting, consultCommand } from "./routing.ts"
import { addScenes } from "./scenes.ts"
import { addSpecialists } from "./specialists.ts"

/** The specialists and slash commands of the user's own conversations. */
export async function addCrew(ctx: Context, site: Site, holds: Holds, web: Desk, more: Command[]): Promise<void> {
  const { agents, commands: hasCommands } = await site.switches()
  const openScene = await addScenes(ctx, site, web)
  const assignments = new Assignments(ctx, agents ? SPECIALISTS.filter(({ routed }) => routed) : [])
  const commands = [...COMMANDS, ...more, consultCommand(assignments)]
  await addAgents(ctx, assignments)
  await addSpecialists(ctx, site, SPECIALISTS, assignments, openScene)
  await addCommands(ctx, commands, assignments, openScene, holds)
  await addRouting(ctx, hasCommands ? commands : [], assignments, openScene, holds)
}
