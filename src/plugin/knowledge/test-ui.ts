import { spawn } from "node:child_process"
import { createInterface } from "node:readline"
import * as z from "zod"
import { appIn } from "../../knowledge/ui/app.ts"
import {
  type Action,
  type App,
  describeRecord,
  type Reply,
  type UiRecord,
  verdictOn,
} from "../../knowledge/ui/record.ts"
import system from "../../prompts/crew/tester.md"
import { LuffError } from "../../system/errors.ts"
import { createQueue } from "../../system/queue.ts"
import { within } from "../../system/wait.ts"
import { asData } from "../../web/text/markdown.ts"
import { luffCommand, notStarted } from "../cli.ts"
import { type Command, type Specialist, type Tool, tool } from "../crew/declare.ts"

const EXITS = { passed: 0, failed: 1, unproved: 4 }
const CLOSE_MS = 5000

/** The `luff` process that holds the browser and the app. All three end when its input closes. */
class Driver {
  private record?: UiRecord
  private failure = "The browser has ended."
  private readonly inTurn = createQueue()
  private readonly child
  private readonly replies
  private readonly ended

  constructor(app: App, cwd: string) {
    const { program, flags, env } = luffCommand()
    this.child = spawn(program, [...flags, "ui-session", JSON.stringify(app)], {
      cwd,
      env,
      stdio: ["pipe", "pipe", "ignore"],
    })
    this.child.stdin.on("error", () => {})
    const lines = createInterface({ input: this.child.stdout })
    this.replies = lines[Symbol.asyncIterator]()
    this.ended = new Promise<true>((resolve) => {
      this.child
        .on("exit", () => resolve(true))
        .on("error", (error) => {
          this.failure = notStarted(error)
          lines.close()
          resolve(true)
        })
    })
  }

  async look(): Promise<string> {
    const { value } = await this.replies.next()
    const reply: Reply = value ? JSON.parse(value) : { error: this.failure }
    if ("error" in reply) throw new LuffError(reply.error)
    this.record = reply.record
    return asData(reply.view)
  }

  act(action: Action): Promise<string> {
    return this.inTurn(async () => {
      this.child.stdin.write(`${JSON.stringify(action)}\n`)
      const page = await this.look()
      const error = this.record?.steps.at(-1)?.error
      return `${error ? `Failed: ${error}` : "OK"}. ${page}`
    })
  }

  /** The last word is the record's, with whatever the page has done since the last action. */
  async end(cutShort: string | undefined): Promise<UiRecord> {
    await this.act({ action: "end", cutShort })
    if (!this.record) throw new LuffError("The browser left no record.")
    return this.record
  }

  async close(): Promise<void> {
    this.child.stdin.end()
    if (!(await within(CLOSE_MS, this.ended))) this.child.kill("SIGKILL")
  }
}

function action<Name extends Action["action"]>(
  name: Name,
  description: string,
  input: z.ZodType<Omit<Extract<Action, { action: Name }>, "action">>,
): Tool<Driver> {
  return tool({
    name: `ui_${name}`,
    description,
    input,
    execute: (given, { state }: { state: Driver }) => state.act({ ...given, action: name } as Action),
  })
}

const words = z.string().regex(/\S/)

export const tester: Specialist<Driver> = {
  name: "tester",
  description: "Tests an app in a browser",
  system,
  tools: [],
  own: [
    action("open", "Go to a path of the app.", z.object({ path: z.string() })),
    action("click", "Click the element of that name.", z.object({ target: words })),
    action(
      "type",
      "Fill the field of that name, or choose its option.",
      z.object({ target: words, text: z.string(), enter: z.boolean().optional() }),
    ),
    action("expect", "Check that the page shows a text.", z.object({ text: words, absent: z.boolean().optional() })),
    action("screenshot", "Keep a picture for the user.", z.object({})),
  ],
  writes: [],
  bare: true,
  report: () => "Done.",
}

export const testUiCommand: Command = {
  name: "test-ui",
  description: 'Test an app in a real browser: /test-ui URL-OR-FILE [--start "COMMAND"] [WHAT TO TEST]',
  async run({ text, site, say, ask, signal }) {
    const { app, task } = appIn(text, site.place.directory)
    await say(`Opening ${app.source} in a browser`)
    const driver = new Driver(app, site.place.directory)
    const stop = (): void => void driver.close()
    signal.addEventListener("abort", stop)
    try {
      const page = await driver.look()
      const answer = await ask(
        tester,
        `Test this: ${task || "the main thing that a user does here"}\n\n${page}`,
        driver,
      )
      const record = await driver.end(answer.exit ? answer.text.split("\n").at(-1) : undefined)
      const verdict = verdictOn(record)
      return { text: describeRecord(record), exit: EXITS[verdict], data: { verdict, record }, fromWeb: true }
    } finally {
      signal.removeEventListener("abort", stop)
      await driver.close()
    }
  },
}
