import { visible } from "../system/text.ts"

/** Markup that luff wrote. All else that goes into a page is text. */
export class Html {
  constructor(readonly source: string) {}
}

export type Content = Html | string | number | false | undefined | Content[]

/** A template in which every value stays text, in an element or in a quoted attribute. */
export function html(markup: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(markup.map((part, index) => part + sourceOf(values[index])).join(""))
}

function sourceOf(content: Content): string {
  if (content instanceof Html) return content.source
  if (Array.isArray(content)) return content.map(sourceOf).join("")
  if (content === false || content === undefined) return ""
  return visible(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}

/** A sentence in which backticks mark code. It is the only Markdown that a page honours. */
export function prose(text: string): Html {
  return html`${text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))}`
}

export function list(items: Content[]): Html | undefined {
  return items.length > 0 ? html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>` : undefined
}

/** Columns from `firstNumber` on are aligned as figures. */
export function table(headings: string[], rows: Content[][], firstNumber = headings.length): Html {
  const kind = (column: number): string => (column >= firstNumber ? "number" : "text")
  return html`<div class="scroll"><table>
<thead><tr>${headings.map((each, column) => html`<th class="${kind(column)}">${each}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell, column) => html`<td class="${kind(column)}">${cell}</td>`)}</tr>`)}</tbody>
</table></div>`
}
