import type { OpenCodeClient } from "@opencode/client"
import { CREW_RPC, type Order, type Outcome } from "../../crew/protocol.ts"
import { LuffError } from "../../system/errors.ts"
import type { TurnOptions } from "../host.ts"
import { RequestTimeout } from "../watch.ts"
import { TurnFollower } from "./turn.ts"

/** Gives a slash command, luff's or the user's own, and follows it and the conversations that it starts to their end. */
export async function runCommand(
  client: OpenCodeClient,
  { directory, ...order }: Order & { directory: string },
  options: TurnOptions & { requestMs: number; say(text: string): void },
): Promise<Outcome> {
  const { sessionID } = order
  const follower = new TurnFollower(client, sessionID, options)
  const end = new AbortController()
  const signal = AbortSignal.any([options.signal, end.signal])
  let clock: NodeJS.Timeout | undefined
  try {
    for await (const event of client.event.subscribe({ signal })) {
      if (event.type === "server.connected") {
        const answer = await client.rpc(CREW_RPC).run({ ...order }, { location: { directory } })
        if (!(answer as { started: boolean }).started) await client.session.command(order)
      }
      // A tool has its own limit, so the clock counts only while a model has the word.
      if (/^session\.(step\.ended|tool\.called|execution\.)/.test(event.type)) clearTimeout(clock)
      if (/^session\.(step\.ended|execution\.started)$/.test(event.type) && !isLast(event.data))
        clock = setTimeout(() => end.abort(new RequestTimeout(options.requestMs)), options.requestMs)
      const data = event.data as { sessionID?: string; text: string; outcome: Outcome }
      if (event.type === `rpc.${CREW_RPC.id}.said` && data.sessionID === sessionID) options.say(data.text)
      if (event.type === `rpc.${CREW_RPC.id}.ended` && data.sessionID === sessionID) return data.outcome
      if (await follower.follow(event)) return { text: follower.turn.text }
    }
    throw new LuffError("OpenCode stopped answering.")
  } catch (error) {
    signal.throwIfAborted()
    throw error
  } finally {
    clearTimeout(clock)
  }
}

function isLast(data: object): boolean {
  return "finish" in data && data.finish === "stop"
}
