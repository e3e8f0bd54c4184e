import { mkdirSync } from "node:fs"
import { delimiter, join } from "node:path"
import type { Settings } from "../../config/schema.ts"
import { GIT_LOCATION } from "../../git/git.ts"
import { copiesOf, type Model, replyBudget, type ServedModel } from "../../models/model.ts"
import { type Models, workingModels } from "../../models/start.ts"
import { without } from "../../system/environment.ts"
import { distPath } from "../../system/paths.ts"
import { ripgrepFolder } from "./binaries.ts"
import {
  GRAMMAR_HEADER,
  LUFF_COMMAND,
  NEARBY,
  OLLAMA_WINDOW_HEADER,
  PARALLEL,
  RUN_SETTINGS,
  USER_DATA_HOME,
  WORKERS_ENABLED,
} from "./protocol.ts"
// The home-manager module gives plain OpenCode the same data, through nix/opencode-config.nix.
import shared from "./settings.json"

/** `run` is unattended and ignores the project's OpenCode files. `chat` is the user's own conversation. */
export type Purpose = "run" | "chat"

export interface ModelRef {
  providerID: string
  id: string
  variant?: string
}

const allOf = (models: Models): Model[] => [
  ...workingModels(models).flatMap(copiesOf),
  ...(models.small ? [models.small] : []),
]
const isServed = (model: Model): model is ServedModel => model.runtime !== "opencode"
const usesOwnProvider = (models: Models): boolean => !allOf(models).every(isServed)

export function refOf(model: Model, models: Models): ModelRef {
  if (!isServed(model)) return { providerID: model.provider, id: model.id, variant: model.variant }
  const key = ({ url, id, context }: ServedModel): string => `${url} ${id} ${context}`
  const index = [...new Set(allOf(models).filter(isServed).map(key))].indexOf(key(model))
  return { providerID: index === 0 ? "luff" : `luff-${index + 1}`, id: model.id, variant: model.variant }
}

export function opencodeConfig(models: Models, settings: Settings, purpose: Purpose): object {
  const all = allOf(models)
  const served = all.filter(isServed)
  const refs = all.map((model) => refOf(model, models))
  const variantsOf = (model: ServedModel): string[] => [
    ...new Set(served.flatMap((each) => (each.id === model.id && each.variant) || [])),
  ]
  const windows = workingModels(models)
    .flatMap(copiesOf)
    .filter(isServed)
    .map((model) => model.context)
  // The unwanted plugins reach out, or add to every prompt. Those of other providers are half of OpenCode's start.
  const disabled = [...shared.unwantedPlugins, ...(usesOwnProvider(models) ? [] : shared.providerPlugins)]
  return {
    ...shared.config,
    model: refs[0] && `${refs[0].providerID}/${refs[0].id}${refs[0].variant ? `#${refs[0].variant}` : ""}`,
    providers: Object.fromEntries(
      served.map((model) => [refOf(model, models).providerID, provider(model, variantsOf(model))]),
    ),
    // Left to itself, OpenCode falls back to a hosted model.
    policies: [
      { action: "provider.use", resource: "*", effect: "deny" },
      ...refs.map((ref) => ({ action: "provider.use", resource: ref.providerID, effect: "allow" })),
    ],
    plugins: [distPath("plugin"), ...disabled.map((id) => `-${id}`)],
    ...(windows.length > 0 ? limitsFor(Math.min(...windows), settings) : {}),
    ...(purpose === "run" ? { snapshots: false, formatter: false, lsp: false } : {}),
  }
}

/**
 * It has no time limits, since a slow machine can take any time to read a prompt. It answers each tool result, since
 * Devstral's template refuses a user turn straight after one.
 */
function provider(model: ServedModel, variants: string[]): object {
  const headers = {
    ollama: { [OLLAMA_WINDOW_HEADER]: String(model.context) },
    embedded: { [GRAMMAR_HEADER]: "1" },
    server: {},
  }
  return {
    ...shared.provider,
    settings: { ...shared.provider.settings, baseURL: model.url, apiKey: model.apiKey },
    headers: headers[model.runtime],
    models: {
      [model.id]: {
        limit: { context: model.context, output: replyBudget(model.context) },
        variants: variants.map((id) => ({ id, body: { reasoning_effort: id } })),
      },
    },
  }
}

/** OpenCode's defaults are sized for hosted models: one tool result could fill a small window. */
function limitsFor(context: number, settings: Settings): object {
  const { keptTokens, lastResort, toolOutputBytes } = shared
  // luff makes room before the reply's share is touched, and OpenCode must not come first.
  const buffer = settings.onlineContextCompact ? Math.floor(context * lastResort.share) : replyBudget(context)
  return {
    compaction: { buffer, keep: { tokens: Math.floor(context * keptTokens.share) } },
    tool_output: { max_bytes: Math.min(Math.floor(context * toolOutputBytes.share), toolOutputBytes.most) },
  }
}

export function opencodeEnvironment(
  models: Models,
  settings: Settings,
  purpose: Purpose,
  directory: string,
): NodeJS.ProcessEnv {
  const withWorkers = Object.keys(models.roles).some((role) => role !== "luff")
  const servers = [...allOf(models).map((model) => (isServed(model) ? model.url : undefined)), settings.ob1Url]
  const local = servers.flatMap((url) => (url ? new URL(url).hostname : []))
  // A proxy that is set for the internet must not see prompts or memories meant for the user's own server.
  const direct = [process.env.NO_PROXY ?? process.env.no_proxy, ...local.filter((host) => NEARBY.test(host))]
    .filter(Boolean)
    .join(",")
  const env: NodeJS.ProcessEnv = {
    ...without(without(process.env, GIT_LOCATION), /^OTEL_/),
    PATH: [process.env.PATH, ripgrepFolder()].filter(Boolean).join(delimiter),
    NO_PROXY: direct,
    no_proxy: direct,
    OPENCODE_CONFIG_CONTENT: JSON.stringify(opencodeConfig(models, settings, purpose)),
    ...shared.environment,
    [LUFF_COMMAND]: JSON.stringify([process.execPath, distPath("cli/main.js")]),
    [RUN_SETTINGS]: purpose === "run" ? JSON.stringify(settings) : undefined,
    [PARALLEL]: settings.parallel?.toString(),
    [WORKERS_ENABLED]: withWorkers ? "1" : undefined,
  }
  if (purpose === "chat") return env
  const unattended = {
    ...env,
    OPENCODE_DISABLE_PROJECT_CONFIG: "1",
    OPENCODE_DISABLE_FILEWATCHER: "1",
    OPENCODE_DISABLE_FFF: "1",
  }
  // The user's providers and their credentials are in the user's configuration and database.
  if (usesOwnProvider(models)) return unattended
  const emptyConfig = join(directory, "config")
  mkdirSync(emptyConfig, { recursive: true, mode: 0o700 })
  return {
    ...unattended,
    OPENCODE_CONFIG: undefined,
    OPENCODE_CONFIG_DIR: emptyConfig,
    OPENCODE_DB: ":memory:",
    // OpenCode keeps each command's raw output, secrets and all. Here it goes when the run ends.
    XDG_DATA_HOME: directory,
    [USER_DATA_HOME]: process.env.XDG_DATA_HOME ?? "",
    OPENCODE_DISABLE_CLAUDE_CODE: "1",
  }
}
