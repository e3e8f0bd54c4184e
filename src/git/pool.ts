import { randomBytes } from "node:crypto"
import { join } from "node:path"
import type { Repository } from "./repository.ts"
import { Worktree } from "./worktree.ts"

/** Worktrees that are used again and again, since moving one to another commit writes only the files that differ. */
export class TreePool {
  private readonly idle: Worktree[] = []

  /** The two kinds have one length, so that one tree's name can be written over another's, in a binary file too. */
  constructor(
    private readonly repository: Repository,
    private readonly folder: string,
    private readonly kind: "build" | "proof",
  ) {}

  /** A tree as its last user left it, or one that is not made yet. Either needs a `reset`. */
  take(prefers: (tree: Worktree) => boolean = () => false): Worktree {
    const [used] = this.idle.splice(this.idle.findIndex(prefers), 1)
    return used ?? Worktree.at(this.repository, join(this.folder, `${this.kind}-${randomBytes(4).toString("hex")}`))
  }

  give(tree: Worktree): void {
    if (!this.idle.includes(tree)) this.idle.push(tree)
  }
}
