import { pathToFileURL } from "node:url"
import { openRepository } from "../../git/repository.ts"
import { readSecrets } from "../../guard/secrets.ts"
import { deliverWaiting } from "../../memory/capture/capture.ts"
import { type Checked, LABELS, originOf } from "../../memory/describe.ts"
import { openStore } from "../../memory/open.ts"
import { ProjectMemory } from "../../memory/project.ts"
import { AGENT_SHELL } from "../../system/environment.ts"
import { messageOf, UsageError } from "../../system/errors.ts"
import { distPath } from "../../system/paths.ts"
import { indent, plural } from "../../system/text.ts"
import type { Flags, Status } from "../flags.ts"
import { print, warn } from "../output.ts"
import { settingFlags, settingsFor } from "../settings.ts"
import { Terminal } from "../terminal.ts"

export interface ReviewFlags {
  confirm?: boolean
  evidence?: boolean
  text?: string
}

const FOUND = 10
const CHOICES = "[c]onfirm as an instruction, keep as [e]vidence, [r]eword, [f]orget, [q]uit, or Enter to skip: "

const modelIsTyping = (): boolean => AGENT_SHELL in process.env

async function withMemory(flags: Flags, use: (memory: ProjectMemory) => Promise<void>): Status {
  const repository = await openRepository(process.cwd())
  const settings = await settingsFor(repository, settingFlags(flags))
  const store = await openStore(settings, repository, [process.execPath, distPath("cli/main.js")])
  const memory = new ProjectMemory(store, repository, settings, await readSecrets(repository, settings.secrets))
  try {
    if (!modelIsTyping())
      await deliverWaiting(memory).catch((error) => warn(`Findings still wait. ${messageOf(error)}`))
    await use(memory)
    return 0
  } finally {
    store.close()
  }
}

function describe(memory: Checked): string {
  const quote = memory.quote ? `\nA model approved it on the words: ${memory.quote}` : ""
  return `${memory.id}  ${LABELS[memory.state]} (${originOf(memory)})\n${indent(memory.text + quote)}`
}

function printAll(flags: Flags, memories: Checked[], none: string, after = ""): void {
  print(flags, memories, () => (memories.length > 0 ? memories.map(describe).join("\n") + after : none))
}

function requireUser(): void {
  if (modelIsTyping())
    throw new UsageError("Only the user can do that. This shell belongs to a model: ask the user to run the command.")
}

async function findAll(memory: ProjectMemory, ids: string): Promise<Checked[]> {
  const found = await Promise.all(ids.split(" ").map((id) => memory.find(id)))
  return [...new Map(found.map((each) => [each.id, each])).values()]
}

export function add(flags: Flags, text = ""): Status {
  return withMemory(flags, async (memory) => {
    const { memory: saved, isNew } = await (modelIsTyping() ? memory.propose(text, "an agent") : memory.add(text))
    print(flags, { ...saved, merged: !isNew }, () => `${isNew ? "Saved" : "Merged with"} ${describe(saved)}`)
    if (!memory.settings.memory) warn('No agent is given it while the setting "memory" is false.')
  })
}

export function search(flags: Flags, query = ""): Status {
  if (!query.trim()) throw new UsageError("Say what to look for: luff memory search migrations")
  return withMemory(flags, async (memory) =>
    printAll(flags, await memory.search(query, { limit: FOUND, warn }), "No memory matches."),
  )
}

export function list(flags: Flags): Status {
  return withMemory(flags, async (memory) => {
    const memories = (await memory.list()).filter(({ state }) => state !== "pending" || !modelIsTyping())
    printAll(flags, memories, 'This repository has no memories. Add one: luff memory add "TEXT"')
  })
}

export function forget(flags: Flags, ids = ""): Status {
  requireUser()
  return withMemory(flags, async (memory) => {
    const found = await findAll(memory, ids)
    for (const each of found) await memory.forget(each)
    const forgotten = found.map(({ id }) => id)
    print(flags, { forgotten }, () => `Forgot ${forgotten.join(", ")}.`)
    if (memory.store.residue) warn(memory.store.residue)
  })
}

export function review(flags: Flags & ReviewFlags, ids?: string): Status {
  requireUser()
  const isDecided = flags.confirm || flags.evidence || flags.text !== undefined
  if (flags.confirm && flags.evidence) throw new UsageError("Give --confirm or --evidence, not both.")
  if (isDecided && !ids) throw new UsageError("Name the memory: luff memory review ID --confirm")
  if (flags.text !== undefined && ids?.includes(" ")) throw new UsageError("--text is for one memory. Give one id.")
  return withMemory(flags, async (memory) => {
    const waiting = ids ? await findAll(memory, ids) : await memory.waiting()
    const undrawn = memory.outbox.list().filter(({ excerpt }) => excerpt).length
    if (undrawn > 0) warn(`Still to be read by a model, after the next turn or run: ${plural(undrawn, "excerpt")}.`)
    if (isDecided) {
      const decided: Checked[] = []
      for (const each of waiting)
        decided.push(await memory.decide(each, flags.evidence ? "evidence" : "instruction", flags.text))
      return printAll(flags, decided, "")
    }
    // Each memory is confirmed by name or on sight, so --yes confirms none.
    const terminal = flags.json || flags.yes || waiting.length === 0 ? undefined : new Terminal(flags)
    if (terminal?.attended) return askAbout(waiting, memory, terminal)
    const next = "\n\nDecide with: luff memory review ID --confirm, or --evidence, or luff memory forget ID"
    printAll(flags, waiting, "Nothing waits for review.", next)
  })
}

async function askAbout(waiting: Checked[], memory: ProjectMemory, terminal: Terminal): Promise<void> {
  for (const [index, each] of waiting.entries()) {
    terminal.say(`\n${index + 1} of ${waiting.length}: ${describe(each)}`)
    for (let isSettled = false; !isSettled;) {
      const answer = (await terminal.ask(CHOICES)).toLowerCase()
      const choice = ["confirm", "evidence", "reword", "forget", "quit"].find((word) => word.startsWith(answer))
      if (!answer) break
      if (choice === "quit") return
      try {
        if (choice === "forget") await memory.forget(each)
        else if (choice === "reword") await memory.decide(each, "instruction", await terminal.ask("New text: "))
        else if (choice) await memory.decide(each, choice === "confirm" ? "instruction" : "evidence")
        isSettled = choice !== undefined
      } catch (error) {
        if (!(error instanceof UsageError)) throw error
        terminal.say(error.message)
      }
    }
  }
}

export async function retro(flags: Flags, run?: string): Status {
  const [{ retro: lessonsFrom }, { findRun, listRuns }] = await Promise.all([
    import("../../run/retro.ts"),
    import("../../run/store.ts"),
  ])
  return withMemory(flags, async (memory) => {
    const runs = run ? [findRun(memory.repository, run)] : listRuns(memory.repository).reverse()
    const none = `No new lessons in ${plural(runs.length, "run")}.`
    printAll(
      flags,
      await lessonsFrom(memory, runs, warn),
      none,
      "\n\nNone is recalled until you review it: luff memory review",
    )
  })
}

export async function embed(file = ""): Status {
  const runtime: typeof import("../../models/embedded/main.ts") = await import(
    pathToFileURL(distPath("embedded/main.js")).href
  )
  await runtime.embedLines(file)
  return 0
}
