import { posix, relative, resolve } from "node:path"
import type { Settings } from "../config/schema.ts"
import { changedFiles } from "../git/history.ts"
import { currentBranch, headCommit, type Repository, TRUNKS } from "../git/repository.ts"
import { readSecrets } from "../guard/secrets.ts"
import { renderPlan } from "../plan/render.ts"
import { LuffError, UsageError } from "../system/errors.ts"
import { simplifyPlan } from "../workflows/simplify/plan.ts"
import { changedCode, namedCode, refuseSecrets, type Scope } from "../workflows/simplify/scope.ts"
import { commandsFor, type Order, refuseBadWords, startRun } from "./start.ts"
import { listRuns, type Run, readRun } from "./store.ts"
import { commitNamed, workingTree } from "./verify.ts"

export interface SimplifyOrder extends Pick<Order, "checks" | "setup"> {
  /** Where the user stands, from the repository's root. */
  folder: string
  /** As the user typed them. */
  paths: string[]
  base?: string
}

/** Records a run that refactors the changed code. Undefined if there is no such code. */
export async function startSimplification(
  repository: Repository,
  settings: Settings,
  order: SimplifyOrder,
): Promise<Run | undefined> {
  const { git } = repository
  if (order.base && order.paths.length > 0) throw new UsageError("Give paths or --base, and not both.")
  refuseBadWords(undefined, [...(order.checks ?? []), ...(order.setup ?? [])])
  const head = await headCommit(repository)
  const now = await workingTree(repository, head, settings)
  const scope = await scopeOf(repository, order, head, now)
  if (!scope) return undefined
  await refuseSecrets(git, now, scope, await readSecrets(repository, settings.secrets))

  const paths = scope.files.map(({ path }) => path)
  const uncommitted = (await changedFiles(git, head, now)).some(({ path }) => paths.includes(path))
  const base = uncommitted ? now : head
  const commands = await commandsFor(order, repository, base)
  if (!order.checks && commands.checks.length === 0)
    throw new UsageError(
      'No test command was found, so nothing would show that the behaviour stays. Give one: luff simplify --check "COMMAND". With --check none, the work ends unproved.',
    )
  const plan = simplifyPlan(scope, commands)
  const run = await startRun(repository, settings, {
    request: plan.title,
    made: { text: renderPlan(plan), snapshot: uncommitted ? now : undefined },
    workflow: { name: "simplify", paths, uncommitted },
  })
  if (uncommitted) await git.keep(run.ref("base"), now, "simplify")
  return run
}

/** What the user named, or else the most recent work that holds any code. */
async function scopeOf(
  repository: Repository,
  { paths, base, folder }: SimplifyOrder,
  head: string,
  now: string,
): Promise<Scope | undefined> {
  const { git, root } = repository
  const since = async (name: string, start: string): Promise<Scope | undefined> => {
    const from = await git.maybe(["merge-base", start, head])
    const scope = from ? await changedCode(git, name, from, now) : undefined
    return scope?.files.length ? scope : undefined
  }
  const fromRoot = (path: string): string => posix.normalize(relative(root, resolve(root, folder, path)))
  if (paths.length > 0) return namedCode(git, now, paths.map(fromRoot))
  if (base) return since(`the changes since ${base}`, await commitNamed(repository, base))

  const edits = await since("the uncommitted changes", head)
  if (edits) return edits
  const applied = justApplied(repository, head)
  const branch = await currentBranch(repository)
  const starts: (readonly [name: string, start: string])[] = [
    ...(applied ? [[`the work of run ${applied.run}`, applied.from] as const] : []),
    ...(TRUNKS.includes(branch ?? "") ? [] : TRUNKS.map((trunk) => ["the changes of this branch", trunk] as const)),
    ["the commits that are not pushed", "@{upstream}"],
  ]
  for (const [name, start] of starts) {
    const scope = await since(name, start)
    if (scope) return scope
  }
  return undefined
}

/** The latest run that built something, if the checkout stands where applying it left it. */
function justApplied(repository: Repository, head: string): { run: string; from: string } | undefined {
  for (const id of listRuns(repository)) {
    const { state, subject, workflow, applying, base } = readRun(repository, id)
    if (subject || workflow?.name === "simplify") continue
    if ((state === "verified" || state === "unproved") && base === head)
      throw new LuffError(
        `The work of run ${id} is not in your checkout yet. Apply it, then simplify. Or name other code: luff simplify PATH`,
      )
    return state === "applied" && applying?.to === head ? { run: id, from: applying.from } : undefined
  }
  return undefined
}
