import { mkdirSync } from "node:fs"
import { join, resolve } from "node:path"
import type { Settings } from "../../config/schema.ts"
import { GIT_LOCATION } from "../../git/git.ts"
import { looksSecret } from "../../guard/sandbox/environment.ts"
import { NO_SECRETS, redact, type Secrets } from "../../guard/secrets.ts"
import { choiceFor, type Role } from "../../models/routing.ts"
import { takeSeat } from "../../models/slots/seat.ts"
import { API_KEY, without } from "../../system/environment.ts"
import { LuffError, UsageError } from "../../system/errors.ts"
import { supervise } from "../../system/process.ts"
import { findProgram } from "../../system/programs.ts"
import { headline } from "../../system/text.ts"
import type { Conversation, Host, Workplace } from "../host.ts"
import type { AgentCli, Launch } from "./agent.ts"
import { claude } from "./claude.ts"
import { codex } from "./codex.ts"
import { CliConversation } from "./conversation.ts"

const PROGRAMS = { claude, codex }

/** The smallest window among these programs' models. It only sizes briefs: the programs know the real one. */
const USUAL_CONTEXT = 200_000
const START_MS = 60_000

/** The variables by which either program, or the provider behind it, is logged in. */
const PROVIDER_VARIABLE = /^(ANTHROPIC|CLAUDE|CODEX|OPENAI|AZURE_OPENAI|AWS_BEARER)_/

/** Runs every role in another maker's agent program. */
export class CliHost implements Host {
  private readonly logins: Record<string, string> = {}

  private constructor(
    private readonly cli: AgentCli,
    private readonly launch: Launch,
    private readonly settings: Settings,
    private readonly version: string,
  ) {
    // What luff no longer has, no command can inherit: with a sandbox or without, and whatever it lets through.
    for (const [name, value] of Object.entries(process.env)) {
      if (!value || !PROVIDER_VARIABLE.test(name) || !(looksSecret(name, value) || name.endsWith("_HEADERS"))) continue
      this.logins[name] = value
      delete process.env[name]
    }
  }

  /** Resolves once the program is found to be there, recent enough and logged in. No model is asked. */
  static async start(
    name: keyof typeof PROGRAMS,
    settings: Settings,
    directory: string,
    signal: AbortSignal,
  ): Promise<CliHost> {
    const cli = PROGRAMS[name]
    if ([settings, ...Object.values(settings.tiers)].some((choice) => choice.modelUrl || choice.servers))
      throw new UsageError(
        `${cli.title} reaches its models by itself. Leave out --model-url (modelUrl, servers), or --cli.`,
      )
    if (settings.maxCost && !cli.tellsCost)
      throw new UsageError(`${cli.title} reports no prices, so "maxCost" could not hold. Set "maxTokens" in its place.`)
    const program = findProgram(name)
    if (!program)
      throw new UsageError(
        `${name} is not on PATH. Install ${cli.title} (npm install -g ${cli.pack}), or leave out --cli.`,
      )
    const cwd = join(directory, "agent")
    mkdirSync(cwd, { recursive: true, mode: 0o700 })
    const env = { ...without(without(process.env, GIT_LOCATION), new RegExp(`^(OTEL_.*|${API_KEY})$`)), PWD: cwd }
    const launch = { program: resolve(program), cwd, env }
    const version = await versionOf(cli, launch, signal)
    const late = AbortSignal.timeout(START_MS)
    await cli.prepare(launch, AbortSignal.any([signal, late])).catch((error: unknown) => {
      throw late.aborted ? new LuffError(`${cli.title} did not start. See whether ${name} works by itself.`) : error
    })
    return new CliHost(cli, launch, settings, version)
  }

  async open(role: Role, place: Workplace): Promise<Conversation> {
    if (role === "luff") throw new LuffError(`${this.cli.title} works only in a run. Leave out --cli.`)
    const { model, variant: effort } = choiceFor(this.settings, role, place.retry)
    const secrets = this.withLogins(place.secrets ?? NO_SECRETS)
    const reserve: Conversation["reserve"] = async (request) => ({
      ...(await takeSeat(this.settings, [], request)),
      model: model ?? this.cli.title,
    })
    return new CliConversation(
      role,
      { ...place, slopScan: this.settings.slopScan },
      secrets,
      (exchange) =>
        this.cli.work(this.launch, { ...exchange, model, effort }).catch((error: unknown) => {
          if (error instanceof LuffError && error !== exchange.signal.reason)
            error.message = redact(error.message, secrets)
          throw error
        }),
      reserve,
    )
  }

  contextOf(role: Role, retry?: boolean): number {
    return choiceFor(this.settings, role, retry).context ?? USUAL_CONTEXT
  }

  describe(role: Role, retry?: boolean): string {
    const { title, maker } = this.cli
    const model = choiceFor(this.settings, role, retry).model ?? "the default"
    return `${model} in ${title} ${this.version}, a hosted service. Your code goes to ${maker}, or to the provider that you set it up with.`
  }

  async close(): Promise<void> {
    Object.assign(process.env, this.logins)
  }

  private withLogins({ files, values }: Secrets): Secrets {
    const keys = Object.values(this.logins).filter((value) => value.length >= 16)
    return { files, values: [...values, ...keys].sort((a, b) => b.length - a.length) }
  }
}

async function versionOf({ title, pack, oldest }: AgentCli, launch: Launch, signal: AbortSignal): Promise<string> {
  const { exit, output } = await supervise([launch.program, "--version"], { ...launch, signal, timeoutMs: START_MS })
  const version = exit === 0 ? /^(?:codex-cli )?(\d+\.\d+\.\d+)/m.exec(output)?.[1] : undefined
  const fix = `npm install -g ${pack}@latest`
  if (!version)
    throw new UsageError(`${launch.program} does not work (${headline(output, 200)}). Install it again: ${fix}`)
  if (version.localeCompare(oldest, "en", { numeric: true }) >= 0) return version
  throw new UsageError(`${title} ${version} is too old for luff's limits, which need ${oldest}. Update it: ${fix}`)
}
