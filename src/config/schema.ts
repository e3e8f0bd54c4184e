import * as z from "zod"
import { serverOf } from "../models/slots/line.ts"
import { agentCliSettings } from "./agent-cli.ts"
import { crewSettings } from "./crew.ts"
import defaults from "./defaults.json"
import { economySettings } from "./economy.ts"
import { loopSettings } from "./loop.ts"
import { memorySettings } from "./memory.ts"
import { notifySettings } from "./notify.ts"
import { repairSettings } from "./repair.ts"
import { count, name, url } from "./values.ts"
import { webSettings } from "./web.ts"
import { worktreeSettings } from "./worktrees.ts"

export const TIERS = ["frontier", "strong", "balanced", "economy"] as const
export type Tier = (typeof TIERS)[number]

export const PREFERRED_CODER = defaults.coder
export const OLLAMA_URL = `http://127.0.0.1:${defaults.ports.ollama}`
export const MIN_CONTEXT = 4096

const servers = z
  .array(z.strictObject({ url, slots: count(1, 32).default(1) }))
  .min(1, "must name a server")
  .max(32, "must name at most 32 servers")
  .refine(
    (all) => new Set(all.map((each) => URL.canParse(each.url) && serverOf(each.url))).size === all.length,
    "must name each server once",
  )

const modelChoice = {
  model: name
    .optional()
    .describe("An Ollama model, a GGUF path, `hf:owner/repo`, an OpenCode `provider/model`, or an id at `modelUrl`."),
  modelUrl: url.optional().describe("An OpenAI-compatible server. The URL ends in `/v1`."),
  servers: servers
    .optional()
    .describe(
      "In place of `modelUrl`: servers that all have the model, each with its `url` and its number of `slots`.",
    ),
  context: count(MIN_CONTEXT, 10_000_000).optional().describe("The model's window, in tokens."),
}

const tier = z.strictObject({
  ...modelChoice,
  variant: name.optional().describe("An OpenCode variant, or else the reasoning effort to ask for."),
})

export const settingsSchema = z.strictObject({
  $schema: z.string().optional(),
  ...modelChoice,
  ollamaUrl: url.optional().describe(`Where Ollama is. Without it: \`OLLAMA_HOST\`, then \`${OLLAMA_URL}\`.`),
  smallModel: name.default(defaults.smallModel).describe("The small model, offered beside the coder if Ollama has it."),
  hosted: z.boolean().default(false).describe("Allow Ollama models that run on another company's machines."),
  profile: z.enum(["balanced", "quality"]).default("balanced").describe("Which tier each role gets."),
  tiers: z
    .partialRecord(z.enum(TIERS), tier)
    .default({})
    .describe(
      "`model`, `modelUrl`, `servers`, `context` and `variant` for `frontier`, `strong`, `balanced` or `economy`.",
    ),
  attempts: count(1, 10).default(3).describe("Tries for each task, and for the planner."),
  steps: count(1, 1000).default(60).describe("Model requests in one turn of one role."),
  commandTimeout: count(1, 86_400)
    .default(1800)
    .describe("Seconds for one command: set-up, a check, or at most a worker's own."),
  parallel: count(1, 32)
    .optional()
    .describe(
      "Conversations at once on a model server, or with a hosted model. Without it: 1, or the slots of `servers`.",
    ),
  sandbox: z
    .boolean()
    .default(true)
    .describe("Run set-up, checks and workers' commands in bubblewrap, where it works."),
  sandboxPaths: z
    .array(z.string().startsWith("/", "must be an absolute path"))
    .default([])
    .describe("More paths to show in the sandbox, read-only."),
  sandboxVariables: z
    .array(z.string().regex(/^\w+$/, "must be a variable's name"))
    .default([])
    .describe("Variables to let into the sandbox though they look like credentials."),
  memoryMb: count(64, 10_000_000)
    .optional()
    .describe("Memory for each sandboxed command, through systemd. Without it: 80% of the machine's."),
  cpuPercent: count(1, 100_000)
    .optional()
    .describe("CPU for each sandboxed command, through systemd. 100 is one core."),
  secrets: z
    .array(name)
    .default([])
    .describe("Files whose values no model sees, beside the `.env` files at the project's root."),
  strict: z.boolean().default(false).describe("While a run is active, agents in the checkout cannot edit it."),
  danger: z
    .boolean()
    .default(false)
    .describe("Let an agent in the TUI propose `sudo` commands, which you approve in `luff danger`."),
  ...loopSettings,
  ...webSettings,
  ...memorySettings,
  ...economySettings,
  ...repairSettings,
  ...worktreeSettings,
  ...agentCliSettings,
  ...crewSettings,
  ...notifySettings,
})

export type Settings = z.output<typeof settingsSchema>
export type SettingsLayer = z.input<typeof settingsSchema>
export type ModelChoice = z.output<typeof tier>
