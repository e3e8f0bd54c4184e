import { dirname, relative } from "node:path"
import type { SessionContext } from "@opencode/plugin/promise/session"
import { sizeOfValue } from "../../context/history.ts"
import { relativeTo } from "../../system/text.ts"
import { shortenTools } from "../lean-tools.ts"
import type { Site } from "../site.ts"

type SystemPart = SessionContext["system"][number]

/** OpenCode's skills and tools for managing OpenCode. Its other agents still have them. */
const HOST_SKILLS = ["opencode", "report"]
const HOST_TOOL = /^(opencode|browser)_/
const SKILL = /<id>(.*?)<\/id>.*?<description>(.*?)<\/description>/gs

const cameWith = new WeakMap<object, number>()

/** Characters of system text and of tool schemas. */
export function openingOf({ system, tools }: SessionContext): { system: number; tools: number } {
  return { system: system.reduce((sum, { text }) => sum + text.length, 0), tools: sizeOfValue(tools) }
}

/** To be called before any hook has changed the request. */
export function noteSize(request: SessionContext): void {
  const { system, tools } = openingOf(request)
  cameWith.set(request, system + tools)
}

export function sizeAsItCame(request: SessionContext): number {
  return cameWith.get(request) ?? 0
}

export function makeLean(request: SessionContext, site: Site): void {
  shortenTools(request.tools)
  if (site.worker(request.agent)) return
  for (const name of Object.keys(request.tools)) if (HOST_TOOL.test(name)) delete request.tools[name]
  const parts = request.system.filter(({ text }) => !text.startsWith("# Your Model\n"))
  request.system = parts.map((part) => leanInstructions(part, site.place.directory, "skill" in request.tools))
}

/**
 * OpenCode's plan mode is a reminder at the end and stricter permissions. It needs no other opening, and one would make
 * the server read the whole conversation again. Says whether the request now has the given opening.
 */
export function keepOpening(request: SessionContext, opening?: Pick<SessionContext, "system" | "tools">): boolean {
  const fits = request.agent === "plan" && opening && Object.keys(opening.tools).every((name) => name in request.tools)
  if (fits) Object.assign(request, { system: [...opening.system], tools: { ...opening.tools } })
  return Boolean(fits)
}

/** The host's additions, less what names this checkout. The date changes, so it comes last. */
function leanInstructions(part: SystemPart, directory: string, hasSkills: boolean): SystemPart {
  const { instructions } = (part.metadata?.experimental ?? {}) as { instructions?: { key: string; text: string }[] }
  if (!instructions) return part
  const texts = instructions.map(({ key, text }) => {
    if (key === "core/skill-guidance") return hasSkills ? skillList(text) : ""
    if (key === "core/instructions")
      return text.replace(/^Instructions from: (.*)$/gm, (_, path) => `Instructions from: ${near(directory, path)}`)
    if (key === "core/environment") return `Platform: ${process.platform}. Paths are relative to the project's folder.`
    return key === "core/date" ? "" : text
  })
  const date = instructions.find(({ key }) => key === "core/date")?.text
  return { type: "text", text: [...texts, date].flatMap((text) => text?.trim() || []).join("\n\n") }
}

function near(directory: string, path: string): string {
  return directory.startsWith(`${dirname(path)}/`) ? relative(directory, path) : relativeTo(directory, path)
}

function skillList(guidance: string): string {
  const skills = [...guidance.matchAll(SKILL)].filter(([, id = ""]) => !HOST_SKILLS.includes(id))
  const lines = skills.map(([, id, description = ""]) => `- ${id}: ${description.trim()}`)
  return lines.length > 0 ? ["Load a skill with the skill tool when a task matches it:", ...lines].join("\n") : ""
}
