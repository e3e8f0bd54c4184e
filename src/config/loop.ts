import * as z from "zod"
import { type CloneRules, count } from "./values.ts"

const YEAR = 365 * 86_400

export const loopSettings = {
  oracle: z.boolean().default(true).describe("Call the Oracle for a plan of three tasks or more."),
  splitDepth: count(0, 6).default(3).describe("Levels to which a task may be split. 0 turns splitting off."),
  maxParts: count(2, 128).default(32).describe("Parts that splits may make in a whole run."),
  bounces: count(0, 3)
    .default(1)
    .describe("Times that a task which is not split goes back to a builder that asked for it."),
  maxSteps: count(1, 1_000_000).default(2000).describe("Model requests in a whole run."),
  maxAttempts: count(1, 100_000).optional().describe("Builders' attempts in a whole run."),
  maxTokens: count(1, 1e12).optional().describe("Tokens read and written in a whole run."),
  maxCost: z
    .number("must be an amount in dollars, such as 2.5")
    .positive("must be more than 0")
    .optional()
    .describe("Dollars for a whole run, at the prices that the host knows."),
  maxTime: count(1, YEAR).default(86_400).describe("Seconds for a whole run, without sleep and waits for you."),
  requestTimeout: count(1, 86_400).default(3600).describe("Seconds for one reply of a model."),
  serverWait: count(0, 86_400).default(300).describe("Seconds to wait for a model server that has answered before."),
}

/** A budget is the user's money and time, so a clone has no say in it. */
export const loopInAClone: CloneRules<typeof loopSettings> = { oracle: (value) => value === true }
