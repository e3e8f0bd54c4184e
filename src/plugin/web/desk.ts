import { fileURLToPath } from "node:url"
import type { Context } from "@opencode/plugin/promise/plugin"
import { printable } from "../../system/text.ts"
import { Parsers } from "../../web/read/parsers.ts"
import { Inquiry, type Reach } from "../../web/research/inquiry.ts"
import { asData } from "../../web/text/markdown.ts"
import { openWeb, type Web } from "../../web/web.ts"
import type { Site } from "../site.ts"

export const LIBRARIAN = "librarian"

const MAX_CONVERSATIONS = 32
/** With more, OpenCode would cut the result, and a few results would fill the window. */
const WINDOW_SHARE = 1 / 8

/** What the web tools, the commands and the librarian share in one directory. */
export class Desk {
  readonly parsers = new Parsers(fileURLToPath(new URL("parser/main.mjs", import.meta.url)))
  private readonly inquiries = new Map<string, Inquiry>()

  constructor(readonly site: Site) {}

  inquiry(sessionID: string): Inquiry {
    const inquiry = this.inquiries.get(sessionID) ?? new Inquiry()
    this.inquiries.delete(sessionID)
    this.inquiries.set(sessionID, inquiry)
    for (const stale of [...this.inquiries.keys()].slice(0, -MAX_CONVERSATIONS)) this.inquiries.delete(stale)
    return inquiry
  }

  async web(by: string): Promise<Web> {
    return openWeb(await this.site.settings(), await this.site.repository(), by, this.parsers)
  }

  async reach(sessionID: string, by: string, signal = new AbortController().signal): Promise<Reach> {
    const tokens = Math.floor((await this.site.windowOf(sessionID)) * WINDOW_SHARE)
    return { web: await this.web(by), settings: await this.site.settings(), tokens, signal }
  }
}

/** Shows text to the user without waking the model, which will later read it as data. */
export async function showFromWeb(ctx: Context, sessionID: string, text: string): Promise<void> {
  await ctx.session.synthetic({ sessionID, text: asData(text), description: printable(text), resume: false })
}
