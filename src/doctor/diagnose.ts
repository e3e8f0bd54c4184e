import { mkdirSync } from "node:fs"
import type { Settings } from "../config/schema.ts"
import { Git } from "../git/git.ts"
import { filesAt } from "../git/history.ts"
import { findRepository, hasIdentity, headCommit, type Repository } from "../git/repository.ts"
import { OpenCodeHost } from "../hosts/opencode/host.ts"
import { startRunHost } from "../hosts/start.ts"
import type { StartOptions } from "../models/start.ts"
import { suggestedCommands } from "../run/planning.ts"
import { sandboxSupport } from "../run/proving.ts"
import { describeMachine, inspectMachine } from "../system/machine.ts"
import { xdgPath } from "../system/paths.ts"
import { findProgram } from "../system/programs.ts"
import { examine, type Finding, note, type Observation, ok, problem } from "./finding.ts"
import { tryModel } from "./live.ts"
import { examineMemory } from "./memory.ts"
import { examineModels } from "./models.ts"
import { describeRoles } from "./roles.ts"
import { examineWeb } from "./web.ts"

export type { Finding }

export interface DiagnoseOptions {
  cwd: string
  live: boolean
  loadSettings(repository: Repository | undefined): Promise<Settings>
  start: StartOptions
}

/** Looks at everything that a run needs. Without `live`, no model is loaded or downloaded. */
export async function diagnose({ cwd, live, loadSettings, start }: DiagnoseOptions): Promise<Finding[]> {
  const scratch = xdgPath("state", "doctor")
  let repository: Repository | undefined
  let settings: Settings | undefined
  const findings = [
    ...(await examine("Machine", async () =>
      ok(`${describeMachine(await inspectMachine())}, Node ${process.versions.node}`),
    )),
    ...(await examine("Git", async () => {
      repository = await findRepository(cwd)
      return ok(await new Git(cwd).run(["--version"]))
    })),
    ...(await examine("Project", () => examineProject(repository))),
    ...(await examine("Settings", async () => {
      settings = await loadSettings(repository)
      return ok("valid")
    })),
  ]
  if (!settings) return findings
  const valid = settings
  if (valid.cli) findings.push(...(await examine("Agent program", () => examineAgentProgram(valid, scratch, start))))
  else findings.push(...(await examine("OpenCode", () => examineHost(valid, scratch))))
  findings.push(...(await examine("Sandbox", () => examineSandbox(valid))))
  findings.push(...(await examineMemory(valid, repository)))
  findings.push(...(await examine("Web", () => examineWeb(valid, repository, start.signal))))
  findings.push(...(valid.cli ? [describeRoles(valid, () => [])] : await examineModels(valid, start.signal)))
  const usable = !findings.some(
    (finding) => finding.level === "problem" && /^(OpenCode|Agent program|Model)/.test(finding.subject),
  )
  if (live && usable) findings.push(...(await tryModel(valid, start, scratch)))
  return findings
}

async function examineHost(settings: Settings, scratch: string): Promise<Observation> {
  mkdirSync(scratch, { recursive: true, mode: 0o700 })
  const host = await OpenCodeHost.start({ roles: {}, stop: async () => {} }, settings, "run", scratch)
  const { version } = await host.server.client.server.info().finally(() => host.close())
  return ok(`${version}, with ripgrep and luff's plugin loaded`)
}

async function examineAgentProgram(settings: Settings, scratch: string, start: StartOptions): Promise<Observation> {
  mkdirSync(scratch, { recursive: true, mode: 0o700 })
  const { host } = await startRunHost(settings, ["builder"], scratch, start)
  await host.close()
  return ok(host.describe("builder"))
}

async function examineSandbox(settings: Settings): Promise<Observation> {
  const support = await sandboxSupport(settings)
  if (!support.available)
    return note(`There is none, so model-written code runs with all your rights. ${support.reason}`)
  return ok(`bubblewrap, ${support.limits ? "with" : "without"} systemd's limits on memory and CPU`)
}

async function examineProject(repository: Repository | undefined): Promise<Observation[]> {
  if (!repository) return [note("This folder is not in a Git repository. A run needs one: git init")]
  const { shell, setup, checks } = await suggestedCommands(await filesAt(repository.git, await headCommit(repository)))
  const programs = new Set([...setup, ...checks].map((command) => command.split(" ")[0] ?? ""))
  const missing = shell ? [] : [...programs].filter((program) => !program.includes("/") && !findProgram(program))
  const found = [
    shell && `dev shell \`${shell}\``,
    ...setup.map((each) => `set-up \`${each}\``),
    ...checks.map((each) => `check \`${each}\``),
  ]
  return [
    checks.length > 0
      ? ok(found.filter(Boolean).join(", "))
      : note("No test command was found. The planner will look for one, or give yours with --check."),
    ...missing.map((program) => problem(`It needs ${program}, which is not on PATH. Install it.`)),
    ...((await hasIdentity(repository))
      ? []
      : [note("Git does not know you, so commits are made as luff. Set user.name and user.email with git config.")]),
  ]
}
