import { randomBytes } from "node:crypto"
import { join } from "node:path"
import type { Repository } from "./repository.ts"
import { Worktree } from "./worktree.ts"

/** Worktrees that are used again and again, since moving one to another commit writes only the files that differ. */
export class TreePool {
  /** Those in use too. */
  readonly all: Worktree[] = []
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
    return used ?? this.add()
  }

  /** Makes a tree before anybody asks for one. Whoever takes it meanwhile waits for that in their `reset`. */
  async stock(commit: string): Promise<void> {
    const tree = this.add()
    this.idle.unshift(tree)
    await tree.reset(commit)
  }

  give(tree: Worktree): void {
    if (!this.idle.includes(tree)) this.idle.push(tree)
  }

  private add(): Worktree {
    const tree = Worktree.at(this.repository, join(this.folder, `${this.kind}-${randomBytes(4).toString("hex")}`))
    this.all.push(tree)
    return tree
  }
}
