import { createInterface } from "node:readline/promises"
import { Halt, PAUSE_SIGNAL } from "../run/endings.ts"
import type { Topic } from "../run/news.ts"
import { AGENT_SHELL } from "../system/environment.ts"
import { UsageError } from "../system/errors.ts"
import { duration, headline, printable } from "../system/text.ts"
import { Attachment } from "./attached.ts"
import type { Flags } from "./flags.ts"

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"

/** Standard error and the keyboard: a live line on a terminal, and plain lines anywhere else. */
export class Terminal {
  /** Aborted by Ctrl-C, by `luff stop` and by a closed terminal. */
  readonly signal: AbortSignal
  readonly attended: boolean
  /** A model gave the command. */
  readonly isModel: boolean
  /** Hears that the user has been asked something, and with no topic that they have answered. */
  onAsk?: (about?: Topic) => void
  private readonly attachment?: Attachment
  readonly isLive = process.stderr.isTTY && process.env.TERM !== "dumb"
  private readonly interrupt: () => void
  private step = { text: "", detail: "", since: 0 }
  private timer?: NodeJS.Timeout
  private board?: { lines: () => string[]; drawn?: string }

  constructor(readonly flags: Flags) {
    const inModelsShell = Boolean(process.env[AGENT_SHELL])
    this.isModel = inModelsShell || flags.attached === "model"
    if (flags.yes || (inModelsShell && flags.attached)) this.requireUser("approve")
    this.attended =
      Boolean(flags.attached || (process.stdin.isTTY && process.stderr.isTTY)) && !flags.away && !this.isModel
    const controller = new AbortController()
    this.signal = controller.signal
    this.interrupt = () => controller.abort(new DOMException("Interrupted.", "AbortError"))
    for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, this.interrupt)
    process.on(PAUSE_SIGNAL, () => controller.abort(new Halt("user-paused", "It was paused, and its work is kept.")))
    this.attachment = flags.attached && new Attachment(this.interrupt)
  }

  /** Lets a TUI know which run its conversation is about. */
  name(run: string): void {
    this.attachment?.tell({ run })
  }

  requireUser(deed: string): void {
    if (this.isModel)
      throw new UsageError(`Only the user can ${deed}. This shell belongs to a model: ask the user to run the command.`)
  }

  /** A line that stays. */
  readonly say = (text: string): void => {
    this.erase()
    if (this.attachment) this.attachment.tell({ say: printable(text) })
    else process.stderr.write(`${printable(text)}\n`)
    if (this.board && this.timer) this.draw()
  }

  /** What is going on now. */
  readonly begin = (text: string): void => {
    if (!this.isLive) return void this.say(text)
    this.step = { text, detail: "", since: Date.now() }
    this.keepDrawing()
  }

  /** Keeps several lines current, in place of the live line. They must be printable, and fewer than the terminal's. */
  pin(lines: () => string[]): void {
    this.board = { lines }
    this.keepDrawing()
  }

  /** A part of what is going on now. */
  detail(text: string): void {
    if (this.isLive) this.step.detail = text
    else if (!this.attachment) this.say(`  ${headline(text, 110)}`)
  }

  /** Takes the live line away. */
  settle(): void {
    this.erase()
    clearInterval(this.timer)
    this.timer = undefined
  }

  async ask(question: string, about: Topic = "question"): Promise<string> {
    this.settle()
    this.onAsk?.(about)
    const answer = await this.read(question)
    this.onAsk?.()
    return answer
  }

  private async read(question: string): Promise<string> {
    if (this.attachment) return (await this.attachment.ask(printable(question), this.signal)).trim()
    const keyboard = createInterface({ input: process.stdin, output: process.stderr })
    // Ctrl-D ends the input, and would leave the question open for ever.
    keyboard.on("SIGINT", this.interrupt).on("close", this.interrupt)
    try {
      return (await keyboard.question(printable(question), { signal: this.signal })).trim()
    } finally {
      keyboard.off("close", this.interrupt).close()
    }
  }

  readonly confirm = async (question: string, about?: Topic): Promise<boolean> => {
    if (this.flags.yes) this.say(`${question} Yes (--yes).`)
    if (this.flags.yes || !this.attended) return Boolean(this.flags.yes)
    if (!this.attachment) return /^y(es)?$/i.test(await this.ask(`${question} [y/N] `, about))
    for (let asked = question; ; asked = "That was neither yes nor no. To change a plan, say no, then /revise NOTE.") {
      const answer = await this.ask(`${asked} Type yes or /go, or no.`, about)
      // An empty answer is the user's /go.
      if (/^(y(es)?|no?)?[.!]?$/i.test(answer)) return /^(y|$)/i.test(answer)
    }
  }

  private keepDrawing(): void {
    this.timer ??= setInterval(() => this.draw(), this.board ? 250 : 120).unref()
    this.draw()
  }

  private draw(): void {
    if (this.board) {
      const lines = this.board.lines()
      // The cursor rests on the first line, so all below it can be erased, however a resize has wrapped them.
      const frame = `\r\x1b[J\x1b[?7l${lines.join("\n")}\x1b[?7h\r${"\x1b[A".repeat(lines.length - 1)}`
      if (frame !== this.board.drawn) process.stderr.write(frame)
      this.board.drawn = frame
      return
    }
    const { text, detail, since } = this.step
    const ms = Date.now() - since
    const line = `${SPINNER[Math.floor(ms / 120) % SPINNER.length]} ${duration(ms)}  ${text}${detail ? `: ${detail}` : ""}`
    // With wrapping off, a line of any width stays one line and can be erased.
    process.stderr.write(`\r\x1b[2K\x1b[?7l${headline(printable(line), (process.stderr.columns || 80) - 1)}\x1b[?7h`)
  }

  private erase(): void {
    if (this.timer) process.stderr.write("\r\x1b[J")
    if (this.board) this.board.drawn = undefined
  }
}
