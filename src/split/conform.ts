import { distPath } from "../system/paths.ts"
import { pythonFaults } from "./checkers/python.ts"
import type { CheckPlace, Fault, Module } from "./checkers/run.ts"
import { readModule } from "./checkers/run.ts"
import { symbolFaults } from "./checkers/symbols.ts"
import { typescriptFaults } from "./checkers/typescript.ts"
import type { Contract } from "./contract.ts"
import { STUB_MARKER } from "./languages/dialect.ts"

const MAX_FAULTS = 12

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
  const all = [
    ...new Set([...faults, ...found.map(({ file, line, text }) => `${file}${line ? `:${line}` : ""}: ${text}`)]),
  ]
  return all.length > MAX_FAULTS ? [...all.slice(0, MAX_FAULTS), `There are ${all.length - MAX_FAULTS} more.`] : all
}

function stubFaults({ file, source }: Module): Fault[] {
  return source.split("\n").flatMap((text, index) => {
    const [, symbol] = new RegExp(`${STUB_MARKER} (\\w+)`).exec(text) ?? []
    return symbol ? [{ file, line: index + 1, text: `\`${symbol}\` is still a stub. Write it.` }] : []
  })
}
