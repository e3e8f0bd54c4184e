import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import type { Git } from "../../git/git.ts"
import { filesAt } from "../../git/history.ts"
import { changesBetween, type Entry } from "../../git/objects.ts"
import type { Worktree } from "../../git/worktree.ts"
import type { Plan } from "../../plan/plan.ts"
import { createQueue } from "../../system/queue.ts"
import type { CheckRun } from "../evidence.ts"
import { compiledCrates } from "./cargo.ts"
import { isUnder } from "./install.ts"
import { Mirror, type Site } from "./mirror.ts"
import { afterCopy, afterInstalls, isManifest, type Recipe, recipeFor, withoutOwnScripts } from "./recipe.ts"

export interface SeedOptions {
  git: Git
  plan: Pick<Plan, "shell" | "setup" | "secrets">
  /** Where the copies are kept. No command can see it. */
  folder: string
  /** The user's own commit, which holds no builder's code. */
  origin: string
  /** Whether tasks start from this commit. No other one's installs are kept. */
  isBase(commit: string): boolean
}

/** A worktree that is to be set up at a commit. */
export interface Plot {
  tree: Worktree
  commit: string
  /** The folder that commands there have as their home. */
  home: string
  /** Leaves only the commit's files and the `spared` paths. */
  clear(spared: string[]): Promise<void>
  /** Lays the secret files, runs set-up commands, and returns the one that failed. */
  run(commands: string[]): Promise<CheckRun | undefined>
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

/** What installs are known to make. Anything else may have been built from the project's source. */
const INSTALLED =
  /(^|\/)(node_modules|\.yarn\/[^/]*|\.yarn|\.pnp\.[\w.]+|\.dev(env|box)[^/]*|[^/]*[.-]lock(\.json|\.yaml)?)$/
const NOT_NEEDED = /(^|\/)(__pycache__|[^/]*\.egg-info)$/
/** What installing a Python project leaves among its files. */
const BUILT_AGAIN = /(^|\/)(build|\.eggs|_version\.py)$|\.(so|c|cpp)$/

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
  async setUp(plot: Plot): Promise<CheckRun | undefined> {
    const { plan, isBase } = this.options
    let found = await this.fitting(this.installed, plot.commit)
    const hasRoom = this.installed.filter(({ files }) => files?.roots.length).length < MAX_SEEDS
    if (!found && plan.setup.length > 0 && hasRoom && isBase(plot.commit)) {
      // Of the workers that start together, one installs and the others wait for its copy.
      const outcome = await this.inTurn(async () => (await this.fitting(this.installed, plot.commit)) ?? this.sow(plot))
      if ("failed" in outcome) return outcome.failed
      if ("rest" in outcome) return plot.run(outcome.rest)
      found = outcome
    }
    const { files, home, recipe } = found?.seed ?? {}
    await this.clear(plot, files)
    if (!files || !recipe) return plot.run(plan.setup)
    await home?.restore(homeOf(plot))
    return plot.run(afterCopy(recipe, found?.changes ?? []))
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
  private async clear(plot: Plot, installed?: Mirror): Promise<string[]> {
    const compiled = (await this.fitting(this.compiled ? [this.compiled] : [], plot.commit))?.seed.files
    const mirrors = [installed, compiled].flatMap((each) => each ?? [])
    const roots = mirrors.flatMap((each) => each.roots)
    await plot.clear(roots)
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

  /** Runs the installs and keeps what they make. Returns what is left to do in this tree. */
  private async sow(plot: Plot): Promise<{ seed: Installed; changes: [] } | { failed: CheckRun } | { rest: string[] }> {
    const { git, plan } = this.options
    const { tree, commit } = plot
    const recipe = await recipeFor(plan.setup, plan.shell ?? "", await filesAt(git, commit))
    const remember = (seed: Installed): Installed => {
      this.installed.unshift(seed)
      return seed
    }
    if (!recipe) return { seed: remember({ commit, reads: isManifest }), changes: [] }
    const copied = await this.clear(plot)
    const failed = await withoutOwnScripts(tree.path, recipe, () =>
      plot.run(recipe.installs.map(({ command }) => command)),
    )
    if (failed) return { failed }

    const roots = await this.madeIn(tree, recipe, [...copied, ...plan.secrets])
    const seed: Installed = { commit, reads: recipe.reads, recipe }
    if (roots) {
      seed.files = await Mirror.of(siteOf(tree), roots, this.newFolder())
      seed.home = await Mirror.of(homeOf(plot), [basename(plot.home)], this.newFolder())
      await seed.files.restore(siteOf(tree))
    }
    remember(seed)
    return { rest: afterInstalls(recipe) }
  }

  /** What the installs made, or undefined if they did more than install. */
  private async madeIn(tree: Worktree, recipe: Recipe, laid: string[]): Promise<string[] | undefined> {
    const others = ["ls-files", "-z", "--others", "--directory"]
    const [listed, modified] = await Promise.all([tree.git.list(others), tree.modified()])
    const made = listed
      .map((path) => path.replace(/\/$/, ""))
      .filter((path) => !NOT_NEEDED.test(path) && !laid.some((each) => isUnder(each, path)))
    const roots = made.filter((path) => INSTALLED.test(path) || existsSync(join(tree.path, path, "pyvenv.cfg")))
    const isRebuilt = recipe.installs.some(({ ownCode }) => ownCode === "always")
    const isPure = made.every((path) => roots.includes(path) || (isRebuilt && BUILT_AGAIN.test(path)))
    return isPure && modified.every((path) => basename(path) === "package-lock.json") ? roots : undefined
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
