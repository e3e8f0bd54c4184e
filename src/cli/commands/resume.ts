import { openRepository, withIdentity } from "../../git/repository.ts"
import { takeHandWork } from "../../run/claim.ts"
import { reopenFailed } from "../../run/reopen.ts"
import { beginRevision, withdrawRevision } from "../../run/revise.ts"
import { isResumable } from "../../run/schedule.ts"
import { findRun, Run, runNamed } from "../../run/store.ts"
import { LuffError } from "../../system/errors.ts"
import { drive, type Setup } from "../drive.ts"
import type { Flags, Status } from "../flags.ts"
import { printReport } from "../report.ts"
import { settingFlags, settingsFor } from "../settings.ts"
import { Terminal } from "../terminal.ts"
import { terminalUser } from "../user.ts"

export async function resume(flags: Flags, name?: string): Status {
  const terminal = new Terminal(flags)
  const [run, setup] = await reopen(flags, name)
  reopenFailed(run, setup.settings.attempts)
  if (isResumable(run.state))
    return drive(run, setup, terminal, { user: { ...terminalUser(terminal), resumes: !terminal.isModel } })
  run.close()
  return printReport(flags, run.state, run.repository.git)
}

export async function revise(
  flags: Flags & { check?: string[]; plan?: string; cancel?: boolean },
  words: string[],
): Status {
  const terminal = new Terminal(flags)
  terminal.requireUser("change an approved plan")
  const repository = await openRepository(process.cwd())
  // A run may be named before or after a note in quotes.
  const isAlone = words.length === 1 && Boolean(flags.plan ?? flags.check ?? flags.cancel)
  const name =
    words.length === 2 || isAlone
      ? words.find((word) => runNamed(repository, word) || /^\d+(-\S+)?$/.test(word))
      : undefined
  const [run, setup] = await reopen(flags, name)
  if (flags.cancel) {
    withdrawRevision(run)
    run.close()
    await printReport(flags, run.state, repository.git)
    return 0
  }
  const note = words.filter((_, index) => name === undefined || index !== words.indexOf(name)).join(" ")
  await beginRevision(run, setup.settings, { note, checks: flags.check, planFile: flags.plan })
  return drive(run, setup, terminal)
}

export async function claim(flags: Flags & { run?: string }, tasks: string[]): Status {
  const terminal = new Terminal(flags)
  const [run, setup] = await reopen(flags, flags.run)
  return drive(run, setup, terminal, { handWork: await takeHandWork(run, tasks, setup.settings) })
}

/** Opens a run with the flags that it last had, under those given now. */
async function reopen(flags: Flags, name: string | undefined): Promise<[Run, Setup]> {
  const repository = await withIdentity(await openRepository(process.cwd()))
  const run = Run.open(repository, findRun(repository, name ?? flags.defaultRun))
  const { state } = run
  if (state.state === "applied" || state.state === "abandoned")
    throw new LuffError(`Run ${state.run} is ${state.state}. Start a new one with luff run.`)
  const { model, modelUrl, context, cli, ...rest } = state.flags
  const isElsewhere = flags.modelUrl || (flags.cli && flags.cli !== (cli ?? "none"))
  const remembered = isElsewhere ? rest : flags.model ? { ...rest, modelUrl, cli } : state.flags
  const given = { ...remembered, ...settingFlags(flags) }
  const settings = await settingsFor(repository, given)
  // A model that luff picked stays picked. If it is down now, that is an error, not a reason to pick another.
  const picked = settings.modelUrl || settings.servers || settings.cli ? undefined : state.models.picked
  return [run, { flags: given, settings: { ...settings, model: settings.model ?? picked } }]
}
