import type { Git } from "../../git/git.ts"
import { isDotenv, redact, type Secrets } from "../../guard/secrets.ts"
import { shapeIn } from "../../memory/screen.ts"
import { LuffError } from "../../system/errors.ts"
import { shortHash } from "../../system/text.ts"
import { AS_PUSHED } from "./shipment.ts"

/** It never holds the secret itself. */
export interface Finding {
  /** As in "a1b2c3d4 src/db.js:12". */
  place: string
  /** The file, if it is in one. */
  path?: string
  kind: string
  /** Otherwise ordinary code often looks the same. */
  isCertain: boolean
}

export interface Line {
  number: number
  text: string
}

const MAX_BYTES = 100 * 2 ** 20

/** Looks at what each commit adds, since a secret that a later commit removes is pushed all the same. */
export async function scanCommits(git: Git, commits: string[], secrets: Secrets): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const commit of commits) {
    const at = shortHash(commit)
    const raw = await git.output(["cat-file", "commit", commit], AS_PUSHED)
    findings.push(...scanText(`the message of ${at}`, raw.slice(raw.indexOf("\n\n") + 2), secrets))
    for (const [path, lines] of await addedBy(git, commit)) {
      const isSecretFile = secrets.files.includes(path) || isDotenv(path.replace(/.*\//s, ""))
      if (isSecretFile) findings.push({ place: `${at} ${path}`, path, kind: "a file of secrets", isCertain: true })
      else findings.push(...scanLines(`${at} ${path}`, lines, secrets).map((finding) => ({ ...finding, path })))
    }
  }
  return findings
}

export function scanText(place: string, text: string, secrets: Secrets): Finding[] {
  const lines = text.split("\n").map((line, index) => ({ number: index + 1, text: line }))
  return scanLines(place, lines, secrets)
}

function scanLines(place: string, lines: Line[], secrets: Secrets): Finding[] {
  const secretIn = (given: string): Pick<Finding, "kind" | "isCertain"> | undefined => {
    // Read as UTF-8, UTF-16 has one of these between its letters.
    const text = given.replaceAll("\0", "")
    const kind = `a value from ${secrets.files.join(" or ") || "luff's own keys"}`
    return redact(text, secrets) === text ? shapeIn(text) : { kind, isCertain: true }
  }
  if (!secretIn(lines.map(({ text }) => text).join("\n"))) return []
  return lines.flatMap(({ number, text }) => {
    const secret = secretIn(text)
    return secret ? [{ place: `${place}:${number}`, ...secret }] : []
  })
}

/** No attribute hides a file from this, and a merge adds what none of its parents has. */
async function addedBy(git: Git, commit: string): Promise<Map<string, Line[]>> {
  const diff = ["diff-tree", "-r", "-c", "--root", "--no-commit-id", "--no-renames", commit]
  const blobs = (await git.list([...diff, "--raw", "-z"], AS_PUSHED)).flatMap(
    (each) => /^:.* (\w+) \w+$/.exec(each)?.[1] ?? [],
  )
  const sizes = await git.run(["cat-file", "--batch-check=%(objectsize)"], { input: blobs.join("\n") })
  if (sizes.split("\n").reduce((sum, size) => sum + (Number(size) || 0), 0) > MAX_BYTES)
    throw new LuffError(
      `Commit ${shortHash(commit)} has more than ${MAX_BYTES / 2 ** 20} MiB of files, which is too much to scan for secrets. Push it yourself first.`,
    )
  return addedLines(await git.output([...diff, "--patch", "--text", "--unified=0"], AS_PUSHED))
}

/** The lines that a patch adds, by file. */
export function addedLines(patch: string): Map<string, Line[]> {
  const files = new Map<string, Line[]>()
  let lines: Line[] = []
  let hunk: { parents: number; next: number } | undefined
  for (const line of patch.split("\n")) {
    const [, signs, first] = /^(@@+) .*?\+(\d+)/.exec(line) ?? []
    if (line.startsWith("diff --")) hunk = undefined
    else if (signs) hunk = { parents: signs.length - 1, next: Number(first) }
    else if (hunk) {
      const marks = line.slice(0, hunk.parents)
      if (/^\++$/.test(marks)) lines.push({ number: hunk.next, text: line.slice(hunk.parents) })
      if (/^[+ ]+$/.test(marks)) hunk.next++
    } else if (/^\+\+\+ "?b\//.test(line)) {
      lines = []
      files.set(line.replace(/^\+\+\+ "?b\/|"?\t?$/g, ""), lines)
    }
  }
  return files
}
