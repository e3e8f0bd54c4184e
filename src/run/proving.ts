import { createHash } from "node:crypto"
import { cpSync, existsSync, rmSync } from "node:fs"
import { totalmem } from "node:os"
import { join } from "node:path"
import type { Settings } from "../config/schema.ts"
import { openSandbox, probeSandbox, type SandboxSupport } from "../guard/sandbox/sandbox.ts"
import { readSecrets } from "../guard/secrets.ts"
import { ripgrepFolder } from "../hosts/opencode/binaries.ts"
import type { Plan } from "../plan/plan.ts"
import { type HiddenChecks, Prover } from "../proof/prover.ts"
import { Runner } from "../proof/runner.ts"
import { Seeds } from "../proof/seeds/seeds.ts"
import { checkerPaths } from "../split/conform.ts"
import { UsageError } from "../system/errors.ts"
import type { Run } from "./store.ts"

const probed = new WeakMap<Settings, Promise<SandboxSupport>>()

/** Probed once for each start of a run. */
export async function sandboxSupport(settings: Settings): Promise<SandboxSupport> {
  if (!settings.sandbox) return { available: false, reason: 'The setting "sandbox" is off.' }
  return probed.getOrInsertComputed(settings, probeSandbox)
}

/** Sets up a run's sandbox and its prover for as long as `use` takes. */
export async function withProver<T>(
  run: Run,
  plan: Plan,
  settings: Settings,
  signal: AbortSignal,
  use: (prover: Prover) => Promise<T>,
): Promise<T> {
  const { repository, folders } = run
  const support = await sandboxSupport(settings)
  await refuseUnmetNeeds(run, plan, support)
  const sandbox = await openSandbox({
    ...{
      support,
      folder: join(folders.scratch, "sandbox"),
      cache: folders.cache,
      gitCommonDir: repository.commonDir,
      checkout: repository.root,
    },
    ...{ devShell: devShellOf(plan), network: plan.network, services: plan.services },
    ...{ readable: [ripgrepFolder(), ...checkerPaths(), ...settings.sandboxPaths], passEnv: settings.sandboxVariables },
    limits: {
      memoryMb: settings.memoryMb ?? Math.floor((totalmem() * 0.8) / 2 ** 20),
      cpuPercent: settings.cpuPercent,
    },
  })
  try {
    const surroundings = [plan.shell, plan.setup, support.available, process.env.PATH]
    const runner = new Runner({
      ...{ repository, plan, sandbox, signal, logs: folders.logs, timeoutMs: settings.commandTimeout * 1000 },
      seeds: settings.reuseBuilds ? seedsOf(run, plan) : undefined,
      secrets: await readSecrets(repository, [...settings.secrets, ...plan.secrets]),
      environment: createHash("sha256").update(JSON.stringify(surroundings)).digest("hex").slice(0, 16),
      onStart: (kind, command) => run.record({ type: "step", step: kind === "setup" ? "setup" : "check", command }),
      onEvidence: (evidence) => run.record({ type: "evidence", evidence }),
    })
    return await use(new Prover(runner, folders.trees, [...run.state.evidence.values()]))
  } finally {
    await sandbox.close()
  }
}

/** None for the few checks of a run that has ended, where a copy would cost more than it saves. */
function seedsOf({ state, repository, folders }: Run, plan: Plan): Seeds | undefined {
  if (state.state !== "running") return undefined
  const folder = join(folders.scratch, "seeds")
  return new Seeds({ git: repository.git, plan, folder, origin: state.base, head: () => state.head })
}

/** Where set-up makes a virtual environment, a bare `python` or `pytest` means the one in it. */
function devShellOf({ shell, setup }: Plan): string | undefined {
  const activate = `sh -c 'PATH="$PWD/.venv/bin:$PATH" exec "$@"' sh`
  return (
    [shell, setup.some((command) => /\.venv\b|\buv sync\b/.test(command)) && activate].filter(Boolean).join(" ") ||
    undefined
  )
}

/** What a plan asks of this machine and this checkout. Checked before it is shown, and whenever work begins. */
export async function refuseUnmetNeeds(run: Run, plan: Plan, support: SandboxSupport): Promise<void> {
  const { repository, state } = run
  if (plan.hiddenChecks.length > 0 && !support.available)
    throw new UsageError(
      `Without a sandbox, a builder could read the hidden checks. ${support.reason} Or remove them from the plan.`,
    )
  if (!support.available) refuseSharedPython(plan)
  const hiddenFiles = notYetFrozen(run, plan)
  await refuseKnownToGit(run, hiddenFiles)
  for (const path of [...plan.secrets, ...hiddenFiles]) {
    if (!existsSync(join(repository.root, path)))
      throw new UsageError(
        `The plan names ${path}, and your checkout has no such file. Create it, or correct the plan.`,
      )
    if (await repository.git.resolve(`${state.base}:${path}`))
      throw new UsageError(
        `${path} is committed, so every builder can read it. Take it out of Git, or out of the plan.`,
      )
  }
}

/** Every worktree would import the source of whichever was set up last, and so would the user afterwards. */
function refuseSharedPython({ setup, shell }: Plan): void {
  const install = setup.find((command) =>
    /\bpip[\d.]* install\b[^&;|]* (-e|--editable|["']?\.["']?(\s|\[|$))/.test(command),
  )
  if (!install || shell || /venv|virtualenv|--target|\b(uv sync|poetry|pipenv|pdm|hatch)\b/.test(setup.join("\n")))
    return
  throw new UsageError(
    `Without a sandbox, \`${install}\` would install a worktree's code into your own Python. Start the set-up with: python3 -m venv .venv`,
  )
}

export function hiddenChecksOf(run: Run, plan: Plan): HiddenChecks {
  return { commands: plan.hiddenChecks, files: plan.hiddenFiles, folder: join(run.folder, "hidden") }
}

/** Copies the hidden files to where no sandbox shows them, so that a later edit changes nothing. */
export function freezeHiddenFiles(run: Run, plan: Plan): void {
  for (const file of notYetFrozen(run, plan)) {
    const copy = join(hiddenChecksOf(run, plan).folder, file)
    rmSync(copy, { recursive: true, force: true })
    cpSync(join(run.repository.root, file), copy, { recursive: true, dereference: true })
  }
}

/** After approval, the run has its own copy of a hidden file. An amendment takes the checkout's again, where there is one. */
function notYetFrozen({ state, repository }: Run, plan: Plan): string[] {
  const isCorrected = (file: string): boolean => state.revision !== undefined && existsSync(join(repository.root, file))
  return plan.hiddenFiles.filter((file) => !state.plan?.hiddenFiles.includes(file) || isCorrected(file))
}

/** A builder can read every object that Git holds, also one that was only staged or stashed once. */
async function refuseKnownToGit({ repository, state }: Run, paths: string[]): Promise<void> {
  const { git } = repository
  if (paths.length === 0) return
  const files = await git.list(["--literal-pathspecs", "ls-files", "-z", "--others", "--cached", "--", ...paths])
  const hashes = (await git.run(["hash-object", "--stdin-paths"], { input: files.join("\n") })).split("\n")
  const answers = (await git.run(["cat-file", "--batch-check"], { input: hashes.join("\n") })).split("\n")
  const visible = await git.output(["ls-tree", "-r", state.base])
  const known = files.find(
    (_, index) => / blob [1-9]/.test(answers[index] ?? "") && !visible.includes(hashes[index] ?? ""),
  )
  if (known)
    throw new UsageError(
      `Git holds a copy of ${known}, so a builder could read it. Write a new hidden test, and never stage it.`,
    )
}
