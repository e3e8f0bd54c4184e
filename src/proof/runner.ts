import { randomUUID } from "node:crypto"
import { cpSync, lutimesSync, mkdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { GIT_LOCATION } from "../git/git.ts"
import type { Repository } from "../git/repository.ts"
import type { Worktree } from "../git/worktree.ts"
import type { Sandbox } from "../guard/sandbox/sandbox.ts"
import { redact, redactDeep, type Secrets } from "../guard/secrets.ts"
import type { Plan } from "../plan/plan.ts"
import { commandEnvironment, without } from "../system/environment.ts"
import { readText } from "../system/files.ts"
import { type Finished, supervise } from "../system/process.ts"
import { createQueue } from "../system/queue.ts"
import { clip, printable, relativeTo } from "../system/text.ts"
import { type CheckRun, type Evidence, passed } from "./evidence.ts"
import { aroundFailures } from "./results/log.ts"
import { instrument, readableOutput, readResults } from "./results/read.ts"
import type { Seeds } from "./seeds/seeds.ts"

export interface RunnerOptions {
  repository: Repository
  plan: Pick<Plan, "shell" | "setup" | "services" | "secrets">
  sandbox: Sandbox
  secrets: Secrets
  /** Identifies all that a result depends on, but for its files and its command. */
  environment: string
  /** Absent where every tree is to be set up from nothing. */
  seeds?: Seeds
  logs: string
  timeoutMs: number
  signal: AbortSignal
  onStart(kind: Evidence["kind"], command: string): void
  onEvidence(evidence: Evidence): void
}

export interface Order extends Pick<Evidence, "kind" | "command" | "commit" | "variant" | "flaky"> {
  environment?: string
  /** A look in a tree that is no longer clean. It proves nothing, so it is not recorded. */
  provisional?: boolean
}

const KEPT_OUTPUT_CHARS = 8000

/** Runs one command in one worktree, in the sandbox, and turns what happened into evidence. */
export class Runner {
  private readonly sharedServices = createQueue()
  /** The committed files that set-up changed in each tree, where that is known. They are not held against a check. */
  private readonly changedBySetup = new WeakMap<Worktree, string[]>()

  constructor(readonly options: RunnerOptions) {}

  /** Makes any worktree a clean checkout of a commit, with its secret files and set up. Returns the command that failed. */
  async setUp(tree: Worktree, target: string): Promise<CheckRun | undefined> {
    const { plan, repository, sandbox, seeds } = this.options
    const clear = async (commit: string, spared: string[]): Promise<void> => {
      await tree.reset(commit, spared)
      this.changedBySetup.set(tree, [])
      sandbox.wipe(tree.path)
      if (plan.setup.some((command) => /\buv\b/.test(command))) await outdateBuiltWheels(tree)
    }
    const run = async (commit: string, commands: string[]): Promise<CheckRun | undefined> => {
      for (const file of plan.secrets) layFile(join(repository.root, file), tree, file)
      // A dev shell is fetched when it is first entered, and only set-up has the network.
      for (const command of plan.shell && plan.setup.length === 0 ? ["true"] : commands) {
        const result = await this.execute(tree, { kind: "setup", command, commit })
        if (!passed(result)) return result
      }
      return undefined
    }
    if (seeds) return seeds.setUp({ tree, home: sandbox.home(tree.path), clear, run }, target)
    await clear(target, [])
    return run(target, plan.setup)
  }

  async execute(tree: Worktree, { provisional, ...order }: Order): Promise<CheckRun> {
    const { repository, plan, sandbox, secrets, environment, logs, timeoutMs, signal, onStart, onEvidence } =
      this.options
    const { kind, command, commit } = order
    const isCheck = kind !== "setup"
    if (!provisional) onStart(kind, command)
    const id = randomUUID().slice(0, 8)
    const launcher = sandbox.launcher(tree.path, isCheck ? "work" : "setup")
    const place = { root: tree.path, reports: join(sandbox.scratch(tree.path), id) }
    mkdirSync(place.reports)
    const plain = { ...commandEnvironment(without(process.env, GIT_LOCATION)), PWD: tree.path }
    const env = isCheck ? instrument(command, plain, place) : plain
    if (!isCheck) this.changedBySetup.delete(tree)
    else if (kind === "hidden" || !this.changedBySetup.has(tree)) this.changedBySetup.set(tree, await tree.modified())
    const modifiedBefore = new Set(this.changedBySetup.get(tree))
    const started = Date.now()
    const perform = (): Promise<Finished> =>
      supervise([launcher, "-c", command], { cwd: tree.path, env, timeoutMs, signal })
    const { exit, timedOut, output } = await (plan.services.length > 0 ? this.sharedServices(perform) : perform())
    const ms = Date.now() - started

    const found = isCheck ? readResults(output, place) : undefined
    const { tests = [], ...results } = found ? redactDeep(found, secrets) : {}
    const touched = isCheck ? (await tree.modified()).filter((path) => !modifiedBefore.has(path)) : []
    const text = redact(output, secrets)
    const log = join(logs, `${id}.log`)
    mkdirSync(logs, { recursive: true, mode: 0o700 })
    writeFileSync(log, text, { mode: 0o600 })
    if (found) writeFileSync(testsFile(log), JSON.stringify(tests), { mode: 0o600 })
    const readable = relativeTo(tree.path, printable(readableOutput(text))).trim()
    const evidence: Evidence = {
      ...{ id, environment, ...order, tree: await repository.git.treeOf(commit), exit, timedOut, ms },
      ...{
        results: found && (results as Evidence["results"]),
        touched: touched.length > 0 ? touched.slice(0, 100) : undefined,
      },
      ...{ output: (exit === 0 ? clip : aroundFailures)(readable, KEPT_OUTPUT_CHARS), log },
    }
    if (!passed(evidence)) evidence.flaky = undefined
    if (!provisional) onEvidence(evidence)
    return { ...evidence, tests }
  }
}

/** uv caches a project's wheel by its folder and the time of its manifest, so it would install an earlier commit's. */
async function outdateBuiltWheels(tree: Worktree): Promise<void> {
  const now = new Date()
  for (const path of await tree.git.list(["ls-files", "-z", "--", "*pyproject.toml", "*setup.py"]))
    lutimesSync(join(tree.path, path), now, now)
}

/** Puts stored evidence and its tests together again. Undefined if the archive was cleared. */
export function withTests(evidence: Evidence): CheckRun | undefined {
  const stored = evidence.results ? readText(testsFile(evidence.log), Number.POSITIVE_INFINITY) : "[]"
  return stored ? { ...evidence, tests: JSON.parse(stored) } : undefined
}

function testsFile(log: string): string {
  return log.replace(/\.log$/, ".tests.json")
}

/** Copies a file or folder into a worktree. A link that a builder committed in its way is removed, not followed. */
export function layFile(source: string, tree: Worktree, path: string): void {
  tree.unlinkAlong(path)
  rmSync(join(tree.path, path), { recursive: true, force: true })
  cpSync(source, join(tree.path, path), { recursive: true, dereference: true })
}
