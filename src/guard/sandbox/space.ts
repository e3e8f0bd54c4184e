import { createHash, randomUUID } from "node:crypto"
import { chmodSync, existsSync, mkdirSync, renameSync, symlinkSync } from "node:fs"
import { rm } from "node:fs/promises"
import { dirname, join, resolve } from "node:path"
import { removeLarge } from "../../system/files.ts"

const PARTS = ["scratch", "temp", "home", "caches"] as const

/** The folders that belong to one worktree. Commands can write to all but `root`. */
export type Space = Record<"root" | (typeof PARTS)[number], string>

/** Keeps a space for each worktree in `folder`. Each home starts with the given links, by their path in it. */
export class Spaces {
  private discarding: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly folder: string,
    private readonly links: Record<string, string>,
  ) {}

  of(worktree: string): Space {
    const root = join(this.folder, createHash("sha256").update(resolve(worktree)).digest("hex").slice(0, 12))
    const space = { root, ...Object.fromEntries(PARTS.map((part) => [part, join(root, part)])) } as Space
    if (!existsSync(root)) this.furnish(space)
    return space
  }

  wipe(worktree: string): void {
    const space = this.of(worktree)
    // New folders, not emptied ones: a command that is still running keeps only the old.
    const old = join(this.folder, `old-${randomUUID()}`)
    mkdirSync(old)
    // A command may have made a folder read-only, and only a writable one can be moved elsewhere.
    for (const part of PARTS.filter((each) => existsSync(space[each]))) {
      chmodSync(space[part], 0o700)
      renameSync(space[part], join(old, part))
    }
    this.furnish(space)
    // No task waits for the disk here. What resists goes with the rest, in `removeAll`.
    this.discarding = this.discarding.then(() => rm(old, { recursive: true })).catch(() => {})
  }

  async removeAll(): Promise<void> {
    await this.discarding
    if (existsSync(this.folder)) await removeLarge(this.folder)
  }

  private furnish(space: Space): void {
    for (const part of PARTS) mkdirSync(space[part], { recursive: true, mode: 0o700 })
    for (const [name, target] of Object.entries(this.links)) {
      mkdirSync(dirname(join(space.home, name)), { recursive: true })
      symlinkSync(target, join(space.home, name))
    }
  }
}
