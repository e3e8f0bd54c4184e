import type { ModelChoice, Settings } from "../config/schema.ts"
import { SHARED_MODEL } from "../system/environment.ts"
import { UsageError } from "../system/errors.ts"
import { type EmbeddedOptions, startEmbedded } from "./embedded/launch.ts"
import { locateModel } from "./locate.ts"
import type { Model, ServedModel } from "./model.ts"
import { isRemote } from "./ollama/choose.ts"
import { sameModel } from "./ollama/client.ts"
import { allocateWindow, keepLoaded, windowFor } from "./ollama/window.ts"
import { choiceFor, type Role } from "./routing.ts"

export type StartOptions = Pick<EmbeddedOptions, "confirm" | "progress" | "signal">

export interface Models {
  roles: Partial<Record<Role, Model>>
  /** Ollama's small model, where it is installed. */
  small?: ServedModel
  /** The Ollama model that luff chose because the settings name none. */
  picked?: string
  /** The embedded model, for `SHARED_MODEL`. */
  shared?: Shared
  stop(): Promise<void>
}

interface Shared {
  key: string
  model: ServedModel
}

const keyOf = ({ model, modelUrl, servers, context }: ModelChoice): string =>
  JSON.stringify([model, modelUrl, servers, context])

/** For a server that does not tell its window. Such servers refuse a prompt that is too long. */
export const ASSUMED_CONTEXT = 16_384

/** Makes each role's model ready to answer. Roles that chose the same model share it. */
export async function startModels(settings: Settings, roles: Role[], options: StartOptions): Promise<Models> {
  const cleanups: (() => void | Promise<void>)[] = []
  const models: Models = {
    roles: {},
    async stop() {
      await Promise.all(cleanups.splice(0).map((cleanup) => cleanup()))
    },
  }

  const start = async (choice: ModelChoice): Promise<Model> => {
    const found = await locateModel(choice, settings, options.signal)
    if (found.runtime === "opencode") return found
    if (found.runtime === "embedded") {
      const shared: Shared | undefined = JSON.parse(process.env[SHARED_MODEL] ?? "null")
      if (shared && shared.key === keyOf(choice)) return shared.model
      const { stop, model, ...server } = await startEmbedded({
        ...options,
        model: found.model,
        context: choice.context,
      })
      cleanups.push(stop)
      const served = { ...server, runtime: "embedded", id: model } as const
      models.shared ??= { key: keyOf(choice), model: served }
      return served
    }
    if (found.runtime === "server") {
      if (choice.context && found.context && choice.context > found.context)
        throw new UsageError(
          `${found.url} gives ${found.id} a window of ${found.context} tokens, not ${choice.context}. Lower --context, or raise the server's.`,
        )
      const context = choice.context ?? found.context
      if (!context)
        options.progress(`Assuming a window of ${ASSUMED_CONTEXT} tokens. Give the real one with --context.`)
      return { ...found, context: context ?? ASSUMED_CONTEXT }
    }
    const { ollama, model, memory, apiKey } = found
    if (!choice.model) models.picked = model.name
    const served = { runtime: "ollama", url: `${ollama.url}/v1`, apiKey } as const
    const small = (await ollama.list()).find((each) => sameModel(each.name, settings.smallModel) && !isRemote(each))
    if (small) models.small ??= { ...served, id: small.name, context: windowFor(await ollama.show(small), memory) }
    if (isRemote(model))
      return {
        ...served,
        hosted: true,
        id: model.name,
        context: choice.context ?? windowFor(model, Number.POSITIVE_INFINITY),
      }
    options.progress(`Loading ${model.name}`)
    const context = await allocateWindow(ollama, model, memory, choice.context)
    cleanups.push(keepLoaded(ollama, model.name, context))
    return { ...served, id: model.name, context }
  }

  /** A brief is written before its server is known, so all have the smallest window among them. */
  const startOnAll = async ({ servers, ...choice }: ModelChoice): Promise<Model> => {
    if (!servers) return start(choice)
    const copies = (await Promise.all(servers.map(({ url }) => start({ ...choice, modelUrl: url })))) as ServedModel[]
    const context = Math.min(...copies.map((copy) => copy.context))
    const [first, ...twins] = copies.map((copy) => ({ ...copy, context }))
    return { ...(first as ServedModel), twins }
  }

  const started = new Map<string, Model>()
  try {
    for (const role of roles) {
      const { tier: _, variant, ...choice } = choiceFor(settings, role)
      const key = keyOf(choice)
      const model = started.get(key) ?? (await startOnAll(choice))
      started.set(key, model)
      models.roles[role] = { ...model, variant }
    }
    return models
  } catch (error) {
    await models.stop()
    throw error
  }
}
