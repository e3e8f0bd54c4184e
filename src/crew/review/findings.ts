import { readFileSync, statSync } from "node:fs"
import { relative, resolve } from "node:path"
import * as z from "zod"
import { isWithin, locate } from "../../guard/sandbox/mounts.ts"
import { headline, plural } from "../../system/text.ts"

const MAX_FILE_BYTES = 8 * 1024 * 1024
/** A word such as "ok" is in any output. */
const MIN_OUTPUT_CHARS = 6
const PLACE = /(?<![\w/.:@-])(\/?(?:[\w.@-]+\/)*[\w.-]+\.[a-z]\w{0,7})(?::|,? line )(\d+)/gi
const HOST = /^[^/]+\.(com|org|net|io|dev|local|lan|internal|test|example)$/i
const SHOWS =
  /^\s*(cat|head|tail|sed|awk|nl|[ef]?grep|rg|ls|find|tree|wc|sort|uniq|cut|tr|diff|jq|git|cd|pwd|echo|printf|true)(\s|$)/

export const findingInput = z.object({
  problem: z.string().trim().min(1),
  path: z.string().optional(),
  line: z.coerce.number().optional(),
  quote: z.string().optional().describe("That line's code"),
  output: z.string().optional().describe("A line printed by a command you ran, which shows the problem"),
})

export type Claim = z.output<typeof findingInput>

/** A model's tools give paths from `directory`, and a diff gives them from `root`. */
export interface Project {
  root: string
  directory: string
}

/** A shell command of this review, as luff saw it run. */
export interface Ran {
  command: string
  output: string
}

export interface Finding {
  problem: string
  path?: string
  line?: number
  /** Read from the file by luff. */
  code?: string
  /** Only a verified finding has it. */
  evidence?: Ran
  /** Why the output that was offered verifies nothing. */
  doubt?: string
}

/** Returns why a claim is wrong, or else the finding. Its place is then real, and its evidence was seen. */
export function checkClaim(project: Project, claim: Claim, ran: Ran[], needsPlace: boolean): Finding | string {
  const { problem } = claim
  const [, path = "", written] = /^(.*?)(?::(\d+)(?:[-:]\d+)?)?$/s.exec(claim.path?.trim() ?? "") ?? []
  if (!path)
    return needsPlace ? `"${headline(problem, 50)}" needs a path and a line.` : { problem, ...proofOf(claim, ran) }
  const file = fileIn(project, path)
  if (!file) return `${path} is no text file of this project.`
  const { lines } = file
  const given = claim.line ?? Number(written)
  const line = claim.quote?.trim() ? nearest(lines, claim.quote, given || 1) : given
  if (line === undefined) return `${path} has no line with "${headline(claim.quote ?? "", 60)}". Copy the line exactly.`
  if (!Number.isInteger(line) || line < 1 || line > lines.length)
    return `${path} has ${plural(lines.length, "line")}. Give the right one.`
  return { problem, path: file.path, line, code: lines[line - 1]?.trim(), ...proofOf(claim, ran, lines) }
}

/** Takes out of a model's prose each `file:line` that does not exist. */
export function withoutFalsePlaces(project: Project, prose: string): string {
  return prose.replace(PLACE, (place, path: string, line: string) => {
    const count = fileIn(project, path)?.lines.length
    const isReal = count === undefined ? HOST.test(path) : Number(line) >= 1 && Number(line) <= count
    return isReal ? place : "[a line that does not exist]"
  })
}

function fileIn(project: Project, path: string): { path: string; lines: string[] } | undefined {
  const top = locate(project.root) ?? project.root
  const real = locate(resolve(project.directory, path)) ?? locate(resolve(top, path))
  const stats = real && isWithin(real, top) ? statSync(real) : undefined
  if (!real || !stats?.isFile() || stats.size > MAX_FILE_BYTES) return undefined
  const text = new TextDecoder().decode(readFileSync(real))
  if (text.includes("\0")) return undefined
  return { path: relative(top, real), lines: text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [] }
}

/** Models copy code well and count lines badly, so the quote decides. */
function nearest(lines: string[], quote: string, line: number): number | undefined {
  const first = quote.trim().split("\n", 1)[0] ?? ""
  const readings = [first, first.replace(/^\d+[:|\t ]\s*[+-]?|^`|`$/g, "")].map(squeezed).filter(Boolean)
  const found = lines.flatMap((text, index) =>
    readings.some((each) => squeezed(text).includes(each)) ? index + 1 : [],
  )
  return found.sort((a, b) => Math.abs(a - line) - Math.abs(b - line))[0]
}

function proofOf({ output = "" }: Claim, ran: Ran[], lines: string[] = []): Pick<Finding, "evidence" | "doubt"> {
  const words = squeezed(output)
  if (!words) return {}
  if (words.length < MIN_OUTPUT_CHARS) return { doubt: "the output that it quotes is too short to tell" }
  const printers = ran.filter((each) => squeezed(each.output).includes(words))
  if (printers.length === 0) return { doubt: "no command printed the output that it quotes" }
  const isSource = (text: string): boolean => text.length >= MIN_OUTPUT_CHARS && words.includes(text)
  if (squeezed(lines.join(" ")).includes(words) || lines.map(squeezed).some(isSource))
    return { doubt: "the output that it quotes is only the file's own text" }
  // An echo shows nothing, also by way of a file that an earlier command wrote.
  const printer = printers.findLast((each) =>
    ran.slice(0, ran.indexOf(each) + 1).every(({ command }) => !squeezed(command).includes(words)),
  )
  if (!printer) return { doubt: "the output that it quotes was written by the model itself" }
  if (onlyShows(printer.command)) return { doubt: "its command only shows files, and tries nothing" }
  return { evidence: { command: printer.command, output: output.trim() } }
}

function onlyShows(command: string): boolean {
  const parts = command.replace(/"(?:\\.|[^"\\])*"|'[^']*'|\\.|\d?>&\d/gs, "").split(/[;&|\n]/)
  return parts.every((part) => !part.trim() || SHOWS.test(part))
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, " ").trim()
}
