import { mkdirSync } from "node:fs"
import { join } from "node:path"
import type { Settings } from "../config/schema.ts"
import { cacheReadsOf, type Host, NO_USAGE, type Usage } from "../hosts/host.ts"
import { startRunHost } from "../hosts/start.ts"
import { limitsOf, sendWatched } from "../hosts/watch.ts"
import type { StartOptions } from "../models/start.ts"
import { duration } from "../system/text.ts"
import { examine, type Finding, note, type Observation, ok, problem } from "./finding.ts"

/** With the system prompt and the tools this passes 1,024 tokens, below which hosted providers cache nothing. */
const SHARED_START = `${Array.from({ length: 60 }, (_, index) => `Line ${index + 1} is only here to be cached.`).join("\n")}

This is a test, with nothing to build. Call finish now, with the status "done".`

interface Probe {
  calledTool: boolean
  ms: number
  /** Of its first request. A later one could read what the conversation itself had cached. */
  usage: Usage
}

/** Two sibling conversations, as a run has them: each in its own folder, with the same start, ending in a tool call. */
export async function tryModel(settings: Settings, start: StartOptions, scratch: string): Promise<Finding[]> {
  const probes: Probe[] = []
  const findings = await examine("Live test", async () => {
    const { host } = await startRunHost(settings, ["builder"], scratch, start)
    try {
      start.progress(`Asking ${host.describe("builder")}`)
      for (const name of ["first", "second"]) {
        const sibling = await probe(host, settings, start, join(scratch, name), `You are the ${name} of two.`)
        if (!sibling.calledTool)
          return problem(
            "The model answers, but did not call the tool that it was asked to. Choose one that is trained for tools, and turn tool calls on in its server.",
          )
        probes.push(sibling)
      }
      const times = probes.map(({ ms }) => duration(ms)).join(" and then in ")
      return ok(`A tool was called in ${times}, by ${host.describe("builder")}`)
    } finally {
      await host.close()
    }
  })
  return probes[1] ? [...findings, { subject: "Cache", ...describeCache(probes[1].usage) }] : findings
}

async function probe(
  host: Host,
  settings: Settings,
  { signal, progress }: StartOptions,
  directory: string,
  ending: string,
): Promise<Probe> {
  mkdirSync(directory, { recursive: true, mode: 0o700 })
  const conversation = await host.open("builder", { directory })
  const { release } = await conversation.reserve({ owner: "luff doctor", signal, onWait: progress })
  const began = performance.now()
  let usage: Usage | undefined
  const { closing } = await sendWatched(conversation, `${SHARED_START}\n${ending}`, {
    ...limitsOf(settings),
    maxSteps: 3,
    signal,
    observe(activity) {
      if (activity.type === "step" && !activity.aside) usage ??= activity.usage
    },
  }).finally(release)
  return { calledTool: closing !== undefined, ms: performance.now() - began, usage: usage ?? NO_USAGE }
}

function describeCache(usage: Usage): Observation {
  const cached = cacheReadsOf(usage)
  if (cached === undefined)
    return note("unknown. The provider reported no figure for the second of two conversations with the same start.")
  const reported = `The provider reported ${cached} of ${usage.input} prompt tokens as cached in the second of two conversations with the same start.`
  return cached > 0 ? ok(reported) : note(`${reported} Turn on its prefix cache, or each task reads that start again.`)
}
