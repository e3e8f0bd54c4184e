import type { Context } from "@opencode/plugin/promise/plugin"
import type { Assignments } from "./assignments.ts"

/** Makes the specialists agents of OpenCode, so that its configuration can give each a model or replace it. */
export async function addAgents(ctx: Context, assignments: Assignments): Promise<void> {
  const replaced = new Set<string>()
  await ctx.agent.transform((agents) => {
    for (const { name, description, system } of assignments.listed.filter(({ name }) => !replaced.has(name))) {
      // No subagent: OpenCode's own tool would pass on a model's words, and skip the checked report.
      agents.update(name, (agent) => {
        Object.assign(agent, { mode: "primary", hidden: true, description, system })
        agent.permissions.push({ action: "external_directory", resource: "*", effect: "ask" })
      })
    }
  })

  // The user's agents are laid over these later, and one of the same name must not stay hidden.
  const giveWay = async (): Promise<void> => {
    for await (const event of ctx.event.subscribe()) {
      if (event.type === "session.step.started" && event.location?.directory === ctx.location.directory) return
      if (event.type !== "agent.updated" || event.location?.directory !== ctx.location.directory) continue
      const known = replaced.size
      for (const { id, system } of (await ctx.agent.list()).data)
        if (assignments.listed.some((each) => each.name === id && each.system !== system)) replaced.add(id)
      if (replaced.size > known) await ctx.agent.reload()
    }
  }
  void giveWay().catch(() => {})
}
