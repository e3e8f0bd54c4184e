import { findRepository } from "../../git/repository.ts"
import { listNotes, refreshIndex } from "../../knowledge/notes/folder.ts"
import type { Flags, Status } from "../flags.ts"
import { print } from "../output.ts"

export async function notes(flags: Flags): Status {
  const found = refreshIndex((await findRepository(process.cwd()))?.root ?? process.cwd())
  print(flags, found, () => listNotes(found) || 'There are no notes yet. To have some written: luff ask "/docs"')
  return 0
}
