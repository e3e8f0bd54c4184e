import type { Context } from "@opencode/plugin/promise/plugin"
import { loadSettings } from "../config/load.ts"
import type { Settings } from "../config/schema.ts"
import { findRepository, type Repository } from "../git/repository.ts"
import { ownSecrets, readSecrets, type Secrets } from "../guard/secrets.ts"
import type { Usage, Workplace } from "../hosts/host.ts"
import { RUN_SETTINGS, WORKERS_ENABLED } from "../hosts/opencode/protocol.ts"
import { WORKERS, type Worker, type WorkerRole } from "../hosts/roles.ts"

const FRESH_MS = 2000

/** The directory that one instance of the plugin serves: a run's worktree, or the user's own project. */
export class Site {
  readonly place: Workplace
  readonly hasWorkers = process.env[WORKERS_ENABLED] === "1"
  /** Counts a model call that is no step of the conversation towards its budget. */
  countUsage: (sessionID: string, usage: Usage) => Promise<void> = async () => {}
  /** The conversations in which a specialist is at work. */
  readonly specialists = new Set<string>()
  private found?: Promise<Repository | undefined>
  private read?: { at: number; facts: Promise<{ settings: Settings; secrets: Secrets }> }

  constructor(private readonly ctx: Context) {
    this.place = { directory: ctx.location.directory, attended: !this.hasWorkers }
  }

  /** A worktree serves one task after another, so nothing of the last one may stay. */
  moveIn(place: Workplace): void {
    for (const key of Object.keys(this.place)) Reflect.deleteProperty(this.place, key)
    Object.assign(this.place, { attended: !this.hasWorkers }, place)
  }

  worker(agent: string | undefined): Worker | undefined {
    return this.hasWorkers && Object.hasOwn(WORKERS, agent ?? "") ? WORKERS[agent as WorkerRole] : undefined
  }

  repository(): Promise<Repository | undefined> {
    this.found ??= findRepository(this.place.directory)
    return this.found
  }

  /** Throws on bad settings, which stops the turn: a guard that cannot read its rules allows nothing. */
  async settings(): Promise<Settings> {
    return (await this.facts()).settings
  }

  async root(): Promise<string> {
    return (await this.repository())?.root ?? this.place.directory
  }

  /** The window of a conversation's model, in tokens. */
  async windowOf(sessionID: string): Promise<number> {
    const { model } = await this.ctx.session.get({ sessionID })
    const { data: models } = await this.ctx.model.list()
    const used = model
      ? models.find(({ id, providerID }) => id === model.id && providerID === model.providerID)
      : models[0]
    return used?.limit.context || Number.POSITIVE_INFINITY
  }

  /** What to register. A throw in `setup` would take the guards away too, so bad settings fail the first turn instead. */
  async switches(): Promise<Pick<Settings, "defaultAgent" | "agents" | "commands" | "rules">> {
    const all = { defaultAgent: true, agents: true, commands: true, rules: true }
    return this.hasWorkers ? all : this.settings().catch(() => all)
  }

  async secrets(): Promise<Secrets> {
    return this.place.secrets ?? (await this.facts()).secrets
  }

  /** The user may edit their settings or their `.env` while OpenCode is open. */
  private facts(): Promise<{ settings: Settings; secrets: Secrets }> {
    if (this.read && Date.now() - this.read.at < FRESH_MS) return this.read.facts
    const facts = this.repository().then(async (repository) => {
      const frozen = process.env[RUN_SETTINGS]
      const settings: Settings = frozen
        ? JSON.parse(frozen)
        : await loadSettings({ repository, pluginOptions: this.ctx.options, warn: () => {} })
      return { settings, secrets: repository ? await readSecrets(repository, settings.secrets) : ownSecrets() }
    })
    this.read = { at: Date.now(), facts }
    return facts
  }
}
