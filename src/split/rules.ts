import { posix } from "node:path"
import type { CommittedFiles } from "../git/history.ts"
import { isWithin, overlapOf } from "../plan/owns.ts"
import { listSome, regexOf } from "../system/text.ts"
import type { PartInput } from "./input.ts"
import { kebab } from "./wit/syntax.ts"

/** The rules of a split that need no WIT. Each gives its faults as sentences for the splitter. */

// "Todo items come in order" is no placeholder.
const PLACEHOLDER =
  /^((todo|tbd|tba|fixme|xxx)( ?[:(-].*| (fill|write|later|describe|decide)\b.*)?|placeholder|unknown|later|string|text)[.!>\])]*$/is
/** More than "is large". */
const MIN_REASON_CHARS = 15
const NOTHING = /^\W*(none|nothing|n\/a|same)\W*$/i
const REQUIRED = {
  responsibility: "what it is for",
  ensures: "what holds for each result",
  errors: 'what happens on bad input, or "None"',
}

const unquoted = (text: string): string =>
  text
    .trim()
    .replace(/^`([^`]*)`$/, "$1")
    .trim()
const pathOf = (text: string): string => posix.normalize(unquoted(text).replaceAll("\\", "/"))
const nameOf = (text: string): string => kebab(unquoted(text).replace(/^.*\/|[@.].*$/g, ""))
const sameCommand = (a: string, b: string): boolean => a.trim().split(/\s+/).join() === b.trim().split(/\s+/).join()

export function tidy(part: PartInput): PartInput {
  const file = pathOf(part.file)
  return {
    ...part,
    export: nameOf(part.export),
    imports: [...new Set(part.imports.map(nameOf).filter(Boolean))],
    file,
    owns: [...new Set([file, ...part.owns.filter((path) => path.trim()).map(pathOf)])],
    check: unquoted(part.check),
  }
}

export function isFilled(text = ""): boolean {
  const start = text.search(/[\p{L}\p{N}]/u)
  return start >= 0 && !PLACEHOLDER.test(text.slice(start).trim())
}

export function behaviourFaults(part: PartInput): string[] {
  return Object.entries(REQUIRED).flatMap(([key, meaning]) => {
    const text = part[key as keyof typeof REQUIRED]
    const isEmpty = !isFilled(text) || (key !== "errors" && NOTHING.test(text))
    return isEmpty ? [`Part \`${part.export}\`: fill in "${key}" with ${meaning}.`] : []
  })
}

export function ownershipFaults(parts: PartInput[], allowed: string[], files: CommittedFiles): string[] {
  const pathFault = (path: string): string | undefined => {
    if (/^(\/|~|[a-z]:|\.\.(\/|$))|\p{Cc}/iu.test(path)) return "is not a path from the repository's root"
    if (/(^|\/)\.git(\/|$)/i.test(path)) return "is Git's own. Leave it out"
    if (allowed.length > 0 && !isWithin(path, allowed))
      return `is outside what this task owns. Keep to ${listSome(allowed, 12)}`
    return undefined
  }
  return parts.flatMap(({ export: name, file, owns }, index) => {
    const faults = owns.flatMap((path) => {
      const fault = pathFault(path)
      return fault ? [`Part \`${name}\`: ${JSON.stringify(path)} ${fault}.`] : []
    })
    const isFolder = files.paths.some((path) => path.startsWith(`${file}/`))
    if (isFolder || /[*?{]/.test(file) || !/[^/]\.\w+$/.test(file) || /\.(wit|d\.[cm]?ts|pyi)$/.test(file))
      faults.push(`Part \`${name}\`: "file" must be one source file, with its extension, not ${JSON.stringify(file)}.`)
    for (const other of parts.slice(0, index)) {
      // Some file systems ignore case.
      const lower = other.owns.map((path) => path.toLowerCase())
      const shared = owns.find((path) => overlapOf([path.toLowerCase()], lower))
      if (shared)
        faults.push(
          `Parts \`${other.export}\` and \`${name}\` both own ${shared}. Give each its own files, tests too. An index goes to one part, which imports the others.`,
        )
    }
    return faults
  })
}

export const hasCheck = ({ check }: Pick<PartInput, "check">): boolean => isFilled(check) && !NOTHING.test(check)

export function checkFaults(
  parts: PartInput[],
  { checks: parentChecks, passing = [] }: { checks: string[]; passing?: string[] },
  reach: (name: string) => string[],
): string[] {
  return parts.flatMap(({ export: name, check }, index) => {
    if (!hasCheck({ check })) return [`Part \`${name}\`: "check" needs a command that runs its test.`]
    // A suite that passes with none of the parts waits for none of them.
    if (passing.includes(check)) return []
    const twin = parts.slice(0, index).find((other) => sameCommand(other.check, check))
    if (twin) return [`Parts \`${twin.export}\` and \`${name}\` have the same check. Have each run only its own test.`]
    const missing = parts.filter((other) => !reach(name).includes(other.export)).map((other) => other.export)
    if (missing.length === 0 || !parentChecks.some((other) => sameCommand(other, check))) return []
    return [
      `Part \`${name}\`: \`${check}\` checks the whole task, so it would fail without ${missing.join(", ")}. Have it run only its own test.`,
    ]
  })
}

export function balanceFaults(parts: PartInput[], reason = ""): string[] {
  const unsized = parts.filter(({ lines }) => !(lines >= 1))
  if (unsized.length > 0) return unsized.map((part) => `Part \`${part.export}\`: estimate its "lines", 1 or more.`)
  const [largest, next] = parts.toSorted((a, b) => b.lines - a.lines)
  if (!largest || !next || largest.lines <= 2 * next.lines) return []
  const names = [largest.export, largest.file].map((name) => name.split("-").map(regexOf).join("[-_ ]?"))
  const why = reason.replace(new RegExp(`(?<![a-z])(${names.join("|")})(?![a-z])`, "gi"), "")
  if (why !== reason && why.trim().length >= MIN_REASON_CHARS && isFilled(why)) return []
  return [
    `Part \`${largest.export}\` (${largest.lines} lines) is over twice the next (${next.lines}). Divide it, or give a "reason" that names \`${largest.export}\` and says why it must stay whole.`,
  ]
}
