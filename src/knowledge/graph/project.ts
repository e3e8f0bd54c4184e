import { statSync } from "node:fs"
import { join, posix } from "node:path"
import { UsageError } from "../../system/errors.ts"
import { canRead } from "../../system/programs.ts"
import type { Import, Language, Sources, Target } from "./language.ts"
import { ENDINGS, languageOf, type Outline, openParser } from "./parse.ts"
import { findSources, memoized } from "./sources.ts"

const MAX_FILES = 50_000
/** A larger file is generated. */
const MAX_FILE_BYTES = 1024 * 1024

/** A folder's code. Each file is parsed when it is first asked about. */
export interface Project {
  files: string[]
  /** Too large, or unreadable. */
  skipped: string[]
  read: Sources["read"]
  importsOf(file: string): Import[]
  outlineOf(file: string): Outline
  resolve(from: string, imported: Import): Target
  /** What an import of this file names: the file, or its folder. */
  unitOf(file: string): string
  filesOf(unit: string): string[]
}

export async function openProject(root: string): Promise<Project> {
  const sources = await findSources(root, ENDINGS)
  const code = [...sources.files].filter(languageOf)
  if (code.length === 0) throw new UsageError(`${root} has no TypeScript, JavaScript, Python, Go or Rust file to draw.`)
  if (code.length > MAX_FILES)
    throw new UsageError(`${root} has more than ${MAX_FILES} source files. Draw a part: luff graph --root FOLDER`)
  const isFit = (path: string): boolean => canRead(path) && statSync(path).size <= MAX_FILE_BYTES
  const skipped = new Set(code.filter((file) => !isFit(join(root, file))))
  const files = code.filter((file) => !skipped.has(file))
  const parser = await openParser(files)
  const resolvers = new Map<Language, ReturnType<Language["resolver"]>>()
  const unitOf = (file: string): string => (languageOf(file)?.hasFolderUnits ? `${posix.dirname(file)}/` : file)
  const units = Map.groupBy(files, unitOf)

  return {
    ...{ files, skipped: [...skipped], unitOf, read: sources.read },
    filesOf: (unit) => units.get(unit) ?? [],
    importsOf: memoized((file) => parser.imports(file, sources.read(file))),
    outlineOf: memoized((file) => parser.outline(file, sources.read(file))),
    resolve(from, imported) {
      const language = languageOf(from)
      if (!language || !imported.module) return { unit: from, name: imported.name }
      if (!resolvers.has(language)) resolvers.set(language, language.resolver(sources))
      return resolvers.get(language)?.(from, imported) ?? "unresolved"
    },
  }
}
