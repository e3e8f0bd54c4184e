import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from "node:fs"
import { join, resolve } from "node:path"
import { pathToFileURL } from "node:url"
import { openRepository } from "../../git/repository.ts"
import { PAGE_START, pageFor } from "../../report/page.ts"
import { findRun, runFolder } from "../../run/store.ts"
import { UsageError } from "../../system/errors.ts"
import { writeAtomically } from "../../system/files.ts"
import { plural } from "../../system/text.ts"
import type { Flags, Status } from "../flags.ts"
import { print } from "../output.ts"
import { settingsFor } from "../settings.ts"

export async function report(flags: Flags & { output?: string }, name?: string): Status {
  const repository = await openRepository(process.cwd())
  const run = findRun(repository, name)
  const file = flags.output === "-" ? undefined : placeFor(flags.output, runFolder(repository, run))
  const { secrets } = await settingsFor(repository, {})
  const { state, source, cut } = await pageFor(repository, run, secrets)
  if (!file) {
    print(flags, { run, state, cut, html: source }, () => source.trimEnd())
    return 0
  }
  // A file that was private, as those of `mktemp` are, stays so.
  writeAtomically(file, source, statSync(file, { throwIfNoEntry: false })?.mode)
  const url = pathToFileURL(file).href
  const left = [cut.files && plural(cut.files, "file"), cut.lines && plural(cut.lines, "line")].filter(Boolean)
  const remark = left.length > 0 ? `\nThe page marks where it has cut ${left.join(" and ")} of diffs and output.` : ""
  print(flags, { run, state, cut, file, url }, () => `Run ${run}: ${state}\nOpen ${url}${remark}`)
  return 0
}

/** An earlier page is replaced. Any other file is the user's. */
function placeFor(output: string | undefined, folder: string): string {
  if (output === undefined) return join(folder, "report.html")
  const file = resolve(output)
  if (!existsSync(file)) return file
  if (!statSync(file).isFile()) throw new UsageError(`${file} is no file. Name one, such as --output run.html`)
  if (!isPage(file)) throw new UsageError(`${file} exists, and is not a page of luff's. Remove it, or name another.`)
  return realpathSync(file)
}

/** An empty file, as `mktemp` makes, holds nothing to lose. */
function isPage(file: string): boolean {
  const start = Buffer.alloc(PAGE_START.length)
  const descriptor = openSync(file, "r")
  try {
    return readSync(descriptor, start) === 0 || String(start) === PAGE_START
  } finally {
    closeSync(descriptor)
  }
}
