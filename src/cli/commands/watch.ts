import { openRepository } from "../../git/repository.ts"
import { glance } from "../../report/glance.ts"
import { Follower } from "../../run/follow.ts"
import { describeMetrics, measure } from "../../run/metrics.ts"
import { WAITS_FOR } from "../../run/news.ts"
import { activeRun, findRun, readRun } from "../../run/store.ts"
import type { Flags, Status } from "../flags.ts"
import { paint } from "../output.ts"
import { showProgress } from "../progress.ts"
import { printReport } from "../report.ts"
import { Terminal } from "../terminal.ts"

/** The board leaves a third of a tall terminal to the lines that scroll above it. */
const BOARD = { share: 2 / 3, fewestRows: 10 }

/** Shows a run that another process drives, and ends as that run does. Leaving does not stop it. */
export async function watch(flags: Flags, name?: string): Status {
  const terminal = new Terminal(flags)
  const repository = await openRepository(process.cwd())
  const id = findRun(repository, name ?? activeRun(repository))
  terminal.name(id)
  const follower = new Follower(repository, id)
  const { state, live } = follower
  const sayWhatWaits = (): void => live.asking && terminal.say(`${WAITS_FOR[live.asking]}, where the run was started.`)
  if (follower.poll(() => {}) && state.state === "running") {
    if (terminal.isLive) {
      terminal.say(`Watching run ${id}. Ctrl-C leaves it running.`)
      terminal.pin(() => board(follower))
    } else terminal.say(`Run ${id}: ${describeMetrics(await measure(state, repository.git))}`)
    if (live.asking) sayWhatWaits()
    else for (const { step } of live.steps.values()) showProgress(terminal, state, step)
  }
  try {
    await follower.follow(terminal.signal, (entry) => {
      showProgress(terminal, state, entry)
      sayWhatWaits()
    })
  } catch (error) {
    terminal.settle()
    if (!terminal.signal.aborted || flags.attached || flags.json) throw error
    terminal.say(`\nThe run goes on. To end it: luff stop ${id}`)
    return 130
  }
  terminal.settle()
  const status = await printReport(flags, readRun(repository, id), repository.git)
  return state.state === "applied" ? 0 : status
}

function board(follower: Follower): string[] {
  const [columns, height] = [(process.stderr.columns || 80) - 1, process.stderr.rows || 24]
  const rows = Math.min(height - 2, Math.max(BOARD.fewestRows, Math.floor(height * BOARD.share)))
  return [
    paint("muted", "─".repeat(Math.min(columns, 72)), process.stderr),
    ...glance(follower, Date.now(), { columns, rows }).map(({ text, tone }) => paint(tone, text, process.stderr)),
  ]
}
