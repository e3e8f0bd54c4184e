import type { Context } from "@opencode/plugin/promise/plugin"
import system from "../prompts/luff.md"
import { noteSize } from "./economy/lean.ts"
import type { Site } from "./site.ts"

export const PRIMARY = "luff"

const WITHOUT_RULES = "You are luff, a coding assistant in the user's project."

/** The agent that the user talks to. */
export async function addPrimaryAgent(ctx: Context, site: Site): Promise<void> {
  const { defaultAgent, rules } = await site.switches()
  await ctx.agent.transform((agents) => {
    agents.update(PRIMARY, (agent) => {
      agent.mode = "primary"
      agent.description = "Answers questions and makes small edits, with a prompt small enough for a local model"
      agent.system = rules ? system.trim() : WITHOUT_RULES
      agent.permissions.push(
        ...["execute", "subagent"].map((action) => ({ action, resource: "*", effect: "deny" as const })),
        { action: "external_directory", resource: "*", effect: "ask" },
      )
    })
    if (defaultAgent) agents.default(PRIMARY)
  })
  // The first of luff's hooks, so it sees a request as OpenCode made it.
  await ctx.session.hook("context", noteSize)
}
