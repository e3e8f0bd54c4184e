import { randomUUID } from "node:crypto"
import { LuffError } from "../../system/errors.ts"
import { ModelError, type Usage } from "../host.ts"
import {
  type AgentCli,
  type Exchange,
  type Launch,
  loggedOut,
  type ToolResult,
  unguarded,
  WindowFull,
} from "./agent.ts"
import { type Channel, withChannel } from "./channel.ts"
import { codexArguments, LIST_MODELS, THREAD_SETTINGS, writeCatalogue } from "./codex-settings.ts"

type Failure = { message: string; additionalDetails?: string | null; codexErrorInfo?: unknown }
type Item = { type: string; text?: string; name?: string; namespace?: string; arguments?: string; call_id?: string }

/** What luff reads of the protocol of Codex's app server. */
interface Message {
  id?: string | number
  method?: string
  result?: unknown
  error?: Failure
  params: {
    item?: Item
    callId?: string
    usage?: { inputTokens: number; cachedInputTokens: number; outputTokens: number } | null
    error?: Failure
    willRetry?: boolean
    turn?: { error: Failure | null }
  }
}

/** Any other item is a tool of Codex's own at work. */
const HARMLESS = /^(userMessage|agentMessage|hookPrompt|reasoning|plan|dynamicToolCall|contextCompaction)$/

/** When a reply breaks off, Codex says nothing of it until its calls are answered. */
const BROKEN_REPLY_MS = 5000

export const codex: AgentCli = {
  title: "Codex",
  maker: "OpenAI",
  pack: "@openai/codex",
  oldest: "0.165.0",
  login: "Run codex login, or set CODEX_API_KEY.",
  tellsCost: false,
  async prepare(launch, signal) {
    const { models } = await withChannel(launch, LIST_MODELS, signal, (list: Channel<{ models: object[] }>) =>
      list.take(),
    )
    writeCatalogue(launch, models)
    await withChannel(launch, codexArguments(launch), signal, (channel: Channel<Message>) => greet(channel, launch))
  },
  work: (launch, exchange) =>
    withChannel(launch, codexArguments(launch), exchange.signal, async (channel: Channel<Message>) => {
      await greet(channel, launch)
      const threadId = await startThread(channel, launch, exchange)
      const input = [{ type: "text", text: exchange.prompt }]
      await ask(channel, "turn/start", { threadId, input })
      await new CodexTurn(channel, exchange).follow()
    }),
}

async function ask<T>(channel: Channel<Message>, method: string, params: object): Promise<T> {
  const id = randomUUID()
  channel.send({ id, method, params })
  const { result, error } = await channel.take((each) => each.id === id)
  if (error) throw new LuffError(`Codex refused ${method}: ${error.message}`)
  return result as T
}

async function greet(channel: Channel<Message>, { env }: Launch): Promise<void> {
  const clientInfo = { name: "luff", version: "1" }
  await ask(channel, "initialize", { clientInfo, capabilities: { experimentalApi: true } })
  channel.send({ method: "initialized" })
  if (env.CODEX_API_KEY) await ask(channel, "account/login/start", { type: "apiKey", apiKey: env.CODEX_API_KEY })
  const login = await ask<{ account: unknown; requiresOpenaiAuth: boolean }>(channel, "account/read", {})
  if (login.requiresOpenaiAuth && !login.account) throw loggedOut(codex)
}

async function startThread(channel: Channel<Message>, { cwd }: Launch, exchange: Exchange): Promise<string> {
  const { config } = await ask<{ config: { mcp_servers?: object } }>(channel, "config/read", { cwd })
  const servers = Object.keys(config.mcp_servers ?? {}).map((name) => [name, { enabled: false }])
  // A "$NAME" anywhere in a prompt would send the user's skill of that name.
  const { data } = await ask<{ data: { skills: { path: string }[] }[] }>(channel, "skills/list", { cwds: [cwd] })
  const skills = data.flatMap((folder) => folder.skills).map(({ path }) => ({ path, enabled: false }))
  const { thread } = await ask<{ thread: { id: string; environments?: unknown[] } }>(channel, "thread/start", {
    ...{ cwd, model: exchange.model, baseInstructions: exchange.system, ephemeral: true },
    // With no environment, a thread has neither a shell nor a file system.
    ...{ environments: [], sandbox: "read-only", approvalPolicy: "never" },
    config: {
      ...THREAD_SETTINGS,
      mcp_servers: Object.fromEntries(servers),
      "skills.config": skills,
      model_reasoning_effort: exchange.effort,
    },
    dynamicTools: exchange.tools.map((tool) => ({ type: "function", ...tool })),
    // Only these tell the order of a reply's calls, and where the reply ends.
    experimentalRawEvents: true,
  })
  if (thread.environments?.length !== 0) throw unguarded(codex, "it keeps its own access to this machine")
  return thread.id
}

class CodexTurn {
  private readonly results = new Map<string | undefined, ToolResult>()
  /** Codex's requests for results. Its next model request waits for them. */
  private readonly held: Message[] = []
  /** A reply has made a call, and has not ended yet. */
  private isReplying = false
  private unreported?: Usage

  constructor(
    private readonly channel: Channel<Message>,
    private readonly exchange: Exchange,
  ) {}

  async follow(): Promise<void> {
    for (;;) {
      if (this.held.length > 0 && !(this.isReplying && (await this.channel.hears(BROKEN_REPLY_MS)))) {
        if (this.exchange.isOver()) return
        this.release()
      }
      if (await this.hear(await this.channel.take())) return
    }
  }

  /** Returns true at the turn's end. */
  private async hear(message: Message): Promise<boolean> {
    const { item, usage, error, willRetry, turn } = message.params ?? {}
    switch (message.method) {
      case "item/started":
        if (!HARMLESS.test(item?.type ?? "")) throw unguarded(codex, `it used a tool of its own (${item?.type})`)
        return false
      case "item/completed":
        if (item?.type === "agentMessage" && item.text) this.exchange.say(item.text)
        return false
      case "rawResponseItem/completed":
        if (item?.type === "function_call") await this.call(item)
        return false
      case "rawResponse/completed": {
        const { inputTokens: input = 0, cachedInputTokens: cached = 0, outputTokens: output = 0 } = usage ?? {}
        this.report(false)
        // Codex says 0 also where its provider said nothing.
        this.unreported = { requests: 1, input, cached, output, ...(cached > 0 && { cacheReports: 1 }) }
        // Only Codex's next message tells whether a reply without calls was the last.
        if (this.isReplying) this.report(false)
        this.isReplying = false
        return this.exchange.isOver()
      }
      case "item/tool/call":
        this.held.push(message)
        return false
      case "error":
        if (error && willRetry) this.exchange.retry(error.additionalDetails ?? error.message)
        return false
      case "turn/completed":
        this.report(true)
        if (turn?.error) throw errorFor(turn.error)
        return true
      default:
        if (message.method && message.id !== undefined)
          this.channel.send({ id: message.id, error: { code: -32601, message: "Nobody is there to answer." } })
        return false
    }
  }

  private async call({ name = "", arguments: json = "", call_id }: Item): Promise<void> {
    this.isReplying = true
    let input: unknown = json
    try {
      input = JSON.parse(json)
    } catch {
      // The tool's own schema refuses the text, and says what it takes.
    }
    this.results.set(call_id, await this.exchange.call(name, input))
  }

  private report(stopped: boolean): void {
    if (this.unreported) this.exchange.step(this.unreported, stopped)
    this.unreported = undefined
  }

  private release(): void {
    for (const { id, params } of this.held.splice(0)) {
      const result = this.results.get(params.callId)
      if (!result) throw unguarded(codex, "it does not show the model's replies")
      this.channel.send({
        id,
        result: { success: !result.failed, contentItems: [{ type: "inputText", text: result.text }] },
      })
    }
  }
}

function errorFor({ message, codexErrorInfo }: Failure): LuffError {
  if (/unauthorized|"httpStatusCode":401/.test(JSON.stringify(codexErrorInfo ?? ""))) return loggedOut(codex, message)
  return codexErrorInfo === "contextWindowExceeded"
    ? new WindowFull(message)
    : new ModelError(`Codex failed: ${message}`)
}
