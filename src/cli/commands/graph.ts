import { existsSync, realpathSync, statSync } from "node:fs"
import { relative, resolve } from "node:path"
import { findRepository } from "../../git/repository.ts"
import { openProject } from "../../knowledge/graph/project.ts"
import { asMermaid, asText } from "../../knowledge/graph/render.ts"
import { viewOf } from "../../knowledge/graph/views.ts"
import { UsageError } from "../../system/errors.ts"
import type { Flags, Status } from "../flags.ts"
import { print } from "../output.ts"

export interface GraphFlags {
  mermaid?: boolean
  tokens?: string
  root?: string
}

export async function graph(flags: Flags & GraphFlags, focus = ""): Status {
  const tokens = Number(flags.tokens ?? 1000)
  if (!Number.isInteger(tokens) || tokens < 300) throw new UsageError("--tokens must be a whole number from 300 up.")
  const given = flags.root ?? (await findRepository(process.cwd()))?.root ?? "."
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory()) throw new UsageError(`There is no folder ${given}.`)
  const root = realpathSync(given)
  // A path is from the current folder if it is there, and else from the root.
  const near = resolve(flags.root ? root : ".", focus)
  const isPath = focus && existsSync(near.replace(/#[^/]*$/, ""))
  const view = viewOf(await openProject(root), isPath ? relative(root, near) : focus)
  const [text, mermaid] = [asText(view, tokens), asMermaid(view)]
  print(flags, { ...view, text, mermaid }, () => (flags.mermaid ? mermaid : text))
  return 0
}
