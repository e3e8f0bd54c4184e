import type { Settings, SettingsLayer } from "../config/schema.ts"
import { startRunHost } from "../hosts/start.ts"
import { driveRun, type EngineOptions } from "../run/engine.ts"
import type { Run } from "../run/store.ts"
import { LuffError, UsageError } from "../system/errors.ts"
import { announce } from "./announce.ts"
import { detach } from "./detach.ts"
import type { Status } from "./flags.ts"
import { showProgress } from "./progress.ts"
import { printReport } from "./report.ts"
import type { Terminal } from "./terminal.ts"
import { terminalUser } from "./user.ts"

/** The settings of one start of the engine, and the flags among them, which the next resume remembers. */
export interface Setup {
  flags: SettingsLayer
  settings: Settings
}

/** Takes a run that this process owns to its next ending, here or in the background. */
export async function drive(
  run: Run,
  { flags, settings }: Setup,
  terminal: Terminal,
  options: Partial<EngineOptions> = {},
): Status {
  const { signal, confirm, begin } = terminal
  const { iterations } = terminal.flags
  const user = options.user ?? terminalUser(terminal)
  const startHost: EngineOptions["startHost"] = async (roles, directory, signal) => {
    const { host, picked } = await startRunHost(settings, roles, directory, { signal, confirm, progress: begin })
    run.record({ type: "models", roles: Object.fromEntries(roles.map((role) => [role, host.describe(role)])), picked })
    return host
  }
  terminal.name(run.state.run)
  run.watch((entry) => showProgress(terminal, run.state, entry))
  run.record({ type: "opened", flags })
  announce(run, settings, terminal)
  if (terminal.flags.detach) return detach(run, settings, terminal, user)
  const error = await driveRun(run, { settings, signal, startHost, iterations, ...options, user })
  terminal.settle()
  if (error instanceof Error && !(error instanceof LuffError)) terminal.say(error.stack ?? "")
  else if (error instanceof LuffError && !terminal.flags.attached && (terminal.flags.json || !process.stdout.isTTY))
    terminal.say(`luff: ${error.message}`)
  terminal.say("")
  run.close()
  const status = await printReport(terminal.flags, run.state, run.repository.git)
  return error instanceof UsageError ? error.exitCode : status
}
