import { fork } from "node:child_process"
import { existsSync } from "node:fs"
import { resolve as resolvePath } from "node:path"
import { LuffError, messageOf, UsageError } from "../../system/errors.ts"
import { distPath } from "../../system/paths.ts"
import type { Endpoint, Finding, FromChild, Outcomes, ToChild, User, Wanted } from "./protocol.ts"

const KEPT_LOG_CHARS = 1500

export interface EmbeddedOptions extends Wanted, User {
  /** Cancels the start, and stops the server once it has started. */
  signal: AbortSignal
}

export interface EmbeddedServer extends Endpoint {
  stop(): Promise<void>
}

/** Finds or downloads the model, loads it in a child process and serves it on loopback. */
export async function startEmbedded(options: EmbeddedOptions): Promise<EmbeddedServer> {
  const { outcome, stop } = await runJob("serve", options)
  return { ...outcome, stop }
}

/** Says what `startEmbedded` would do, without the network and without loading any weights. */
export async function inspectEmbedded(options: Pick<EmbeddedOptions, "model" | "context">): Promise<Finding> {
  const nobody = { confirm: async () => false, progress: () => {}, signal: new AbortController().signal }
  try {
    const { outcome, stop } = await runJob("inspect", { ...options, ...nobody })
    await stop()
    return outcome
  } catch (error) {
    // A failure is a sentence on what is wrong, then one on what to do.
    const [detail = "", ...fix] = messageOf(error).split(/(?<=\.)\s(?=[A-Z])/)
    return { ok: false, detail, fix: fix.join(" ") || undefined }
  }
}

async function runJob<Job extends keyof Outcomes>(
  job: Job,
  options: EmbeddedOptions,
): Promise<{ outcome: Outcomes[Job]; stop(): Promise<void> }> {
  const { context, lazy, signal } = options
  const model = options.model && isRelativeFile(options.model) ? resolvePath(options.model) : options.model
  signal.throwIfAborted()
  // In its own process group, Ctrl-C reaches only luff, which decides when the model stops.
  const child = fork(distPath("embedded/main.js"), {
    // The prebuilt libraries look for others in the working directory, where a clone could have put one.
    cwd: distPath(),
    execArgv: [],
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  })
  let log = ""
  child.stderr?.on("data", (chunk: Buffer) => {
    log = (log + chunk).slice(-KEPT_LOG_CHARS)
  })
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(error.message))
    child.on("close", (code, killedBy) => resolve(killedBy ?? `exit code ${code}`))
  })
  const crash = ended.then((cause) => (child.killed ? undefined : crashMessage(cause, log)))
  const send = (message: ToChild): void => void child.send(message, () => {})
  const stop = async (): Promise<void> => {
    // The process has nothing to save, and native code in the middle of a batch would delay a gentler signal.
    child.kill("SIGKILL")
    await ended
  }
  signal.addEventListener("abort", stop)
  void ended.then(() => signal.removeEventListener("abort", stop))

  try {
    const outcome = await new Promise<Outcomes[Job]>((resolve, reject) => {
      void crash.then((message) => reject(message ? new LuffError(message) : signal.reason))
      child.on("message", (message: FromChild) => {
        if (message.type === "progress") options.progress(message.line)
        else if (message.type === "done") resolve(message.outcome as Outcomes[Job])
        else if (message.type === "failed") reject(new (message.usage ? UsageError : LuffError)(message.message))
        else options.confirm(message.question).then((agreed) => send({ type: "answer", agreed }), reject)
      })
      send({ type: "job", job, wanted: { model, context, lazy } })
    })
    void crash.then((message) => message && options.progress(message))
    return { outcome, stop }
  } catch (error) {
    await stop()
    throw error
  }
}

function isRelativeFile(model: string): boolean {
  return existsSync(model) || /^(?!hf:|~\/).*\.gguf$/i.test(model)
}

function crashMessage(cause: string, log: string): string {
  const advice =
    cause === "SIGKILL"
      ? "The system may be out of memory: close other programs, or choose a smaller --model or --context."
      : "Try another --model, or set NODE_LLAMA_CPP_GPU=false to rule out the GPU driver."
  return `The embedded model's process ended unexpectedly (${cause}). ${advice}\n${log}`.trim()
}
