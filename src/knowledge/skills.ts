import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import MiniSearch from "minisearch"
import { termsOf } from "../memory/terms.ts"
import { hasCode, messageOf, UsageError } from "../system/errors.ts"
import { readText } from "../system/files.ts"
import { xdgPath } from "../system/paths.ts"
import { printable } from "../system/text.ts"
import { oneLine } from "../web/text/markdown.ts"
import { onShelf, slugOf } from "./shelf.ts"

const SKILL_FILE = "SKILL.md"
export const MAX_SKILL_BYTES = 64 * 1024
const FRONT_MATTER = /^---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)/s

export interface Skill {
  name: string
  description: string
  text: string
  /** A draft has none. */
  path?: string
}

/** What is left is what a terminal shows, so that nobody agrees to words that they cannot see. */
export async function parseSkill(file: string, fallbackName: string): Promise<Skill> {
  const visible = printable(file).replace(/[\u{e0000}-\u{e007f}\ufeff]/gu, "")
  const [head = "", yaml = ""] = FRONT_MATTER.exec(visible) ?? []
  // Many skills have a colon in an unquoted description, which YAML does not allow.
  const document = (await import("yaml")).parseDocument(yaml, { schema: "failsafe" })
  const fieldOf = (name: string): string => {
    const value = document.errors.length > 0 ? new RegExp(`^${name}:(.*)`, "m").exec(yaml)?.[1] : document.get(name)
    return typeof value === "string" ? value : ""
  }
  const text = visible.slice(head.length).trim()
  const description = oneLine(fieldOf("description") || text.replace(/^#+/, ""), 300)
  return { name: slugOf(fieldOf("name")) || slugOf(fallbackName), description, text }
}

/** The skills folder, then those that the user has kept. */
export async function shelvedSkills(
  root: string,
  skillsDir: string | undefined,
): Promise<{ skills: Skill[]; faults: string[] }> {
  const kept = xdgPath("data", "skills")
  const shelves = [...(skillsDir ? [skillsDir] : []), ...(existsSync(kept) ? [kept] : [])]
  const [skills, faults]: [Skill[], string[]] = [[], []]
  for (const [name, path] of shelves.flatMap((shelf) => [...onShelf(root, shelf, SKILL_FILE)])) {
    try {
      skills.push({ ...(await parseSkill(readText(path, MAX_SKILL_BYTES) ?? "", name)), path })
    } catch (error) {
      faults.push(messageOf(error))
    }
  }
  return { skills, faults }
}

export function searchSkills(skills: Skill[], query: string): Skill[] {
  const index = new MiniSearch({ fields: ["name", "description"], tokenize: termsOf, processTerm: (term) => term })
  index.addAll(skills.map(({ name, description }, id) => ({ id, name, description })))
  return index.search(query, { boost: { name: 2 } }).flatMap(({ id }) => skills[id] ?? [])
}

/** One file of text, which replaces nothing. Returns its path. */
export function keepSkill({ name, description, text }: Skill): string {
  const path = xdgPath("data", "skills", name, SKILL_FILE)
  mkdirSync(dirname(path), { recursive: true })
  try {
    const head = `---\nname: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}\n---`
    writeFileSync(path, `${head}\n\n${text}\n`, { flag: "wx" })
  } catch (error) {
    throw hasCode(error, "EEXIST") ? new UsageError(`${path} is there already. Delete it first.`) : error
  }
  return path
}
