import { statSync } from "node:fs"
import { posix, resolve } from "node:path"
import type { Settings } from "../config/schema.ts"
import { filesAt } from "../git/history.ts"
import { currentBranch, headCommit, type Repository, uncommittedPaths } from "../git/repository.ts"
import { readSecrets, redact } from "../guard/secrets.ts"
import { inFolder } from "../plan/detect.ts"
import { parsePlan } from "../plan/parse.ts"
import { type Commands, KINDS, MAX_PLAN_BYTES, PLAN_FILE } from "../plan/plan.ts"
import { oneTaskPlan, renderPlan } from "../plan/render.ts"
import { kindNamed } from "../plan/values.ts"
import { UsageError } from "../system/errors.ts"
import { readText } from "../system/files.ts"
import { bindOverhaul } from "../workflows/overhaul/plan.ts"
import type { Workflow } from "../workflows/workflow.ts"
import { keepPlanAside } from "./plan-file.ts"
import { suggestedCommands } from "./planning.ts"
import { Run } from "./store.ts"

export interface Order {
  request?: string
  planFile?: string
  checks?: string[]
  setup?: string[]
  /** Where the user stands, from the repository's root. */
  folder?: string
  kind?: string
  rewrites?: string[]
  /** For `luff verify`: a commit to judge against a base, with no builder. */
  range?: { base: string; subject: string }
  workflow?: Workflow
  /** A plan that luff made. With `snapshot`, the run starts from that commit of the user's files. */
  made?: { text: string; snapshot?: string }
}

export const MAX_REQUEST_CHARS = 64_000

/** Records a new run. Whatever is wrong with the order is found first, and then nothing is recorded. */
export async function startRun(repository: Repository, settings: Settings, order: Order): Promise<Run> {
  refuseBadOrder(order)
  const base = order.range?.base ?? order.made?.snapshot ?? (await headCommit(repository))
  const file = order.planFile === undefined ? undefined : resolve(order.planFile)
  const request = redact(order.request?.trim() ?? "", await readSecrets(repository, settings.secrets))
  const text = file
    ? readPlanFile(file)
    : (order.made?.text ?? (order.checks && (await planAround(request, order, repository, base))))
  const plan = text === undefined ? undefined : parsePlan(text, order.planFile)
  if (plan && order.workflow?.name === "overhaul") bindOverhaul(plan, order.planFile)

  const isPlan = (path: string): boolean => path === PLAN_FILE || resolve(repository.root, path) === file
  const [from, uncommitted] = await Promise.all([currentBranch(repository), uncommittedPaths(repository)])
  const run = Run.create(repository, {
    request: request || plan?.request || (plan?.title ?? ""),
    base,
    from,
    subject: order.range?.subject,
    workflow: order.workflow,
    leftOut: order.range || order.made?.snapshot ? [] : uncommitted.filter((path) => !isPlan(path)),
  })
  // A pipe cannot be read a second time.
  if (text !== undefined)
    run.record({
      type: "planned",
      text,
      file: file && statSync(file).isFile() && !file.startsWith("/dev/") ? file : keepPlanAside(run, text),
      byPlanner: false,
    })
  return run
}

function refuseBadOrder({ request, planFile, checks, setup, kind, rewrites }: Order): void {
  if (planFile !== undefined && (request !== undefined || checks || setup))
    throw new UsageError(
      "A plan file holds the task and its commands. Give --plan FILE alone, or a task without --plan.",
    )
  if (planFile === undefined && !request?.trim())
    throw new UsageError('Say what to do: luff run "add slugs to posts", or luff run --plan FILE')
  if ((setup || kind || rewrites) && !checks)
    throw new UsageError("--setup, --kind and --rewrites go with --check. Otherwise they belong in the plan.")
  if (kind !== undefined && !kindNamed(kind)) throw new UsageError(`--kind must be one of: ${KINDS.join(", ")}.`)
  refuseBadWords(request, [...(checks ?? []), ...(setup ?? [])])
}

export function refuseBadWords(request: string | undefined, commands: string[] = []): void {
  if (commands.some((command) => !command.trim()))
    throw new UsageError('--check and --setup need a command, such as "npm test".')
  if (request && request.length > MAX_REQUEST_CHARS)
    throw new UsageError(
      `The request has ${request.length} characters, and the limit is ${MAX_REQUEST_CHARS}. Commit the long part as a file, and name that.`,
    )
}

export function readPlanFile(file: string): string {
  const text = readText(file, MAX_PLAN_BYTES)
  if (text !== undefined) return text
  throw new UsageError(
    `There is no plan at ${file}. Check the path, or let the planner write one: luff run "WHAT TO DO"`,
  )
}

async function planAround(request: string, order: Order, repository: Repository, base: string): Promise<string> {
  const traits = {
    kind: kindNamed(order.kind ?? "change"),
    rewrites: (order.rewrites ?? []).map((path) => posix.join(order.folder || ".", path)),
  }
  return renderPlan(oneTaskPlan(request, await commandsFor(order, repository, base), traits))
}

/** The commands given, and else those that the project's files suggest. Those typed in a subfolder run there. */
export async function commandsFor(order: Order, { git }: Repository, base: string): Promise<Commands> {
  const folder = order.folder || "."
  const suggested = await suggestedCommands(await filesAt(git, base))
  const own =
    folder !== "." && (await git.resolve(`${base}:${folder}`))
      ? (await suggestedCommands(await filesAt(git, `${base}:${folder}`))).setup
      : []
  const here = (commands: string[]): string[] =>
    commands
      .map((each) => each.trim())
      .filter((each) => each !== "none")
      .map((each) => inFolder(folder, each))
  // A workspace installs its packages from the root.
  const setup = order.setup || suggested.setup.length === 0 ? here(order.setup ?? own) : suggested.setup
  return { shell: suggested.shell, setup, checks: order.checks ? here(order.checks) : suggested.checks }
}
