import { mkdtempSync, realpathSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { removeFolder } from "./files.ts"

export interface Temporary {
  path: string
  remove(): void
}

/** A private folder that goes with the process at the latest. */
export function temporaryFolder(purpose: string): Temporary {
  const path = realpathSync(mkdtempSync(join(tmpdir(), `luff-${purpose}-`)))
  const remove = (): void => {
    process.off("exit", remove)
    removeFolder(path)
  }
  process.on("exit", remove)
  return { path, remove }
}

export async function inTemporaryFolder<T>(purpose: string, use: (path: string) => Promise<T>): Promise<T> {
  const { path, remove } = temporaryFolder(purpose)
  try {
    return await use(path)
  } finally {
    remove()
  }
}
