import { relative } from "node:path"
import type { Settings } from "../../config/schema.ts"
import { openRepository, type Repository, withIdentity } from "../../git/repository.ts"
import { uninitialisedSubmodules } from "../../git/submodules.ts"
import type { User } from "../../run/context.ts"
import { type Order, startRun } from "../../run/start.ts"
import type { Run } from "../../run/store.ts"
import { startVerification } from "../../run/verify.ts"
import { listSome } from "../../system/text.ts"
import { approvalScreen } from "../approval-screen.ts"
import { drive } from "../drive.ts"
import type { Flags, Status, TaskFlags } from "../flags.ts"
import { settingFlags, settingsFor } from "../settings.ts"
import { Terminal } from "../terminal.ts"
import { terminalUser } from "../user.ts"

export async function run(flags: Flags & TaskFlags & { plan?: string; onlyPlan?: boolean }, request?: string): Status {
  const terminal = new Terminal(flags)
  const repository = await withIdentity(await openRepository(process.cwd()))
  const settings = await settingsFor(repository, settingFlags(flags))
  const started = await startRun(repository, settings, { request, planFile: flags.plan, ...orderIn(flags, repository) })
  return driveNew(started, settings, terminal, flags.onlyPlan ? onlyReading(terminal) : undefined)
}

/** A user who is shown the plan, and approves none. */
function onlyReading(terminal: Terminal): User {
  const approve: User["approve"] = async (shown) => {
    if ("plan" in shown) terminal.say(approvalScreen(shown))
    return terminal.attended ? "withheld" : "unseen"
  }
  return { ...terminalUser(terminal), canApprove: false, approve }
}

export async function driveNew(started: Run, settings: Settings, terminal: Terminal, user?: User): Status {
  const { run: id, base, leftOut } = started.state
  terminal.say(`Run ${id}`)
  if (leftOut.length > 0)
    terminal.say(
      `The run starts from your last commit, and does not see these uncommitted edits: ${listSome(leftOut, 20)}`,
    )
  const empty = await uninitialisedSubmodules(started.repository.git, base)
  if (empty.length > 0)
    terminal.say(
      `These submodules are not initialised, so no check runs what is in them: ${listSome(empty, 20)}. To get them: git submodule update --init --recursive`,
    )
  return drive(started, { flags: settingFlags(terminal.flags), settings }, terminal, { user })
}

export async function verify(flags: Flags & TaskFlags & { base?: string; task?: string }, revision?: string): Status {
  const terminal = new Terminal(flags)
  if (flags.check || flags.setup) terminal.requireUser("choose the commands")
  const repository = await withIdentity(await openRepository(process.cwd()))
  const settings = await settingsFor(repository, settingFlags(flags))
  const started = await startVerification(repository, settings, {
    ...orderIn(flags, repository),
    revision,
    base: flags.base,
    request: flags.task,
  })
  // Nothing is built, and running the project's checks is what was asked for.
  const approve: User["approve"] = async (shown) => {
    if ("plan" in shown) terminal.say(approvalScreen({ ...shown, text: "" }).trimStart())
    return "approved"
  }
  return drive(started, { flags: settingFlags(flags), settings }, terminal, {
    user: { ...terminalUser(terminal), canApprove: true, approve },
  })
}

function orderIn({ check, setup, kind, rewrites }: TaskFlags, { root }: Repository): Order {
  return { checks: check, setup, kind, rewrites, folder: check && relative(root, process.cwd()) }
}
