import { readFileSync } from "node:fs"
import { canRead } from "../../system/programs.ts"
import { userPath } from "./machine.ts"

/**
 * These keep a build outside its worktree, where no reset removes it. Cargo and Python judge a build by the times of
 * files, so they would take another commit's for this one's.
 */
export const BUILD_FOLDER_VARIABLES = [
  "CARGO_TARGET_DIR",
  "CARGO_BUILD_TARGET_DIR",
  "CARGO_BUILD_BUILD_DIR",
  "PYTHONPYCACHEPREFIX",
]

/** Shell lines that keep builds in the worktree where there is no sandbox, and so Cargo reads the user's own settings. */
export function ownBuildFolders(): string[] {
  const files = [".cargo/config", ".cargo/config.toml"].map((name) => userPath(name)).filter(canRead)
  const isMoved = files.some((file) => /^[^#\n]*\b(target|build)-dir\b/m.test(readFileSync(file, "utf8")))
  return [
    `unset ${BUILD_FOLDER_VARIABLES.join(" ")}`,
    ...(isMoved ? ["export CARGO_TARGET_DIR=target CARGO_BUILD_BUILD_DIR='{workspace-root}/target'"] : []),
  ]
}
