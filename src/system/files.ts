import { execFileSync } from "node:child_process"
import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs"
import { dirname } from "node:path"
import { hasCode, UsageError } from "./errors.ts"
import { capture } from "./process.ts"

/** A text file that a person wrote, without its BOM, or undefined if there is none. */
export function readText(path: string, maxBytes = 1024 * 1024): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats) return undefined
  if (stats.isDirectory()) throw new UsageError(`${path} is a folder. Name a file.`)
  if (stats.size > maxBytes) throw new UsageError(`${path} has ${stats.size} bytes. Shorten it to ${maxBytes}.`)
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path))
  } catch (error) {
    if (!hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA")) throw error
    throw new UsageError(`${path} is not UTF-8 text. Save it as UTF-8.`)
  }
}

/** Replaces a file so that a crash leaves the old content or the new, never a part. */
export function writeAtomically(path: string, text: string, mode = 0o666): void {
  mkdirSync(dirname(path), { recursive: true })
  const draft = `${path}.${process.pid}.tmp`
  writeFileSync(draft, text, { mode })
  sync(draft)
  renameSync(draft, path)
}

/** Flushes a file, or a folder's list of names, to the disk. */
export function sync(path: string): void {
  const descriptor = openSync(path, "r")
  try {
    fsyncSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
  } catch (error) {
    if (hasCode(error, "ENOENT")) return []
    throw error
  }
}

/** Removes a folder, also where a tool has made parts of it read-only, as Go does with its modules. */
export function removeFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 })
  } catch (error) {
    if (!hasCode(error, "EACCES", "EPERM")) throw error
    execFileSync("chmod", ["-R", "u+rwX", folder])
    rmSync(folder, { recursive: true, force: true })
  }
}

/** `rm` is quicker on a large folder and does not block. What it leaves, `removeFolder` removes or reports. */
export async function removeLarge(folder: string): Promise<void> {
  await capture("rm", ["-rf", folder])
  removeFolder(folder)
}
