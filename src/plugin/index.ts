import type { Plugin } from "@opencode/plugin/promise/plugin"
import type { Workplace } from "../hosts/host.ts"
import { LUFF_RPC, PLUGIN_ID, PROTOCOL_VERSION, USER_DATA_HOME } from "../hosts/opencode/protocol.ts"
import { AGENT_SHELL, API_KEY, commandEnvironment, without } from "../system/environment.ts"
import { watchCacheReads } from "./cache-reads.ts"
import { withoutCommands } from "./commands.ts"
import { addCrew } from "./crew/index.ts"
import { addEconomy } from "./economy/index.ts"
import { annotateEdits, protectTests } from "./edits.ts"
import { addGuards } from "./guards.ts"
import { Holds } from "./holds.ts"
import { addNotes } from "./knowledge/index.ts"
import { addLoop } from "./loop/index.ts"
import { addMemory } from "./memory/index.ts"
import { addPrimaryAgent } from "./primary.ts"
import { adaptRequests } from "./requests.ts"
import { boundRetries } from "./retries.ts"
import { Site } from "./site.ts"
import { shareServers } from "./slots.ts"
import { addWeb } from "./web/index.ts"
import { addWorkers } from "./workers.ts"

/** OpenCode runs `setup` once for each directory. */
const plugin: Plugin = {
  id: PLUGIN_ID,
  async setup(host) {
    const site = new Site(host)
    const ctx = (await site.switches()).commands ? host : withoutCommands(host)
    const { place } = site
    const installs = new Map<string, (text: string) => void>()
    const install = (sessionID: string, id: string): Promise<string> =>
      new Promise((resolve, reject) => {
        installs.set(id, resolve)
        rpc.events.emit("edited", { sessionID, id }).catch(reject)
      })

    await addPrimaryAgent(ctx, site)
    await addGuards(ctx, site)
    await adaptRequests(ctx, site)
    await watchCacheReads(ctx, (sessionID, tokens) => rpc.events.emit("cached", { sessionID, tokens }))
    await shareServers(ctx, site, (sessionID, reason = "") => rpc.events.emit("waiting", { sessionID, reason }))
    await boundRetries(ctx, site)
    const holds = site.hasWorkers ? undefined : await Holds.open(ctx)
    if (holds) await addLoop(ctx, site, holds)
    else await Promise.all([addWorkers(ctx, site), protectTests(ctx, site), annotateEdits(ctx, site, install)])
    const web = await addWeb(ctx, site)
    if (holds) await addCrew(ctx, site, holds, web.desk, web.commands)
    await addNotes(ctx, site)
    await addMemory(ctx, site)
    await addEconomy(ctx, site)
    await ctx.shell.hook("create.before", (command) => {
      const XDG_DATA_HOME = (command.env[USER_DATA_HOME] ?? command.env.XDG_DATA_HOME) || undefined
      const env = {
        ...without(command.env, new RegExp(`^(${API_KEY}$|OPENCODE_(CONFIG_CONTENT|PASSWORD|LUFF_))`)),
        XDG_DATA_HOME,
      }
      command.env = place.shell ? commandEnvironment(env) : { ...env, [AGENT_SHELL]: "1" }
      command.shell = place.shell ?? command.shell
    })
    // Last, so that an answer means that every hook above is in place.
    const rpc = await ctx.rpc.register(LUFF_RPC, {
      async attach(given) {
        site.moveIn(given as Workplace)
        return { protocol: PROTOCOL_VERSION }
      },
      async proceed(given) {
        const { id, text } = given as { id: string; text: string }
        installs.get(id)?.(text)
        return {}
      },
    })
    site.countUsage = (sessionID, usage) => rpc.events.emit("used", { sessionID, usage: { ...usage } })
  },
}

export default plugin
