import { headline, printable } from "../system/text.ts"
import type { Ending } from "./endings.ts"
import type { Event, EventOf } from "./events.ts"
import type { RunState } from "./state.ts"

export type Topic = NonNullable<EventOf<"asking">["about"]>

/** A moment at which the user is needed, in one line for a toast or a notification. */
export interface News {
  state: Ending | "waiting"
  /** The ending's cause, or what is waited for. */
  cause?: string
  title: string
  message: string
}

export const WAITS_FOR: Record<Topic, string> = {
  approval: "The plan waits for your approval",
  question: "A question waits for your answer",
  checkpoint: "A checkpoint waits for you",
}

export function numberOf({ run }: Pick<RunState, "run">): string {
  return run.split("-")[0] ?? run
}

export function newsOf(run: RunState, event: Event): News | undefined {
  const subject = headline(printable(run.plan?.title ?? run.request))
  const name = `luff run ${numberOf(run)}`
  if (event.type === "asking" && event.about)
    return {
      state: "waiting",
      cause: event.about,
      title: `${name} needs you`,
      message: `${WAITS_FOR[event.about]}: ${subject}`,
    }
  if (event.type !== "ended") return undefined
  const { state, cause, reason } = event
  const message = cause === "awaiting-approval" ? `${WAITS_FOR.approval}: ${subject}` : printable(reason ?? subject)
  return { state, cause, title: `${name} ${state === "failed" ? "" : "is "}${state}`, message: headline(message, 200) }
}
