import * as z from "zod"
import { type CloneRules, count, name } from "./values.ts"

const onByDefault = (what: string): z.ZodDefault<z.ZodBoolean> => z.boolean().default(true).describe(what)
const folder = (what: string): z.ZodOptional<z.ZodString> =>
  name.optional().describe(`${what} A relative path starts at the project's root, and \`~/\` at your home.`)

export const crewSettings = {
  defaultAgent: onByDefault("Make `luff` the agent that a conversation starts with."),
  agents: onByDefault("The specialists, such as `critic` and `debugger`."),
  commands: onByDefault("luff's slash commands."),
  rules: onByDefault("The working rules in the `luff` agent's prompt. No guard depends on them."),
  slopScan: onByDefault("Notes on filler and needless comments, after edits and in `/audit`."),
  measureLoad: count(1, 100)
    .default(75)
    .describe("The benchmarker and optimizer measure nothing on a machine busier than this, in percent of all cores."),
  skillsDir: folder("A folder of skills for `/skill`."),
  designDir: folder("A folder of reference designs for `/design`."),
}

/** A clone must not point luff at the user's other files. */
const staysInside = (path: unknown): boolean => !/^([/\\~]|\w:)|(^|[/\\])\.\.([/\\]|$)/.test(String(path).trim())

/** It may not take the user's agent, rules or commands away either: `/stop` is one of them. */
export const crewInAClone: CloneRules<typeof crewSettings> = {
  slopScan: () => true,
  skillsDir: staysInside,
  designDir: staysInside,
}
