import type { Context } from "@opencode/plugin/promise/plugin"
import type { Command } from "./crew/declare.ts"

const NEXT = "run `luff danger` in another terminal. Each sudo command is shown, approved and run there."

export const danger: Command = {
  name: "danger",
  description: "How an agent may run sudo",
  quick: true,
  noModel: true,
  run: ({ settings }) =>
    settings.danger
      ? `Danger mode is on: ${NEXT}`
      : `Danger mode is off. Set "danger": true in your own settings, then ${NEXT}`,
}

/** The same OpenCode, but that it takes no commands. One cannot be removed once it has been added. */
export function withoutCommands(ctx: Context): Context {
  return { ...ctx, command: { ...ctx.command, transform: () => ctx.command.transform(() => {}) } }
}
