import { headline } from "../../system/text.ts"
import { kebab } from "./syntax.ts"

interface Token {
  text: string
  line: number
  comments: string[]
}

const TOKEN = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|->|=>|%?[A-Za-z_]\w*(?:-\w+)*|\n|\S/gu
/** Fences, the package's name and feature gates. luff supplies what it needs of these. */
const IGNORED = /```(?:wit\b|\w+$)?|^[ \t]*package[ \t]+\w[\w:@./-]*;?|@(?:since|unstable|deprecated)\([^)\n]*\)/gm

export class WitSlip extends Error {}

export function quoteLine(source: string, line: number): string {
  return `WIT line ${line}, \`${headline(source.split("\n")[line - 1] ?? "", 100)}\``
}

/** A cursor over WIT text, which gathers the comments that it passes. */
export class Tokens {
  private readonly tokens: Token[] = []
  private index = 0
  private comments: string[] = []

  constructor(private readonly source: string) {
    let line = 1
    let leading: string[] = []
    for (const [text] of source.replace(IGNORED, "").matchAll(TOKEN)) {
      const last = this.tokens.at(-1)
      if (/^\/[/*]/.test(text)) {
        const words = text.replace(/^\/+\**|\*\/$/g, "").replace(/\n\s*\*?/g, " ")
        ;(last?.line === line ? last.comments : leading).push(words.trim())
      } else if (text !== "\n") {
        this.tokens.push({ text, line, comments: leading })
        leading = []
      }
      line += text.split("\n").length - 1
    }
  }

  peek(ahead = 0): string {
    return this.tokens[this.index + ahead]?.text ?? ""
  }

  next(): string {
    const token = this.tokens[this.index++]
    this.comments.push(...(token?.comments ?? []))
    return token?.text ?? ""
  }

  take(...texts: string[]): boolean {
    return texts.includes(this.peek()) && Boolean(this.next())
  }

  expect(text: string, hint: string): void {
    if (!this.take(text)) throw this.slip(`\`${text}\``, hint)
  }

  name(hint: string): string {
    if (!/^%?_*[A-Za-z]/.test(this.peek())) throw this.slip("a name", hint)
    return kebab(this.next())
  }

  /** Items up to a closing sign. Commas and semicolons between them may be missing or swapped. */
  until<Item>(close: string, read: () => Item): Item[] {
    const items: Item[] = []
    while (!this.take(close)) {
      if (!this.peek()) throw this.slip(`\`${close}\``, "Close each bracket.")
      items.push(read())
      this.skipSeparators()
    }
    return items
  }

  skipSeparators(): void {
    while (this.take(",", ";"));
  }

  takeComments(): string[] {
    return this.comments.splice(0).filter(Boolean)
  }

  slip(expected: string, hint: string): WitSlip {
    const line = (this.tokens[this.index] ?? this.tokens.at(-1))?.line ?? 1
    const found = this.peek() ? `\`${this.peek()}\`` : "the end"
    return new WitSlip(`${quoteLine(this.source, line)}: expected ${expected}, found ${found}. ${hint}`)
  }
}
