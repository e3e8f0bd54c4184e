import { homedir } from "node:os"
import { resolve } from "node:path"

/** Where a folder that a setting names is. */
export function folderIn(root: string, setting: string): string {
  return /^~(\/|$)/.test(setting) ? resolve(homedir(), setting.slice(2)) : resolve(root, setting)
}
