import { lstatSync, mkdirSync, statSync, writeFileSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import { currentBranch, openRepository, type Repository } from "../../git/repository.ts"
import { detectCommands, type ProjectFiles } from "../../plan/detect.ts"
import type { Commands } from "../../plan/plan.ts"
import { refuseBadWords } from "../../run/start.ts"
import { LuffError, UsageError } from "../../system/errors.ts"
import { indent, shortHash } from "../../system/text.ts"
import { type Coverage, coverageOf } from "../../workflows/ci/coverage.ts"
import { type CiFile, isCiFile, readCiFile, runsOnChange } from "../../workflows/ci/files.ts"
import { latestResults, type Result } from "../../workflows/ci/results.ts"
import { type CiSystem, workflowFor } from "../../workflows/ci/write.ts"
import { ForgeApi, forgeAt } from "../../workflows/forge.ts"
import { findRemote } from "../../workflows/remote.ts"
import type { Flags, Status } from "../flags.ts"
import { print } from "../output.ts"
import { Terminal } from "../terminal.ts"

export interface CiFlags {
  results?: boolean
  write?: boolean
  for?: CiSystem
  check?: string[]
  setup?: string[]
  remote?: string
}

const MAX_FILE_BYTES = 1024 * 1024

const PLACES: Record<CiSystem, string[]> = {
  github: [".github/workflows/ci.yml", ".github/workflows/checks.yml"],
  gitlab: [".gitlab-ci.yml"],
}

export async function ci(flags: Flags & CiFlags): Status {
  if (flags.write && flags.results) throw new UsageError("Give --write or --results, and not both.")
  if (flags.for && !flags.write) throw new UsageError("--for goes with --write.")
  refuseBadWords(undefined, [...(flags.check ?? []), ...(flags.setup ?? [])])
  const repository = await openRepository(process.cwd())
  const files = await filesOnDisk(repository)
  // Of the dev shells, CI is only given Nix.
  const detected = await detectCommands(files, (program) => program === "nix")
  const given = (commands?: string[]): string[] | undefined => commands?.filter((each) => each.trim() !== "none")
  const commands = {
    ...detected,
    setup: given(flags.setup) ?? detected.setup,
    checks: given(flags.check) ?? detected.checks,
  }
  const workflows = await Promise.all(
    files.paths.filter(isCiFile).map(async (path) => readCiFile(path, await files.read(path))),
  )
  const checks = await coverageOf(commands.checks, workflows, files)
  const startsOnChange = (file: string): boolean => workflows.some((each) => each.path === file && runsOnChange(each))
  const isCovered = checks.length > 0 && checks.every(({ runBy }) => runBy.some(startsOnChange))
  const state = { workflows: workflows.map(({ steps, ...rest }) => rest), checks }

  if (flags.write && (!isCovered || flags.for)) {
    const { path, text } = await write(repository, flags, commands, files)
    print(
      flags,
      { ...state, written: path, text },
      () => `Wrote ${path}. Read it, then commit it.\n\n${indent(text.trimEnd())}`,
    )
    return 0
  }
  const results = flags.results ? await resultsFor(repository, flags) : undefined
  const command = flags.attached ? "/ci" : "luff ci"
  const next = [
    ...(isCovered ? [] : [`To write a workflow: ${command} --write${checks.length > 0 ? "" : ' --check "COMMAND"'}`]),
    ...(flags.write ? ["Nothing was written, since CI runs every check already."] : []),
    ...(workflows.length > 0 && !results ? [`To ask the server for the latest results: ${command} --results`] : []),
  ]
  const parts = [describeFiles(workflows), describeChecks(checks), results?.text, next.join("\n")]
  print(flags, { ...state, results: results?.results }, () => parts.filter(Boolean).join("\n\n"))
  return 0
}

/** With what is not committed yet, such as a workflow that was just written. */
async function filesOnDisk({ git, root }: Repository): Promise<ProjectFiles> {
  const listed = await git.list(["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"])
  const gone = new Set(await git.list(["ls-files", "-z", "--deleted"]))
  const read = async (path: string): Promise<string> => {
    const found = statSync(join(root, path), { throwIfNoEntry: false })
    return found?.isFile() && found.size <= MAX_FILE_BYTES
      ? new TextDecoder().decode(await readFile(join(root, path)))
      : ""
  }
  return { paths: listed.filter((path) => !gone.has(path)).sort(), read }
}

async function write(
  repository: Repository,
  flags: CiFlags,
  commands: Commands,
  files: ProjectFiles,
): Promise<{ path: string; text: string }> {
  const { git, root } = repository
  if (commands.checks.length === 0)
    throw new UsageError('No test command was found. Give one: luff ci --write --check "COMMAND"')
  const branch = await currentBranch(repository)
  const remote = await findRemote(repository, branch, flags.remote)
  const hosted = remote && forgeAt(remote.url)?.kind
  const system = flags.for ?? hosted ?? (files.paths.includes(".gitlab-ci.yml") ? "gitlab" : "github")
  const named = remote && (await git.maybe(["symbolic-ref", "--quiet", `refs/remotes/${remote.name}/HEAD`]))
  const [usual] = (await git.run(["branch", "--list", "--format=%(refname:lstrip=2)", "main", "master"])).split("\n")
  const trunk = named?.slice(`refs/remotes/${remote?.name}/`.length) || usual || branch || "main"
  const text = await workflowFor(system, commands, files, trunk)

  const entryAt = (path: string): ReturnType<typeof lstatSync> => lstatSync(join(root, path), { throwIfNoEntry: false })
  const odd = [".github", ".github/workflows"].find(
    (path) => system === "github" && entryAt(path)?.isDirectory() === false,
  )
  if (odd) throw new LuffError(`${odd} is a file or a link, so luff writes nothing there. Make it a folder.`)
  const path = PLACES[system].find((each) => !entryAt(each))
  if (!path)
    throw new LuffError(`luff does not overwrite ${PLACES[system].join(" or ")}. Add this yourself:\n\n${indent(text)}`)
  mkdirSync(dirname(join(root, path)), { recursive: true })
  writeFileSync(join(root, path), text, { flag: "wx" })
  return { path, text }
}

async function resultsFor(
  repository: Repository,
  flags: Flags & CiFlags,
): Promise<{ results: Result[]; text: string }> {
  const branch = await currentBranch(repository)
  if (!branch) throw new UsageError("Results are listed by branch, and HEAD is detached. Switch to a branch.")
  const remote = await findRemote(repository, branch, flags.remote)
  const forge = remote && forgeAt(remote.url)
  if (!forge) throw new UsageError("No remote of this repository is on GitHub or GitLab. Name one with --remote.")
  const api = await ForgeApi.open(forge, new Terminal(flags).signal)
  if (typeof api === "string") throw new LuffError(`${api} The results are at ${forge.page}`)
  const [results, head] = await Promise.all([latestResults(api, branch), repository.git.resolve("HEAD")])
  const lines = results.map(
    ({ name, state, commit, url }) =>
      `${state}  ${name}, ${commit === head ? "at your last commit" : `at ${shortHash(commit)}, NOT your last commit`}  ${url}`,
  )
  return { results, text: `Latest results on ${branch}\n${indent(lines.join("\n") || "None.")}` }
}

function describeFiles(workflows: CiFile[]): string {
  const lines = workflows.map(
    ({ path, triggers, problem }) =>
      `${path}${problem ? `  cannot be read: ${problem}` : triggers.length > 0 ? `  on ${triggers.join(", ")}` : ""}`,
  )
  return lines.length > 0 ? `Workflows\n${indent(lines.join("\n"))}` : "This project has no CI workflow."
}

function describeChecks(checks: Coverage[]): string {
  const lines = checks.map(({ check, runBy, ignoredBy, as }) => {
    if (runBy.length > 0) return `\`${check}\` is run by ${runBy.join(", ")}${as ? `, as \`${as}\`` : ""}`
    if (ignoredBy.length > 0) return `\`${check}\` is run by ${ignoredBy.join(", ")}, but its failure is IGNORED`
    return `\`${check}\` was not found in any workflow`
  })
  return lines.length > 0 ? `The project's checks\n${indent(lines.join("\n"))}` : "No test command was found."
}
