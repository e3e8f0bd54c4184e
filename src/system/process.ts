import { spawn } from "node:child_process"
import { once } from "node:events"
import { constants } from "node:os"
import { text } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { hasCode } from "./errors.ts"

export interface Place {
  cwd?: string
  env?: NodeJS.ProcessEnv
}

export interface Captured {
  exit: number
  stdout: string
  stderr: string
}

/** Runs a short program of luff's own choosing and returns all of its output. */
export async function capture(
  program: string,
  args: string[],
  options: Place & { input?: string; signal?: AbortSignal } = {},
): Promise<Captured> {
  const child = spawn(program, args, { cwd: options.cwd, env: options.env, signal: options.signal })
  // A program may exit without reading its input. Its exit status tells the rest.
  child.stdin.on("error", () => {}).end(options.input)
  const [stdout, stderr, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ])
  return { exit: exitStatus(code, signal), stdout, stderr }
}

/** Hands the terminal to a program until it ends. */
export async function runInTerminal(
  program: string,
  args: string[],
  options: Place & { signal?: AbortSignal } = {},
): Promise<number> {
  const [code, signal] = await once(spawn(program, args, { ...options, stdio: "inherit" }), "exit")
  return exitStatus(code, signal)
}

export interface Finished {
  exit: number
  timedOut: boolean
  /** Both streams in the order written, with the middle left out past `MAX_OUTPUT_BYTES`. */
  output: string
}

export const MAX_OUTPUT_BYTES = 4 * 1024 * 1024

// Descriptor 3 is a pipe from luff. It closes however luff ends, and the watcher then ends the whole group.
export const WATCHER = "(read _ <&3; kill -s KILL 0) >/dev/null 2>&1 &"
const WATCHED = `${WATCHER} exec "$@" 2>&1 3<&-`

/** Runs a project's command in a process group that ends with it, with the signal, or with luff. */
export async function supervise(
  argv: string[],
  options: Place & { timeoutMs: number; signal: AbortSignal },
): Promise<Finished> {
  options.signal.throwIfAborted()
  const child = spawn("/bin/sh", ["-c", WATCHED, "sh", ...argv], {
    cwd: options.cwd,
    env: options.env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore", "pipe"],
  })
  const output = boundedOutput()
  child.stdout?.on("data", output.add)
  const closed = new Promise((resolve) => child.once("close", resolve))
  const kill = (): void => killGroup(child.pid)
  let timedOut = false
  const timer = setTimeout(() => {
    timedOut = true
    kill()
  }, options.timeoutMs)
  options.signal.addEventListener("abort", kill)
  try {
    const [code, signal] = await once(child, "exit")
    kill()
    // A daemon that left the group can hold the pipe open for ever.
    await Promise.race([closed, sleep(500, undefined, { ref: false })])
    options.signal.throwIfAborted()
    return { exit: exitStatus(code, signal), timedOut, output: output.read() }
  } finally {
    clearTimeout(timer)
    options.signal.removeEventListener("abort", kill)
    for (const stream of child.stdio) stream?.destroy()
  }
}

export function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL")
  } catch (error) {
    if (!hasCode(error, "ESRCH", "EPERM")) throw error
  }
}

function exitStatus(code: number | null, signal: NodeJS.Signals | null): number {
  return code ?? 128 + constants.signals[signal ?? "SIGKILL"]
}

function boundedOutput(): { add(chunk: Buffer): void; read(): string } {
  const head: Buffer[] = []
  const tail: Buffer[] = []
  let kept = 0
  let dropped = 0
  return {
    add(chunk) {
      ;(kept < MAX_OUTPUT_BYTES / 2 && tail.length === 0 ? head : tail).push(chunk)
      kept += chunk.length
      while (kept > MAX_OUTPUT_BYTES) {
        const size = tail.shift()?.length ?? 0
        kept -= size
        dropped += size
      }
    },
    read() {
      const gap = Buffer.from(dropped ? `\n[... ${dropped} bytes left out ...]\n` : "")
      return Buffer.concat([...head, gap, ...tail]).toString()
    },
  }
}
