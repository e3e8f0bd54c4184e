import { dirname, join } from "node:path"
import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser"
import type { Repository } from "../git/repository.ts"
import { UsageError } from "../system/errors.ts"
import { readText } from "../system/files.ts"
import { xdgPath } from "../system/paths.ts"
import { agentCliInAClone } from "./agent-cli.ts"
import { crewInAClone } from "./crew.ts"
import { economyInAClone } from "./economy.ts"
import { loopInAClone } from "./loop.ts"
import { memoryInAClone } from "./memory.ts"
import { repairInAClone } from "./repair.ts"
import { type Settings, type SettingsLayer, settingsSchema } from "./schema.ts"
import type { CloneRules } from "./values.ts"
import { webInAClone } from "./web.ts"
import { worktreesInAClone } from "./worktrees.ts"

export interface SettingsSources {
  repository?: Repository
  pluginOptions?: object
  flags?: SettingsLayer
  warn(message: string): void
}

const SHARED_FILE = ".luff/config.jsonc"
const LOCAL_FILE = ".luff/config.local.jsonc"

/** What a file that arrives with a clone may set. Anything else could send code elsewhere or start a download. */
export const SAFE_IN_A_CLONE: CloneRules<SettingsLayer> = {
  $schema: () => true,
  hosted: (value) => value === false,
  context: () => true,
  profile: () => true,
  attempts: () => true,
  steps: () => true,
  commandTimeout: () => true,
  parallel: () => true,
  sandbox: (value) => value === true,
  secrets: () => true,
  strict: (value) => value === true,
  danger: (value) => value === false,
  ...loopInAClone,
  ...webInAClone,
  ...memoryInAClone,
  ...economyInAClone,
  ...repairInAClone,
  ...worktreesInAClone,
  ...agentCliInAClone,
  ...crewInAClone,
}

export async function loadSettings({
  repository,
  pluginOptions = {},
  flags = {},
  warn,
}: SettingsSources): Promise<Settings> {
  const layers = [readLayer(xdgPath("config", "config.jsonc"))]
  const badOption = settingsSchema.safeParse(pluginOptions).error?.issues[0]
  if (badOption) throw new UsageError(`luff's plugin options: ${[...badOption.path, badOption.message].join(": ")}.`)
  // They may come from a project's own opencode.json.
  layers.push(withoutUnsafe(pluginOptions, "the plugin's options", warn))
  for (const file of [SHARED_FILE, LOCAL_FILE]) {
    const layer = repository ? readLayer(join(repository.root, file)) : {}
    const cloned =
      repository && Object.keys(layer).length > 0 && (file === SHARED_FILE || (await isLocalFileCloned(repository)))
    layers.push(cloned ? withoutUnsafe(layer, file, warn) : layer)
  }
  const badFlag = settingsSchema.safeParse(flags).error?.issues[0]
  if (badFlag) throw new UsageError(`${flagOf(String(badFlag.path[0]))} ${badFlag.message}.`)
  // A model named on the command line serves every role.
  const given: SettingsLayer = flags.model || flags.modelUrl ? { ...flags, tiers: undefined } : { ...flags }
  if (flags.modelUrl) given.cli ??= "none"
  return settingsSchema.parse([...layers, given].reduce(overlay))
}

/** Git does not list the file if its folder is a link or a submodule, and it comes with the clone all the same. */
async function isLocalFileCloned({ git }: Repository): Promise<boolean> {
  const folder = dirname(LOCAL_FILE)
  const tracked = await git.list(["ls-files", "-z", "--", `:(literal,icase)${folder}`])
  return tracked.some((path) => [folder, LOCAL_FILE].includes(path.toLowerCase()))
}

export function flagOf(setting: string): string {
  return `--${setting.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`
}

function overlay(below: SettingsLayer, upper: SettingsLayer): SettingsLayer {
  const { model, modelUrl, servers, context, tiers: _, ...modelless } = below
  // The models of lower layers are not the agent program's.
  const lower: SettingsLayer = upper.cli && upper.cli !== (below.cli ?? "none") ? modelless : below
  const tiers = upper.tiers ? { tiers: { ...lower.tiers, ...upper.tiers } } : {}
  // Two ways to say where the model is. The upper layer's holds.
  const address = upper.modelUrl || upper.servers ? { modelUrl: upper.modelUrl, servers: upper.servers } : {}
  // No layer takes a secret away.
  return { ...lower, ...upper, ...address, ...tiers, secrets: [...(lower.secrets ?? []), ...(upper.secrets ?? [])] }
}

function withoutUnsafe(layer: SettingsLayer, file: string, warn: (message: string) => void): SettingsLayer {
  const safe = Object.entries(layer).filter(([key, value]) => {
    if (SAFE_IN_A_CLONE[key as keyof SettingsLayer]?.(value)) return true
    warn(
      `Ignored "${key}" in ${file}: a file that comes with the repository cannot choose a model or a server, or loosen safety. ` +
        `Set it in an untracked ${LOCAL_FILE} or in ${xdgPath("config", "config.jsonc")}.`,
    )
    return false
  })
  return Object.fromEntries(safe)
}

function readLayer(path: string): SettingsLayer {
  const text = readText(path) ?? ""
  const refuse = (offset: number, reason: string): UsageError =>
    new UsageError(`${path}, line ${text.slice(0, offset).split("\n").length}: ${reason}`)
  const errors: ParseError[] = []
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  if (errors[0]) throw refuse(errors[0].offset, `not valid JSON (${printParseErrorCode(errors[0].error)}).`)
  if (!tree) return {}
  const layer: SettingsLayer = getNodeValue(tree)
  const issue = settingsSchema.safeParse(layer).error?.issues[0]
  const twice = !issue && [layer, ...Object.values(layer.tiers ?? {})].some((each) => each.modelUrl && each.servers)
  if (twice) throw refuse(text.indexOf('"servers"'), '"servers" stands in place of "modelUrl". Give only one of them.')
  if (!issue) return layer
  const unknown = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : []
  const location = [...issue.path.map(String), ...unknown]
  const offset = findNodeAtLocation(tree, location)?.offset ?? 0
  if (unknown.length === 0) throw refuse(offset, `${location.join(".") || "the settings"}: ${issue.message}.`)
  const known = issue.path.length ? "" : ` The settings are: ${Object.keys(settingsSchema.shape).slice(1).join(", ")}.`
  throw refuse(offset, `there is no setting "${location.join(".")}".${known}`)
}
