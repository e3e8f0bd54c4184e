// A program of its own, run in the sandbox: reads a request, and prints how the modules depart from it.
import { readFileSync } from "node:fs"
import { dirname, resolve } from "node:path"
import ts from "typescript"
import type { Fault } from "./run.ts"
import { bodyFaults, isLoose } from "./typescript-code.ts"

/** That one type, written in TypeScript, fits another. */
export interface Claim {
  symbol: string
  kind: "type" | "function" | "class"
  actual: string
  expected: string
  /** `expected`, as the builder knows it. */
  shown: string
}

export interface Subject {
  file: string
  imports: string[]
  claims: Claim[]
}

export interface Request {
  subjects: Subject[]
}

const PROBE = resolve("luff-probe.mts")

/** Of the project's settings only its aliases count, so that none can loosen the check. */
function optionsFor(files: string[]): ts.CompilerOptions {
  const folder = dirname(resolve(files[0] ?? "."))
  const path = ["tsconfig.json", "jsconfig.json"]
    .map((name) => ts.findConfigFile(folder, ts.sys.fileExists, name))
    .find(Boolean)
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic: () => {} }
  const project = (path && ts.getParsedCommandLineOfConfigFile(path, {}, host)?.options) || {}
  return {
    baseUrl: project.baseUrl,
    pathsBasePath: project.pathsBasePath ?? process.cwd(),
    paths: { ...project.paths, ...Object.fromEntries(files.map((file) => [`luff:${file}`, [resolve(file)]])) },
    strict: true,
    allowJs: true,
    checkJs: true,
    noEmit: true,
    allowImportingTsExtensions: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    jsx: ts.JsxEmit.Preserve,
    lib: ["lib.esnext.d.ts"],
    types: [],
  }
}

function compile(subjects: Subject[]): ts.Program {
  const files = subjects.flatMap(({ file, imports }) => [file, ...imports])
  const options = optionsFor(files)
  const host = ts.createCompilerHost(options, true)
  const checked = new Set(subjects.map(({ file }) => resolve(file)))
  // One statement for each claim. The assignment is there for the compiler's own explanation.
  const probe = subjects
    .flatMap(({ claims }) => claims)
    .map(
      ({ actual, expected }, index) =>
        `function claim${index}(actual: ${actual}, expected: ${expected}) { expected = actual }`,
    )
  host.readFile = (path) => {
    if (resolve(path) === PROBE) return probe.join("\n")
    const text = ts.sys.readFile(path)
    return checked.has(resolve(path)) ? text?.replace(/@ts-(?=nocheck|ignore|expect-error)/gi, "ts--") : text
  }
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors
  return ts.createProgram([PROBE, ...checked], options, host)
}

/** What is wrong with the claim that `statement` makes, if anything. */
function judge(
  claim: Claim,
  statement: ts.FunctionDeclaration,
  errors: ts.Diagnostic[],
  checker: ts.TypeChecker,
): string | undefined {
  const [actual, expected] = statement.parameters.map((parameter) => checker.getTypeAtLocation(parameter))
  const within = (node: ts.Node | undefined): ts.Diagnostic | undefined =>
    errors.find(({ start = -1 }) => node && start >= node.pos && start < node.end)
  if (!actual || !expected || within(statement.parameters[0]))
    return claim.symbol.includes(".") ? "It is missing." : "It is not exported."
  const mismatch = within(statement.body)
  if (mismatch) return ts.flattenDiagnosticMessageText(mismatch.messageText, "\n").replace(/import\("[^"]*"\)\./g, "")
  const written = `It is \`${checker.typeToString(actual)}\`.`
  if (claim.kind === "class") return actual.getConstructSignatures().length > 0 ? undefined : written
  if (claim.kind === "type") {
    if (isLoose(actual, checker)) return `${written} \`any\` cannot be checked.`
    // An optional field that is missing would be assignable both ways.
    const lost = expected
      .getProperties()
      .find(({ name }) => !checker.getPropertyOfType(checker.getApparentType(actual), name))
    return checker.isTypeAssignableTo(expected, actual) &&
      !(lost && expected.flags & ts.TypeFlags.Object && !checker.isArrayLikeType(expected))
      ? undefined
      : written
  }
  const signaturesOf = (type: ts.Type): readonly ts.Signature[] => [
    ...type.getCallSignatures(),
    ...type.getConstructSignatures(),
  ]
  const [wanted] = signaturesOf(expected)
  const signatures = signaturesOf(actual)
  const count = wanted?.parameters.length ?? 0
  const types = signatures.flatMap((signature) => [
    ...signature.parameters.slice(0, count).map((parameter) => checker.getTypeOfSymbol(parameter)),
    signature.getReturnType(),
  ])
  if (signatures.length === 0 || types.some((type) => isLoose(type, checker)))
    return `${written} Write out every parameter's type and the result's, with no \`any\`.`
  const isAmbient = ({ declaration }: ts.Signature): boolean =>
    Boolean(declaration && ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Ambient)
  if (signatures.some(isAmbient)) return "It is declared, but not written."
  // The compiler lets a function ignore parameters, and return a promise where nothing is expected.
  const isAsync = (signature?: ts.Signature): boolean => Boolean(signature?.getReturnType().getProperty("then"))
  return signatures.some((one) => one.parameters.length >= count && isAsync(one) === isAsync(wanted))
    ? undefined
    : written
}

function check({ subjects }: Request): Fault[] {
  const program = compile(subjects)
  const probe = program.getSourceFile(PROBE)
  const statements = probe?.statements.filter(ts.isFunctionDeclaration) ?? []
  const broken = [...program.getGlobalDiagnostics(), ...program.getSyntacticDiagnostics(probe)][0]
  if (broken) throw new Error(ts.flattenDiagnosticMessageText(broken.messageText, "\n"))
  const errors = [...program.getSemanticDiagnostics(probe)]
  return subjects.flatMap((subject) => {
    const { file, claims } = subject
    const faults = claims.flatMap((claim) => {
      const statement = statements.shift()
      if (!statement) throw new Error(`The claim on ${claim.symbol} was lost.`)
      const text = judge(claim, statement, errors, program.getTypeChecker())
      return text ? [{ file, text: `\`${claim.symbol}\` must be \`${claim.shown}\`. ${text}` }] : []
    })
    return [...bodyFaults(subject, program), ...faults]
  })
}

console.log(JSON.stringify({ faults: check(JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"))) }, undefined, 1))
