export interface Slop {
  path: string
  line: number
  note: string
}

interface AddedLine {
  path: string
  line: number
  text: string
  /** The line below it in the new file, if the patch shows it. */
  next?: string
}

const MAX_NOTES = 5
// Longer lines are data or generated, and the limit keeps every pattern's time bounded.
const MAX_LINE_CHARS = 400

const NOT_WRITTEN = /(^|\/)(vendor|dist|node_modules|testdata|fixtures|__snapshots__|locales?)\/|\.min\.|(^|\/)LICENSE/
const PROSE = /\.(md|mdx|rst|adoc)$/
const COMMENTS: [file: RegExp, comment: RegExp][] = [
  [/\.([cm]?[jt]sx?|go|rs|java|kt|swift|cs|c|cc|cpp|h|hpp|php|dart|scala)$/, /^(\/\/[/!]?|\/\*+|\*(?= ))(.*)/],
  [/\.(py|rb|sh|bash|nix|pl|exs?)$/, /^(#)(?!!)(.*)/],
]

const FILLER =
  /\b(it(?:'s| is) (?:worth noting|important to note)|as you can see|needless to say|as an ai|i hope this helps|delve into|seamlessly|in a real (?:implementation|application|app)|(?:rest of (?:the )?|your |existing )code (?:goes here|here|remains|unchanged)|as (?:you )?requested by the user|here(?:'s| is) the (?:updated|fixed|complete))\b/i

const CODE = [
  /^(const|let|var) (mut )?[\w$]+( ?: ?\S+)? = \S/,
  /^(await |return )?[\w$.:]+!?\(.*\);?$/,
  /^(if|for|while|func|fn|function|switch)\b.*[()=].*\{$/,
  /^(def \w+\(.*\).*:|from [\w.]+ import \w+(, \w+)*|import .* from ["'].*|return\b[^,]*;)$/,
  /^[\w$.[\]]+ (:=|[+-]?=) ([\w$.]+\(.*\);?|\S+;)$/,
]

const SMALL_WORDS = new Set("a an the to of and by in for with from this it is we call set get new value".split(" "))

/** Notes on the lines that a unified diff adds. They are advice, so a doubtful line gets none. */
export function scanSlop(patch: string): Slop[] {
  return notesOn(addedLines(patch), MAX_NOTES)
}

/** All the notes on a whole file. */
export function scanText(path: string, text: string): Slop[] {
  const lines = text.split(/\r?\n/).map((text, index, all) => ({ path, line: index + 1, text, next: all[index + 1] }))
  return notesOn(lines, Number.POSITIVE_INFINITY)
}

/** Whether a file is code or prose that somebody wrote. */
export function isScanned(path: string): boolean {
  return !NOT_WRITTEN.test(path) && (PROSE.test(path) || COMMENTS.some(([file]) => file.test(path)))
}

function notesOn(lines: Iterable<AddedLine>, most: number): Slop[] {
  const found: Slop[] = []
  for (const added of lines) {
    const note = added.text.length <= MAX_LINE_CHARS && !NOT_WRITTEN.test(added.path) ? noteOn(added) : undefined
    const { path, line } = added
    const last = found.at(-1)
    // One note covers a block.
    if (note && !(last?.note === note && last.path === path && line - last.line < 10)) found.push({ path, line, note })
    if (found.length === most) break
  }
  return found
}

function noteOn({ path, text, next }: AddedLine): string | undefined {
  const syntax = COMMENTS.find(([file]) => file.test(path))?.[1]
  const [, marker = "", comment] = syntax?.exec(text.trim()) ?? []
  const prose = (PROSE.test(path) ? text : comment)?.replace(/`[^`]*`|"[^"]*"/g, "")
  if (prose === undefined) return undefined
  const filler = FILLER.exec(prose)?.[0]
  if (filler) return `Remove the filler "${filler}".`
  if (/\p{L} ?\u2014 ?\p{L}|\p{L} \u2013 \p{L}/u.test(prose))
    return "Replace the long dash with a comma or a full stop."
  // Doc comments and indented blocks hold examples.
  if (!comment || !/^(\/\/|#)$/.test(marker) || /^(\t| {2})/.test(comment)) return undefined
  if (CODE.some((pattern) => pattern.test(comment.trim()))) return "Delete the commented-out code."
  const code = next && next.length <= MAX_LINE_CHARS && !syntax?.test(next.trim()) ? next : ""
  return repeats(comment, code) ? "Delete this comment, which only repeats the code below it." : undefined
}

function repeats(comment: string, code: string): boolean {
  // A lone name or a ruled line is a heading.
  if (!/^ ?\p{L}+ \p{L}/u.test(comment)) return false
  // Go asks for a comment on each exported name.
  if (/^(func|type|var|const|package) /.test(code) && /^ ?[A-Z]\w* /.test(comment) && !code.includes("=")) return false
  const said = wordsOf(comment).filter((word) => !SMALL_WORDS.has(word))
  const written = new Set(wordsOf(code.replace("++", " increment ").replace("--", " decrement ")))
  return said.length >= 2 && said.every((word) => written.has(word))
}

function wordsOf(text: string): string[] {
  const words = text.match(/\p{Lu}?\p{Ll}+|\p{L}+|\d+/gu) ?? []
  return words.map((word) => word.toLowerCase().replace(/(?<=..[^i])s$/, ""))
}

function* addedLines(patch: string): Generator<AddedLine> {
  const lines = patch.split("\n")
  let [path, line, left] = ["", 0, 0]
  for (const [index, text] of lines.entries()) {
    // Counting a hunk's lines tells an added "++ x" from the header of the next file.
    if (left > 0) {
      if (text[0] === "-" || text[0] === "\\") continue
      const next = left > 1 && /^[+ ]/.test(lines[index + 1] ?? "") ? lines[index + 1]?.slice(1) : undefined
      if (text[0] === "+") yield { path, line, text: text.slice(1), next }
      line++
      left--
    } else if (text.startsWith("+++ ")) path = text.slice(4).replace(/^"?b\/|"?\t?$/g, "")
    else {
      const [, start, count = "1"] = /^@@ -\S+ \+(\d+)(?:,(\d+))? @@/.exec(text) ?? []
      if (start) [line, left] = [Number(start), Number(count)]
    }
  }
}
