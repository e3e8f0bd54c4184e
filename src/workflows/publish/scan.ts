import { basename, extname } from "node:path"
import { lintSource } from "@secretlint/core"
import { rules } from "@secretlint/secretlint-rule-preset-recommend"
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

type Secret = Pick<Finding, "kind" | "isCertain">

export interface Line {
  number: number
  text: string
}

const MAX_BYTES = 100 * 2 ** 20

/** Without the rule by which a comment in the text switches the others off. */
const LINT = {
  rules: rules.filter(({ meta }) => !meta.id.endsWith("filter-comments")).map((rule) => ({ id: rule.meta.id, rule })),
}
/** Their examples are in the docs and tests of many projects. */
const DOUBTFUL = /basicauth|connection-string/

/** Looks at what each commit adds, since a secret that a later commit removes is pushed all the same. */
export async function scanCommits(git: Git, commits: string[], secrets: Secrets): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const commit of commits) {
    const at = shortHash(commit)
    const raw = await git.output(["cat-file", "commit", commit], AS_PUSHED)
    const end = raw.indexOf("\n\n")
    const parents = raw.slice(0, end).match(/(?<=^parent )\w+$/gm) ?? []
    findings.push(...(await scanText(`the message of ${at}`, raw.slice(end + 2), secrets)))
    for (const [path, lines] of await addedBy(git, commit, parents)) {
      const isSecretFile = secrets.files.includes(path) || isDotenv(basename(path))
      if (isSecretFile) findings.push({ place: `${at} ${path}`, path, kind: "a file of secrets", isCertain: true })
      else for (const finding of await scanLines(`${at} ${path}`, lines, secrets, path)) findings.push(finding)
    }
  }
  return findings
}

export function scanText(place: string, text: string, secrets: Secrets): Promise<Finding[]> {
  const lines = text.split("\n").map((line, index) => ({ number: index + 1, text: line }))
  return scanLines(place, lines, secrets)
}

/** secretlint knows many services' keys. luff adds the project's own values, and the shapes that secretlint lets pass. */
async function scanLines(place: string, lines: Line[], secrets: Secrets, path?: string): Promise<Finding[]> {
  // Read as UTF-8, UTF-16 has a NUL between its letters. secretlint would count the others as the end of a line.
  const texts = lines.map(({ text }) => text.replace(/[\0\r\u2028\u2029]/g, ""))
  const content = texts.join("\n")
  const known = { kind: `a value from ${secrets.files.join(" or ") || "luff's own keys"}`, isCertain: true }
  const secretIn = (text: string): Secret | undefined => (redact(text, secrets) === text ? shapeIn(text) : known)
  const found = secretIn(content) ? texts.map(secretIn) : []
  const source = { content, filePath: path ?? place, ext: extname(path ?? ""), contentType: "text" as const }
  for (const { ruleId, loc } of (await lintSource({ source, options: { config: LINT } })).messages) {
    const [index, isCertain] = [loc.start.line - 1, !DOUBTFUL.test(ruleId)]
    if (found[index]?.isCertain || (found[index] && !isCertain)) continue
    found[index] = { kind: `a credential (${ruleId.replace(/.*rule-/, "")})`, isCertain }
  }
  return found.flatMap((secret, index) =>
    secret ? { place: `${place}:${lines[index]?.number}`, path, ...secret } : [],
  )
}

/** What none of its parents has. Git's combined diff would pass over a binary file, whatever it is told. */
async function addedBy(git: Git, commit: string, parents: string[]): Promise<Map<string, Line[]>> {
  const [first, ...others] = parents
  const added = await addedSince(git, commit, first)
  for (const parent of others) {
    const since = await addedSince(git, commit, parent)
    for (const [path, lines] of added) {
      const numbers = new Set(since.get(path)?.map(({ number }) => number))
      if (!since.has(path)) added.delete(path)
      else
        added.set(
          path,
          lines.filter(({ number }) => numbers.has(number)),
        )
    }
  }
  return added
}

/** No attribute hides a file from this. */
async function addedSince(git: Git, commit: string, parent: string | undefined): Promise<Map<string, Line[]>> {
  const diff = ["diff-tree", "-r", "--no-commit-id", "--no-renames", "--diff-filter=d", parent ?? "--root", commit]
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
  /** The number of the hunk's next line. Undefined in a file's header. */
  let next: number | undefined
  for (const line of patch.split("\n")) {
    const first = /^@@ \S+ \+(\d+)/.exec(line)?.[1]
    if (line.startsWith("diff --")) next = undefined
    else if (first) next = Number(first)
    else if (next !== undefined) {
      if (line.startsWith("+")) lines.push({ number: next, text: line.slice(1) })
      if (/^[+ ]/.test(line)) next++
    } else if (/^\+\+\+ "?b\//.test(line)) {
      lines = []
      files.set(line.replace(/^\+\+\+ "?b\/|"?\t?$/g, ""), lines)
    }
  }
  return files
}
