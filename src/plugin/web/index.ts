import type { Context } from "@opencode/plugin/promise/plugin"
import type { Command } from "../crew/declare.ts"
import type { Site } from "../site.ts"
import { webCommands } from "./commands.ts"
import { Desk } from "./desk.ts"
import { addLibrarian } from "./librarian.ts"
import { addWebTools } from "./tools.ts"

export async function addWeb(ctx: Context, site: Site): Promise<{ desk: Desk; commands: Command[] }> {
  const desk = new Desk(site)
  await addWebTools(ctx, desk)
  const consult = await addLibrarian(ctx, desk)
  return { desk, commands: webCommands(desk, consult) }
}
