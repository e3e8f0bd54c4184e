import { type Token, tokenize } from "../../proof/judges/tokens.ts"

export interface Statement {
  /** Its tokens, with one space between them. */
  text: string
  start: number
  line: number
}

/** A module's outermost statements, told by their starting a line outside all brackets. */
export function statementsOf(source: string, language: "js" | "python"): Statement[] {
  const groups: Token[][] = []
  let depth = 0
  // A space for the byte order mark would indent the first line.
  const mark = source.startsWith("\ufeff") ? 1 : 0
  for (const token of tokenize(source.slice(mark), language)) {
    const isFirst = token.indent === 0 || (language === "js" && groups.at(-1)?.at(-1)?.text === ";")
    if (groups.length === 0 || (depth <= 0 && isFirst)) groups.push([])
    groups.at(-1)?.push(token)
    if (token.kind === "sign") depth += Number("([{".includes(token.text)) - Number(")]}".includes(token.text))
  }
  return groups.map((tokens) => ({
    text: tokens.map(({ text, kind }) => (kind === "string" ? '""' : text)).join(" "),
    start: (tokens[0]?.start ?? 0) + mark,
    line: tokens[0]?.line ?? 1,
  }))
}
