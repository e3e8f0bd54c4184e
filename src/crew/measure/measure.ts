import { commandEnvironment } from "../../system/environment.ts"
import { supervise } from "../../system/process.ts"
import { findProgram } from "../../system/programs.ts"
import { clip, duration } from "../../system/text.ts"
import { awaitQuiet, cpuLoad } from "./load.ts"
import { type Comparison, compare, type Spread, spreadOf } from "./statistics.ts"

const WARM_UPS = 2
const ROUNDS = 20
/** With fewer, not even a clean sweep is significant for four commands. */
const LEAST_ROUNDS = 10
const USUAL_MS = 120_000

export interface Subject {
  label: string
  command: string
  cwd: string
}

export interface Limits {
  /** For all the runs together. */
  timeoutMs: number
  /** In percent of all cores. */
  load: number
  signal: AbortSignal
}

export interface Timed extends Spread {
  label: string
  /** In milliseconds, one for each round. */
  times: number[]
  /** Against the first subject. */
  comparison?: Comparison
  /** Whether it prints what the first subject prints. Undefined where that one prints nothing, or its output varies. */
  sameOutput?: boolean
}

export interface Measurement {
  load: number
  results: Timed[]
}

/** Times commands one at a time. Each round runs them all, in an order drawn afresh. */
export async function measure(subjects: Subject[], limits: Limits): Promise<Measurement> {
  const load = await awaitQuiet(limits.load, () => cpuLoad(limits.signal))
  const start = performance.now()
  const logs = subjects.map((subject) => ({ subject, times: [] as number[], outputs: new Set<string>() }))
  for (let round = -WARM_UPS; round < ROUNDS; round++) {
    const began = performance.now()
    if (round >= LEAST_ROUNDS && began - start > Math.min(USUAL_MS, limits.timeoutMs / 2)) break
    for (const { subject, times, outputs } of shuffled(logs)) {
      const { ms, output } = await runOnce(subject, {
        ...limits,
        timeoutMs: start + limits.timeoutMs - performance.now(),
      })
      if (round < 0) continue
      times.push(ms)
      outputs.add(output.replaceAll(subject.cwd, "."))
    }
    // The first round may have compiled the program. The second tells what a round costs.
    const needed = (performance.now() - began) * LEAST_ROUNDS
    if (round === -1 && performance.now() + needed > start + limits.timeoutMs)
      throw new Error(`${LEAST_ROUNDS} rounds would take ${duration(needed)}. ${TOO_SLOW}`)
  }
  const results = logs.map(({ subject: { label }, times, outputs }, index): Timed => {
    const first = index > 0 ? logs[0] : undefined
    const comparison = first && compare(first.times, times, logs.length - 1)
    return { label, ...spreadOf(times), comparison, sameOutput: first && isSame(first.outputs, outputs), times }
  })
  return { load, results }
}

function isSame(first: Set<string>, other: Set<string>): boolean | undefined {
  if (first.size > 1) return undefined
  if (!other.isSubsetOf(first)) return false
  return [...first].join().trim() ? true : undefined
}

export class CommandFailed extends Error {}

const TOO_SLOW = 'Measure a smaller input, or raise the setting "commandTimeout".'

/** A command that fails early looks fast, so any failure ends the measurement. */
export async function runOnce(
  { label, command, cwd }: Subject,
  { timeoutMs, signal }: Limits,
): Promise<{ ms: number; output: string }> {
  const place = { cwd, env: commandEnvironment({ ...process.env, PWD: cwd }) }
  const argv = [findProgram("bash") ?? "/bin/sh", "-c", command]
  const start = performance.now()
  const { exit, timedOut, output } = await supervise(argv, { ...place, timeoutMs: Math.max(1, timeoutMs), signal })
  if (timedOut) throw new Error(`Nothing was measured: the time ran out in "${label}". ${TOO_SLOW}`)
  if (exit !== 0)
    throw new CommandFailed(`Nothing was measured: "${label}" exited with ${exit}.\n${clip(output, 1500)}`.trim())
  return { ms: performance.now() - start, output }
}

function shuffled<T>(items: T[]): T[] {
  const drawn = items.map((item) => ({ item, lot: Math.random() }))
  return drawn.sort((a, b) => a.lot - b.lot).map(({ item }) => item)
}
