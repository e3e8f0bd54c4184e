import type { Context } from "@opencode/plugin/promise/plugin"
import { CONFIRM } from "../../crew/protocol.ts"
import { printable } from "../../system/text.ts"
import type { Site } from "../site.ts"
import type { Desk } from "../web/desk.ts"
import type { Scene } from "./declare.ts"

export type OpenScene = (sessionID: string, signal: AbortSignal, say: Scene["say"]) => Promise<Scene>

export async function addScenes(ctx: Context, site: Site, web: Desk): Promise<OpenScene> {
  await ctx.permission.hook("evaluate", (request) => {
    if (request.action.startsWith(CONFIRM)) request.effect = "ask"
  })

  return async (sessionID, signal, say) => ({
    ...{ ctx, site, web, sessionID, signal },
    root: await site.root(),
    settings: await site.settings(),
    say: (text) => say(printable(text)).catch(() => {}),
    async confirm(question) {
      if (!site.place.attended) return false
      const request = { sessionID, action: CONFIRM + printable(question), resources: ["*"] }
      const allowed = ctx.permission.assert(request).then(() => true)
      // Esc leaves the question unanswered.
      const stopped = new Promise<false>((resolve) => signal.addEventListener("abort", () => resolve(false)))
      const answer = !signal.aborted && (await Promise.race([allowed.catch(() => false), stopped]))
      signal.throwIfAborted()
      return answer
    },
  })
}
