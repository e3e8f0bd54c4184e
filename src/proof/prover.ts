import { createHash } from "node:crypto"
import { join } from "node:path"
import { TreePool } from "../git/pool.ts"
import { replayInMemory } from "../git/replay.ts"
import type { Worktree } from "../git/worktree.ts"
import { type CheckRun, type Evidence, passed, testsThat } from "./evidence.ts"
import { layFile, type Order, type Runner, withTests } from "./runner.ts"

export interface HiddenChecks {
  commands: string[]
  /** Where the files were frozen at approval, and their paths from there. */
  folder: string
  files: string[]
}

/** A failure that took longer is believed without a second run. */
const RETRY_BELOW_MS = 60_000

/**
 * Runs checks on clean checkouts of exact commits, where nothing that a builder left lying around can help. A list of
 * checks runs in order on one checkout, so that a test can use what a build before it made.
 */
export class Prover {
  private readonly stored = new Map<string, Evidence>()
  private readonly cache = new Map<string, CheckRun>()
  readonly benches: TreePool
  /** For checks with no files, so that a large checkout is not emptied and filled again. */
  private readonly emptyBenches: TreePool
  /** The commit that a bench has checked out and set up, as long as only luff's checks have touched it. */
  private readonly holds = new Map<Worktree, string>()
  private readonly running = new Map<string, Promise<CheckRun[]>>()
  private emptyCommit?: Promise<string>
  private firstBuild?: Promise<unknown>

  /** Of the `known` results, only passes are reused: a failure may have been mended outside the tree since. */
  constructor(
    readonly runner: Runner,
    folder: string,
    known: Evidence[],
  ) {
    this.benches = new TreePool(runner.options.repository, folder, "proof")
    this.emptyBenches = new TreePool(runner.options.repository, folder, "proof")
    for (const evidence of known)
      if (evidence.kind === "check" && passed(evidence)) this.stored.set(cacheKey(evidence), evidence)
  }

  /** The result of each check, or of the set-up command that failed. */
  async check(commit: string, commands: string[], variant?: string): Promise<CheckRun[]> {
    const tree = await this.runner.options.repository.git.treeOf(commit)
    const known = this.ordersFor(commit, commands, variant).flatMap((order) => {
      const key = cacheKey({ ...order, tree })
      const stored = this.stored.get(key)
      return this.cache.get(key) ?? (stored && withTests(stored)) ?? []
    })
    if (known.length === commands.length) return known
    // Tasks that start together ask the same of their base.
    const key = JSON.stringify([tree, commands])
    const running = this.running.get(key) ?? this.recheck(commit, commands, variant)
    this.running.set(key, running)
    const runs = await running.finally(() => this.running.delete(key))
    for (const run of runs) if (run.kind === "check") this.cache.set(cacheKey(run), run)
    return runs
  }

  /** Runs checks whether or not their results are known. */
  async recheck(commit: string, commands: string[], variant?: string): Promise<CheckRun[]> {
    const orders = this.ordersFor(commit, commands, variant)
    const origin = await this.runner.options.seeds?.compilesAt()
    if (origin && !this.firstBuild) {
      // Dependencies are compiled once, by checks of the user's own commit, and every other check waits for them.
      const build = commit === origin ? this.perform(commit, orders) : this.warmUp(origin, commands)
      this.firstBuild = build.catch(() => {})
      const runs = await build
      if (commit === origin) return runs
    }
    await this.firstBuild
    return this.perform(commit, orders)
  }

  private perform(commit: string, orders: Order[]): Promise<CheckRun[]> {
    return this.onBench(commit, async (bench) => {
      const failedSetup = await this.prepare(bench, commit)
      if (failedSetup) return [failedSetup]
      const runs: CheckRun[] = []
      for (const order of orders) runs.push(await this.confirmed(bench, order, orders.slice(0, runs.length)))
      await this.runner.options.seeds?.harvest(bench, commit)
      return runs
    })
  }

  /** After a resume, the results at the base are known and its build is gone. */
  private warmUp(origin: string, commands: string[]): Promise<CheckRun[]> {
    return this.perform(
      origin,
      this.ordersFor(origin, commands).map((order) => ({ ...order, provisional: true })),
    )
  }

  checkHidden(commit: string, { commands, folder, files }: HiddenChecks): Promise<CheckRun[]> {
    if (commands.length === 0) return Promise.resolve([])
    return this.onBench(commit, async (bench) => {
      const failedSetup = await this.prepare(bench, commit)
      if (failedSetup) return [failedSetup]
      this.holds.delete(bench)
      for (const file of files) layFile(join(folder, file), bench, file)
      const runs: CheckRun[] = []
      for (const command of commands) runs.push(await this.runner.execute(bench, { kind: "hidden", command, commit }))
      return runs
    })
  }

  /** Whether a command passes with no project at all, as `true` does. */
  async cannotFail(command: string, near: string): Promise<boolean> {
    const { git } = this.runner.options.repository
    this.emptyCommit ??= git.run(["mktree"]).then((tree) => git.commitTree(tree, near, "No files"))
    const commit = await this.emptyCommit
    const order: Order = { kind: "check", command, commit, variant: "with no files at all" }
    const bench = this.emptyBenches.take()
    await bench.reset(commit)
    this.runner.options.sandbox.wipe(bench.path)
    const run = await this.runner.execute(bench, order)
    this.emptyBenches.give(bench)
    return passed(run)
  }

  /** The tree that a commit's change makes on top of another commit. Throws `ConflictError`. */
  async replay(commit: string, onto: string): Promise<string> {
    const files = await replayInMemory(this.runner.options.repository.git, commit, onto)
    return files ?? this.lend(onto, (tree) => tree.pick(commit), true)
  }

  /** Lends a checkout of a commit, set up unless `bare`. Whatever is done to it is thrown away. */
  lend<T>(commit: string, use: (tree: Worktree) => Promise<T>, bare = false): Promise<T> {
    return this.onBench(commit, async (bench) => {
      if (bare) await bench.reset(commit)
      else if (this.holds.get(bench) !== commit) await this.prepare(bench, commit)
      this.holds.delete(bench)
      return use(bench)
    })
  }

  /** A check's environment takes in the checks before it. */
  private ordersFor(commit: string, commands: string[], variant?: string): (Order & Pick<Evidence, "environment">)[] {
    const surroundings = createHash("sha256").update(this.runner.options.environment)
    return commands.map((command) => {
      const environment = surroundings.copy().digest("hex").slice(0, 16)
      surroundings.update(`${command}\0`)
      return { kind: "check", command, commit, variant, environment }
    })
  }

  /** A failure is tried again, so that chance is taken neither for a fault nor for the red before a change. */
  private async confirmed(bench: Worktree, order: Order, earlier: Order[]): Promise<CheckRun> {
    const first = await this.once(bench, order)
    const isCertain = order.provisional || first.timedOut || first.exit === 127 || first.results?.broken
    if (passed(first) || isCertain || first.ms > RETRY_BELOW_MS) return first
    if (!passed(await this.once(bench, { ...order, provisional: true }))) return first
    // What the first run left behind must not be what makes it pass.
    if (await this.prepare(bench, order.commit)) return first
    for (const each of earlier) await this.once(bench, { ...each, provisional: true })
    return this.once(bench, { ...order, flaky: testsThat("failed", first) })
  }

  private async once(tree: Worktree, order: Order): Promise<CheckRun> {
    const run = await this.runner.execute(tree, order)
    // The next check is of the commit, not of what a formatter made of it.
    if (run.touched) await tree.git.run(["--literal-pathspecs", "checkout", "--quiet", "HEAD", "--", ...run.touched])
    return run
  }

  /** A bench whose use throws is reset like any other. */
  private async onBench<T>(commit: string, use: (bench: Worktree) => Promise<T>): Promise<T> {
    const bench = this.benches.take((each) => this.holds.get(each) === commit)
    try {
      return await use(bench)
    } catch (error) {
      this.holds.delete(bench)
      throw error
    } finally {
      this.benches.give(bench)
    }
  }

  private async prepare(bench: Worktree, commit: string): Promise<CheckRun | undefined> {
    this.holds.delete(bench)
    const failed = await this.runner.setUp(bench, commit)
    if (!failed) this.holds.set(bench, commit)
    return failed
  }
}

function cacheKey({ tree, command, environment }: Pick<Evidence, "tree" | "command" | "environment">): string {
  return JSON.stringify([tree, command, environment])
}
