import { stripVTControlCharacters } from "node:util"

/** Deliberately low, so that estimates for code err on the large side. */
export const CHARS_PER_TOKEN = 3

/** Keeps both ends of a long text and says how much is missing between them. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text
  const half = Math.floor(maxChars / 2)
  const cut = `\n[... ${text.length - 2 * half} characters left out ...]\n`
  return (text.slice(0, half) + cut + text.slice(text.length - half)).replace(/\p{Surrogate}/gu, "")
}

/** The first line of a text, shortened to fit. */
export function headline(text: string, maxChars = 72): string {
  const first = [...(text.trim().split(/[\r\n]/, 1)[0] ?? "").trim()]
  return first.length > maxChars ? `${first.slice(0, maxChars - 3).join("")}...` : first.join("")
}

/** Control characters, and those that reorder text or break a line. A carriage return counts unless it ends a line. */
const CONTROLS = /(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu

/** Removes what could move the cursor or reorder text, so that a terminal shows what is really there. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROLS, "\ufffd").replaceAll("\r\n", "\n")
}

/** Spells each control character out, as `<U+202E>`. For code under review, of which nothing may be dropped. */
export function visible(text: string): string {
  return text.replace(CONTROLS, (character) => `<U+${hexOf(character)}>`)
}

/** The same JSON value, with the control characters that JSON allows escaped too. */
export function printableJson(json: string): string {
  return json.replace(CONTROLS, (character) => `\\u${hexOf(character)}`)
}

function hexOf(character: string): string {
  return character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")
}

export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`
}

/** A regular expression that matches just this text. */
export function regexOf(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
}

/** A Markdown code block that its content cannot close. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = "`".repeat(longest + 1)
  return `${fence}${language}\n${text}\n${fence}`
}

export function indent(text: string, prefix = "  "): string {
  return text.replace(/^(?=.)/gm, prefix)
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`
}

export function listSome(items: string[], most: number, separator = ", "): string {
  const rest = items.length > most ? [`and ${items.length - most} more`] : []
  return [...items.slice(0, most), ...rest].join(separator)
}

export function duration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`
  const seconds = Math.round(ms / 1000)
  const minutes = Math.floor(seconds / 60)
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`
}

export function gigabytes(bytes: number): string {
  return `${(bytes / 2 ** 30).toFixed(1)} GiB`
}

export function shortHash(commit: string): string {
  return commit.slice(0, 8)
}

/** Takes a worktree's long path out of a command's output. A model that is shown it starts using it. */
export function relativeTo(directory: string, text: string): string {
  return text.replaceAll(`file://${encodeURI(directory)}/`, "").replaceAll(`${directory}/`, "")
}
