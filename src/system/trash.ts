import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { existsSync, mkdirSync, renameSync } from "node:fs"
import { join } from "node:path"
import { namesIn } from "./files.ts"
import { within } from "./wait.ts"

const PATIENCE_MS = 500

/** Go makes its modules read-only. */
const REMOVE = 'rm -rf "$@" || { chmod -R u+rwX "$@"; rm -rf "$@"; }'

/** Takes a folder out of its place at once. `trash` must be on the same file system. */
export function moveToTrash(folder: string, trash: string): void {
  if (!existsSync(folder)) return
  mkdirSync(trash, { recursive: true, mode: 0o700 })
  renameSync(folder, join(trash, randomUUID()))
}

/** Deleting a large checkout takes longer than making it, so that goes on after luff has ended. What is left goes next time. */
export async function emptyTrash(trash: string): Promise<void> {
  const folders = namesIn(trash).map((name) => join(trash, name))
  if (folders.length === 0) return
  const child = spawn("/bin/sh", ["-c", REMOVE, "sh", ...folders], { cwd: "/", detached: true, stdio: "ignore" })
  await within(PATIENCE_MS, once(child, "exit"))
  child.unref()
}
