import type { Context } from "@opencode/plugin/promise/plugin"
import type { Holds } from "../holds.ts"
import type { Site } from "../site.ts"
import { addLoopCommands } from "./commands.ts"
import { Jobs } from "./jobs.ts"
import { endStalls } from "./stalls.ts"
import { addLoopTool } from "./tool.ts"

/** Runs, from a conversation. The engine stays in a `luff` process of its own. */
export async function addLoop(ctx: Context, site: Site, holds: Holds): Promise<void> {
  const jobs = new Jobs(ctx, site, holds)
  await Promise.all([addLoopCommands(ctx, site, jobs), addLoopTool(ctx, site, jobs), endStalls(ctx, site)])
}
