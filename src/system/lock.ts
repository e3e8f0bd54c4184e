import { randomUUID } from "node:crypto"
import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { hasCode } from "./errors.ts"
import { namesIn } from "./files.ts"

/** No job takes this long, so an older claim is from a dead process whose id has been given to another. */
const LONGEST_JOB_MS = 60_000

/**
 * Runs a short job while no other process runs one for the same folder. Each rival leaves a claim, and goes ahead only
 * if it then sees no other, so a dead holder's claim can be removed by anybody without a race.
 */
export async function withLock<T>(folder: string, job: () => T | Promise<T>): Promise<T> {
  mkdirSync(folder, { recursive: true })
  for (let tries = 1; ; tries++) {
    const claim = `lock.${process.pid}.${randomUUID()}`
    writeFileSync(join(folder, claim), "")
    try {
      if (!namesIn(folder).some((name) => name !== claim && isLiveClaim(folder, name))) return await job()
    } finally {
      rmSync(join(folder, claim), { force: true })
    }
    await sleep(Math.random() * Math.min(5 * tries, 200))
  }
}

function isLiveClaim(folder: string, name: string): boolean {
  const pid = Number(/^lock\.(\d+)\./.exec(name)?.[1])
  const stats = pid ? statSync(join(folder, name), { throwIfNoEntry: false }) : undefined
  if (!stats) return false
  if (Date.now() - stats.mtimeMs < LONGEST_JOB_MS && isRunning(pid)) return true
  rmSync(join(folder, name), { force: true })
  return false
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return hasCode(error, "EPERM")
  }
}
