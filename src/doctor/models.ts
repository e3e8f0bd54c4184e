import type { ModelChoice, Settings } from "../config/schema.ts"
import { inspectEmbedded } from "../models/embedded/launch.ts"
import { type Location, locateModel } from "../models/locate.ts"
import { isRemote } from "../models/ollama/choose.ts"
import { sameModel } from "../models/ollama/client.ts"
import { expectedWindow, memoryNeed, windowFor } from "../models/ollama/window.ts"
import { keyOf, urlsOf } from "../models/routing.ts"
import { ASSUMED_CONTEXT } from "../models/start.ts"
import { gigabytes } from "../system/text.ts"
import { examine, type Finding, note, type Observation, ok, problem } from "./finding.ts"
import { describeRoles, routesOf } from "./roles.ts"

/** Each model on each of its servers, and then which role gets which. */
export async function examineModels(settings: Settings, signal: AbortSignal): Promise<Finding[]> {
  const groups = new Map<string, { choice: ModelChoice; names: string[]; places: Location[] }>()
  for (const { name, choice } of routesOf(settings)) {
    const group = groups.get(keyOf(choice)) ?? { choice, names: [], places: [] }
    group.names.push(name)
    groups.set(keyOf(choice), group)
  }
  const findings = [...groups.values()].flatMap(({ choice, names, places }) =>
    urlsOf(choice).map((modelUrl, index) =>
      examine(groups.size === 1 ? "Model" : `Model (${names.join(", ")})`, async () => {
        const place = await locateModel({ ...choice, modelUrl }, settings, signal)
        places[index] = place
        return describe(place, choice, settings)
      }),
    ),
  )
  return [
    ...(await Promise.all(findings)).flat(),
    describeRoles(settings, (choice) => groups.get(keyOf(choice))?.places.filter(Boolean) ?? []),
  ]
}

async function describe(
  found: Location,
  choice: ModelChoice,
  settings: Settings,
): Promise<Observation | Observation[]> {
  switch (found.runtime) {
    case "opencode":
      return note(
        `${found.provider}/${found.id}, from your OpenCode configuration. It may be hosted. Try it with --live.`,
      )
    case "embedded": {
      const { ok: fine, detail, fix } = await inspectEmbedded({ model: found.model, context: choice.context })
      return (fine ? ok : problem)([detail, fix].filter(Boolean).join(" "))
    }
    case "server": {
      const context = choice.context ?? found.context
      const where = `${found.id} at ${found.url}`
      return context
        ? ok(`${where}, ${context}-token window`)
        : note(`${where} does not tell its window, so ${ASSUMED_CONTEXT} is assumed. Set "context".`)
    }
    case "ollama":
      return describeOnOllama(found, choice, settings)
  }
}

async function describeOnOllama(
  { ollama, model, memory }: Location & { runtime: "ollama" },
  choice: ModelChoice,
  { smallModel }: Settings,
): Promise<Observation[]> {
  if (isRemote(model)) return [note(`${model.name} is hosted: your code leaves this machine.`)]
  const allocated = await ollama.allocated(model.name)
  const context = choice.context ?? expectedWindow(model, memory, allocated)
  const need = memoryNeed(model, context)
  const summary = `${model.name} on Ollama at ${ollama.url} needs about ${gigabytes(need)} with a ${context}-token window`
  const fitting = windowFor(model, memory)
  const fix = memoryNeed(model, fitting) <= memory ? `Pass --context ${fitting}` : "Choose a smaller model with --model"
  const hasSmall = (await ollama.list()).some((each) => sameModel(each.name, smallModel) && !isRemote(each))
  return [
    need <= memory
      ? ok(summary)
      : problem(`${summary}, which does not fit in this machine's ${gigabytes(memory)} of memory. ${fix}.`),
    ...(allocated && allocated < context
      ? [
          note(
            `Ollama has it loaded with a window of ${allocated}. luff will ask for ${context}, and stop if it gets less.`,
          ),
        ]
      : []),
    hasSmall
      ? ok(`${smallModel} is the small model`)
      : note(`The optional small model is not installed: ollama pull ${smallModel}`),
  ]
}
