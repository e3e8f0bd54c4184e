export type Language = "js" | "python" | "go" | "rust" | "braces"

export interface Token {
  kind: "word" | "string" | "sign"
  text: string
  start: number
  end: number
  line: number
  /** The token's column, if it is the first on its line. */
  indent?: number
}

const EXTENSIONS: [RegExp, Language][] = [
  [/\.([cm]?[jt]sx?|jsonc?|[cm]?[jt]sx?\.snap)$/, "js"],
  [/\.py$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.(java|kts?|scala|cs|swift|dart|php|c|cc|cpp|h|hpp)$/, "braces"],
]

export function languageOf(path: string): Language | undefined {
  return EXTENSIONS.find(([pattern]) => pattern.test(path))?.[1]
}

const DOUBLE = /"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"/
const SINGLE = /'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'/
const TRIPLE = /[rRbBuUfF]{0,2}(?<fence>"""|''')(?:\\[\s\S]|[^\\])*?(?:\k<fence>|$)/
const TEMPLATE = /`(?:\\[\s\S]|\$\{(?:[^`{}]|`[^`]*`|\{[^{}`]*\})*\}|[^`\\])*`/
const SLASH_COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/
// The Go toolchain reads these comments: build tags, and the expected output of an example.
const GO_DIRECTIVE = /\/\/(?:go:build| \+build).*|\/\/ ?(?:Unordered o|O)utput:.*(?:\s*\/\/.*)*/
const RUST_STRING = /b?r(?<hashes>#*)"[\s\S]*?"\k<hashes>|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|'(?:\\.[^'\n]{0,8}|[^'\\])'/
const REGEX_LITERAL = /\/(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\\n[]){1,500}\/[a-z]*/y

function lexer(comment: RegExp, strings: RegExp[]): RegExp {
  const string = strings.map(({ source }) => source).join("|")
  const word = /[\w$\u0080-\uffff]+/.source
  return new RegExp(
    `(?<gap>\\s+|\\\\\\r?\\n)|(?<string>${string})|(?<comment>${comment.source})|(?<word>${word})|[^]`,
    "y",
  )
}

const LEXERS: Record<Language, RegExp> = {
  js: lexer(SLASH_COMMENT, [DOUBLE, SINGLE, TEMPLATE]),
  python: lexer(/#.*/, [TRIPLE, DOUBLE, SINGLE]),
  go: lexer(SLASH_COMMENT, [GO_DIRECTIVE, DOUBLE, SINGLE, /`[^`]*`/]),
  rust: lexer(SLASH_COMMENT, [RUST_STRING]),
  braces: lexer(SLASH_COMMENT, [TRIPLE, DOUBLE, SINGLE]),
}

/** Leaves out comments and white space. Any text is accepted, since a builder's file may not even parse. */
export function tokenize(source: string, language: Language): Token[] {
  const tokens: Token[] = []
  const pattern = LEXERS[language]
  let line = 1
  let lineStart: number | undefined = 0
  for (let start = 0; start < source.length;) {
    pattern.lastIndex = start
    const match = pattern.exec(source)
    const { gap, comment, string, word } = match?.groups ?? {}
    const regex = language === "js" && match?.[0] === "/" ? regexAt(source, start, tokens.at(-1)) : undefined
    const text = regex ?? match?.[0] ?? source.slice(start)
    if (!gap && !comment) {
      const kind = string || regex ? "string" : word ? "word" : "sign"
      const indent = lineStart === undefined ? undefined : start - lineStart
      tokens.push({ kind, text, start, end: start + text.length, line, indent })
      lineStart = undefined
    }
    if (text.includes("\n")) {
      line += text.split("\n").length - 1
      if (comment || (gap && gap[0] !== "\\")) lineStart = start + text.lastIndexOf("\n") + 1
    }
    start += text.length
  }
  return tokens
}

function regexAt(source: string, start: number, previous: Token | undefined): string | undefined {
  if (previous && !/^([^\w$)\]<]|return)$/.test(previous.text)) return undefined
  REGEX_LITERAL.lastIndex = start
  return REGEX_LITERAL.exec(source)?.[0]
}
