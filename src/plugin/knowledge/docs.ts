import { realpathSync, statSync } from "node:fs"
import { basename, relative } from "node:path"
import { folderIn } from "../../crew/folders.ts"
import { fetchRepository } from "../../knowledge/notes/clone.ts"
import { changedSources, listNotes, NOTES, notesIn, refreshIndex, requireFolder } from "../../knowledge/notes/folder.ts"
import { refuseModelsShell } from "../../knowledge/outside.ts"
import { slugOf } from "../../knowledge/shelf.ts"
import { UsageError } from "../../system/errors.ts"
import { namesIn } from "../../system/files.ts"
import { listSome, plural } from "../../system/text.ts"
import { addressIn, webUrl } from "../../web/read/address.ts"
import { logRequest } from "../../web/research/consent.ts"
import type { Answer, Command, CommandCall, Outcome } from "../crew/declare.ts"
import { graphOf } from "./graph.ts"
import { newStudy, type Study, scribe, student } from "./scribe.ts"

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
      if (changed.length === 0 || !note.isReplaceable) continue
      const brief = `The note ${NOTES}/${note.name} is stale, since these changed or are gone: ${listSome(changed, 10)}.`
      answers.push(await ask(scribe, `${brief} Read it and its sources, then save it again under the same name.`))
    }
    return outcomeOf(root, answers)
  },
}

export const studyCommand: Command = {
  name: "study",
  description: `Write notes on another repository in ${NOTES}: /study PATH-OR-URL [TOPIC]`,
  async run(call) {
    const { root, text, ask } = call
    requireFolder(root)
    const [, quoted, bare = "", topic = ""] = /^(?:"([^"]+)"|(\S*))\s*(.*)$/s.exec(text) ?? []
    const { folder, from, name, isRemote } = await locate(call, quoted ?? bare)
    const earlier = notesIn(root).filter(({ provenance }) => provenance?.from === from)
    const study = newStudy(folder, { from, prefix: `${slugOf(name) || "repository"}--` })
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
  refuseModelsShell("/study")
  const url = webUrl(address.replace(/\/$/, ""))
  await say(`Cloning ${url}`)
  logRequest(await site.repository(), { by: "user", url: url.href })
  const folder = await fetchRepository(url, settings.privateHosts, signal)
  return { folder, from: url.href, name: basename(url.pathname, ".git"), isRemote: true }
}

/** Code finds the way round, which saves the model its first steps. */
async function briefFor(
  { signal }: CommandCall,
  folder: string,
  topic: string,
  earlier: { name: string }[],
): Promise<string> {
  // It may be in a language that has no graph.
  const graph = await graphOf(folder, "", signal, "--tokens=600").catch(() => "")
  signal.throwIfAborted()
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

/** From what is on the disk, whatever the model says. */
function outcomeOf(root: string, answers: Answer<Study>[]): Outcome {
  const notes = refreshIndex(root)
  const written = answers.flatMap(({ state }) => [...state.written])
  const isShort = answers.some(({ state, exit }) => exit || state.written.size === 0)
  const faults = answers.flatMap(({ exit, text }) => (exit ? text.split("\n").slice(-1) : []))
  const edited = notesIn(root).filter(
    (note) => note.provenance && !note.isReplaceable && changedSources(root, note)?.length,
  )
  const lines = [
    answers.length === 0
      ? "There is nothing to renew. For a new note: /docs TOPIC"
      : `Wrote ${plural(written.length, "note")}.`,
    ...(isShort && faults.length === 0
      ? ["The model ended without saving a note. Try again, or name a narrower topic."]
      : faults),
    listNotes(notes),
    ...edited.map(({ name }) => `You edited ${name}, so luff leaves it alone. Delete it to have it written again.`),
  ]
  return { text: lines.filter(Boolean).join("\n"), exit: isShort ? 1 : 0, data: { written, notes } }
}
