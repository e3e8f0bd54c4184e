import { basename, dirname } from "node:path"
import * as z from "zod"
import { slugOf } from "../../knowledge/shelf.ts"
import {
  keepSkill,
  MAX_SKILL_BYTES,
  parseSkill,
  type Skill,
  searchSkills,
  shelvedSkills,
} from "../../knowledge/skills.ts"
import system from "../../prompts/crew/skillfinder.md"
import { LuffError, UsageError } from "../../system/errors.ts"
import { listSome } from "../../system/text.ts"
import { addressIn, webUrl } from "../../web/read/address.ts"
import { fetchPage } from "../../web/read/fetch.ts"
import { logRequest } from "../../web/research/consent.ts"
import { oneLine } from "../../web/text/markdown.ts"
import { type Command, type CommandCall, type Scene, type Specialist, type ToolCall, tool } from "../crew/declare.ts"

const KEEP = /^--keep\b/
const MAX_DRAFT_CHARS = 3000
/** They last as long as this OpenCode. */
const drafts = new Map<string, Skill>()

interface Finding {
  loaded?: string
}

/** Of two with one name, the earlier counts. Only OpenCode's own are in any prompt before they are loaded. */
async function indexOf({ ctx, root, settings }: Scene): Promise<{ skills: Skill[]; faults: string[] }> {
  const { skills, faults } = shelvedSkills(root, settings.skillsDir)
  const hosts = (await ctx.skill.list()).data.map(({ id, description = "", content, path }) => ({
    name: id,
    description,
    text: content.trim(),
    path,
  }))
  const all = [...skills, ...hosts, ...drafts.values()]
  return { skills: all.filter((skill) => named(all, skill.name) === skill), faults }
}

const named = (skills: Skill[], name: string): Skill | undefined =>
  skills.find((each) => slugOf(each.name) === slugOf(name))
const lineOf = ({ name, description }: Skill): string => `${name}: ${oneLine(description, 120)}`
const matches = (skills: Skill[], query: string): string =>
  searchSkills(skills, query).slice(0, 5).map(lineOf).join("\n") || "No skill matches."

function loaded({ name, text, path }: Skill): string {
  const origin = path
    ? `from ${path}`
    : `a model's draft, which lasts until OpenCode ends (to keep it: /skill --keep ${name})`
  return `Loaded the skill ${name}, ${origin}. Follow it where it applies.\n\n${text}`
}

export const skillfinder: Specialist<Finding> = {
  name: "skillfinder",
  description: "Finds a local skill for a task, or drafts a temporary one",
  routed: "find or draft a skill",
  system,
  tools: [],
  own: [
    tool({
      name: "find_skill",
      description: "Search the user's skills by keywords.",
      input: z.object({ query: z.string() }),
      execute: async ({ query }, call) => matches((await indexOf(call)).skills, query),
    }),
    tool({
      name: "use_skill",
      description: "Load a skill. To draft a new one, also give text. This ends your turn.",
      input: z.object({ name: z.string(), text: z.string().max(MAX_DRAFT_CHARS).optional() }),
      closes: true,
      async execute({ name, text }, call: ToolCall<Finding>) {
        const known = named((await indexOf(call)).skills, name)
        if (known?.path)
          await call.ctx.permission.assert({ sessionID: call.sessionID, action: "skill", resources: [known.name] })
        // A draft cannot pass for one of the user's skills.
        const skill = known?.path || !text?.trim() ? known : parseSkill(`\n${text}`, name)
        if (!skill?.name)
          throw new Error("There is no skill of that name. Search again, or give a name and a draft's text.")
        if (!skill.path) drafts.set(skill.name, skill)
        call.state.loaded = loaded(skill)
        return "Loaded."
      },
    }),
  ],
  writes: [],
  start: () => ({}),
  report: ({ loaded }) =>
    loaded ? loaded : { text: "No skill was found or drafted. To see them all: /skill", exit: 1 },
}

/** No model has a part in this, or reads the text before the user has agreed to it. */
async function install(call: CommandCall, url: URL): Promise<string> {
  const { site, settings, say, confirm, signal } = call
  if (!site.place.attended || site.place.away)
    throw new UsageError(
      "A skill from the web needs your consent. Give /skill URL in the TUI, or in a terminal without --yes.",
    )
  logRequest(await site.repository(), { by: "user", url: url.href })
  const { bytes, contentType = "" } = await fetchPage(url, { privateHosts: settings.privateHosts, signal })
  if (/html/i.test(contentType) || bytes.includes(0) || bytes.length > MAX_SKILL_BYTES - 1024)
    throw new UsageError(`${url} is no short Markdown file. Give the URL of the raw SKILL.md.`)
  const file = basename(url.pathname).replace(/\.md$/i, "")
  const skill = parseSkill(
    new TextDecoder().decode(bytes),
    /^skill$/i.test(file) ? basename(dirname(url.pathname)) : file,
  )
  if (!skill.name || !skill.text) throw new UsageError(`${url} has no name or no text, so it is no skill.`)
  // It would hide that one, or be hidden by it.
  const taken = named((await indexOf(call)).skills, skill.name)?.path
  if (taken) throw new UsageError(`You have a skill named ${skill.name}: ${taken}. Delete or rename that one first.`)
  await say(`${skill.name}: ${skill.description}\n\n${skill.text}`)
  if (!(await confirm(`Install the skill ${skill.name} from ${url.host}, as shown above? Agents will follow it`)))
    throw new LuffError("Nothing was installed.")
  return `Installed ${keepSkill(skill)}, and no script of it. To load it: /skill ${skill.name}`
}

/** One word is a name, and a slip in it should not have a skill drafted. */
const isTask = (text: string): boolean => /\s/.test(text) && !KEEP.test(text)

export const skillCommand: Command = {
  name: "skill",
  description: "List skills, load one, or have one found or drafted: /skill [NAME, TASK or URL]",
  noModel: (text) => !isTask(text),
  async run(call) {
    const { text } = call
    const address = addressIn(text)
    if (address) return install(call, webUrl(address))
    const { skills, faults } = await indexOf(call)
    if (!text)
      return [listSome(skills.map(lineOf), 60, "\n") || 'There are no skills. Set "skillsDir".', ...faults].join("\n")
    if (KEEP.test(text)) {
      const draft = drafts.get(slugOf(text.replace(KEEP, "")))
      if (!draft)
        throw new UsageError(`Name a draft of this session: ${[...drafts.keys()].join(", ") || "there is none"}.`)
      return `Kept ${keepSkill(draft)}.`
    }
    const skill = named(skills, text)
    if (skill) return loaded(skill)
    if (!isTask(text))
      throw new UsageError(
        `No skill has that name. Say the task in a few words, or see /skill.\n${matches(skills, text)}`,
      )
    return call.ask(skillfinder, `${text}\n\nfind_skill gave:\n${matches(skills, text)}`)
  },
}
