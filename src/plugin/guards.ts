import { join, resolve } from "node:path"
import type { PermissionEvaluation } from "@opencode/plugin/promise/permission"
import type { Context } from "@opencode/plugin/promise/plugin"
import type { ToolContext } from "@opencode/plugin/promise/tool"
import { editRefusal, workerRefusal } from "../guard/access.ts"
import { runInUsersTerminal } from "../guard/danger.ts"
import { redact } from "../guard/secrets.ts"
import { classify, type Decision } from "../guard/shell/classify.ts"
import { refuseWithheld } from "../hosts/edit-rules.ts"
import { RUN_SETTINGS } from "../hosts/opencode/protocol.ts"
import { activeRun } from "../run/store.ts"
import { shellQuote } from "../system/text.ts"
import { withText } from "./results.ts"
import type { Site } from "./site.ts"

interface ShellInput {
  command: string
  workdir?: string
  timeout?: number
  background?: boolean
}

const NOBODY_THERE =
  "Nobody is there to allow that. Keep to work inside the project, and say what is left for the user."
const USUAL_COMMAND_MS = 120_000
const NEVER_UNSEEN = ["external_directory", "webfetch", "websearch", "read"]

/** Why the user is to be asked about a command, by its call. */
const toConfirm = new Map<string, string>()

/** For a tool that runs a command by itself: throws unless the shell tool would run it, and asks where that would. */
export async function clearCommand(ctx: Context, site: Site, command: string, call: ToolContext): Promise<void> {
  const { sessionID, agent, messageID, id } = call
  const decision = await judgeCommand(site, { command }, agent)
  if (decision.effect === "deny") throw new Error(decision.reason)
  if (decision.sudo) throw new Error("This tool runs nothing as root. Leave out sudo.")
  if (decision.effect === "ask" && !site.place.attended) throw new Error(`${decision.reason} ${NOBODY_THERE}`)
  if (decision.effect === "ask") toConfirm.set(id, decision.reason)
  // The user's own rules for the shell match a line's commands one by one.
  const parts = command.split(/[;&|\n()`]+/).flatMap((part) => part.trim() || [])
  const resources = [...new Set([command, ...parts])]
  await ctx.permission
    .assert({ sessionID, agent, source: { type: "tool", messageID, id }, action: "shell", resources })
    .finally(() => toConfirm.delete(id))
}

/** The limits on every agent. They sit where all calls pass, those of subagents and of other tools too. */
export async function addGuards(ctx: Context, site: Site): Promise<void> {
  const { place } = site

  // The permission hook sees a command only in pieces, so the whole of it is judged here.
  await ctx.tool.transform((tools) =>
    tools.update("shell", (tool) => {
      const execute = tool.execute
      tool.execute = async (input: ShellInput, call) => {
        const decision = await judgeCommand(site, input, call.agent)
        if (decision.effect === "allow") return execute(bounded(input, place.commandMs), call)
        if (decision.effect === "deny") throw new Error(decision.reason)
        if (!place.attended) throw new Error(`${decision.reason} ${NOBODY_THERE}`)
        if (decision.sudo) return execute({ command: await replayOfSudo(site, input, call) }, call)
        toConfirm.set(call.id, decision.reason)
        return execute(input, call).finally(() => toConfirm.delete(call.id))
      }
    }),
  )

  await ctx.permission.hook("evaluate", async (request) => {
    const access = { ...request, directory: place.directory }
    const isWorker = site.worker(request.agent) !== undefined
    const refusal = isWorker ? workerRefusal(request.agent ?? "", access) : await userSideRefusal(site, request)
    const question = request.action === "shell" ? toConfirm.get(request.source?.id ?? "") : undefined
    if (refusal) Object.assign(request, { effect: "deny", message: refusal })
    else if (question) Object.assign(request, { effect: "ask", message: question })
    else if (isWorker || place.away) request.effect = "allow"
  })

  await ctx.tool.hook("execute.before", ({ tool, input, agent }) => {
    // A search asks permission for its pattern, not for its folder, which may be a link that leads out.
    const searched =
      ["grep", "glob"].includes(tool) && site.worker(agent) ? (input as { path?: unknown }).path : undefined
    const refusal =
      typeof searched === "string" &&
      workerRefusal(agent, { action: "read", resources: [searched], directory: place.directory })
    if (refusal) throw new Error(refusal)
    if (["edit", "write", "patch"].includes(tool)) refuseWithheld(input)
  })

  await ctx.tool.hook("execute.after", async (call) => {
    const secrets = await site.secrets()
    if (call.status === "completed") call.result = withText(call.result, (text) => redact(text, secrets))
  })
}

/** To OpenCode, a timeout of 0 and a background command both mean for ever. */
function bounded(input: ShellInput, limitMs: number | undefined): ShellInput {
  if (!limitMs) return input
  return { ...input, background: false, timeout: Math.min(input.timeout || USUAL_COMMAND_MS, limitMs) }
}

async function judgeCommand(site: Site, { command, workdir }: ShellInput, agent: string): Promise<Decision> {
  const { directory, network, shell } = site.place
  const cwd = resolve(directory, workdir ?? ".")
  // Only a run's own worktree is disposable.
  if (shell && site.worker(agent)) return classify(command, { root: directory, cwd, actor: "worker", network })
  // OpenCode forgets the shell when it reloads a directory, and the command would then have no sandbox.
  if (site.worker(agent) && process.env[RUN_SETTINGS]) return { effect: "deny", reason: "No commands can be run here." }
  const root = await site.root()
  const decision = classify(command, { root, cwd, actor: "user", allowSudo: (await site.settings()).danger })
  const reason = decision.edits && (await strictRefusal(site))
  return reason ? { effect: "deny", reason } : decision
}

async function userSideRefusal(
  site: Site,
  { action, resources, effect }: PermissionEvaluation,
): Promise<string | undefined> {
  const { directory, attended, away } = site.place
  const reachesOut = NEVER_UNSEEN.includes(action) && (effect === "ask" || (away && action === "external_directory"))
  if (reachesOut && !attended) return NOBODY_THERE
  if (action !== "edit") return undefined
  const root = await site.root()
  const secretFiles = (await site.secrets()).files.map((file) => join(root, file))
  return editRefusal({ action, resources, directory }, secretFiles) ?? (await strictRefusal(site))
}

async function strictRefusal(site: Site): Promise<string | undefined> {
  const repository = await site.repository()
  const run = repository && (await site.settings()).strict && activeRun(repository)
  return run
    ? `Strict mode is on and run ${run} is active, so the project is not to be edited. Wait for it, or tell the user.`
    : undefined
}

/** Runs a sudo command in the user's terminal. Returns a command that gives its output and status as the tool's own. */
async function replayOfSudo(
  { place }: Site,
  { command, workdir }: ShellInput,
  { signal }: ToolContext,
): Promise<string> {
  const reply = await runInUsersTerminal({ command, cwd: resolve(place.directory, workdir ?? ".") }, signal)
  if ("refused" in reply) throw new Error("The user refused this command. Go on without it.")
  return `printf %s ${shellQuote(reply.output.replaceAll("\0", ""))}; exit ${Number(reply.exit)}`
}
