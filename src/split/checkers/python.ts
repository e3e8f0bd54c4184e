import { randomUUID } from "node:crypto"
import { rmSync, writeFileSync } from "node:fs"
import { join, posix } from "node:path"
import * as z from "zod"
import { distPath } from "../../system/paths.ts"
import { python } from "../languages/python.ts"
import { statementsOf } from "../languages/statements.ts"
import { type Claim, probeOf } from "./python-probe.ts"
import { brief, type CheckPlace, type Fault, type Module, runChecker } from "./run.ts"

const diagnostic = z.object({
  file: z.string(),
  severity: z.string(),
  message: z.string(),
  rule: z.string().optional(),
  range: z.object({ start: z.object({ line: z.number() }) }).optional(),
})
const reportOn = (files: number) =>
  z.object({ generalDiagnostics: z.array(diagnostic), summary: z.object({ filesAnalyzed: z.number().min(files) }) })

type Finding = z.infer<typeof diagnostic> & { line: number }

const MISMATCH =
  /^report(AssertTypeFailure|AssignmentType|AttributeAccessIssue|FunctionMemberAccess|GeneralTypeIssues|InvalidTypeForm|UndefinedVariable)$/
const LOOSE = /\b(Any|Unknown|NoReturn|Never)\b|\(\.\.\.\)/

/** Python 3.15 allows these, and Pyright does not know it yet. */
const OUTDATED = /^(Unpack operation|Dictionary expansion) not allowed in comprehension/

const isSyntaxError = ({ severity, rule }: Finding): boolean => severity === "error" && !rule

/**
 * Has Pyright check a copy of each module, with its claims appended. The copy lies beside the module, so that imports
 * resolve alike, and has lost the comments that would silence the checker.
 */
export async function pythonFaults(modules: Module[], place: CheckPlace): Promise<Fault[]> {
  const id = randomUUID().replaceAll("-", "")
  const copies = modules.map((module, index) => {
    const { head, claims } = probeOf(module)
    const source = module.source.replace(/(#\s*)pyright(?=\s*:)/g, "$1").replace(/\bno_type_check\b/g, "final")
    const blocks = [source, head, ...claims.map(({ code }) => code)]
    return { module, claims, blocks, path: posix.join(posix.dirname(module.file), `_luff_${id}_${index}.py`) }
  })
  const config = {
    include: copies.map(({ path }) => path),
    exclude: [],
    extraPaths: [
      ...new Set(modules.flatMap(({ binding, needs }) => [binding, ...needs].map(({ root }) => root || "."))),
    ],
    // Only strict mode prints a missing annotation as Unknown. Its other complaints are not read.
    typeCheckingMode: "strict",
    enableTypeIgnoreComments: false,
    pythonVersion: "3.15",
  }
  const configFile = `.luff-${id}.json`
  const written = [
    [configFile, JSON.stringify(config)],
    ...copies.map(({ path, blocks }) => [path, `${blocks.join("\n")}\n`]),
  ] as const
  try {
    for (const [path = "", text = ""] of written) writeFileSync(join(place.directory, path), text, { flag: "wx" })
    // With no interpreter to ask, Pyright runs nothing of the project's, and reads none of its packages.
    const args = [distPath("checkers/pyright/index.js"), "--outputjson", "--pythonpath", "/dev/null", "-p", configFile]
    const { generalDiagnostics } = await runChecker("Pyright", args, reportOn(copies.length), place)
    return copies.flatMap(({ module, claims, blocks, path }) => {
      const findings = generalDiagnostics
        .filter(({ file, message }) => file.endsWith(posix.basename(path)) && !OUTDATED.test(message))
        .map((one) => ({ ...one, line: (one.range?.start.line ?? 0) + 1 }))
      let end = 0
      const [own = [], , ...claimed] = blocks.map((block) => {
        const start = end
        end += block.split("\n").length
        return findings.filter(({ line }) => line > start && line <= end)
      })
      const faults = claims.flatMap((claim, index) => {
        const text = judge(claim, claimed[index] ?? [])
        return text ? [{ file: module.file, text: `\`${claim.symbol}\` must be \`${claim.shown}\`. ${text}` }] : []
      })
      // After a syntax error, the claims are not read as they were written.
      return [...bodyFaults(module, claims, own), ...(own.some(isSyntaxError) ? [] : faults)]
    })
  } finally {
    for (const [path = ""] of written) rmSync(join(place.directory, path), { force: true })
  }
}

function judge({ code }: Claim, findings: Finding[]): string | undefined {
  const errors = findings.filter(({ severity, rule }) => severity === "error" && (!rule || MISMATCH.test(rule)))
  if (errors.some(({ rule }) => rule === "reportUndefinedVariable")) return "It, or a type in it, is not defined."
  const revealed = findings.flatMap(({ message }) => /^Type of ".*?" is "(.*)"$/s.exec(message)?.[1] ?? [])
  if (errors[0])
    return brief(
      errors[0].message
        .replace(/^.*declared type "_Contract"\n/, "")
        .replaceAll("_luff_", "")
        .replace('"assert_type" mismatch: e', "E"),
    )
  // Pyright is silent about code that it takes to be unreachable.
  if (revealed.length === 0 && code.includes("_luff.reveal_type")) return "The module fails or exits before its end."
  const loose = revealed.find((type) =>
    LOOSE.test(type.replace(/'[^']*'|"[^"]*"/g, "").replace("CoroutineType[Any, Any,", "")),
  )
  return loose && `It is \`${loose}\`. Annotate every parameter and the result, with no \`Any\`.`
}

/** Syntax errors, and the type errors that break a contract: in what a bound function returns, or passes to an import. */
function bodyFaults({ file, source, needs }: Module, claims: Claim[], findings: Finding[]): Fault[] {
  const statements = statementsOf(source, "python")
  const lines = source.split("\n")
  const imported = needs.flatMap((need) => (need.language === "python" ? python.symbols(need, needs) : []))
  const concerns = ({ rule, line, message }: Finding): boolean => {
    if (!rule) return true
    if (rule === "reportReturnType") {
      const [, name] =
        /^(?:async def|def|class) (\w+)/.exec(statements.findLast((one) => one.line <= line)?.text ?? "") ?? []
      return claims.some(({ symbol }) => symbol === name)
    }
    if (rule !== "reportArgumentType" && rule !== "reportCallIssue") return false
    const callee = /in function "(?!__)(\w+)"/.exec(message)?.[1]
    const called = callee ? [callee] : (lines[line - 1]?.match(/\w+(?=\()/g) ?? [])
    return called.some((name) => imported.includes(name))
  }
  return findings
    .filter((finding) => finding.severity === "error" && concerns(finding))
    .map(({ line, message }) => ({ file, line, text: brief(message) }))
}
