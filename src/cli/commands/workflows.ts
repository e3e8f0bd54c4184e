import { relative } from "node:path"
import { openRepository, withIdentity } from "../../git/repository.ts"
import { startSimplification } from "../../run/simplify.ts"
import { startRun } from "../../run/start.ts"
import { UsageError } from "../../system/errors.ts"
import type { Flags, Status, TaskFlags } from "../flags.ts"
import { print } from "../output.ts"
import { settingFlags, settingsFor } from "../settings.ts"
import { Terminal } from "../terminal.ts"
import { driveNew } from "./run.ts"

export async function overhaul(flags: Flags & { plan?: string }, request?: string): Status {
  if (flags.plan === undefined && !request?.trim())
    throw new UsageError('Say what to rebuild, and to what end: luff overhaul "split the parser into modules"')
  const terminal = new Terminal(flags)
  const repository = await withIdentity(await openRepository(process.cwd()))
  const settings = await settingsFor(repository, settingFlags(flags))
  const order = { request, planFile: flags.plan, workflow: { name: "overhaul" } } as const
  return driveNew(await startRun(repository, settings, order), settings, terminal)
}

export async function simplify(flags: Flags & TaskFlags & { base?: string }, paths: string[]): Status {
  const terminal = new Terminal(flags)
  const repository = await withIdentity(await openRepository(process.cwd()))
  const settings = await settingsFor(repository, settingFlags(flags))
  const started = await startSimplification(repository, settings, {
    ...{ paths, base: flags.base, checks: flags.check, setup: flags.setup },
    folder: relative(repository.root, process.cwd()),
  })
  if (started) return driveNew(started, settings, terminal)
  const reason =
    "Nothing to simplify: no code has changed. To take other code, name its files, or where the work begins: --base HEAD~1"
  print(flags, { run: null, reason }, () => reason)
  return 0
}
