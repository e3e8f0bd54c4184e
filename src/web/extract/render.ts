import type { BlockContent, Image, Link, Text } from "mdast"
import { gfmTableToMarkdown } from "mdast-util-gfm-table"
import { type Handle, type Info, type Options, type State, toMarkdown } from "mdast-util-to-markdown"

/** Text with none of this needs no escape, and most text has none. */
const MARKUP = /[\n\\`*_[\]<&|#~]|!$/
const MARKUP_AT_LINE_START = /^(?:[-+=>:]|\d+[.)])/

function escaped(value: string, state: State, info: Info): string {
  if (!MARKUP.test(value) && !(info.before.endsWith("\n") && MARKUP_AT_LINE_START.test(value))) return value
  // An ampersand needs its escape only where it would start a character reference.
  return state.safe(value, info).replace(/\\&(?=[a-z])(?!\w{1,32};)/gi, "&")
}

const text: Handle = ({ value }: Text, _parent, state, info) => {
  if (state.stack.includes("headingAtx")) return escaped(value.replaceAll("\n", " "), state, info)
  if (!state.stack.includes("tableCell")) return escaped(value, state, info).replaceAll("\n", "  \n")
  const lines = value.split("\n")
  return lines.map((line) => escaped(line, state, info)).join("<br>")
}

/** The library would put backslashes into an address, and then it could not be copied out and fetched. */
function destination(url: string): string {
  return url.replace(/[\s()<>\\|`]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`)
}

const link: Handle = (node: Link, _parent, state, info) => {
  const [first, second] = node.children
  const isBare = !second && first?.type === "text" && first.value === node.url && node.url.includes("://")
  if (isBare) return `<${destination(node.url)}>`
  const exit = state.enter("label")
  const label = state.containerPhrasing(node, { ...info, before: "[", after: "]" })
  exit()
  return `[${label}](${destination(node.url)})`
}

const image: Handle = ({ alt, url }: Image, _parent, state, info) =>
  `![${escaped((alt ?? "").replace(/[[\]]/g, ""), state, { ...info, before: "[", after: "]" })}](${destination(url)})`

/** Spares the library from rendering a node a second time to learn how it starts. */
function startingWith(start: string, handle: Handle): Handle {
  return Object.assign(handle, { peek: () => start })
}

/** The library's own way writes letters beside a mark as character references, which a model reads badly. */
function marked(mark: string): Handle {
  return startingWith(mark, (node, _parent, state, info) => {
    return mark + state.containerPhrasing(node, { ...info, before: mark, after: mark }) + mark
  })
}

const OPTIONS: Options = {
  bullet: "-",
  rule: "-",
  extensions: [gfmTableToMarkdown({ tablePipeAlign: false })],
  unsafe: [
    { character: "~", after: "~", inConstruct: "phrasing" },
    { character: "~", before: "\\S", inConstruct: "phrasing" },
  ],
  join: [
    (_left, right, parent) =>
      parent.type === "listItem" && right.type === "list" && right.start === 1 ? 0 : undefined,
  ],
  handlers: {
    text,
    link: startingWith("[", link),
    image: startingWith("!", image),
    strong: marked("**"),
    emphasis: marked("*"),
    delete: marked("~~"),
  },
}

export function render(blocks: BlockContent[]): string {
  return toMarkdown({ type: "root", children: blocks }, OPTIONS).trimEnd()
}
