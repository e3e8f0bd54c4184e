import type { Git } from "../git/git.ts"
import { type ChangedFile, type CommittedFiles, changedFiles, commitsBetween, filesAt } from "../git/history.ts"
import { parseJson } from "../models/http.ts"
import { describeEvidence, type Evidence, passed } from "../proof/evidence.ts"
import { belongsToTests, isTestFile } from "../proof/judges/paths.ts"
import { contractFiles, STUB_MARKER } from "../split/stub.ts"
import { listSome, plural } from "../system/text.ts"
import { CHECK_SCRIPTS, PACKAGING, runsOneOf, scriptCommands } from "./qualifying-commands.ts"
import type { RunState } from "./state.ts"

export interface Criterion {
  id: string
  claim: string
  met: boolean
  /** What the journal and Git show, or what they lack. */
  evidence: string[]
}

export interface Qualification {
  run: string
  base: string
  head: string
  qualified: boolean
  criteria: Criterion[]
}

type Finding = Pick<Criterion, "met" | "evidence">

interface Facts {
  run: RunState
  manifest: { name?: unknown; scripts?: Record<string, unknown> }
  before: CommittedFiles
  after: CommittedFiles
  changed: ChangedFile[]
  commits: string[]
  /** The latest result of each check on the result's very files. */
  checks: Evidence[]
}

const CRITERIA: [id: string, claim: string, judge: (facts: Facts) => Finding | Promise<Finding>][] = [
  ["own-source", "The project is luff", ownSource],
  ["verified", "The run is verified", verified],
  ["source", "Source was changed", sourceChanged],
  ["regression-test", "A test was changed, and a check failed without the change", regressionTest],
  ["splitter", "The splitter ran, and its split was accepted", splitterRan],
  ["builders", "Builders built the parts", buildersRan],
  ["commits", "The result has only the commits of whole tasks", onlyTaskCommits],
  ["no-contracts", "The result has no contract file or stub", noContracts],
  ["checks", "The project's checks passed on the result", checksPassed],
  ["packaging", "Packaging passed on the result", (facts) => commandPassed(facts, PACKAGING)],
]

/** Whether a run is a real change to luff, made by luff. It runs nothing, and reads nothing that a model said. */
export async function qualify(run: RunState, git: Git): Promise<Qualification> {
  const { base, head } = run
  const [before, after, changed, commits, tree] = await Promise.all([
    filesAt(git, base),
    filesAt(git, head),
    changedFiles(git, base, head),
    commitsBetween(git, base, head),
    git.treeOf(head),
  ])
  // At the base, so that a run cannot choose what it is held to.
  const manifest = Object(parseJson((await textOf(before, "package.json")).replace(/^\uFEFF/, "")))
  const onResult = [...run.evidence.values()].filter((each) => each.kind === "check" && each.tree === tree)
  const checks = [...new Map(onResult.map((each) => [each.command, each])).values()]
  const facts = { run, manifest, before, after, changed, commits, checks }
  const criteria = await Promise.all(
    CRITERIA.map(async ([id, claim, judge]) => ({ id, claim, ...(await judge(facts)) })),
  )
  return { run: run.run, base, head, qualified: criteria.every(({ met }) => met), criteria }
}

const finding = (met: boolean, ...evidence: string[]): Finding => ({ met, evidence })
const short = (commit: string): string => commit.slice(0, 10)
const pathsOf = (files: ChangedFile[]): string =>
  listSome(
    files.map(({ path }) => path),
    10,
  )

async function textOf(files: CommittedFiles, path: string): Promise<string> {
  return files.sizeOf(path) === undefined ? "" : files.read(path)
}

function ownSource({ run, manifest: { name } }: Facts): Finding {
  return finding(name === "luff", `The package at ${short(run.base)} is named ${JSON.stringify(name) ?? "nothing"}.`)
}

function verified({ run }: Facts): Finding {
  const tasks = [...run.tasks.values()]
  const others = tasks.filter(({ state }) => state !== "verified").map(({ id, state }) => `Task ${id} is ${state}.`)
  const met = (run.state === "verified" || run.state === "applied") && tasks.length > 0 && others.length === 0
  return finding(met, `It is ${run.state}, at ${short(run.head)}.`, ...others)
}

function sourceChanged({ changed }: Facts): Finding {
  const isCode = (path: string): boolean => path.startsWith("src/") && !belongsToTests(path)
  const source = changed.filter(({ path, added, removed }) => isCode(path) && (added || removed))
  return finding(source.length > 0, pathsOf(source) || "No line under src/ differs from the base.")
}

function regressionTest({ run, changed }: Facts): Finding {
  const tests = changed.filter(({ path, added }) => isTestFile(path) && added)
  const [red] = [...run.tasks.values()]
    .flatMap(({ proof }) => proof?.checks ?? [])
    .flatMap((check) => run.evidence.get(check.red?.evidence ?? "") ?? [])
  return finding(
    tests.length > 0 && red !== undefined,
    pathsOf(tests) || "No test file has a new line.",
    red ? `${describeEvidence(red)} without the change (${red.id}).` : "No check was seen to fail without the change.",
  )
}

function splitterRan({ run }: Facts): Finding {
  const split = [...run.tasks.values()].filter(({ parts }) => parts?.length)
  const { met, evidence } = roleRan(run, "splitter")
  const splits = split.map(({ id, parts = [] }) => `Task ${id} became ${parts.join(", ")}.`)
  return finding(met && split.length > 0, ...evidence, ...(split.length > 0 ? splits : ["No task was split."]))
}

function buildersRan({ run }: Facts): Finding {
  const built = [...run.tasks.values()].filter(({ parent, built }) => parent && built)
  const { met, evidence } = roleRan(run, "builder")
  const parts = built.map(({ id, model }) => (model ? `${id} (${model})` : id))
  return finding(
    met && built.length > 0,
    ...evidence,
    built.length > 0 ? `Built: ${parts.join(", ")}.` : "No part was built.",
  )
}

function roleRan({ usage }: RunState, role: "splitter" | "builder"): Finding {
  const { requests = 0, input = 0, output = 0 } = usage[role] ?? {}
  return finding(
    input > 0 && output > 0,
    `${plural(requests, "request")}: the provider reported ${input} tokens in and ${output} out.`,
  )
}

function onlyTaskCommits({ run, commits }: Facts): Finding {
  const owners = new Map([...run.tasks.values()].flatMap(({ id, parent, commit }) => (parent ? [] : [[commit, id]])))
  const lines = commits.map(
    (commit) => `${short(commit)} is ${owners.has(commit) ? `task ${owners.get(commit)}` : "no task"}'s.`,
  )
  return commits.length > 0
    ? finding(
        commits.every((commit) => owners.has(commit)),
        ...lines,
      )
    : finding(false, "It has no commit.")
}

async function noContracts({ run, before, after, changed }: Facts): Promise<Finding> {
  const names = new Set(
    [...run.tasks.values()].flatMap(({ part }) => (part ? Object.keys(contractFiles(part.contract)) : [])),
  )
  const stubsIn = async (files: CommittedFiles, path: string): Promise<number> =>
    (await textOf(files, path)).split(STUB_MARKER).length
  const faults: string[] = []
  for (const { path } of changed.filter((file) => after.sizeOf(file.path) !== undefined)) {
    if (names.has(path.slice(path.lastIndexOf("/") + 1))) faults.push(`${path} is a contract file.`)
    // luff's own source and tests spell the marker, so only a new one outside the tests is a stub.
    else if (!belongsToTests(path) && (await stubsIn(after, path)) > (await stubsIn(before, path)))
      faults.push(`${path} has a stub.`)
  }
  return faults.length > 0
    ? finding(false, ...faults)
    : finding(true, `None among ${plural(changed.length, "changed file")}.`)
}

function checksPassed(facts: Facts): Finding {
  const scripts = CHECK_SCRIPTS.filter((name) => name === "test" || facts.manifest.scripts?.[name])
  const findings = scripts.map((name) => commandPassed(facts, scriptCommands(name)))
  return finding(
    findings.every(({ met }) => met),
    ...new Set(findings.flatMap(({ evidence }) => evidence)),
  )
}

function commandPassed({ run, checks }: Facts, commands: string[]): Finding {
  const results = checks.filter(({ command }) => runsOneOf(command, commands))
  if (results.length === 0)
    return finding(
      false,
      `\`${commands[0]}\` was not run on ${short(run.head)}. Put it in the plan as a Check or CI line.`,
    )
  return finding(results.every(passed), ...results.map((each) => `${describeEvidence(each)} (${each.id}).`))
}
