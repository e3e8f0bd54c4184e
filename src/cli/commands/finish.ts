import { openRepository, withIdentity } from "../../git/repository.ts"
import { abandonRun, beganOnEdits, undoCommand } from "../../run/abandon.ts"
import { applyRun } from "../../run/apply.ts"
import { findRun, Run } from "../../run/store.ts"
import { indent, plural, shellQuote, shortHash } from "../../system/text.ts"
import type { Flags, Status } from "../flags.ts"
import { print } from "../output.ts"
import { showProgress } from "../progress.ts"
import { settingsFor } from "../settings.ts"
import { Terminal } from "../terminal.ts"

async function withRun(
  flags: Flags,
  name: string | undefined,
  use: (run: Run, terminal: Terminal) => Promise<[object, string]>,
): Status {
  const terminal = new Terminal(flags)
  terminal.requireUser("apply or abandon a run")
  const repository = await withIdentity(await openRepository(process.cwd()))
  const run = Run.open(repository, findRun(repository, name))
  run.watch((entry) => showProgress(terminal, run.state, entry))
  const [result, text] = await use(run, terminal).finally(() => {
    terminal.settle()
    run.close()
  })
  print(flags, { run: run.state.run, state: run.state.state, ...result }, () => text)
  return 0
}

export function apply(flags: Flags & { partial?: boolean }, name?: string): Status {
  return withRun(flags, name, async (run, { signal, confirm }) => {
    const wasUnproved = [...run.state.tasks.values()].some(({ state }) => state === "unproved")
    const applied = await applyRun(run, {
      settings: await settingsFor(run.repository, {}),
      partial: flags.partial,
      signal,
      confirm,
    })
    const asEdits = beganOnEdits(run.state)
    const lines = [
      asEdits
        ? `Applied run ${run.state.run} to your files. Nothing was staged or committed.`
        : `Applied run ${run.state.run}: ${plural(applied.commits, "commit")}, now at ${shortHash(applied.commit)}.`,
      ...(applied.rebased
        ? [`Your ${asEdits ? "files had changed" : "branch had moved"}, so the work was rebased and checked again.`]
        : []),
      ...(wasUnproved ? ["Some of this work is unproved: no check shows that it works."] : []),
      ...(applied.rest ? [`For the tasks that are left: luff run --plan ${shellQuote(applied.rest)}`] : []),
      `It was at ${applied.undo}. To take the work back: ${undoCommand(run, shortHash(applied.commit))}`,
    ]
    return [applied, lines.join("\n")]
  })
}

export function abandon(flags: Flags, name?: string): Status {
  return withRun(flags, name, async (run) => {
    const refs = await abandonRun(run)
    const work = refs.length > 0 ? `Its work stays on:\n${indent(refs.join("\n"))}` : "It had changed nothing."
    return [{ refs }, `Abandoned run ${run.state.run}. ${work}`]
  })
}
