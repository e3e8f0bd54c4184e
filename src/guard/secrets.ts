import { lstatSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { parseEnv } from "node:util"
import type { Git } from "../git/git.ts"
import type { Repository } from "../git/repository.ts"
import { namesIn } from "../system/files.ts"
import { regexOf } from "../system/text.ts"
import { ob1Keys } from "./ob1-key.ts"
import { looksSecret } from "./sandbox/environment.ts"

export const WITHHELD = "[secret withheld by luff]"

export interface Secrets {
  /** From the project's root. */
  files: string[]
  /** Longest first, in each spelling that they may appear in. */
  values: string[]
}

export const NO_SECRETS: Secrets = { files: [], values: [] }

/** What people put in a development `.env`. Hiding these would garble prompts and code, and protect nothing. */
const STOCK_VALUE =
  /^(true|false|null|none|password|pass|secret|token|postgres|mysql|redis|test|testing|admin|root|user|guest|local|development|example|changeme|1234\d*)$/i

const MAX_FILE_BYTES = 256 * 1024

/** What is secret in any folder, a repository or not. */
export function ownSecrets(): Secrets {
  return { files: [], values: ob1Keys() }
}

export function isDotenv(name: string): boolean {
  return /^\.env(\.|$)/.test(name) && !/example|sample|template|dist|defaults/.test(name)
}

/** The declared files, the `.env` files at the root, and luff's own. A value that the commit `known` holds is none. */
export async function readSecrets({ root, git }: Repository, declared: string[], known = "HEAD"): Promise<Secrets> {
  const usual = namesIn(root).filter(isDotenv)
  const files = [...new Set([...usual, ...declared])].filter((file) =>
    statSync(join(root, file), { throwIfNoEntry: false })?.isFile(),
  )
  const readable = files.filter((file) => statSync(join(root, file)).size <= MAX_FILE_BYTES)
  const found = readable.flatMap((file) => valuesIn(new TextDecoder().decode(readFileSync(join(root, file)))))
  if (found.length === 0) return { ...ownSecrets(), files }
  const committed = await committedAmong(git, found, files, known)
  const spellings = found
    .filter((value) => !committed.has(value))
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)])
  return { files, values: [...new Set([...spellings, ...ob1Keys()])].sort((a, b) => b.length - a.length) }
}

let lastSearch: { key: string; committed: Set<string> } | undefined

/**
 * What is committed elsewhere is no secret, and hiding it would garble the code. The search reads the whole project
 * and the plugin asks before each request, so it is repeated only when the values change.
 */
async function committedAmong(git: Git, values: string[], files: string[], commit: string): Promise<Set<string>> {
  const key = JSON.stringify([git.cwd, values, files, commit])
  if (lastSearch?.key === key) return lastSearch.committed
  const search = ["grep", "-IFoh", "-f", "-", commit, "--", ...files.map((file) => `:(exclude,literal)${file}`)]
  const committed = new Set((await git.attempt(search, { input: values.join("\n") })).stdout.split("\n"))
  lastSearch = { key, committed }
  return committed
}

export function valuesIn(text: string): string[] {
  const hasPairs = /^\s*(export\s+)?[A-Za-z_]\w*\s*=\s*[^=\s]/m.test(text)
  const pairs = hasPairs ? Object.entries(parseEnv(text)) : text.split("\n").map(pairIn)
  return pairs.flatMap(([name, value = ""]) => {
    const password = /:\/\/[^/@\s]*:([^/@\s]+)@/.exec(value)?.[1] ?? ""
    const parts = [...value.split("\n"), password]
      .map((part) => part.trim())
      .filter((part) => !part.startsWith("-----"))
    if (looksSecret(name, value)) return parts.filter((part) => part.length >= 4 && !STOCK_VALUE.test(part))
    // Such words as "development" or "localhost:3000" belong in code.
    return parts.filter(
      (part) => part.length >= 8 && !/^([a-z]+|[\d.]+|(\w+:\/\/)?(localhost|127\.0\.0\.1)\S*)$/.test(part),
    )
  })
}

/** A line of JSON, YAML or a bare key file. */
function pairIn(line: string): [name: string, value: string] {
  const [, name = "", value = line] = /^\s*["']?([\w.-]+)["']?\s*:\s+(.*)$/.exec(line) ?? []
  return [name, value.trim().replace(/^["']|["']?,?$/g, "")]
}

export function redact(text: string, { values }: Secrets): string {
  if (values.length === 0) return text
  return text.replace(new RegExp(values.map(regexOf).join("|"), "g"), WITHHELD)
}

/** Redacts every string in a JSON value. */
export function redactDeep<T>(value: T, secrets: Secrets): T {
  if (secrets.values.length === 0) return value
  return JSON.parse(JSON.stringify(value), (_, each) => (typeof each === "string" ? redact(each, secrets) : each))
}

/** Takes secret values out of files before Git sees them. Returns the files that held one. */
export function scrubFiles(files: string[], secrets: Secrets): string[] {
  // Latin-1 maps each byte to one character, so every other byte of a file stays as it is.
  const asBytes = { ...secrets, values: secrets.values.map((value) => Buffer.from(value).toString("latin1")) }
  return files.filter((file) => {
    if (secrets.values.length === 0 || !lstatSync(file, { throwIfNoEntry: false })?.isFile()) return false
    const content = readFileSync(file, "latin1")
    const clean = redact(content, asBytes)
    if (clean !== content) writeFileSync(file, clean, "latin1")
    return clean !== content
  })
}
