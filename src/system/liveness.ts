import { existsSync, readFileSync } from "node:fs"
import { hasCode } from "./errors.ts"

export interface ProcessMark {
  pid: number
  /** Tells the process from a later one with the same id. */
  since?: string
}

export function thisProcess(): ProcessMark {
  return { pid: process.pid, since: startOf(process.pid) }
}

export function isAlive({ pid, since }: ProcessMark): boolean {
  try {
    process.kill(pid, 0)
    return startOf(pid) === since
  } catch (error) {
    if (hasCode(error, "ESRCH", "EPERM", "ENOENT")) return false
    throw error
  }
}

function startOf(pid: number): string | undefined {
  if (!existsSync("/proc/self/stat")) return undefined
  const [state, ...fields] = readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /s, "")
    .split(" ")
  return state === "Z" ? "ended" : fields[18]
}
