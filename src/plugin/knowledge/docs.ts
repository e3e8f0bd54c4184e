import { existsSync, realpathSync, statSync } from "node:fs"
import { basename, join, relative } from "node:path"
import { folderIn } from "../../crew/folders.ts"
import { fetchRepository } from "../../knowledge/notes/clone.ts"
import {
  changedSources,
  type Filed,
  listNotes,
  NOTES,
  notesIn,
  refreshIndex,
  requireFolder,
} from "../../knowledge/notes/folder.ts"
import { Study } from "../../knowledge/notes/study.ts"
import { refuseModelsShell } from "../../knowledge/outside.ts"
import { slugOf } from "../../knowledge/shelf.ts"
import { UsageError } from "../../system/errors.ts"
import { namesIn } from "../../system/files.ts"
import { listSome, plural } from "../../system/text.ts"
import { addressIn, webUrl } from "../../web/read/address.ts"
import { logRequest } from "../../web/research/consent.ts"
import { oneLine } from "../../web/text/markdown.ts"
import type { Answer, Command, CommandCall, Outcome } from "../crew/declare.ts"
import { graphOf } from "./graph.ts"
import { renewer, scribe, student } from "./scribe.ts"

const FIRST_NOTES = "Write a note named overview, then one on each main part, five at most."

export const docsCommand: Command = {
  name: "docs",
  description: `Write compact notes on this project in ${NOTES}, or renew the stale ones: /docs [TOPIC]`,
  routed: "write notes on this code",
  async run(call) {
    const { root, text, ask } = call
    requireFolder(root)
    const own = notesIn(root).filter(({ provenance }) => provenance && provenance.from === undefined)
    if (text || own.length === 0) return outcomeOf(root, [await ask(scribe, await briefFor(call, root, text, own))])
    const answers: Answer<Study>[] = []
    // A conversation for each, since a small window holds few files.
    for (const note of own) {
      const changed = changedSources(root, note) ?? []
      if (changed.length === 0 || whyLeft(root, note)) continue
      const files = changed.map((path) => (existsSync(join(root, path)) ? path : `${path} (gone)`))
      const brief = `The note ${note.name} is stale. Read what has changed, then save the whole note again, corrected.`
      answers.push(await ask(renewer(note), `${brief}\nChanged: ${listSome(files, 10)}\n\n${note.text}`))
    }
    return outcomeOf(root, answers)
  },
}

export const studyCommand: Command = {
  name: "study",
  description: `Write notes on another repository in ${NOTES}: /study PATH-OR-URL [TOPIC]`,
  async run(call) {
    const { root, text, ask } = call
    refuseModelsShell("/study")
    requireFolder(root)
    const [, quoted, bare = "", topic = ""] = /^(?:"([^"]+)"|(\S*))\s*(.*)$/s.exec(text) ?? []
    const { folder, from, name, isRemote } = await locate(call, quoted ?? bare)
    const earlier = notesIn(root).filter(({ provenance }) => provenance?.from === from)
    const study = new Study(folder, { from, prefix: `${slugOf(name) || "repository"}--` })
    const answer = await ask(student, await briefFor(call, folder, topic, earlier), study)
    return { ...outcomeOf(root, [answer]), fromWeb: isRemote }
  },
}

async function locate(
  { root, site, settings, say, signal }: CommandCall,
  given: string,
): Promise<{ folder: string; from: string; name: string; isRemote: boolean }> {
  const path = given && folderIn(site.place.directory, given)
  if (path && statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    const folder = realpathSync(path)
    const from = relative(realpathSync(root), folder)
    if (!from) throw new UsageError("That is this project. Give /docs.")
    return { folder, from, name: basename(folder), isRemote: false }
  }
  const address = addressIn(given)
  if (!address) throw new UsageError("Name a folder, or a repository's https URL: /study PATH-OR-URL [TOPIC]")
  const url = webUrl(address.replace(/\/$/, ""))
  await say(`Cloning ${url}`)
  logRequest(await site.repository(), { by: "user", url: url.href })
  const folder = await fetchRepository(url, settings.privateHosts, signal)
  return { folder, from: url.href, name: basename(url.pathname, ".git"), isRemote: true }
}

/** Code finds the way round, which saves the model its first steps. */
async function briefFor(
  call: CommandCall,
  folder: string,
  topic: string,
  earlier: { name: string }[],
): Promise<string> {
  // It may be in a language that has no graph.
  const graph = await graphOf(call, folder, "", "--tokens=600").catch(() => "")
  call.signal.throwIfAborted()
  return [
    topic ? `Write a note on: ${topic}` : FIRST_NOTES,
    earlier.length > 0 &&
      `A note replaces the one of its name. There are: ${listSome(
        earlier.map(({ name }) => name),
        20,
      )}`,
    `At the top: ${listSome(
      namesIn(folder)
        .filter((name) => !name.startsWith("."))
        .sort(),
      40,
    )}`,
    graph,
  ]
    .filter(Boolean)
    .join("\n\n")
}

/** Why `/docs` does not renew a stale note, if it does not. */
function whyLeft(root: string, { name, isReplaceable, provenance }: Filed): string | undefined {
  if (!isReplaceable) return `You edited ${name}, so luff leaves it alone. Delete it to have it written again.`
  if (provenance?.from !== undefined) return `To renew ${name}: /study ${oneLine(provenance.from, 200)}`
  const hasSources = Object.keys(provenance?.sources ?? {}).some((path) => existsSync(join(root, path)))
  return hasSources ? undefined : `All the sources of ${name} are gone. Delete it.`
}

/** From what is on the disk, whatever the model says. */
function outcomeOf(root: string, answers: Answer<Study>[]): Outcome {
  const notes = refreshIndex(root)
  const written = answers.flatMap(({ state }) => [...state.written])
  const isShort = answers.some(({ state, exit }) => exit || state.written.size === 0)
  const faults = answers.flatMap(({ exit, text }) => (exit ? text.split("\n").slice(-1) : []))
  const stale = notesIn(root).filter((note) => changedSources(root, note)?.length)
  const lines = [
    answers.length === 0
      ? "There is nothing to renew. For a new note: /docs TOPIC"
      : `Wrote ${plural(written.length, "note")}.`,
    ...(isShort && faults.length === 0
      ? ["The model ended without saving a note. Try again, or name a narrower topic."]
      : faults),
    listNotes(notes),
    ...stale.map((note) => whyLeft(root, note)),
  ]
  return { text: lines.filter(Boolean).join("\n"), exit: isShort ? 1 : 0, data: { written, notes } }
}
