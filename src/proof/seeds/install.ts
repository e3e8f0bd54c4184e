import { posix } from "node:path"
import type { CommittedFiles } from "../../git/history.ts"

/** One command that installs dependencies, and what its result depends on. */
export interface Install {
  /** Files and folders of the project that it reads, beside the manifests and settings that any install may. */
  inputs: string[]
  /** A package.json whose own scripts are held back during the install, and the commands that run them afterwards. */
  scripts?: { manifest: string; names: string[]; commands: string[] }
  /**
   * It also installs the project itself, so it runs again on the copy: always, or if the function says so
   * of a path that has changed. `isKept`: the file is in both commits.
   */
  ownCode?: "always" | ((path: string, isKept: boolean) => boolean)
}

/** A plain command: words with no expansion, run in a folder of the project. */
export interface Call {
  words: string[]
  folder: string
}

/** Knows one ecosystem's commands. Undefined for any other, and for an install that may read any file. */
export type Recogniser = (call: Call, files: CommittedFiles) => Promise<Install | undefined>

export function isFileOf(files: CommittedFiles, path: string): boolean {
  return files.sizeOf(path) !== undefined
}

/** A file's text without its BOM, or nothing if the commit has no such file. */
export async function textOf(files: CommittedFiles, path: string): Promise<string> {
  return isFileOf(files, path) ? (await files.read(path)).replace(/^\uFEFF/, "") : ""
}

export function pathFrom(folder: string, path: string): string {
  return posix.join(folder, path).replace(/\/$/, "")
}

export function isUnder(path: string, folder: string): boolean {
  return folder === "." || path === folder || path.startsWith(`${folder}/`)
}
