import defaults from "../config/defaults.json"

/** A model on a server that luff talks to through a provider of its own. */
export interface ServedModel {
  runtime: "ollama" | "embedded" | "server"
  id: string
  /** Ends in `/v1`. */
  url: string
  apiKey?: string
  /** The window that is really there, in tokens. */
  context: number
  variant?: string
  /** The server only passes requests on to another company's machines. */
  hosted?: boolean
  /** The same model on further servers. */
  twins?: ServedModel[]
  /** For a model that is left unloaded until it is needed. */
  load?(): Promise<void>
}

/** A model of a provider that the user has set up in OpenCode. */
export interface ProviderModel {
  runtime: "opencode"
  provider: string
  id: string
  variant?: string
}

export type Model = ServedModel | ProviderModel

/** A model on each of its servers. */
export function copiesOf(model: Model): Model[] {
  return model.runtime === "opencode"
    ? [model]
    : [model, ...(model.twins ?? []).map((twin) => ({ ...twin, variant: model.variant }))]
}

export function describeModel(model: Model): string {
  const variant = model.variant ? ` (${model.variant})` : ""
  if (model.runtime === "opencode") return `${model.provider}/${model.id}${variant} through OpenCode`
  const where = {
    ollama: `on Ollama at ${new URL(model.url).host}`,
    embedded: "in the embedded runtime",
    server: `at ${model.url}`,
  }
  const others = (model.twins ?? []).map((twin) => ` and ${new URL(twin.url).host}`).join("")
  return `${model.id}${variant} ${where[model.runtime]}${others}, ${model.context.toLocaleString("en-US")}-token window`
}

/** The part of a window that is kept free for the reply. */
export function replyBudget(context: number): number {
  return Math.min(Math.floor(context * defaults.reply.share), defaults.reply.most)
}
