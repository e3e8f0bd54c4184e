import { randomUUID } from "node:crypto"
import { listSome } from "../../system/text.ts"
import { ModelError } from "../host.ts"
import { type AgentCli, type Exchange, type Launch, loggedOut, unguarded, WindowFull } from "./agent.ts"
import { type Channel, withChannel } from "./channel.ts"
import { CLAUDE_VARIABLES, claudeArguments, SERVER, TOOL_PREFIX } from "./claude-settings.ts"

type Tokens = Partial<Record<`${"input" | "output" | "cache_read_input" | "cache_creation_input"}_tokens`, number>>
type Block = { type: string; text?: string; name?: string; input?: unknown }
type ModelMessage = { id: string; content: Block[]; usage: Tokens }
type McpRequest = { id?: number; method: string; params: { name: string; arguments: unknown; protocolVersion: string } }

/** What luff reads of the protocol that Claude Code speaks with its Agent SDK. */
type Message =
  | { type: "control_request"; request_id: string; request: { subtype: string; message?: McpRequest } }
  | { type: "control_response"; response: { request_id: string; response?: unknown; error?: string } }
  | {
      type: "system"
      subtype: string
      tools?: string[]
      attempt?: number
      error?: string
      error_status?: number | null
    }
  | { type: "stream_event"; event: { type: string; message?: ModelMessage; usage?: Tokens } }
  | { type: "assistant"; message: ModelMessage; error?: string }
  | { type: "result"; is_error: boolean; result?: string; errors?: string[]; terminal_reason?: string }

interface Greeting {
  account: { apiProvider?: string; tokenSource?: string; apiKeySource?: string; subscriptionType?: string }
  hooks_applied?: boolean
}

export const claude: AgentCli = {
  title: "Claude Code",
  maker: "Anthropic",
  pack: "@anthropic-ai/claude-code",
  oldest: "2.1.303",
  login: "Run claude auth login, or set ANTHROPIC_API_KEY.",
  tellsCost: true,
  prepare: (launch, signal) =>
    start(launch, { system: "" }, signal, async (channel) => void (await greet(channel, []))),
  work: (launch, exchange) =>
    start(launch, exchange, exchange.signal, (channel) => new ClaudeTurn(channel, exchange).follow()),
}

function start(
  launch: Launch,
  choice: Parameters<typeof claudeArguments>[0],
  signal: AbortSignal,
  talk: (channel: Channel<Message>) => Promise<void>,
): Promise<void> {
  return withChannel({ ...launch, env: { ...launch.env, ...CLAUDE_VARIABLES } }, claudeArguments(choice), signal, talk)
}

async function ask<T>(channel: Channel<Message>, request: object): Promise<T> {
  const id = randomUUID()
  channel.send({ type: "control_request", request_id: id, request })
  const answer = await channel.take((each) => each.type === "control_response" && each.response.request_id === id)
  const { response, error } = (answer as Extract<Message, { type: "control_response" }>).response
  if (error) throw unguarded(claude, `it refused a request (${error})`)
  return response as T
}

async function greet(channel: Channel<Message>, servers: string[]): Promise<Greeting> {
  // This hook comes after the calls of each reply, and the next request waits for luff's answer to it.
  const hooks = { PostToolBatch: [{ hookCallbackIds: ["step"] }] }
  const greeting = await ask<Greeting>(channel, { subtype: "initialize", sdkMcpServers: servers, hooks })
  const { apiProvider, tokenSource, apiKeySource } = greeting.account
  if (apiProvider === "firstParty" && tokenSource === "none" && !apiKeySource) throw loggedOut(claude)
  if (greeting.hooks_applied === false) throw unguarded(claude, "it did not take luff's hook")
  return greeting
}

class ClaudeTurn {
  private reply?: { id: string; tokens: Tokens }
  private isBilled = false
  private spent = 0

  constructor(
    private readonly channel: Channel<Message>,
    private readonly exchange: Exchange,
  ) {}

  async follow(): Promise<void> {
    const { channel, exchange } = this
    this.isBilled = !(await greet(channel, [SERVER])).account.subscriptionType
    channel.send({ type: "user", message: { role: "user", content: exchange.prompt }, client_composed: true })
    try {
      while (!(await this.hear(await channel.take())));
    } finally {
      // A request that was cut off is paid for all the same.
      this.report()
    }
  }

  /** Returns true at the turn's end. */
  private async hear(message: Message): Promise<boolean> {
    switch (message.type) {
      case "system":
        if (message.subtype === "init") this.requireOwnTools(message.tools ?? [])
        if (message.subtype !== "api_retry") return false
        // One retry may bring a fresh token. Claude Code would go on for minutes.
        if (message.error_status === 401 && Number(message.attempt) > 1) throw loggedOut(claude, "its login is refused")
        this.exchange.retry([message.error_status, message.error].filter(Boolean).join(" "))
        return false
      case "stream_event":
        if (message.event.message) this.count(message.event.message)
        else if (message.event.usage && this.reply) this.count({ id: this.reply.id, usage: message.event.usage })
        return false
      case "assistant":
        if (message.error === "authentication_failed") throw loggedOut(claude, message.message.content[0]?.text)
        if (!message.error) await this.read(message.message)
        return false
      case "control_request":
        return this.answer(message)
      case "result": {
        await this.endStep(true)
        if (!message.is_error) return true
        const reason = message.result ?? message.errors?.join(" ") ?? "no reason was given"
        const isFull = /prompt_too_long|blocking_limit/.test(message.terminal_reason ?? "")
        throw isFull ? new WindowFull(reason) : new ModelError(`Claude Code failed: ${reason}`)
      }
      default:
        return false
    }
  }

  private requireOwnTools(tools: string[]): void {
    const own = this.exchange.tools.map(({ name }) => TOOL_PREFIX + name)
    const foreign = tools.filter((name) => !own.includes(name))
    if (foreign.length > 0) throw unguarded(claude, `it offers the model ${listSome(foreign, 5)}`)
    if (tools.length < own.length) throw unguarded(claude, "it does not offer luff's tools")
  }

  private async read(message: ModelMessage): Promise<void> {
    this.count(message)
    for (const { type, text, name = "", input } of message.content) {
      if (text) this.exchange.say(text)
      // Claude Code refuses such a call by itself. luff hears of it, to see a model that keeps making it.
      if (type === "tool_use" && !this.exchange.tools.some((tool) => TOOL_PREFIX + tool.name === name))
        await this.exchange.call(name.startsWith(TOOL_PREFIX) ? name.slice(TOOL_PREFIX.length) : `${name}?`, input)
    }
  }

  private async answer({ request_id, request }: Extract<Message, { type: "control_request" }>): Promise<boolean> {
    const respond = (answer: object): void =>
      this.channel.send({ type: "control_response", response: { request_id, ...answer } })
    if (request.subtype === "hook_callback") {
      await this.endStep(false)
      if (this.exchange.isOver()) return true
      respond({ subtype: "success", response: {} })
    } else if (request.subtype === "mcp_message" && request.message) {
      const mcp_response = { jsonrpc: "2.0", id: request.message.id ?? 0, result: await this.serve(request.message) }
      respond({ subtype: "success", response: { mcp_response } })
    } else respond({ subtype: "error", error: "Nobody is there to answer." })
    return false
  }

  private async serve({ method, params }: McpRequest): Promise<object> {
    if (method === "initialize") {
      const { protocolVersion } = params
      return { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: SERVER, version: "1" } }
    }
    if (method === "tools/list") return { tools: this.exchange.tools }
    if (method !== "tools/call") return {}
    const { text, failed } = await this.exchange.call(params.name, params.arguments)
    return { content: [{ type: "text", text }], isError: failed }
  }

  /** A reply's figures come in several events, each of which may have only some. */
  private count({ id, usage }: Pick<ModelMessage, "id" | "usage">): void {
    if (this.reply?.id !== id) this.report()
    const { tokens } = this.reply ?? { tokens: {} as Tokens }
    for (const name of Object.keys(usage) as (keyof Tokens)[])
      if (typeof usage[name] === "number" && usage[name] > (tokens[name] ?? -1)) tokens[name] = usage[name]
    this.reply = { id, tokens }
  }

  /** A subscription has no price for a request. */
  private async endStep(stopped: boolean): Promise<void> {
    if (!this.reply || !this.isBilled) return this.report(stopped)
    const request = { subtype: "get_usage", skip_behaviors: true }
    const total = (await ask<{ session: { total_cost_usd: number } }>(this.channel, request)).session.total_cost_usd
    this.report(stopped, total - this.spent)
    this.spent = total
  }

  private report(stopped = false, cost?: number): void {
    if (!this.reply) return
    const { tokens } = this.reply
    this.reply = undefined
    const cached = tokens.cache_read_input_tokens ?? 0
    const input = (tokens.input_tokens ?? 0) + (tokens.cache_creation_input_tokens ?? 0) + cached
    const known = tokens.cache_read_input_tokens !== undefined && { cacheReports: 1 }
    this.exchange.step(
      { requests: 1, input, cached, output: tokens.output_tokens ?? 0, ...known, ...(cost && { cost }) },
      stopped,
    )
  }
}
