import type { Binding, Language } from "../contract.ts"
import { printInterface } from "../wit/print.ts"
import type { Dialect } from "./dialect.ts"
import { python } from "./python.ts"
import { typescript } from "./typescript.ts"

/** luff has no projection for the language, so the interface itself has to do. */
const other: Dialect = {
  fence: "",
  projectionFile: "projection.txt",
  projection: ({ api }) => printInterface(api),
  symbols: ({ api }) => [...api.types, ...api.functions].map(({ name }) => name),
  importLine: () => "",
  stub: () => undefined,
}

const DIALECTS: Record<Language, Dialect> = { typescript, javascript: typescript, python, other }

export const dialectOf = ({ language }: Pick<Binding, "language">): Dialect => DIALECTS[language]

export function languageOf(file: string): Language {
  if (/\.[cm]?tsx?$/.test(file)) return "typescript"
  if (/\.[cm]?jsx?$/.test(file)) return "javascript"
  return file.endsWith(".py") ? "python" : "other"
}
