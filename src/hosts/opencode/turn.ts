import type { OpenCodeClient, OpenCodeEvent } from "@opencode/client"
import { LuffError } from "../../system/errors.ts"
import { ModelError, stepUsage, type Turn, type TurnOptions, type Usage } from "../host.ts"
import { CLOSING_KEY, LUFF_RPC } from "./protocol.ts"

type StepEnded = Extract<OpenCodeEvent, { type: "session.step.ended" }>["data"]

/** Sends one prompt and follows the conversation's events until the model stops. */
export async function runTurn(
  client: OpenCodeClient,
  sessionID: string,
  prompt: string,
  options: TurnOptions,
): Promise<Turn> {
  options.signal.throwIfAborted()
  const follower = new TurnFollower(client, sessionID, options)
  try {
    // A request that waits for the end would time out on a slow model. The event stream does not.
    for await (const event of client.event.subscribe({ signal: options.signal })) {
      if (event.type === "server.connected") await client.session.prompt({ sessionID, text: prompt })
      else if (await follower.follow(event)) return follower.turn
      options.signal.throwIfAborted()
    }
    throw new LuffError("its event stream ended")
  } catch (error) {
    // If the server is gone, there is nothing left to interrupt.
    const soon = { signal: AbortSignal.timeout(1000) }
    await client.session
      .interrupt({ sessionID }, soon)
      .then(() => client.session.wait({ sessionID }, soon))
      .catch(() => {})
    options.signal.throwIfAborted()
    if (error instanceof ModelError) throw error
    throw new LuffError(
      `OpenCode stopped answering (${error instanceof Error ? error.message : JSON.stringify(error)}).`,
    )
  }
}

export class TurnFollower {
  readonly turn: Turn = { text: "" }
  private readonly tools = new Map<string, string>()
  private readonly cacheFigures = new Map<string, number>()
  private readonly family: Set<string>
  private steps = 0

  constructor(
    private readonly client: OpenCodeClient,
    private readonly sessionID: string,
    private readonly options: TurnOptions,
  ) {
    this.family = new Set([sessionID])
  }

  /** Returns true at the turn's end. */
  async follow(event: OpenCodeEvent): Promise<boolean> {
    if (event.type === "session.created" && this.family.has(event.data.parentID ?? ""))
      this.family.add(event.data.sessionID)
    if (event.type === "permission.asked" && this.family.has(event.data.sessionID)) await this.answer(event.data)
    if (!("sessionID" in event.data) || !this.family.has(String(event.data.sessionID))) return false
    const { observe } = this.options
    if (event.type === "session.step.ended") this.stepEnded(event.data)
    if (event.type === "rpc.luff.cached") this.cacheFigures.set(String(event.data.sessionID), Number(event.data.tokens))
    if (event.type === "rpc.luff.waiting") observe({ type: "wait", reason: String(event.data.reason) || undefined })
    if (event.type === "rpc.luff.used") observe({ type: "step", usage: event.data.usage as Usage, aside: true })
    if (event.data.sessionID !== this.sessionID) return false
    switch (event.type) {
      case "session.text.ended":
        this.turn.text = event.data.text
        observe({ type: "text", text: event.data.text })
        break
      case "session.tool.input.started":
        this.tools.set(event.data.id, event.data.name)
        break
      case "session.tool.called": {
        const { id, input } = event.data
        observe({ type: "call", id, tool: this.tools.get(id) ?? "tool", input })
        break
      }
      case "session.tool.success":
        this.turn.closing = (event.data.metadata?.[CLOSING_KEY] as Turn["closing"]) ?? this.turn.closing
        this.result(
          event.data.id,
          event.data.content.map((part) => ("text" in part ? part.text : "")).join("\n"),
          false,
        )
        break
      case "session.tool.failed":
        this.result(event.data.id, event.data.error.message, true)
        break
      case "rpc.luff.edited": {
        const text = (await this.options.afterEdit?.()) ?? ""
        await this.client.rpc(LUFF_RPC).proceed({ id: event.data.id, text }, { location: event.location })
        break
      }
      case "session.retry.scheduled":
        observe({ type: "retry", reason: event.data.error.message })
        break
      case "session.execution.failed":
        return this.failed(event.data.error)
      case "session.execution.succeeded":
      case "session.execution.interrupted":
        return true
    }
    return false
  }

  private result(id: string, text: string, failed: boolean): void {
    this.options.observe({ type: "result", id, tool: this.tools.get(id) ?? "tool", text, failed })
  }

  private stepEnded(step: StepEnded): void {
    const { finish, sessionID } = step
    const usage = stepUsage(step, this.cacheFigures.get(sessionID))
    this.cacheFigures.delete(sessionID)
    const aside = sessionID !== this.sessionID
    if (!aside) this.steps++
    this.options.observe({
      type: "step",
      usage,
      aside,
      last: !aside && (Boolean(this.turn.closing) || finish === "stop"),
    })
  }

  private failed(error: { type: string; message: string; status?: number }): true {
    // A conversation that outgrew the window has still done its earlier steps.
    if (this.steps === 0 || !/context.(length|overflow|window|size)/i.test(`${error.type} ${error.message}`))
      throw new ModelError(error.message, error.status === 400 || error.status === 422)
    this.turn.cutShort = "window"
    return true
  }

  private async answer({
    id,
    sessionID,
    action,
    resources,
  }: Extract<OpenCodeEvent, { type: "permission.asked" }>["data"]): Promise<void> {
    const allowed = await this.options.permit?.(`${action} ${resources.join(", ")}`)
    const decision = allowed
      ? { decision: "once" as const }
      : { decision: "reject" as const, message: "This was not allowed. Go on without it." }
    await this.client.permission.reply({ sessionID, requestID: id, ...decision })
  }
}
