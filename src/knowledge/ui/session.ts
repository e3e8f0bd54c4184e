import { lookup } from "node:dns/promises"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import type { Page, Request } from "playwright-core"
import { LuffError, messageOf } from "../../system/errors.ts"
import { writeAtomically } from "../../system/files.ts"
import { headline } from "../../system/text.ts"
import { within } from "../../system/wait.ts"
import { isListed } from "../../web/read/address.ts"
import { oneLine } from "../../web/text/markdown.ts"
import { serveFiles } from "../browser/files.ts"
import { type Admit, endpointOf } from "../browser/gate.ts"
import { type Browser, openBrowser, visit } from "../browser/launch.ts"
import { click, expectText, linesOf, type, WAIT_MS } from "./page.ts"
import { type Action, type App, type Step, type UiRecord, verdictOn } from "./record.ts"
import { describePage } from "./view.ts"

/** A development server may compile a page when it is first asked for. */
const OPEN_MS = 45_000
const MAX_MESSAGES = 100
const NO_ANSWER = /ERR_(EMPTY_RESPONSE|CONNECTION_|TUNNEL_)/
const NO_RESPONSE = { error: "the page does not respond", isObstacle: true }

interface Setting {
  /** The project's. */
  root: string
  /** For the record. */
  folder: string
  onHost(url: URL): void
}

/** One test of an app in a browser that can reach nothing else. All that happens goes to the record. */
export class UiSession {
  readonly record: UiRecord
  private readonly pending = new Set<Request>()
  private unseen: string[] = []
  private seen: string[] = []
  private home = ""

  private constructor(
    private readonly browser: Browser,
    app: string,
    folder: string,
  ) {
    this.record = { version: 1, app, folder, steps: [], faults: [], consoleErrors: [], blocked: [] }
  }

  static async open({ source, others }: App, { root, folder, onHost }: Setting): Promise<UiSession> {
    const isUrl = /^https?:/.test(source)
    const named = [...(isUrl ? [source] : []), ...others].map((each) => new URL(each))
    const hosts = named.map((url) => `${url.hostname}:${endpointOf(url).port}`)
    const admit: Admit = async (url) => {
      if (!isListed(url, hosts)) throw new Error(`${url.host} is not the app that was named.`)
      return lookup(endpointOf(url).host, { all: true })
    }
    const browser = await openBrowser(admit, onHost, hosts)
    try {
      const session = new UiSession(browser, source, folder)
      session.listen(hosts)
      session.home = isUrl ? source : await serveFiles(browser.context, source, root)
      await visit(browser, await browser.context.newPage(), session.home, OPEN_MS)
      await session.note({ action: "open", path: new URL(session.home).pathname }, true)
      return session
    } catch (error) {
      await browser.close()
      throw error
    }
  }

  async act(action: Action): Promise<void> {
    const done = this.perform(action).then(() => this.settle())
    const outcome = done.then((): Pick<Step, "error"> => ({}), failureOf)
    const step = { ...action, ...((await within(OPEN_MS + 2 * WAIT_MS, outcome)) ?? NO_RESPONSE) }
    await this.note(step, Boolean(step.error) || ["expect", "screenshot", "end"].includes(action.action))
  }

  /** The page, and what it has logged since the last look. */
  async view(): Promise<string> {
    const messages = this.unseen.splice(0).slice(0, 5)
    const before = this.seen
    this.seen = await linesOf(this.page).catch(() => ["The page cannot be read."])
    return [describePage(this.seen, before), ...messages].join("\n")
  }

  close(): Promise<void> {
    return this.browser.close()
  }

  /** A link may have opened a new tab. */
  private get page(): Page {
    const page = this.browser.context.pages().at(-1)
    if (!page) throw new LuffError("the app has closed its window")
    return page
  }

  private async perform(step: Action): Promise<void> {
    if (step.action === "end" && step.cutShort) throw new LuffError(step.cutShort)
    if (step.action === "click") await click(this.page, step.target)
    if (step.action === "type") await type(this.page, step.target, step.text, Boolean(step.enter))
    if (step.action === "expect") {
      // An error page lacks any text, which shows nothing about the app.
      if (!/^https?:/.test(this.page.url())) throw new LuffError("the browser is not on a page of the app")
      await expectText(this.page, step.text, Boolean(step.absent))
    }
    if (step.action !== "open") return
    const url = new URL(step.path, this.home)
    if (url.origin !== new URL(this.home).origin || !/^https?:$/.test(url.protocol))
      throw new LuffError("only the app's own pages can be opened. Give a path, such as /login")
    this.seen = []
    await visit(this.browser, this.page, url.href, OPEN_MS)
  }

  /** Waits for the requests that an action has set off. */
  private async settle(): Promise<void> {
    const end = Date.now() + WAIT_MS
    do await sleep(100)
    while (this.pending.size > 0 && Date.now() < end)
    this.pending.clear()
  }

  private async note(step: Step, withPicture: boolean): Promise<void> {
    const { record } = this
    const name = `${String(record.steps.length + 1).padStart(2, "0")}-${step.action}.png`
    const shoot = async (): Promise<string> => {
      await this.page.screenshot({ path: join(record.folder, name), fullPage: true, timeout: 4 * WAIT_MS })
      return name
    }
    mkdirSync(record.folder, { recursive: true })
    record.steps.push({ ...step, screenshot: withPicture ? await shoot().catch(() => undefined) : undefined })
    const blocked = this.browser.refused().map(([host]) => host)
    this.unseen.push(...blocked.filter((host) => !record.blocked.includes(host)).map((host) => `Blocked: ${host}`))
    record.blocked = blocked
    writeAtomically(
      join(record.folder, "record.json"),
      `${JSON.stringify({ ...record, verdict: verdictOn(record) }, null, 2)}\n`,
    )
  }

  private listen(hosts: string[]): void {
    const { context } = this.browser
    const log = (list: string[], text: string): void => {
      const line = oneLine(text, 200)
      if (list.length >= MAX_MESSAGES || list.includes(line)) return
      list.push(line)
      this.unseen.push(`Error: ${line}`)
    }
    context.on("weberror", (error) => log(this.record.faults, `uncaught ${messageOf(error.error())}`))
    context.on("console", (message) => {
      // The next listener says this with the address.
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        log(this.record.consoleErrors, message.text())
    })
    context.on("response", (response) => {
      const [status, { pathname }] = [response.status(), new URL(response.url())]
      if (status >= 400 && pathname !== "/favicon.ico")
        log(status >= 500 ? this.record.faults : this.record.consoleErrors, `${pathname} answered ${status}`)
    })
    context.on("request", (request) => request.resourceType() !== "eventsource" && this.pending.add(request))
    context.on("requestfinished", (request) => this.pending.delete(request))
    context.on("requestfailed", (request) => {
      const url = new URL(request.url())
      this.pending.delete(request)
      if (NO_ANSWER.test(request.failure()?.errorText ?? "") && isListed(url, hosts))
        log(this.record.faults, `${url.pathname} got no answer`)
    })
    context.on("dialog", (dialog) => {
      this.unseen.push(`Accepted a dialog: ${oneLine(dialog.message(), 200)}`)
      dialog.accept().catch(() => {})
    })
  }
}

function failureOf(error: unknown): Pick<Step, "error" | "isObstacle"> {
  const message = messageOf(error)
  const state = /is not (enabled|editable|stable)/.exec(message)?.[0]
  if (message.includes("intercepts pointer events")) return { error: "another element covers it", isObstacle: true }
  if (state) return { error: `it ${state}`, isObstacle: true }
  if (message.includes("did not find some options")) return { error: "it has no such option" }
  return { error: headline(message.replace(/^\w+\.\w+: (Error: )?/, ""), 200) }
}
