import type { Context } from "@opencode/plugin/promise/plugin"
import { CREW_RPC, INTERRUPTED, type Order } from "../../crew/protocol.ts"
import { redactDeep } from "../../guard/secrets.ts"
import { LuffError, messageOf } from "../../system/errors.ts"
import { headline, printable } from "../../system/text.ts"
import { addressesIn } from "../../web/read/address.ts"
import { show } from "../cli.ts"
import { notify } from "../economy/notices.ts"
import { BUSY, type Holds } from "../holds.ts"
import { showFromWeb } from "../web/desk.ts"
import type { Assignments } from "./assignments.ts"
import { type Command, type CommandCall, type Outcome, outcomeOf, type Scene } from "./declare.ts"
import type { OpenScene } from "./scenes.ts"

export async function perform(
  command: Command,
  assignments: Assignments,
  scene: Scene,
  given: Pick<CommandCall, "text" | "by">,
): Promise<Outcome> {
  if (given.by === "user") scene.web.inquiry(scene.sessionID).learn(addressesIn(given.text), "user")
  const ask: CommandCall["ask"] = (specialist, prompt, state) => assignments.ask(scene, specialist, prompt, state)
  const { text, exit, data, fromWeb } = outcomeOf(await command.run({ ...scene, ...given, ask }))
  return redactDeep({ text, exit, data, fromWeb }, await scene.site.secrets())
}

/** The model can read it later, and is not woken. */
export function showOutcome(ctx: Context, sessionID: string, { text, fromWeb }: Outcome): Promise<void> {
  return fromWeb ? showFromWeb(ctx, sessionID, text) : show(ctx, sessionID, printable(text))
}

/** False where the user has a command of that name. */
export async function isBundled(ctx: Context, { name, description }: Command): Promise<boolean> {
  return (await ctx.command.list()).data.some((each) => each.name === name && each.description === description)
}

/** Offers the commands to the TUI, and to `luff ask`. */
export async function addCommands(
  ctx: Context,
  commands: Command[],
  assignments: Assignments,
  openScene: OpenScene,
  holds: Holds,
): Promise<void> {
  const attempt = async (command: Command, text: string, ...scene: Parameters<OpenScene>): Promise<Outcome> => {
    try {
      return await perform(command, assignments, await openScene(...scene), { text: text.trim(), by: "user" })
    } catch (error) {
      if (scene[1].aborted) return { text: `/${command.name} was stopped.`, exit: INTERRUPTED }
      const exit = error instanceof LuffError ? error.exitCode : 1
      return { text: messageOf(error), exit, data: { error: messageOf(error) } }
    }
  }

  /** Waits for the conversation's turn or other work to end, and then keeps it busy. */
  const occupy = async (
    sessionID: string,
    label: string,
    work: (signal: AbortSignal) => Promise<void>,
  ): Promise<void> => {
    await holds.makeRoom(sessionID)
    if (holds.isBusy(sessionID)) await notify(ctx, sessionID, `${label} starts when this has ended. ${BUSY}`)
    do await Promise.all([ctx.session.wait({ sessionID }), holds.ended(sessionID)])
    while (holds.isBusy(sessionID))
    const stop = new AbortController()
    const { promise: done, resolve } = Promise.withResolvers<void>()
    await holds
      .occupy(sessionID, label, { done, stop: () => stop.abort() })
      .then(() => work(stop.signal))
      .finally(resolve)
  }

  await ctx.command.transform((editor) => {
    for (const command of commands) {
      editor.add({
        name: command.name,
        description: command.description,
        execute({ sessionID, prompt: { text } }) {
          const say: Scene["say"] = (line) => notify(ctx, sessionID, line)
          const work = async (signal: AbortSignal): Promise<void> =>
            showOutcome(ctx, sessionID, await attempt(command, text, sessionID, signal, say))
          if (command.quick) return work(new AbortController().signal)
          return occupy(sessionID, printable(headline(`/${command.name} ${text}`, 100)), work)
        },
      })
    }
  })

  const find = async (name: string): Promise<Command | undefined> => {
    const command = commands.find((each) => each.name === name)
    return command && (await isBundled(ctx, command)) ? command : undefined
  }
  const rpc = await ctx.rpc.register(CREW_RPC, {
    async describe(given) {
      const { name, text } = given as unknown as Order
      const { noModel = false } = (await find(name)) ?? {}
      return { noModel: typeof noModel === "function" ? noModel(text.trim()) : noModel }
    },
    async run(given) {
      const { sessionID, name, text, isOwn } = given as unknown as Order
      const command = isOwn ? commands.find((each) => each.name === name) : await find(name)
      if (!command) return { started: false }
      const say: Scene["say"] = (line) => rpc.events.emit("said", { sessionID, text: line })
      // Ctrl-C ends this OpenCode, and with it the command.
      void attempt(command, text, sessionID, new AbortController().signal, say)
        .then((outcome) => rpc.events.emit("ended", { sessionID, outcome: JSON.parse(JSON.stringify(outcome)) }))
        .catch(() => {})
      return { started: true }
    },
  })
}
