import * as z from "zod"
import { name } from "./values.ts"

/** A file that arrives with a clone may set neither. */
export const notifySettings = {
  notify: z.boolean().default(false).describe("Show a desktop notification when a run ends, pauses or waits for you."),
  notifyCommand: name
    .optional()
    .describe("A shell command for the same moments. The news is in `LUFF_STATE`, `LUFF_MESSAGE` and other variables."),
}
