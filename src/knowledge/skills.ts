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
export function parseSkill(file: string, fallbackName: string): Skill {
  const visible = printable(file).replace(/[\u{e0000}-\u{e0fff}\u200b\u2060-\u2064\ufeff]/gu, "")
  const [head = "", yaml = ""] = FRONT_MATTER.exec(visible) ?? []
  const text = visible.slice(head.length).trim()
  const description = oneLine(fieldOf(yaml, "description") || text.replace(/^#+/, ""), 300)
  return { name: slugOf(fieldOf(yaml, "name")) || slugOf(fallbackName), description, text }
}

/** A text on one line or on indented ones. A YAML library would refuse the many descriptions with a bare colon. */
function fieldOf(yaml: string, name: string): string {
  const value = new RegExp(`^${name}:[ \\t]*(?:[>|][+-]?$)?(.*(?:\\n+[ \\t].*)*)`, "m").exec(yaml)?.[1] ?? ""
  return value
    .trim()
    .replace(/^(["'])(.*)\1$/s, (_, quote, text) => text.replaceAll(quote === "'" ? "''" : '\\"', quote))
}

/** The skills folder, then those that the user has kept. */
export function shelvedSkills(root: string, skillsDir: string | undefined): { skills: Skill[]; faults: string[] } {
  const kept = xdgPath("data", "skills")
  const shelves = [...(skillsDir ? [skillsDir] : []), ...(existsSync(kept) ? [kept] : [])]
  const [skills, faults]: [Skill[], string[]] = [[], []]
  for (const [name, path] of shelves.flatMap((shelf) => [...onShelf(root, shelf, SKILL_FILE)])) {
    try {
      skills.push({ ...parseSkill(readText(path, MAX_SKILL_BYTES) ?? "", name), path })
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
