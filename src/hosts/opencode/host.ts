import type { Settings } from "../../config/schema.ts"
import { copiesOf, describeModel, type Model, replyBudget } from "../../models/model.ts"
import type { Role } from "../../models/routing.ts"
import { takeSeat } from "../../models/slots/seat.ts"
import { type Models, workingModels } from "../../models/start.ts"
import { LuffError, UsageError } from "../../system/errors.ts"
import { listSome } from "../../system/text.ts"
import { type Conversation, type Host, ModelError, type Workplace } from "../host.ts"
import { opencodeBinary } from "./binaries.ts"
import { opencodeEnvironment, type Purpose, refOf } from "./config.ts"
import { NEARBY } from "./protocol.ts"
import { type OpenCodeServer, startServer } from "./server.ts"
import { runTurn } from "./turn.ts"

/** Few texts need fewer tokens than this, so a prompt that is too long by this measure really is. */
const GENEROUS_CHARS_PER_TOKEN = 4

interface ModelFacts {
  context: number
  address?: string
}

/** Runs roles in a private OpenCode server. Closing it also stops the models. */
export class OpenCodeHost implements Host {
  readonly generate = true
  /** What only OpenCode knows of a model from the user's configuration. */
  private readonly facts = new Map<Model, ModelFacts>()

  private constructor(
    readonly server: OpenCodeServer,
    private readonly models: Models,
    private readonly settings: Settings,
    private readonly purpose: Purpose,
  ) {}

  /** Resolves once the plugin has answered in `directory` and every model is known to OpenCode. */
  static async start(
    models: Models,
    settings: Settings,
    purpose: Purpose,
    directory: string,
    env: NodeJS.ProcessEnv = {},
  ): Promise<OpenCodeHost> {
    let host: OpenCodeHost | undefined
    try {
      host = new OpenCodeHost(
        await startServer(
          opencodeBinary(settings.opencode),
          { ...opencodeEnvironment(models, settings, purpose, directory), ...env },
          directory,
        ),
        models,
        settings,
        purpose,
      )
      await host.server.attach({ directory })
      for (const model of workingModels(models)) host.facts.set(model, await host.factsOf(model, directory))
      return host
    } catch (error) {
      await (host?.close() ?? models.stop())
      throw error
    }
  }

  async open(role: Role, place: Workplace, agent: string = role): Promise<Conversation> {
    const { client } = this.server
    const { retry } = place
    let model = this.modelOf(role, retry)
    const location = { directory: place.directory }
    const attach = (): Promise<void> => this.server.attach({ withheld: [], watched: true, ...place })
    await attach()
    if (agent !== role) await this.requireAgent(agent, place.directory)
    const permissions = [
      // Nobody sees a form here, so it would wait for ever.
      { action: "question", resource: "*", effect: "deny" as const },
    ]
    const session = await client.session.create({
      ...{ agent, location, title: `luff ${agent}`, model: refOf(model, this.models) },
      // In a run the plugin decides, and a deny rule in the user's configuration would keep it from being asked.
      permissions:
        this.purpose === "run" ? [{ action: "*", resource: "*", effect: "allow" }, ...permissions] : permissions,
    })
    const sessionID = session.id
    let copies = copiesOf(model)
    return {
      reserve: async (request) => {
        const { index, release } = await takeSeat(
          this.settings,
          copies.flatMap((copy) => this.serverOf(copy) ?? []),
          request,
        )
        try {
          if (index > 0) {
            model = copies[index] ?? model
            await client.session.switchModel({ sessionID, model: refOf(model, this.models) })
          }
          // The server that has read a conversation has it in its cache.
          copies = [model]
          // Only now, since loading may push another conversation's model out.
          if (model.runtime !== "opencode") await model.load?.()
          return { model: model.id, release }
        } catch (error) {
          await release()
          throw error
        }
      },
      generate: async (prompt, signal) => (await client.session.generate({ sessionID, prompt }, { signal })).text,
      send: async (prompt, options) => {
        this.refuseTooLong(role, prompt, retry)
        // OpenCode forgets an idle directory, and so its sandbox, after an hour. A wait for a slot can take that long.
        await attach()
        return runTurn(client, session.id, prompt, options).catch((error: unknown) => {
          throw error instanceof ModelError
            ? new ModelError(`The model failed (${this.describe(role, retry)}): ${error.message}`, error.isRefusal)
            : error
        })
      },
    }
  }

  /** OpenCode loads its plugins anew for each directory, when it is first asked about one. */
  async prepare(directory: string): Promise<void> {
    await this.server.client.agent.list({ location: { directory } })
  }

  contextOf(role: Role, retry?: boolean): number {
    return this.facts.get(this.modelOf(role, retry))?.context ?? 0
  }

  describe(role: Role, retry?: boolean): string {
    const address = this.facts.get(this.modelOf(role, retry))?.address
    return describeModel(this.modelOf(role, retry)) + (address ? ` at ${address}` : "")
  }

  async close(): Promise<void> {
    await Promise.all([this.server.stop(), this.models.stop()])
  }

  private modelOf(role: Role, retry?: boolean): Model {
    const model = (retry && role === "builder" && this.models.retry) || this.models.roles[role]
    if (model) return model
    throw new LuffError(`No model was started for the ${role}.`)
  }

  /** A hosted model has none. A provider from the user's OpenCode configuration may be on their own network. */
  private serverOf(model: Model): string | undefined {
    if (model.runtime !== "opencode") return model.hosted ? undefined : model.url
    const address = this.facts.get(model)?.address
    return address && NEARBY.test(new URL(address).hostname) ? address : undefined
  }

  private refuseTooLong(role: Role, prompt: string, retry?: boolean): void {
    const context = this.contextOf(role, retry)
    const tokens = Math.ceil(prompt.length / GENEROUS_CHARS_PER_TOKEN)
    if (tokens + replyBudget(context) <= context) return
    throw new UsageError(
      `The ${role}'s prompt has about ${tokens} tokens. With room for a reply, that does not fit the model's window of ` +
        `${context}. Shorten the request, or give the model a larger window and pass --context.`,
    )
  }

  private async factsOf(model: Model, directory: string): Promise<ModelFacts> {
    // A brief is written before its server is known, so it must fit the smallest window.
    if (model.runtime !== "opencode")
      return { context: Math.min(model.context, ...(model.twins ?? []).map((twin) => twin.context)) }
    const known = (await this.server.client.model.list({ location: { directory } })).data
    const found = known.find((each) => each.providerID === model.provider && each.id === model.id)
    if (found) {
      const provider = await this.server.client.provider.get({ providerID: model.provider, location: { directory } })
      const url = String(provider.data.settings?.baseURL)
      return {
        context: found.limit.context || Number.POSITIVE_INFINITY,
        address: URL.canParse(url) ? new URL(url).origin : undefined,
      }
    }
    const offered = known.filter((each) => each.providerID === model.provider).map((each) => each.id)
    throw new UsageError(
      `Neither Ollama nor your OpenCode configuration has the model ${model.provider}/${model.id}. ` +
        (offered.length > 0
          ? `That provider offers ${listSome(offered, 8)}.`
          : `For a Hugging Face repository, write hf:${model.provider}/${model.id}.`),
    )
  }

  private async requireAgent(agent: string, directory: string): Promise<void> {
    const agents = (await this.server.client.agent.list({ location: { directory } })).data
    if (agents.some((each) => each.id === agent)) return
    const names = agents.filter((each) => !each.hidden).map((each) => each.id)
    throw new UsageError(`There is no agent "${agent}". Choose one of: ${names.join(", ")}.`)
  }
}
