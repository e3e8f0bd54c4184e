import * as z from "zod"
import { accountOf, describeMeasurement } from "../../crew/measure/describe.ts"
import { type Limits, type Measurement, measure } from "../../crew/measure/measure.ts"
import { Optimization } from "../../crew/measure/optimization.ts"
import { openRepository } from "../../git/repository.ts"
import benchmarkerPrompt from "../../prompts/crew/benchmarker.md"
import optimizerPrompt from "../../prompts/crew/optimizer.md"
import { messageOf } from "../../system/errors.ts"
import { createQueue } from "../../system/queue.ts"
import { type Scene, type Specialist, tool } from "./declare.ts"

const command = z.string().trim().min(1)
/** The calls of one reply start together, and each would slow the other. */
const oneAtATime = createQueue()

function limitsOf({ settings, signal }: Scene): Limits {
  return { timeoutMs: settings.commandTimeout * 1000, load: settings.measureLoad, signal }
}

interface Benchmarks {
  measurements: Measurement[]
  failure?: string
}

export const benchmarker: Specialist<Benchmarks> = {
  name: "benchmarker",
  description: "Times commands under the same conditions, and says whether a difference is real",
  routed: "measure speed",
  system: benchmarkerPrompt,
  tools: ["read", "grep", "glob", "shell"],
  writes: "project",
  own: [
    tool({
      name: "measure",
      description: "Time shell commands in turn, many times. Each is compared with the first.",
      input: z.object({ commands: z.array(command).min(1).max(4) }),
      async execute({ commands }, call) {
        const subjects = commands.map((each) => ({ label: each, command: each, cwd: call.site.place.directory }))
        try {
          for (const each of commands) await call.clear(each)
          const measurement = await oneAtATime(() => measure(subjects, limitsOf(call)))
          call.state.measurements.push(measurement)
          return describeMeasurement(measurement)
        } catch (error) {
          call.state.failure = messageOf(error)
          throw error
        }
      },
    }),
  ],
  start: () => ({ measurements: [] }),
  // Every measurement is shown, so that none can be picked.
  report({ measurements, failure = "Nothing was measured." }, words) {
    const shown = measurements.length > 0 ? measurements.map(describeMeasurement) : [failure, accountOf(words)]
    const text = shown.filter(Boolean).join("\n\n")
    return { text, exit: measurements.length > 0 ? 0 : 1, data: { measurements } }
  },
}

export const optimizer: Specialist<Optimization> = {
  name: "optimizer",
  description: "Makes code faster, one measured change at a time",
  routed: "make code faster",
  system: optimizerPrompt,
  tools: ["read", "grep", "glob", "edit", "write", "shell"],
  writes: "project",
  own: [
    tool({
      name: "measure_change",
      description: "Time a shell command on the code as you found it and as it is now. build runs first, untimed.",
      input: z.object({ command, build: z.string().optional() }),
      async execute(trial, call) {
        for (const each of [trial.build, trial.command]) if (each) await call.clear(each)
        return oneAtATime(() => call.state.measure(trial, call.site.place.directory, limitsOf(call)))
      },
    }),
  ],
  start: async ({ site }) =>
    Optimization.begin(await openRepository(site.place.directory), (await site.secrets()).files),
  report: (optimization, words) => optimization.report(words),
}
