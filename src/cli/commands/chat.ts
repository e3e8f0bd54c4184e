import type { Settings } from "../../config/schema.ts"
import { CONFIRM, SPECIALIST_NAMES } from "../../crew/protocol.ts"
import { slashIn } from "../../crew/words.ts"
import { findRepository } from "../../git/repository.ts"
import { type Activity, addUsage, NO_USAGE, type TurnOptions, type Usage, type Workplace } from "../../hosts/host.ts"
import { OpenCodeHost } from "../../hosts/opencode/host.ts"
import { LUFF_COMMAND } from "../../hosts/opencode/protocol.ts"
import { limitsOf, sendWatched, type TurnLimits } from "../../hosts/watch.ts"
import { ROLES, type Role } from "../../models/routing.ts"
import { type Models, startModels } from "../../models/start.ts"
import { SHARED_MODEL } from "../../system/environment.ts"
import { LuffError, UsageError } from "../../system/errors.ts"
import { distPath } from "../../system/paths.ts"
import { runInTerminal } from "../../system/process.ts"
import { renderReport, reportOf } from "../../web/research/report.ts"
import type { Flags, Status } from "../flags.ts"
import { print } from "../output.ts"
import { showActivity } from "../progress.ts"
import { asFlags, settingFlags, settingsFor } from "../settings.ts"
import { Terminal } from "../terminal.ts"
import { isFolder, needsModel, runSlash, type Slash } from "./slash.ts"

const NO_MODELS: Models = { roles: {}, stop: async () => {} }

async function withHost<T>(
  terminal: Terminal,
  role: Role | undefined,
  use: (host: OpenCodeHost, settings: Settings) => Promise<T>,
): Promise<T> {
  if (terminal.flags.cli && terminal.flags.cli !== "none")
    throw new UsageError("--cli is for runs: luff run --cli NAME. A conversation always uses OpenCode.")
  const given = settingFlags(terminal.flags)
  const settings = await settingsFor(await findRepository(process.cwd()), { ...given, cli: "none" })
  const { signal, confirm, begin } = terminal
  try {
    const models = role ? await startModels(settings, [role], { signal, confirm, progress: begin }) : NO_MODELS
    const host = await OpenCodeHost.start(models, settings, "chat", process.cwd(), {
      [LUFF_COMMAND]: JSON.stringify([process.execPath, distPath("cli/main.js"), ...asFlags(given)]),
      [SHARED_MODEL]: models.shared && JSON.stringify(models.shared),
    })
    return await use(host, settings).finally(() => host.close())
  } finally {
    terminal.settle()
  }
}

function placeOf({ attended, flags }: Terminal): Workplace {
  return { directory: process.cwd(), attended: attended && !flags.yes, away: flags.yes }
}

function follow(terminal: Terminal, settings: Settings): { options: TurnOptions & TurnLimits; usage(): Usage } {
  let usage = NO_USAGE
  const observe = (activity: Activity): void => {
    if (activity.type === "step") usage = addUsage(usage, activity.usage)
    showActivity(terminal, activity)
  }
  // With --yes the plugin has allowed all that may be allowed unseen.
  const permit = async (request: string): Promise<boolean> =>
    !terminal.flags.yes &&
    terminal.confirm(
      request.startsWith(CONFIRM) ? request.slice(CONFIRM.length).replace(/ \*$/, "") : `Allow ${request}?`,
    )
  return { options: { ...limitsOf(settings), signal: terminal.signal, observe, permit }, usage: () => usage }
}

async function command(flags: Flags, slash: Slash): Status {
  const terminal = new Terminal(flags)
  const give = async (host: OpenCodeHost, settings: Settings): Status => {
    const { options, usage } = follow(terminal, settings)
    terminal.begin(slash.isOwn ? `Asking ${host.describe("luff")}` : `Running /${slash.name}`)
    const {
      text,
      exit = 0,
      data,
    } = await runSlash(host.server, placeOf(terminal), slash, { ...options, say: terminal.say })
    terminal.settle()
    if (data && "error" in data) throw exit === 2 ? new UsageError(text) : new LuffError(text)
    print(flags, { ...data, text, usage: usage() }, () => text)
    return exit
  }
  if (flags.modelUrl || slash.isOwn) return withHost(terminal, "luff", give)
  // Only OpenCode knows the commands, and a typing error must not load or download a model.
  const exit = await withHost(terminal, undefined, async (host, settings) =>
    (await needsModel(host.server, process.cwd(), slash)) ? undefined : give(host, settings),
  )
  return exit ?? withHost(terminal, "luff", give)
}

export async function ask(flags: Flags & { agent: string }, prompt = ""): Status {
  if (!prompt.trim()) throw new UsageError('Say what to ask: luff ask "where are posts saved?"')
  const slash = slashIn(prompt)
  if (slash && !isFolder(slash)) return command(flags, slash)
  if (SPECIALIST_NAMES.includes(flags.agent))
    return command(flags, { name: "consult", text: `${flags.agent} ${prompt}`, isOwn: true })
  const terminal = new Terminal(flags)
  const role = ROLES.find((each) => each === flags.agent) ?? "luff"
  return withHost(terminal, role, async (host, settings) => {
    const conversation = await host.open(role, placeOf(terminal), flags.agent)
    const { options, usage } = follow(terminal, settings)
    terminal.begin(`Asking ${host.describe(role)}`)
    const turn = await sendWatched(conversation, prompt, options)
    terminal.settle()
    print(flags, { ...turn, usage: usage() }, () =>
      role === "librarian"
        ? renderReport(reportOf(turn))
        : [turn.text, turn.closing && JSON.stringify(turn.closing.input, null, 2)].filter(Boolean).join("\n"),
    )
    if (turn.cutShort)
      terminal.say(`luff: the turn was ended before the model had finished (${turn.cutShort}). Ask for less at a time.`)
    return turn.cutShort ? 1 : 0
  })
}

export async function tui(flags: Flags): Status {
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new UsageError(
      'The TUI needs a terminal. Without one, use luff ask "PROMPT" or luff run "TASK". See luff --help.',
    )
  const terminal = new Terminal(flags)
  return withHost(terminal, "luff", async ({ server }) => {
    await server.attach({ directory: process.cwd(), attended: !flags.away, away: flags.away })
    terminal.settle()
    return runInTerminal(server.binary, ["--server", server.url], { env: server.env, signal: terminal.signal })
  })
}
