import { changedFiles, patchBetween } from "../../git/history.ts"
import { openRepository, type Repository } from "../../git/repository.ts"
import { describeEvidence, type Evidence, passed } from "../../proof/evidence.ts"
import { describeVerdict } from "../../proof/verdict.ts"
import { nameOfTask } from "../../run/events.ts"
import { renderProgress } from "../../run/progress.ts"
import { reportOn } from "../../run/report.ts"
import type { RunState } from "../../run/state.ts"
import { findRun, listRuns, readRun } from "../../run/store.ts"
import { LuffError } from "../../system/errors.ts"
import { runInTerminal } from "../../system/process.ts"
import { duration, headline, indent, shortHash, visible } from "../../system/text.ts"
import type { Flags, Status } from "../flags.ts"
import { print, warn } from "../output.ts"
import { printReport } from "../report.ts"

const SHOWN_LINES = { passed: 8, failed: 40 }

async function open(name: string | undefined): Promise<[RunState, Repository]> {
  const repository = await openRepository(process.cwd())
  return [readRun(repository, findRun(repository, name)), repository]
}

export async function status(flags: Flags & { all?: boolean }, name?: string): Status {
  const [state, repository] = await open(name)
  if (flags.all) {
    const runs = listRuns(repository).map((id) => readRun(repository, id))
    const rows = runs.map(({ run, state, branch, request }) => ({ run, state, branch, request }))
    print(flags, rows, () =>
      rows.map((row) => `${row.state.padEnd(13)}${row.run}  ${headline(row.request, 50)}`).join("\n"),
    )
    return 0
  }
  await printReport(flags, state, repository.git)
  return 0
}

export async function plan(flags: Flags, name?: string): Status {
  const [state] = await open(name)
  const text = renderProgress(state)
  if (!text) throw new LuffError(`Run ${state.run} has no plan yet. See: luff status`)
  print(flags, { run: state.run, text, schedule: state.schedule }, () => text.trimEnd())
  return 0
}

export async function diff(flags: Flags, name?: string): Status {
  const [state, { git, root }] = await open(name)
  const { run, base, head } = state
  for (const { id, work } of (await reportOn(state, git)).tasks)
    if (work) warn(`Task ${id} did not land. Its unfinished work: git show ${shortHash(work)}`)
  if (head === base) warn(`Nothing has landed in run ${run}.`)
  const patch = flags.json || process.stdout.isTTY ? await patchBetween(git, base, head) : ""
  // A pipe needs a patch that applies, so the user's colours, prefixes and diff programs are for a terminal only.
  const command = process.stdout.isTTY ? ["diff"] : ["diff-tree", "-p", "-M", "--binary"]
  // Git sends a file's bytes on as they are.
  if (!flags.json && visible(patch) === patch) return runInTerminal("git", ["-C", root, ...command, base, head, "--"])
  print(flags, { run, base, head, changes: await changedFiles(git, base, head), patch }, () => visible(patch))
  if (!flags.json) warn("This diff has control characters, which can hide or reorder code. They are shown as <U+...>.")
  return 0
}

export async function evidence(flags: Flags, name?: string): Status {
  const [state] = await open(name)
  const results = [...state.evidence.values()]
  const verdicts = state.verdicts.map(({ task, commit, verdict }) => ({ task, commit, ...verdict }))
  print(flags, { run: state.run, state: state.state, evidence: results, verdicts }, () => {
    const audits = verdicts.map(({ task, commit, ...verdict }) => {
      const heading = `Audit of ${nameOfTask(task).toLowerCase()} at ${shortHash(commit)}: ${describeVerdict(verdict)}`
      return [heading, ...verdict.findings.map((finding) => indent(`- ${finding}`))].join("\n")
    })
    const entries = [...results.map((each) => evidenceEntry(each, state)), ...audits]
    return [`Run ${state.run}: ${state.state}`, ...(entries.length > 0 ? entries : ["Nothing has been run yet."])].join(
      "\n\n",
    )
  })
  return 0
}

function evidenceEntry(evidence: Evidence, { base }: RunState): string {
  const where = evidence.variant ?? `at ${shortHash(evidence.commit)}${evidence.commit === base ? ", the base" : ""}`
  const lines = evidence.output.split("\n").slice(-SHOWN_LINES[passed(evidence) ? "passed" : "failed"])
  return `${describeEvidence(evidence)} ${where}, in ${duration(evidence.ms)}\n${indent(lines.join("\n"), "  | ")}\n  All output: ${evidence.log}`
}
