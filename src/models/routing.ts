import { type ModelChoice, type Settings, TIERS, type Tier } from "../config/schema.ts"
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

type TierChoice = ModelChoice & { tier: Tier }

/** A `retry` gets the next tier up that is set up differently, if there is one. */
export function choiceFor(settings: Settings, role: Role, retry = false): TierChoice {
  const own = choiceAt(settings, PROFILES[settings.profile][role])
  const above = TIERS.slice(0, TIERS.indexOf(own.tier))
    .map((tier) => choiceAt(settings, tier))
    .reverse()
  // Whoever has named a model for every other role is not asked to download one more for these.
  const isWanted = (choice: ModelChoice): boolean => namesModel(choice) || !namesModel(choiceFor(settings, "auditor"))
  if (retry) return above.find((choice) => isWanted(choice) && !isSameChoice(choice, own)) ?? own
  return role === "splitter" ? ([own, ...above].find(isWanted) ?? own) : own
}

/** A tier that names a model stands alone. One that does not adjusts the main model. */
function choiceAt(settings: Settings, tier: Tier): TierChoice {
  const own = settings.tiers[tier] ?? {}
  const { model, modelUrl, servers, context } = settings
  return namesModel(own) ? { ...own, tier } : { model, modelUrl, servers, context, ...own, tier }
}

function namesModel({ model, modelUrl, servers }: ModelChoice): boolean {
  return Boolean(model || modelUrl || servers)
}

/** One entry for each server, or one that is undefined where luff is to find the model. */
export function urlsOf({ modelUrl, servers }: ModelChoice): (string | undefined)[] {
  return servers?.map(({ url }) => url) ?? [modelUrl]
}

/** Equal for choices that can share a loaded model. */
export function keyOf({ model, modelUrl, servers, context }: ModelChoice): string {
  return JSON.stringify([model, modelUrl, servers, context])
}

export function isSameChoice(a: ModelChoice, b: ModelChoice): boolean {
  return keyOf(a) === keyOf(b) && a.variant === b.variant
}

/** How many builders may talk to a model at once. */
export function workersOf(settings: Settings): number {
  const { parallel } = settings
  const slots = choiceFor(settings, "builder").servers?.reduce((sum, server) => sum + server.slots, 0)
  return slots ? Math.min(slots, parallel ?? slots) : (parallel ?? 1)
}

/** How many conversations a server may have at once. */
export function slotsAt(settings: Settings, url: string): number {
  const listed = [settings, ...Object.values(settings.tiers)].flatMap(({ servers }) => servers ?? [])
  return listed.find((server) => serverOf(server.url) === serverOf(url))?.slots ?? settings.parallel ?? 1
}
