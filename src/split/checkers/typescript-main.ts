// A program of its own, run in the sandbox: reads a request, and prints how the modules depart from it.
import { readFileSync } from "node:fs"
import { dirname, resolve } from "node:path"
import ts from "typescript-api"
import type { Fault } from "./run.ts"
import { judgeClaims } from "./typescript-claims.ts"
import { bodyFaults } from "./typescript-code.ts"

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

function check({ subjects }: Request): Fault[] {
  const program = compile(subjects)
  const probe = program.getSourceFile(PROBE)
  const statements = probe?.statements.filter(ts.isFunctionDeclaration) ?? []
  const broken = [...program.getGlobalDiagnostics(), ...program.getSyntacticDiagnostics(probe)][0]
  if (broken) throw new Error(ts.flattenDiagnosticMessageText(broken.messageText, "\n"))
  const errors = [...program.getSemanticDiagnostics(probe)]
  return subjects.flatMap((subject) => {
    const own = statements.splice(0, subject.claims.length)
    const faults = judgeClaims(subject, own, errors, program)
    return [...bodyFaults(subject, program), ...faults]
  })
}

console.log(JSON.stringify({ faults: check(JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"))) }, undefined, 1))
