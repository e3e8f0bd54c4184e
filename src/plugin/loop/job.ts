import { spawn } from "node:child_process"
import { createInterface } from "node:readline"
import { text } from "node:stream/consumers"
import type { AttachedMode, Told } from "../../hosts/opencode/protocol.ts"
import { luffCommand, notStarted } from "../cli.ts"

/** Lines that come close together are shown as one note. */
const GATHER_MS = 200

/** A `luff` process that works for one conversation, and ends with OpenCode. */
export class Job {
  /** Its exit status and its result. All of its progress has been shown by then. */
  readonly ended: Promise<{ exit: number; result: string }>
  /** The run that it works on, once it has said. */
  run?: string
  private readonly child
  private isAsking = false
  private lines: string[] = []
  private shown: Promise<unknown> = Promise.resolve()

  constructor(
    args: string[],
    mode: AttachedMode,
    cwd: string,
    private readonly show: (text: string) => Promise<void>,
  ) {
    const { program, flags, env } = luffCommand()
    this.child = spawn(program, [...flags, `--attached=${mode}`, ...args], { cwd, env })
    this.child.stdin.on("error", () => {})
    const problems: string[] = []
    createInterface(this.child.stderr).on("line", (line) => {
      if (/^\{"(say|ask|run)":".*"\}$/s.test(line)) this.hear(JSON.parse(line))
      else problems.push(line)
    })
    const exit = new Promise<number>((resolve) => {
      this.child.on("close", (code) => resolve(code ?? 1))
      this.child.on("error", (error) => resolve(problems.push(notStarted(error))))
    })
    this.ended = Promise.all([exit, text(this.child.stdout).catch(() => "")]).then(async ([exit, stdout]) => {
      this.isAsking = false
      await this.flush()
      return { exit, result: [stdout.trim(), ...problems].filter(Boolean).join("\n") }
    })
  }

  /** False unless it waits for an answer. */
  answer(words: string): boolean {
    if (!this.isAsking) return false
    this.isAsking = false
    this.child.stdin.write(`${JSON.stringify(words)}\n`)
    return true
  }

  stop(): void {
    this.child.kill("SIGTERM")
  }

  private hear(told: Told): void {
    if ("run" in told) {
      this.run = told.run
      return
    }
    this.isAsking ||= "ask" in told
    if (this.lines.push("ask" in told ? told.ask : told.say) === 1) setTimeout(() => this.flush(), GATHER_MS)
  }

  private flush(): Promise<unknown> {
    const note = this.lines.splice(0).join("\n").trim()
    // A conversation that the user has deleted shows nothing more.
    if (note) this.shown = this.shown.then(() => this.show(note)).catch(() => {})
    return this.shown
  }
}
