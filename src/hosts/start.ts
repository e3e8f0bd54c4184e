import type { Settings } from "../config/schema.ts"
import type { Role } from "../models/routing.ts"
import { type StartOptions, startModels } from "../models/start.ts"
import type { Host } from "./host.ts"
import { OpenCodeHost } from "./opencode/host.ts"

export interface StartedHost {
  host: Host
  /** The Ollama model that luff chose because the settings name none. */
  picked?: string
}

/** The host of a run's roles. `directory` is the run's own scratch folder. */
export async function startRunHost(
  settings: Settings,
  roles: Role[],
  directory: string,
  options: StartOptions,
): Promise<StartedHost> {
  if (settings.cli) {
    const { CliHost } = await import("./cli/host.ts")
    return { host: await CliHost.start(settings.cli, settings, directory, options.signal) }
  }
  const models = await startModels(settings, roles, { ...options, forRun: true })
  return { host: await OpenCodeHost.start(models, settings, "run", directory), picked: models.picked }
}
