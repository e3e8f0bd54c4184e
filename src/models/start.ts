import type { ModelChoice, Settings } from "../config/schema.ts"
import { SHARED_MODEL } from "../system/environment.ts"
import { UsageError } from "../system/errors.ts"
import { memoised } from "../system/once.ts"
import { type EmbeddedOptions, startEmbedded } from "./embedded/launch.ts"
import { locateModel } from "./locate.ts"
import type { Model, ServedModel } from "./model.ts"
import { isRemote } from "./ollama/choose.ts"
import { sameModel } from "./ollama/client.ts"
import { allocateWindow, expectedWindow, keepLoaded, windowFor } from "./ollama/window.ts"
import { choiceFor, keyOf, type Role, urlsOf } from "./routing.ts"

export type StartOptions = Pick<EmbeddedOptions, "confirm" | "progress" | "signal">

export interface Models {
  roles: Partial<Record<Role, Model>>
  /** The builder's, after a failed attempt. */
  retry?: Model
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

/** Those that a role may get. */
export function workingModels({ roles, retry }: Models): Model[] {
  return [...Object.values(roles), ...(retry ? [retry] : [])]
}

/** For a server that does not tell its window. Such servers refuse a prompt that is too long. */
export const ASSUMED_CONTEXT = 16_384

/**
 * Makes each role's model ready to answer. Roles that chose the same model share it. A run also has the further servers
 * and the model for retries. That one and the splitter's are found now, and loaded only if their turn comes.
 */
export async function startModels(
  settings: Settings,
  roles: Role[],
  { forRun = false, ...options }: StartOptions & { forRun?: boolean },
): Promise<Models> {
  const cleanups: (() => void | Promise<void>)[] = []
  const models: Models = {
    roles: {},
    async stop() {
      await Promise.all(cleanups.splice(0).map((cleanup) => cleanup()))
    },
  }

  const start = async (choice: ModelChoice, lazy: boolean): Promise<Model> => {
    const found = await locateModel(choice, settings, options.signal)
    if (found.runtime === "opencode") return found
    if (found.runtime === "embedded") {
      const shared: Shared | undefined = JSON.parse(process.env[SHARED_MODEL] ?? "null")
      if (shared && shared.key === keyOf(choice)) return shared.model
      const { stop, model, ...server } = await startEmbedded({
        ...options,
        model: found.model,
        context: choice.context,
        lazy,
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
    const load = async (asked?: number): Promise<number> => {
      options.progress(`Loading ${model.name}`)
      const context = await allocateWindow(ollama, model, memory, asked)
      cleanups.push(keepLoaded(ollama, model.name, context))
      return context
    }
    if (!lazy) return { ...served, id: model.name, context: await load(choice.context) }
    const context = choice.context ?? expectedWindow(model, memory, await ollama.allocated(model.name))
    return { ...served, id: model.name, context, load: memoised(async () => void (await load(context))) }
  }

  const startOnAll = async (choice: ModelChoice, lazy: boolean): Promise<Model> => {
    const [modelUrl, ...others] = urlsOf(choice)
    const first = await start({ ...choice, modelUrl }, lazy)
    if (first.runtime === "opencode" || !forRun || others.length === 0) return first
    const twins = (await Promise.all(
      others.map((modelUrl) => start({ ...choice, modelUrl, model: first.id }, lazy)),
    )) as ServedModel[]
    return { ...first, twins }
  }

  const started = new Map<string, Model>()
  const modelFor = async (choice: ModelChoice, lazy = false): Promise<Model> => {
    const model = started.get(keyOf(choice)) ?? (await startOnAll(choice, lazy))
    started.set(keyOf(choice), model)
    return { ...model, variant: choice.variant }
  }
  try {
    const isRare = (role: Role): boolean => forRun && role === "splitter"
    for (const role of [...roles.filter((role) => !isRare(role)), ...roles.filter(isRare)])
      models.roles[role] = await modelFor(choiceFor(settings, role), isRare(role))
    if (forRun && roles.includes("builder")) models.retry = await modelFor(choiceFor(settings, "builder", true), true)
    return models
  } catch (error) {
    await models.stop()
    throw error
  }
}
