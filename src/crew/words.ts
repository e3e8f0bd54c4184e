import { regexOf } from "../system/text.ts"

/** Quotes count at the start of a word and after `--flag=`, so an apostrophe in prose stays one. */
export function wordsOf(text: string): string[] {
  const words = text.matchAll(/(--[\w-]+=)?(?:"([^"]*)"|'([^']*)')|\S+/g)
  return [...words].map(([word, flag = "", double, single]) => flag + (double ?? single ?? word))
}

/** Prose stays one text, whatever is in it. Flags count only before a task, or after one in quotes. */
export function taskIn(text: string): string[] {
  if (!text) return []
  return /^(--\w|"[^"]*"($|\s+--\w))/.test(text) ? wordsOf(text) : ["--", text]
}

export function memoryWords(text: string): string[] {
  const [, verb, rest] = /^\s*(add|search)\s+(.+)$/s.exec(text) ?? []
  const words = verb && rest ? [verb, "--", rest.replace(/^"([^"]*)"\s*$/, "$1")] : wordsOf(text)
  return words.length > 0 ? words : ["list"]
}

/** Reads `/name text`. A path such as /etc/hosts or /notes.txt is no command. */
export function slashIn(prompt: string): { name: string; text: string } | undefined {
  const [, name, text = ""] = /^\s*\/([a-z][\w-]*)(?:\s(.*))?$/is.exec(prompt) ?? []
  return name ? { name, text: text.trim() } : undefined
}

/** `docs/notes.md` does not name `notes.md`, and neither does a URL that ends in it. */
export function namesFile(text: string, path: string): boolean {
  const name = regexOf(path.replace(/^\.\//, ""))
  return new RegExp(`(?<=^|[\\s"'\`(<[@])(\\./)?${name}(?![\\w/-]|\\.\\w)`).test(text)
}
