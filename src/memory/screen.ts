import { redact, type Secrets, WITHHELD } from "../guard/secrets.ts"
import { UsageError } from "../system/errors.ts"
import { printable } from "../system/text.ts"

export const MAX_MEMORY_BYTES = 2000

const PASSWORD = "pass(?:word|wort|wd|phrase)|_PASS|_PWD"
const NAMES = `${PASSWORD}|secret|(?<!design )token|(?:api|access|private|secret)[ _-]?key`
const QUOTE = "[\"'`]"
const IN_VALUE = "[^\\s\"'`]"

/** What stands where a secret would, and is none. */
const STAND_INS = [
  /[$<{*%]|--|[yY]our|YOUR|xxx|XXX/,
  // Code, a variable, a path.
  /(?:process\.env|os)\b|[A-Za-z_.]+[([]|[A-Z]+(?:_[A-Z]+)+(?:_V?\d)?\b|(?:[a-z.~]*\/[a-z.-]+)+(?![\w/+=-])/,
  // A size or a technology.
  /\d+-[a-z]|(?:[bB]ase|sha|SHA|[hre]s|[HRE]S|utf|UTF|u?int|O[aA]uth|oauth|[aA]rgon|pbkdf|PBKDF|[eE]d)-?\d+(?:id)?\b|k8s|1Password/,
]

/** A value after one of the names. Their small letters match capitals too. */
function valueAfter(names: string, link: string, value: string): RegExp {
  const anyCase = names.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`)
  const standIn = STAND_INS.map(({ source }) => source).join("|")
  return new RegExp(`(?:${anyCase})${QUOTE}?(?:${link})${QUOTE}?(?!${standIn})${value}`, "g")
}

const ASSIGNED = "[ \\t]{0,9}[:=][ \\t]{0,9}"
/** Unlike the next word of a sentence. */
const MIXED = `(?=${IN_VALUE}{0,99}\\d)(?=${IN_VALUE}{0,99}[A-Za-z])${IN_VALUE}`

/** A net with holes: these shapes, beside the values that luff knows from the project's own files. */
const SECRET_SHAPES: [kind: string, shape: RegExp][] = [
  ["a private key", /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[^-]*|AGE-SECRET-KEY-\w+/g],
  [
    "an API key",
    /\b(?:sk-(?!(?:[a-z]{1,9}-){1,5}[a-z]{1,9}(?![\w-]))[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|npm_[A-Za-z\d]{30,}|pypi-[\w-]{40,}|hf_[A-Za-z\d]{30,}|xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{35,}|sb_secret_[\w-]{20,}|SG\.[\w-]{20,}\.[\w-]{20,})/g,
  ],
  [
    "a web token",
    /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|\bBearer (?=[\w.~+/-]{0,99}\d)[\w.~+/=-]{20,}|\bBasic (?=\S{0,99}\d)[A-Za-z\d+/=]{20,}/g,
  ],
  [
    "a password in an address",
    /(?<=:\/\/[^\s/:@]{0,99}:)(?![$<{*]|(?:pass(?:word)?|PASS(?:WORD)?)@)[^\s/@]{3,200}(?=@)/g,
  ],
  ["a webhook's address", /hooks\.slack\.com\/services\/\S{20,}|discord(?:app)?\.com\/api\/webhooks\/\S{20,}/g],
  ["a password or token", valueAfter(NAMES, `${ASSIGNED}|(?: (?:for|of|on)(?: \\S{1,30}){1,3})? is `, `${MIXED}{6,}`)],
  ["a password or token", valueAfter(NAMES, ASSIGNED, `${IN_VALUE}{20,}`)],
  ["a password or token", valueAfter("secret|token", "=", `${IN_VALUE}{12,}`)],
  ["a password", valueAfter(PASSWORD, `=|${ASSIGNED}(?=${QUOTE}|\\S{12})`, `${IN_VALUE}{8,}`)],
  ["a password", valueAfter(PASSWORD, " ", `${MIXED}{8,}`)],
  ["a key", valueAfter("_KEY", ASSIGNED, `${MIXED}{20,}`)],
]

/** What kind of secret a text seems to hold. */
export function secretIn(text: string, secrets: Secrets): string | undefined {
  if (redact(text, secrets).includes(WITHHELD)) return `a value from ${secrets.files.join(" or ") || "luff's own keys"}`
  return shapeIn(text)?.kind
}

/** Passwords and names with a value beside them are common in code and its tests. The other shapes are not. */
export function shapeIn(text: string): { kind: string; isCertain: boolean } | undefined {
  const kinds = SECRET_SHAPES.filter(([, shape]) => text.search(shape) >= 0).map(([kind]) => kind)
  return kinds[0] ? { kind: kinds[0], isCertain: kinds.some((kind) => !/^a (password|key)/.test(kind)) } : undefined
}

/** For text that is only passing through, such as a query. */
export function withoutSecrets(text: string, secrets: Secrets): string {
  const mark = "\ue000"
  const known = redact(text, secrets).replaceAll(WITHHELD, mark)
  return SECRET_SHAPES.reduce((rest, [, shape]) => rest.replace(shape, mark), known).replaceAll(mark, WITHHELD)
}

/** A text as it is to be kept. Throws if it is not to be kept at all. The message never repeats it. */
export function screen(given: string, secrets: Secrets): string {
  const text = given.trim()
  if (Buffer.byteLength(text) > MAX_MEMORY_BYTES)
    throw new UsageError(
      `That has ${Buffer.byteLength(text)} bytes, and a memory has at most ${MAX_MEMORY_BYTES}. Save one fact at a time.`,
    )
  const clean = printable(text)
  if (!/[\p{L}\p{N}]/u.test(clean)) throw new UsageError('Say what to remember: luff memory add "Slugs are lower case"')
  const secret = secretIn(clean, secrets)
  if (secret)
    throw new UsageError(`That seems to hold ${secret}, so it was not saved. Say where the secret is kept instead.`)
  return clean
}
