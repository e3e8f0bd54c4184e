import { existsSync } from "node:fs"
import { relative, resolve } from "node:path"
import { changeSince, inParts, numbered } from "../../crew/review/change.ts"
import { type Review, renderReviews } from "../../crew/review/review.ts"
import { survey } from "../../crew/review/survey.ts"
import { wordsOf } from "../../crew/words.ts"
import { openRepository } from "../../git/repository.ts"
import { isWithin } from "../../guard/sandbox/mounts.ts"
import { isLockfile } from "../../proof/judges/paths.ts"
import { messageOf, UsageError } from "../../system/errors.ts"
import { CHARS_PER_TOKEN, fenced, listSome, plural, shortHash } from "../../system/text.ts"
import type { Command, CommandCall, Outcome } from "./declare.ts"
import { critic, inspector, security } from "./reviewers.ts"

const LISTED_FILES = 30
const SHOWN_SLOP = 40
/** The rest of the window is for the files that the reviewer then reads. */
const DIFF_SHARE = 1 / 3
const MAX_PART_CHARS = 120_000
const MAX_PARTS = 12

export const critique: Command = {
  name: "critique",
  description: "Have the critic attack an idea. Changes nothing",
  run({ text, ask }) {
    if (!text) throw new UsageError("Say what to attack: /critique cache every query in Redis")
    return ask(critic, text)
  },
}

export const audit: Command = {
  name: "audit",
  description: "List over-engineering and slop, in some paths or the whole project. Changes nothing",
  routed: "find needless code in a path",
  readOnly: true,
  async run({ text, by, ask, site, settings, signal }) {
    const { root, git } = await openRepository(site.place.directory)
    const named = wordsOf(text).map((word) => resolve(site.place.directory, word.replace(/^@/, "")))
    const paths = named
      .filter((path) => isWithin(path, root) && existsSync(path))
      .map((path) => relative(root, path) || ".")
    if (by === "user" && named.length === 1 && paths.length === 0)
      throw new UsageError(`There is no ${text} in this project. Name files or folders, or nothing for all of it.`)
    const { files, slop } = await survey(git, paths, signal)
    const scope = paths.join(", ") || "the project"
    if (files.length === 0 && paths.length === 0) throw new UsageError("This project has no code to audit.")

    const listed = files.map(({ path, lines }) => `${path} (${lines})`)
    const focus = paths.length < named.length ? ` The request: ${text}` : ""
    const answer = await ask(
      inspector,
      `Audit ${scope}.${focus}\nIts longest files, with their lines:\n${listSome(listed, LISTED_FILES, "\n")}`,
    )
    if (!settings.slopScan) return answer
    const notes = slop.map(({ path, line, note }) => `${path}:${line}  ${note}`)
    const scanned = `Slop scan of ${plural(files.length, "file")}: ${plural(slop.length, "note")}.`
    return {
      ...answer,
      text: `${answer.text}\n\n${scanned}\n${listSome(notes, SHOWN_SLOP, "\n")}`.trim(),
      data: { ...answer.data, slop },
    }
  },
}

export const securityReview: Command = {
  name: "security-review",
  description: "Review this branch's change, or that since a commit, for what can be exploited. Changes nothing",
  routed: "of the diff",
  readOnly: true,
  async run(call) {
    const { text, by, site, sessionID } = call
    const repository = await openRepository(site.place.directory)
    const isRevision = /^[^\s-]\S*$/.test(text) && (await repository.git.resolve(`${text}^{commit}`))
    if (by === "user" && /^\S+$/.test(text) && !isRevision)
      throw new UsageError(`There is no branch or commit "${text}". Name one, or say in a few words what to look for.`)
    const { base, patch } = await changeSince(repository, isRevision || undefined, (await site.secrets()).files)
    const files = numbered(patch).map((file) =>
      isLockfile(file.path) ? { ...file, lines: ["(a lockfile: its changes are not shown)"] } : file,
    )
    if (files.length === 0)
      throw new UsageError(
        "There is no change to review. Name a base (/security-review HEAD~3), or review it all: /consult security TASK",
      )
    const room = (await site.windowOf(sessionID)) * CHARS_PER_TOKEN * DIFF_SHARE
    const parts = inParts(files, Math.min(room, MAX_PART_CHARS))
    if (parts.length > MAX_PARTS)
      throw new UsageError(
        `This change needs ${parts.length} turns of this model, and the limit is ${MAX_PARTS}. Name a nearer base: /security-review HEAD~1`,
      )

    const focus = text && !isRevision ? ` The request: ${text}` : ""
    const prompts = parts.map((part) => `Review only this change. Lines have their numbers.${focus}\n${fenced(part)}`)
    const whole = await reviewInTurn(call, prompts)
    return {
      text: `The change since ${shortHash(base)}: ${plural(files.length, "file")}.\n\n${whole.text}`,
      exit: whole.exit,
      data: { ...whole.data, base, files: files.map(({ path }) => path) },
    }
  },
}

/** What the earlier parts have found is kept if the model fails on a later one. */
async function reviewInTurn({ ask, say, signal }: CommandCall, prompts: string[]): Promise<Outcome> {
  if (prompts.length === 1) return ask(security, prompts.join())
  const reviews: Review[] = []
  try {
    for (const prompt of prompts) {
      await say(`Reviewing part ${reviews.length + 1} of ${prompts.length}`)
      reviews.push((await ask(security, prompt)).state)
    }
    return renderReviews(reviews)
  } catch (error) {
    if (signal.aborted || reviews.length === 0) throw error
    const { text, data } = renderReviews(reviews)
    const gap = `Only ${reviews.length} of ${prompts.length} parts were reviewed. ${messageOf(error)}`
    return { text: `${gap}\n\n${text}`, exit: 1, data: { ...data, complete: false } }
  }
}
