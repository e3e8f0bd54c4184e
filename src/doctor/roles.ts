import type { ModelChoice, Settings } from "../config/schema.ts"
import type { Location } from "../models/locate.ts"
import { isRemote } from "../models/ollama/choose.ts"
import { choiceFor, ROLES, slotsAt, workersOf } from "../models/routing.ts"
import { plural } from "../system/text.ts"
import { type Finding, ok } from "./finding.ts"

export interface Route {
  name: string
  choice: ReturnType<typeof choiceFor>
}

/** Everything that may be given a model. */
export function routesOf(settings: Settings): Route[] {
  // An agent program has no conversation with the user, and no web tools.
  const roles = settings.cli ? ROLES.filter((role) => role !== "luff" && role !== "librarian") : ROLES
  return roles.flatMap((role) => [
    { name: role, choice: choiceFor(settings, role) },
    ...(role === "builder" ? [{ name: "builder's retry", choice: choiceFor(settings, role, true) }] : []),
  ])
}

/** `placesOf` gives where a model was found, on each of its servers. */
export function describeRoles(settings: Settings, placesOf: (choice: ModelChoice) => Location[]): Finding {
  const lines = routesOf(settings).map(({ name, choice }) => {
    const places = placesOf(choice)
    const model = (places[0] && nameOf(places[0])) ?? choice.model ?? "the default model"
    const where = settings.cli ? `in ${settings.cli}` : places.map((place) => whereIs(place, settings)).join(", ")
    return `${name.padEnd(17)}${choice.tier.padEnd(10)}${model}${choice.variant ? ` (${choice.variant})` : ""} ${where || "(not found)"}`
  })
  const summary = `the ${settings.profile} profile, ${plural(workersOf(settings), "builder")} at a time`
  return { subject: "Roles", ...ok([summary, ...lines].join("\n")) }
}

function nameOf(place: Location): string | undefined {
  if (place.runtime === "ollama") return place.model.name
  if (place.runtime === "opencode") return `${place.provider}/${place.id}`
  return place.runtime === "server" ? place.id : place.model
}

function whereIs(place: Location, settings: Settings): string {
  if (place.runtime === "opencode") return "through OpenCode"
  if (place.runtime === "embedded") return "in the embedded runtime"
  if (place.runtime === "ollama" && isRemote(place.model)) return "hosted"
  const url = place.runtime === "ollama" ? place.ollama.url : place.url
  return `at ${new URL(url).host} with ${plural(slotsAt(settings, url), "slot")}`
}
