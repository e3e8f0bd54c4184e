import { linkSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { hasCode } from "../system/errors.ts"
import { namesIn, writeAtomically } from "../system/files.ts"
import { isAlive, type ProcessMark, thisProcess } from "../system/liveness.ts"

/**
 * One process owns a run: the one named in its highest-numbered lease file, for as long as that process lives.
 * Taking over means creating the next number, which only one of several rivals can do.
 */

const leasePath = (folder: string, number: number): string => join(folder, `lease.${number}`)

function latest(folder: string): number {
  return Math.max(0, ...namesIn(folder).map((name) => Number(/^lease\.(\d+)$/.exec(name)?.[1] ?? 0)))
}

/** The id of the live process that owns the run. */
export function leaseHolder(folder: string, number = latest(folder)): number | undefined {
  const text = number > 0 ? readFileSync(leasePath(folder, number), "utf8") : ""
  const holder: ProcessMark | undefined = text ? JSON.parse(text) : undefined
  return holder && isAlive(holder) ? holder.pid : undefined
}

/** Returns how to give the lease up, or undefined if a live process has it. */
export function takeLease(folder: string): (() => void) | undefined {
  const number = latest(folder)
  if (leaseHolder(folder, number)) return undefined
  const [draft, path] = [join(folder, `claim.${process.pid}`), leasePath(folder, number + 1)]
  writeAtomically(draft, JSON.stringify(thisProcess()))
  try {
    linkSync(draft, path)
    return () => writeAtomically(path, "")
  } catch (error) {
    if (hasCode(error, "EEXIST")) return undefined
    throw error
  } finally {
    rmSync(draft)
  }
}
