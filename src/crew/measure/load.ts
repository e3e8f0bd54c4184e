import { cpus } from "node:os"
import { setTimeout as sleep } from "node:timers/promises"

const SAMPLE_MS = 250
/** A local model has only just stopped writing, so one look is not enough. */
const SAMPLES = 20

/** How busy the cores are now, in percent. The load average lags by a minute, and would count the model's last reply. */
export async function cpuLoad(signal: AbortSignal): Promise<number> {
  const before = ticks()
  await sleep(SAMPLE_MS, undefined, { signal })
  const after = ticks()
  return Math.round((100 * (after.busy - before.busy)) / (after.all - before.all || 1))
}

/** Returns the load once it is low enough. */
export async function awaitQuiet(limit: number, look: () => Promise<number>): Promise<number> {
  for (let sample = 1; ; sample++) {
    const load = await look()
    if (load <= limit) return load
    if (sample === SAMPLES)
      throw new Error(
        `Nothing was measured: the machine is ${load}% busy, and the setting "measureLoad" allows ${limit}%. Try again when it is idle.`,
      )
  }
}

function ticks(): { busy: number; all: number } {
  const times = cpus().map((core) => core.times)
  const busy = times.reduce((sum, { user, nice, sys, irq }) => sum + user + nice + sys + irq, 0)
  return { busy, all: times.reduce((sum, { idle }) => sum + idle, busy) }
}
