import { distPath } from "../system/paths.ts"
import { pythonFaults } from "./checkers/python.ts"
import type { CheckPlace, Fault, Module } from "./checkers/run.ts"
import { readModule } from "./checkers/run.ts"
import { symbolFaults } from "./checkers/symbols.ts"
import { typescriptFaults } from "./checkers/typescript.ts"
import type { Contract } from "./contract.ts"
import { STUB_MARKER } from "./languages/dialect.ts"

/** One slip can break every claim of a module, and a small model reads only so much. */
const MAX_FAULTS = 8

/** What the sandbox must show for the type checkers to run in it. */
export function checkerPaths(): string[] {
  return [distPath("checkers")]
}

/**
 * How finished code departs from its contracts, as sentences for a builder. It runs none of that code, and leaves the
 * checkout as it was. If a type checker cannot run, it throws.
 */
export async function conformanceFaults(contracts: Contract[], place: CheckPlace): Promise<string[]> {
  const faults: string[] = []
  const modules: Module[] = []
  for (const contract of contracts) {
    const read = readModule(place.directory, contract.file)
    if ("fault" in read) faults.push(`${contract.file} ${read.fault}`)
    else modules.push({ ...contract, source: read.source })
  }
  const written = (...languages: string[]): Module[] =>
    modules.filter(({ binding }) => languages.includes(binding.language))
  const [scripts, pythons] = [written("typescript", "javascript"), written("python")]
  const found = [
    ...modules.flatMap(stubFaults),
    ...(scripts.length > 0 ? await typescriptFaults(scripts, place) : []),
    ...(pythons.length > 0 ? await pythonFaults(pythons, place) : []),
    ...written("other").flatMap(symbolFaults),
  ]
  for (const file of new Set(found.map((fault) => fault.file))) {
    const own = found.filter((fault) => fault.file === file)
    const texts = [...new Set(own.map(({ line, text }) => `${file}${line ? `:${line}` : ""}: ${text}`))]
    faults.push(...texts.slice(0, MAX_FAULTS))
    if (texts.length > MAX_FAULTS) faults.push(`${file}: and ${texts.length - MAX_FAULTS} more.`)
  }
  return faults
}

function stubFaults({ file, source }: Module): Fault[] {
  return source.split("\n").flatMap((text, index) => {
    const [, symbol] = new RegExp(`${STUB_MARKER} (\\w+)`).exec(text) ?? []
    return symbol ? [{ file, line: index + 1, text: `\`${symbol}\` is still a stub. Write it.` }] : []
  })
}
