import { CHARS_PER_TOKEN } from "../../system/text.ts"
import { oneLine } from "../../web/text/markdown.ts"
import type { View } from "./views.ts"

const MAX_ARROWS = 60
const MAX_LINE_CHARS = 200
const MORE_CHARS = 20

/** Each section gives its next item in turn, until the budget is spent. */
export function asText({ title, sections }: View, tokens: number): string {
  const shown = sections
    .filter(({ items }) => items.length > 0)
    .map(({ heading, items }) => ({ items, lines: [`${oneLine(heading, MAX_LINE_CHARS)}:`] }))
  const first = oneLine(title, MAX_LINE_CHARS)
  let room = shown.reduce(
    (left, { lines }) => left - lines.join().length - MORE_CHARS,
    tokens * CHARS_PER_TOKEN - first.length,
  )
  for (let open = shown; open.length > 0;) {
    open = open.filter(({ items, lines }) => {
      const item = items[lines.length - 1]
      const line = `  ${oneLine(item ?? "", MAX_LINE_CHARS)}`
      if (item === undefined || line.length >= room) return false
      room -= line.length + 1
      return lines.push(line)
    })
  }
  const rest = (count: number): string[] => (count > 0 ? [`  and ${count} more`] : [])
  return [first, ...shown.flatMap(({ items, lines }) => [...lines, ...rest(items.length - lines.length + 1)])].join(
    "\n",
  )
}

export function asMermaid({ title, arrows }: View): string {
  const drawn = arrows.slice(0, MAX_ARROWS)
  const names = [...new Set(drawn.flatMap(({ from, to }) => [from, to]))]
  const id = (name: string): string => `n${names.indexOf(name)}`
  const note =
    arrows.length > drawn.length
      ? `${arrows.length - drawn.length} more arrows are left out`
      : drawn.length === 0 && title
  return [
    "flowchart LR",
    ...names.map((name) => `  ${id(name)}["${label(name)}"]`),
    ...drawn.map(({ from, to, count = 1 }) => `  ${id(from)} -->${count > 1 ? `|${count}|` : ""} ${id(to)}`),
    ...(note ? [`  note["${label(note)}"]`] : []),
  ].join("\n")
}

/** Mermaid reads Markdown, HTML, icons and directives in a label, so all else is written as a character's number. */
function label(name: string): string {
  return oneLine(name, MAX_LINE_CHARS).replace(
    /[^\p{L}\p{N}./ -]|^-|(?<=^\d+)\./gu,
    (character) => `#${character.codePointAt(0)};`,
  )
}
