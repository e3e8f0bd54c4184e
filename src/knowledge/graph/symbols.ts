import { UsageError } from "../../system/errors.ts"
import { regexOf } from "../../system/text.ts"
import { EVERYTHING, type Import } from "./language.ts"
import type { Definition } from "./parse.ts"
import type { Project } from "./project.ts"
import { memoized } from "./sources.ts"

/** Parsing whole files is the slow part. */
const MAX_PARSED_CHARS = 12_000_000

export interface Use {
  file: string
  line: number
  /** The definition that the use is in, if any. */
  within?: Definition
}

export const titleOf = ({ owner, name }: Definition): string => (owner ? `${owner}.${name}` : name)

/** Follows names through imports, re-exports and namespaces to their definitions. It knows no types. */
export class Symbols {
  private readonly mentioning = memoized((name) => {
    const word = new RegExp(`(?<![\\w$])${regexOf(name)}(?![\\w$])`)
    let chars = 0
    return this.project.files.filter((file) => {
      const text = this.project.read(file)
      if (!word.test(text)) return false
      chars += text.length
      if (chars <= MAX_PARSED_CHARS) return true
      throw new UsageError(
        `"${name}" is in too many files. Look in a part of the project: luff graph --root FOLDER ${name}`,
      )
    })
  })

  constructor(private readonly project: Project) {}

  /** `name` or `Owner.name`, in one file or in any. */
  find(title: string, file?: string): Definition[] {
    const files = file ? [file] : this.mentioning(title.split(".").at(-1) ?? title)
    const defined = files.flatMap((each) => this.project.outlineOf(each).definitions)
    const exact = defined.filter((each) => titleOf(each) === title)
    const found = exact.length > 0 ? exact : defined.filter(({ name }) => name === title)
    // Overloads are one symbol, whose body comes last.
    return [...new Map(found.map((each) => [keyOf(each), each])).values()]
  }

  usedBy({ file, line, lastLine }: Definition): Definition[] {
    const found = this.usesIn(file, (at) => line <= at && at <= lastLine).map(({ target }) => target)
    return [...new Map(found.map((each) => [keyOf(each), each])).values()]
  }

  /** A method's callers are all who use a member of that name. */
  usersOf(symbol: Definition): Use[] {
    const { name, owner } = symbol
    const uses = (owner ? this.mentioning(name) : this.candidates(symbol)).flatMap((file) => {
      const { references, definitions } = this.project.outlineOf(file)
      const found = owner
        ? references.filter(({ path }) => path.includes(name, 1))
        : this.usesIn(file, () => true).filter(({ target }) => keyOf(target) === keyOf(symbol))
      return found.map(({ line }) => ({
        file,
        line,
        within: definitions.findLast((each) => each.line <= line && line <= each.lastLine),
      }))
    })
    return uses.filter(({ within }) => !within || keyOf(within) !== keyOf(symbol))
  }

  /** The files that have the symbol's name in them, or another name that it is exported under. */
  private candidates(symbol: Definition): string[] {
    const names = new Set([symbol.name])
    const files = new Set<string>()
    for (const name of names) {
      const mentions = name === "default" ? this.defaultImporters(files) : this.mentioning(name)
      for (const file of mentions) {
        files.add(file)
        for (const imported of this.project.outlineOf(file).imports) {
          const target = imported.local && imported.local !== name && this.through(file, imported, [], new Set())
          if (target && keyOf(target) === keyOf(symbol) && imported.local) names.add(imported.local)
        }
      }
    }
    return [...files].sort()
  }

  private defaultImporters(exporters: Set<string>): string[] {
    const { files, importsOf, resolve } = this.project
    return files.filter((file) =>
      importsOf(file).some((imported) => {
        const target = resolve(file, imported)
        return (
          target !== "unresolved" &&
          "unit" in target &&
          exporters.has(target.unit) &&
          (target.name ?? "default") === "default"
        )
      }),
    )
  }

  private usesIn(file: string, isWanted: (line: number) => boolean): { line: number; target: Definition }[] {
    const { references, imports } = this.project.outlineOf(file)
    const lookUp = memoized((path) => this.lookUp(file, path.split("."), new Set()))
    const found = [
      ...references
        .filter(({ path, line }) => path[0] && isWanted(line))
        .map(({ path, line }) => ({ line, target: lookUp(path.join(".")) })),
      ...imports
        .filter(({ isUse, line }) => isUse && isWanted(line))
        .map((each) => ({ line: each.line, target: this.through(file, each, [], new Set()) })),
    ]
    return found.flatMap(({ line, target }) => (target ? { line, target } : []))
  }

  /** What `a.b.c` means in a file. */
  private lookUp(file: string, path: string[], seen: Set<string>): Definition | undefined {
    const dotted = path.join(".")
    if (seen.has(`${file} ${dotted}`)) return undefined
    seen.add(`${file} ${dotted}`)
    const { imports } = this.project.outlineOf(file)
    const own = this.definedIn(file, path[0] ?? "")
    if (own) return own
    const bound = imports.filter(({ local }) => local && `${dotted}.`.startsWith(`${local}.`))
    const longestFirst = bound.sort((a, b) => (b.local?.length ?? 0) - (a.local?.length ?? 0))
    for (const imported of bound.length > 0 ? longestFirst : imports.filter(({ name }) => name === EVERYTHING)) {
      const found = this.through(file, imported, path.slice(imported.local?.split(".").length ?? 0), seen)
      if (found) return found
    }
  }

  private definedIn(file: string, name: string): Definition | undefined {
    const { filesOf, unitOf, outlineOf } = this.project
    for (const each of [file, ...filesOf(unitOf(file))]) {
      const found = outlineOf(each).definitions.find((definition) => definition.name === name && !definition.owner)
      if (found) return found
    }
  }

  private through(file: string, imported: Import, rest: string[], seen: Set<string>): Definition | undefined {
    const target = this.project.resolve(file, imported)
    if (target === "unresolved" || !("unit" in target)) return undefined
    const [source] = this.project.filesOf(target.unit)
    if (!source) return undefined
    const path = target.name && target.name !== EVERYTHING ? [target.name, ...rest] : rest
    // What `require` gives is also what `module.exports` was set to.
    return this.lookUp(source, path, seen) ?? (target.name ? undefined : this.lookUp(source, ["default"], seen))
  }
}

function keyOf(definition: Definition): string {
  return `${definition.file} ${titleOf(definition)}`
}
