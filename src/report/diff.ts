import { basename } from "node:path"
import type { Git } from "../git/git.ts"
import { type ChangedFile, changedFiles } from "../git/history.ts"
import { isDotenv, redact, type Secrets } from "../guard/secrets.ts"
import { plural, shortHash } from "../system/text.ts"
import type { Allowance } from "./allowance.ts"
import { type Html, html } from "./html.ts"

const SHOWN_FILES = 50
const FILE_LINES = 500
const OPEN_LINES = 120

/** Git takes a larger file for binary, so it never reaches luff's memory. */
const WITHOUT_HUGE_FILES = ["-c", "core.bigFileThreshold=1m"]

export interface DiffSources {
  git: Git
  secrets: Secrets
  allowance: Allowance
}

/** The changes between two commits, a folding block for each file. */
export async function drawDiff({ git, secrets, allowance }: DiffSources, from: string, to: string): Promise<Html> {
  if ((await git.attempt(["rev-list", "--no-walk", "--quiet", from, to, "--"])).exit !== 0)
    return html`<p class="cut">Git no longer has commit ${shortHash(to)}, so its diff cannot be shown.</p>`
  const files = await changedFiles(git, from, to)
  if (files.length === 0) return html`<p class="muted">No file changed.</p>`
  const shown = files.slice(0, SHOWN_FILES)
  const patch = await git.output([
    ...[...WITHOUT_HUGE_FILES, "--literal-pathspecs", "diff-tree", "-r", "-p", "--no-renames", from, to, "--"],
    ...shown.map(({ path }) => path),
  ])
  const patches = patchesIn(patch)
  const before = { ...allowance.cut }
  const blocks = shown.map((file, index) => {
    const isSecret = secrets.files.includes(file.path) || isDotenv(basename(file.path))
    const text = isSecret ? "" : redact(patches[index] ?? "", secrets)
    return drawFile({ ...file, path: redact(file.path, secrets) }, text, isSecret, allowance)
  })
  const more = files.length - shown.length
  allowance.cut.files += more
  const isCut = allowance.cut.files > before.files || allowance.cut.lines > before.lines
  const command = `git diff ${shortHash(from)}${from.endsWith("^") ? "^" : ""} ${shortHash(to)}`
  return html`${blocks}${isCut && html`<p class="cut">${more > 0 && `${plural(more, "more file")} left out. `}The whole diff: <code>${command}</code></p>`}`
}

/** One text for each file, in Git's order. A file that became a link has two patches under the same heading. */
function patchesIn(patch: string): string[] {
  const headingOf = (text = ""): string => text.slice(0, text.indexOf("\n"))
  const patches: string[] = []
  // Not with ^, which also matches after a carriage return inside a file's line.
  for (const part of patch.split(/(?<=\n)(?=diff --git )/))
    patches.push(headingOf(patches.at(-1)) === headingOf(part) ? (patches.pop() ?? "") + part : part)
  return patches
}

function drawFile({ path, added, removed }: ChangedFile, patch: string, isSecret: boolean, allowance: Allowance): Html {
  const all = patch.replace(/\r?\n$/, "").split(/\r?\n/)
  const start = all.findIndex((line) => line.startsWith("@@"))
  const [head, body] = start < 0 ? [all, []] : [all.slice(0, start), all.slice(start)]
  const lines = allowance.take(body, FILE_LINES)
  const isHuge = added !== undefined && head.some((line) => line.startsWith("Binary files "))
  if (isHuge) allowance.cut.files++
  const facts = head.flatMap((line) => /^(new file|deleted) |^(new mode \d+)/.exec(line)?.slice(1).join("") ?? [])
  const remark = isSecret
    ? "This file holds secrets, and is not shown."
    : isHuge
      ? "This file has over 1 MB, and is left out."
      : lines.length < body.length && `${plural(body.length - lines.length, "more line")} left out.`
  const counts =
    added === undefined ? "binary" : html`<span class="good">+${added}</span> <span class="bad">−${removed}</span>`
  return html`<details class="file"${body.length <= OPEN_LINES && html` open`}>
<summary><code>${path}</code> <span class="muted">${facts.join(", ")}</span><span class="end">${counts}</span></summary>
${lines.length > 0 && html`<div class="lines">${drawLines(lines)}</div>`}${remark && html`<p class="cut">${remark}</p>`}</details>`
}

/** Each line has its number in the new file. That is an attribute, so a copy of the code does not take it along. */
function drawLines(lines: string[]): Html[] {
  let number = 0
  return lines.map((line) => {
    const kind = { "+": "add", "-": "del", " ": "same" }[line[0] ?? ""] ?? "hunk"
    if (kind === "hunk") number = Number(/^@@ \S+ \+(\d+)/.exec(line)?.[1] ?? number)
    return html`<div class="${kind}" data-n="${(kind === "add" || kind === "same") && number++}">${line}</div>`
  })
}
