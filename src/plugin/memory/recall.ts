import type { SessionContext } from "@opencode/plugin/promise/session"
import { AFTER_SUMMARY, NOWHERE, type Notes, type Shown } from "../../memory/conversations.ts"
import { blockOf } from "../../memory/describe.ts"
import { hasMemory } from "../../memory/open.ts"
import type { ProjectMemory } from "../../memory/project.ts"
import { type Desk, orNothing } from "./desk.ts"

type Message = SessionContext["messages"][number]

/** Further back, a memory may have been folded away with its message, so it can be given again. */
const IN_VIEW_MESSAGES = 40

/** Recalls once for each thing that the user says, and puts all that was ever recalled back in its place. */
export async function remind(desk: Desk, memory: ProjectMemory, request: SessionContext): Promise<void> {
  const { sessionID, messages } = request
  const notes = memory.conversations.read(sessionID) ?? { shown: [] }
  const answered = messages.findLastIndex(({ role }) => role === "assistant" || role === "tool")
  const last = messages.slice(answered + 1).findLast(({ role }) => role === "user")?.id
  let { shown } = notes
  if (last && last !== notes.recalled && hasMemory(memory.settings, memory.repository)) {
    const inView = shown
      .filter((each) => indexOf(each, messages) >= Math.max(0, messages.length - IN_VIEW_MESSAGES))
      .map(({ line }) => line)
    const found = await orNothing(queryOf(desk, sessionID).then((query) => memory.recall(query, inView)))
    const fresh = (found ?? []).map((each) => ({ ...each, place: last }))
    const add = (current: Notes): Partial<Notes> => ({ recalled: last, shown: [...current.shown, ...fresh] })
    shown = memory.conversations.update(sessionID, add).shown
  }
  request.messages = messages.map((message, index) => {
    const lines = shown.filter((each) => isPlace(each, message, index)).map(({ line }) => line)
    return lines.length > 0 ? withEnding(message, blockOf(lines)) : message
  })
}

/** A compaction takes away the messages that memories follow. The latest go on, after its summary. */
export function carryOver(memory: ProjectMemory, sessionID: string): void {
  if (!memory.conversations.read(sessionID)) return
  memory.conversations.update(sessionID, ({ shown }) => {
    const latest = shown.findLast(({ place }) => place !== NOWHERE)?.place
    return { shown: shown.map((each) => ({ ...each, place: each.place === latest ? AFTER_SUMMARY : NOWHERE })) }
  })
}

function isPlace({ place }: Shown, message: Message, index: number): boolean {
  return message.role === "user" && (place === message.id || (place === AFTER_SUMMARY && index === 0))
}

function indexOf(shown: Shown, messages: Message[]): number {
  return messages.findIndex((message, index) => isPlace(shown, message, index))
}

/** What the user has typed since the last reply. OpenCode's and luff's own notices are user messages too. */
async function queryOf({ ctx }: Desk, sessionID: string): Promise<string> {
  const history = await ctx.session.context({ sessionID })
  const turn = history.slice(history.findLastIndex(({ type }) => type === "assistant") + 1)
  return turn.flatMap((message) => (message.type === "user" ? message.text : [])).join("\n")
}

/** Within the user's own message, so that there is no further system message and roles still alternate. */
function withEnding(message: Message, ending: string): Message {
  if (message.role !== "user") return message
  const last = message.content.at(-1)
  const content =
    last?.type === "text"
      ? message.content.with(-1, { ...last, text: last.text + ending })
      : [...message.content, { type: "text" as const, text: ending }]
  return { ...message, content }
}
