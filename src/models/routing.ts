import type { ModelChoice, Settings, Tier } from "../config/schema.ts"
import { serverOf } from "./slots/line.ts"

export type Role = "luff" | "planner" | "librarian" | "splitter" | "builder" | "auditor" | "oracle"

const PROFILES: Record<Settings["profile"], Record<Role, Tier>> = {
  balanced: {
    planner: "frontier",
    oracle: "strong",
    librarian: "strong",
    auditor: "strong",
    splitter: "balanced",
    luff: "balanced",
    builder: "economy",
  },
  quality: {
    planner: "frontier",
    oracle: "frontier",
    librarian: "frontier",
    auditor: "frontier",
    splitter: "strong",
    luff: "strong",
    builder: "balanced",
  },
}

export const ROLES = Object.keys(PROFILES.balanced) as Role[]

/** A tier that names a model stands alone. One that does not adjusts the main model. */
export function choiceFor(settings: Settings, role: Role): ModelChoice & { tier: Tier } {
  const tier = PROFILES[settings.profile][role]
  const own = settings.tiers[tier] ?? {}
  const { model, modelUrl, servers, context } = settings
  return own.model || own.modelUrl || own.servers
    ? { ...own, tier }
    : { model, modelUrl, servers, context, ...own, tier }
}

/** How many builders may talk to a model at once. */
export function workersOf(settings: Settings): number {
  const { parallel } = settings
  const slots = choiceFor(settings, "builder").servers?.reduce((sum, server) => sum + server.slots, 0)
  return slots && (parallel === 1 || slots < parallel) ? slots : parallel
}

/** How many conversations a server may have at once. */
export function slotsAt(settings: Settings, url: string): number {
  const listed = [settings, ...Object.values(settings.tiers)].flatMap(({ servers }) => servers ?? [])
  return listed.find((server) => serverOf(server.url) === serverOf(url))?.slots ?? settings.parallel
}
