import type { Context } from "@opencode/plugin/promise/plugin"
import type { SessionContext } from "@opencode/plugin/promise/session"

/** What the stored history has in place of a notice. */
const SHOWN = "(luff showed the user a notice.)"
/** Stored conversations may also hold earlier spellings. */
const HIDDEN = [SHOWN, "[luff's progress]", "(The user ran a memory command.)"]

/** Shows the user a text that costs the model nothing. */
export async function notify(ctx: Context, sessionID: string, description: string, resume = false): Promise<void> {
  await ctx.session.synthetic({ sessionID, text: SHOWN, description, resume })
}

export function isNotice({ role, content: [part] }: SessionContext["messages"][number]): boolean {
  return role === "user" && part?.type === "text" && HIDDEN.includes(part.text)
}
