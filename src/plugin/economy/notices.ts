import type { Context } from "@opencode/plugin/promise/plugin"
import type { Message } from "../../context/history.ts"

/** What the stored history has in place of a notice. */
const SHOWN = "(luff showed the user a notice.)"

/** Shows the user a text that costs the model nothing. */
export async function notify(ctx: Context, sessionID: string, description: string, resume = false): Promise<void> {
  await ctx.session.synthetic({ sessionID, text: SHOWN, description, resume })
}

export function withoutNotices(history: Message[]): Message[] {
  return history.filter(({ role, content }) => role !== "user" || content[0]?.text !== SHOWN)
}
