import * as z from "zod"
import type { CloneRules } from "./values.ts"

export const worktreeSettings = {
  reuseBuilds: z
    .boolean()
    .default(true)
    .describe("Give each worktree a copy of the dependencies that luff installed and compiled for the base."),
}

export const worktreesInAClone: CloneRules<typeof worktreeSettings> = { reuseBuilds: (value) => value === false }
