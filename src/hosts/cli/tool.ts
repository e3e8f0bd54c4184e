import { resolve } from "node:path"
import * as z from "zod"
import { workerRefusal } from "../../guard/access.ts"
import type { Secrets } from "../../guard/secrets.ts"
import { ownershipRefusal } from "../edit-rules.ts"
import type { TurnOptions, Workplace } from "../host.ts"

/** Both programs cut a longer result, or put it in a file that the model could not read. */
export const MAX_RESULT_CHARS = 30_000

/** Where and for whom a tool runs. */
export interface Bench extends Pick<TurnOptions, "signal" | "afterEdit"> {
  role: string
  place: Workplace
  secrets: Secrets
}

export interface Tool {
  description: string
  input: z.ZodType
  /** A call that succeeds ends the turn. */
  closes?: boolean
  /** Throws a sentence that says what to try. */
  run(input: unknown, bench: Bench): Promise<string>
}

export function tool<Input>(
  description: string,
  input: z.ZodType<Input>,
  run: (input: Input, bench: Bench) => Promise<string>,
): Tool {
  return {
    description,
    input,
    async run(given, bench) {
      const parsed = input.safeParse(given)
      if (!parsed.success) throw new Error(`The arguments are wrong:\n${z.prettifyError(parsed.error)}`)
      return run(parsed.data, bench)
    },
  }
}

/** The whole path, if the role may use it so. */
export function permitted({ role, place }: Bench, action: "read" | "edit", path: string): string {
  const { directory } = place
  const refusal =
    workerRefusal(role, { action, resources: [path], directory }) ??
    (action === "edit" && ownershipRefusal(place, [path]))
  if (refusal) throw new Error(refusal)
  return resolve(directory, path)
}
