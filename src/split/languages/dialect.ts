import type { Binding } from "../contract.ts"

/** Each function of a stub fails with these words, then its name. */
export const STUB_MARKER = "luff stub, not written yet:"

/** Something that a module declares or imports, under the name that the language gives it. */
export interface Declaration {
  symbol: string
  text: string
}

/** One statement for each module, with all the names that come from it. */
export function importStatements(
  imports: (Declaration & { from: string })[],
  write: (names: string, from: string) => string,
): string[] {
  const namesFrom = (module: string): string[] => imports.filter(({ from }) => from === module).map(({ text }) => text)
  return [...new Set(imports.map(({ from }) => from))].map((from) => write(namesFrom(from).sort().join(", "), from))
}

/** How contracts are written in one language. */
export interface Dialect {
  fence: string
  projectionFile: string
  projection(binding: Binding, needs: Binding[]): string
  /** Every name that the module must declare or import. */
  symbols(binding: Binding, needs: Binding[]): string[]
  /** The line with which `binding` imports the functions of `imported`. */
  importLine(binding: Binding, imported: Binding): string
  stub(binding: Binding, needs: Binding[], existing: string): string | undefined
}

export const stubMessage = (symbol: string): string => JSON.stringify(`${STUB_MARKER} ${symbol}`)

/** A stub keeps the line ends of the file that it extends. */
export function withLineEndsOf(existing: string, added: string): string {
  return existing.includes("\r\n") ? added.replaceAll("\n", "\r\n") : added
}

export function appended(existing: string, blocks: string[], gap: string): string {
  if (blocks.length === 0) return existing
  const lead = !existing.trim() ? "" : existing.endsWith("\n") ? gap.slice(1) : gap
  return existing + withLineEndsOf(existing, `${lead}${blocks.join(gap)}\n`)
}
