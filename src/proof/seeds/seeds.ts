import { randomUUID } from "node:crypto"
import { basename, dirname, join } from "node:path"
import type { Git } from "../../git/git.ts"
import { changedPaths, filesAt } from "../../git/history.ts"
import { changesBetween, type Entry } from "../../git/objects.ts"
import type { Worktree } from "../../git/worktree.ts"
import type { Plan } from "../../plan/plan.ts"
import { createQueue } from "../../system/queue.ts"
import type { CheckRun } from "../evidence.ts"
import { compiledCrates } from "./cargo.ts"
import { isUnder } from "./install.ts"
import { Mirror, type Site } from "./mirror.ts"
import { madeIn, withoutOwnScripts } from "./products.ts"
import { afterCopy, afterInstalls, isManifest, type Recipe, recipeFor } from "./recipe.ts"

export interface SeedOptions {
  git: Git
  plan: Pick<Plan, "shell" | "setup" | "secrets">
  /** Where the copies are kept. No command can see it. */
  folder: string
  /** The user's own commit, which holds no builder's code. */
  origin: string
  /** The latest commit that has passed the gate. Only its installs and the origin's are kept. */
  head(): string
}

/** A worktree that is to be set up. */
export interface Plot {
  tree: Worktree
  /** The folder that commands there have as their home. */
  home: string
  /** Leaves only a commit's files and the `spared` paths. */
  clear(commit: string, spared: string[]): Promise<void>
  /** Lays the secret files, runs set-up commands, and returns the one that failed. */
  run(commit: string, commands: string[]): Promise<CheckRun | undefined>
}

/** What was made at one commit, and serves every commit that differs in nothing that it `reads`. */
interface Seed {
  commit: string
  reads(path: string): boolean
  /** Absent where set-up proved unfit to copy, so that it is not tried again. */
  files?: Mirror
}

interface Installed extends Seed {
  recipe?: Recipe
  home?: Mirror
}

/** Each is as large as the project's dependencies. Past this many, a base with other manifests installs for itself. */
const MAX_SEEDS = 6

/** Keeps what luff installed and compiled on clean checkouts of a run's bases, and gives other worktrees a copy. */
export class Seeds {
  private readonly installed: Installed[] = []
  private compiled?: Seed
  private hasCrates?: Promise<boolean>
  private readonly inTurn = createQueue()

  constructor(readonly options: SeedOptions) {}

  /** Sets a worktree up, from a copy as far as one fits. Returns the command that failed. */
  async setUp(plot: Plot, commit: string): Promise<CheckRun | undefined> {
    let found = await this.fitting(this.installed, commit)
    const source = found ? undefined : await this.sourceFor(commit)
    if (source) {
      // Of the workers that start together, one installs and the others wait for its copy.
      const sown = await this.inTurn(async () =>
        (await this.fitting(this.installed, source)) ? undefined : this.sow(plot, source),
      )
      if (sown && source === commit) return sown.failed ?? plot.run(commit, afterInstalls(sown.recipe))
      found = await this.fitting(this.installed, commit)
    }
    const { files, home, recipe } = found?.seed ?? {}
    await this.clear(plot, commit, files)
    if (!files || !recipe) return plot.run(commit, this.options.plan.setup)
    await home?.restore(homeOf(plot))
    return plot.run(commit, afterCopy(recipe, found?.changes ?? []))
  }

  /** A commit whose installs may be kept, and are likely to serve this one. */
  private async sourceFor(commit: string): Promise<string | undefined> {
    const { git, plan, origin } = this.options
    const isFull = this.installed.filter(({ files }) => files?.roots.length).length >= MAX_SEEDS
    if (plan.setup.length === 0 || isFull) return undefined
    if (commit === origin) return origin
    const head = this.options.head()
    return (await changedPaths(git, head, commit)).some(isManifest) ? undefined : head
  }

  /** The commit whose checks must run first for `harvest` to find anything. Undefined in a project with no crates. */
  compilesAt(): Promise<string | undefined> {
    const { git, origin } = this.options
    this.hasCrates ??= filesAt(git, origin).then(({ paths }) => paths.some((path) => path.endsWith("Cargo.toml")))
    return this.hasCrates.then((has) => (has ? origin : undefined))
  }

  /** Keeps the dependencies that checks have just compiled, if those ran none of a builder's code. */
  async harvest(tree: Worktree, commit: string): Promise<void> {
    const { git, origin } = this.options
    if (commit !== origin || this.compiled || !(await this.compilesAt())) return
    const crates = compiledCrates(tree.path, (await filesAt(git, commit)).paths)
    if (!crates) return
    const files = await Mirror.of(siteOf(tree), crates.roots, this.newFolder(), crates.wanted)
    this.compiled ??= { commit, reads: crates.reads, files }
  }

  /** Returns the paths that it filled from copies. */
  private async clear(plot: Plot, commit: string, installed?: Mirror): Promise<string[]> {
    const compiled = (await this.fitting(this.compiled ? [this.compiled] : [], commit))?.seed.files
    const mirrors = [installed, compiled].flatMap((each) => each ?? [])
    const roots = mirrors.flatMap((each) => each.roots)
    await plot.clear(commit, roots)
    for (const mirror of mirrors) await mirror.restore(siteOf(plot.tree))
    return roots
  }

  private async fitting<T extends Seed>(
    seeds: T[],
    commit: string,
  ): Promise<{ seed: T; changes: Entry[] } | undefined> {
    for (const seed of [...seeds]) {
      const changes = seed.commit === commit ? [] : (await changesBetween(this.options.git, seed.commit, commit)).files
      // A commit may put a file or a link where a copy would go, or on the way there.
      const isInTheWay = (path: string): boolean =>
        seed.files?.roots.some((root) => isUnder(path, root) || isUnder(root, path)) ?? false
      if (!changes.some(({ path }) => seed.reads(path) || isInTheWay(path))) return { seed, changes }
    }
    return undefined
  }

  /** Runs the installs at a commit and keeps what they make. Undefined if there are none to run. */
  private async sow(plot: Plot, commit: string): Promise<{ recipe: Recipe; failed?: CheckRun } | undefined> {
    const { git, plan } = this.options
    const { tree } = plot
    const recipe = await recipeFor(plan.setup, plan.shell ?? "", await filesAt(git, commit))
    if (!recipe) return void this.installed.unshift({ commit, reads: isManifest })
    const copied = await this.clear(plot, commit)
    const commands = recipe.installs.map(({ command }) => command)
    const failed = await withoutOwnScripts(tree.path, recipe, () => plot.run(commit, commands))
    if (failed) return { recipe, failed }

    const roots = await madeIn(tree, recipe, [...copied, ...plan.secrets])
    const files = roots && (await Mirror.of(siteOf(tree), roots, this.newFolder()))
    const home = roots && (await Mirror.of(homeOf(plot), [basename(plot.home)], this.newFolder()))
    await files?.restore(siteOf(tree))
    this.installed.unshift({ commit, reads: recipe.reads, recipe, files, home })
    return { recipe }
  }

  private newFolder(): string {
    return join(this.options.folder, randomUUID())
  }
}

function siteOf({ path }: Worktree): Site {
  return { folder: path, tree: basename(path) }
}

function homeOf({ tree, home }: Plot): Site {
  return { ...siteOf(tree), folder: dirname(home) }
}
