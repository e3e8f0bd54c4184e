import { LuffError } from "../../system/errors.ts"
import type { InstalledModel, Ollama } from "./client.ts"

/** Below this, which takes in Ollama's default of 4,096, luff asks for a larger window. */
export const SMALLEST_USEFUL = 8192
const WINDOWS = [32_768, 16_384, SMALLEST_USEFUL]
const REFRESH_MS = 3 * 60_000

/** Weights plus a 16-bit key-value cache, in bytes. */
export function memoryNeed(model: InstalledModel, context: number): number {
  const headSize =
    fact(model, "attention.key_length") ??
    (fact(model, "embedding_length") ?? 0) / (fact(model, "attention.head_count") ?? 1)
  const heads = fact(model, "attention.head_count_kv") ?? fact(model, "attention.head_count") ?? 0
  return model.size + context * (fact(model, "block_count") ?? 0) * heads * headSize * 2 * 2
}

/** The window to ask for when Ollama's own is too small: the largest that leaves room for the checks. */
export function windowFor(model: InstalledModel, memory: number): number {
  const fitting = WINDOWS.find((context) => memoryNeed(model, context) <= memory * 0.85) ?? SMALLEST_USEFUL
  return Math.min(fitting, fact(model, "context_length") ?? fitting)
}

/** The window that a model will have, without loading it. */
export function expectedWindow(model: InstalledModel, memory: number, allocated = 0): number {
  return allocated >= SMALLEST_USEFUL ? allocated : windowFor(model, memory)
}

/** Loads the model and returns the window that Ollama really gave it. */
export async function allocateWindow(
  ollama: Ollama,
  model: InstalledModel,
  memory: number,
  asked?: number,
): Promise<number> {
  const load = async (context?: number): Promise<number> => {
    await ollama.load(model.name, context)
    const allocated = await ollama.allocated(model.name)
    if (allocated) return allocated
    throw new LuffError(`Ollama at ${ollama.url} does not say what window ${model.name} has. Upgrade Ollama.`)
  }
  if (!asked) {
    const own = (await ollama.allocated(model.name)) ?? (await load())
    if (own >= SMALLEST_USEFUL) return own
  }
  const wanted = asked ?? windowFor(model, memory)
  const allocated = await load(wanted)
  if (allocated >= wanted) return wanted
  throw new LuffError(
    `${model.name} needs a window of ${wanted} tokens, and Ollama gave it ${allocated}, so prompts would be cut. ` +
      `Restart Ollama with OLLAMA_CONTEXT_LENGTH=${wanted}, or pass --context ${allocated}.`,
  )
}

/** Stops Ollama from dropping the model, and its prompt cache, during a long check. Returns how to end that. */
export function keepLoaded(ollama: Ollama, name: string, context: number, everyMs = REFRESH_MS): () => void {
  const refresh = async (): Promise<void> => {
    // A model that made way for another is not brought back.
    if (await ollama.allocated(name)) await ollama.load(name, context)
  }
  // A failure here costs a reload at worst. The next real request reports a server that is down.
  const timer = setInterval(() => refresh().catch(() => {}), everyMs).unref()
  return () => clearInterval(timer)
}

function fact(model: InstalledModel, name: string): number | undefined {
  const value = model.model_info?.[`${model.model_info["general.architecture"]}.${name}`]
  return typeof value === "number" ? value : undefined
}
