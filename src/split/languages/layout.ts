import { posix } from "node:path"
import type { CommittedFiles } from "../../git/history.ts"
import type { Binding } from "../contract.ts"
import { languageOf } from "./dialects.ts"

/** Where a module stands, before anything is known of its interface. */
export type Place = Omit<Binding, "api" | "specifiers">

const SAMPLES = 8
const MAX_SAMPLE_BYTES = 200_000

const foldersAbove = (path: string): string[] =>
  path
    .split("/")
    .map((_, index, parts) => parts.slice(0, index).join("/"))
    .reverse()

/** Learns from the nearest files how a project's modules import each other. */
export class Layout {
  private readonly texts = new Map<string, Promise<string>>()

  constructor(private readonly files: CommittedFiles) {}

  async placeOf(file: string): Promise<Place> {
    const language = languageOf(file)
    if (language === "python") return { file, language, root: await this.pythonRoot(file) }
    return language === "javascript" ? { file, language, isCommonJs: await this.isCommonJs(file) } : { file, language }
  }

  async specifier(from: Place, to: Place): Promise<string> {
    if (from.language === "other" || to.language === "other") return to.file
    return to.language === "python" ? this.pythonSpecifier(from, to) : this.scriptSpecifier(from, to)
  }

  private read(path: string): Promise<string> {
    const text = this.texts.get(path) ?? this.files.read(path)
    this.texts.set(path, text)
    return text
  }

  private async nearest(file: string, name: string): Promise<string> {
    const path = foldersAbove(file)
      .map((folder) => posix.join(folder, name))
      .find((path) => this.files.sizeOf(path) !== undefined)
    return path ? this.read(path) : ""
  }

  /** The text of the files in the same language that are closest to `file`. */
  private async neighbours(file: string): Promise<string> {
    const kin = this.files.paths.filter(
      (path) =>
        languageOf(path) === languageOf(file) &&
        !/(^|\/)(node_modules|dist|vendor)\//.test(path) &&
        (this.files.sizeOf(path) ?? 0) < MAX_SAMPLE_BYTES,
    )
    const near = foldersAbove(file).flatMap((folder) =>
      kin.filter((path) => !folder || path.startsWith(`${folder}/`)).slice(0, SAMPLES),
    )
    const paths = [...new Set([...(kin.includes(file) ? [file] : []), ...near])].slice(0, SAMPLES)
    return (await Promise.all(paths.map((path) => this.read(path)))).join("\n")
  }

  private async isCommonJs(file: string): Promise<boolean> {
    if (/\.[cm]js$/.test(file)) return file.endsWith(".cjs")
    const [, type] = /"type"\s*:\s*"(module|commonjs)"/.exec(await this.nearest(file, "package.json")) ?? []
    if (type === "module") return false
    const text = await this.neighbours(file)
    return count(text, /^(import|export)\s/gm) <= count(text, /\brequire\(|\bmodule\.exports\b/g)
  }

  private async scriptSpecifier(from: Place, to: Place): Promise<string> {
    const path = posix.relative(posix.dirname(`/${from.file}`), `/${to.file}`).replace(/^(?!\.\.\/)/, "./")
    const used = [...(await this.neighbours(from.file)).matchAll(/(?:from |require\()["'](\.\.?\/[^"'\n]*)["']/g)]
    const endings = used.map(([, path = ""]) => posix.extname(path)).filter((end) => /^(\.[cm]?[jt]sx?)?$/.test(end))
    const votes = (pattern: RegExp): number => endings.filter((ending) => pattern.test(ending)).length
    const config =
      from.language === "typescript" && endings.length === 0
        ? await this.nearest(from.file, "tsconfig.json")
        : undefined
    const isBare = config
      ? !/"node(next|1\d|2\d)"|ImportingTsExt|RelativeImportExt/i.test(config.replace(/"node10"/gi, ""))
      : votes(/^$/) > votes(/./)
    if (isBare && /\.[jt]sx?$/.test(path)) return path.replace(/\.\w+$/, "")
    // With nothing to go by, it is Node or Deno that runs the TypeScript, and they want the real name.
    const isReal = config
      ? /(ImportingTs|RelativeImport)Extensions"\s*:\s*true/.test(config)
      : votes(/ts/) >= votes(/js/)
    return isReal ? path : path.replace(/\.([cm]?)tsx?$/, ".$1js")
  }

  private async pythonRoot(file: string): Promise<string> {
    const folders = foldersAbove(file).filter(Boolean)
    const top = folders.findLast((folder) => this.files.sizeOf(`${folder}/__init__.py`) !== undefined)
    const source = folders.findLast((folder) => posix.basename(folder) === "src")
    if (source && source !== top && !/^\s*(from|import) src\b/m.test(await this.neighbours(file))) return source
    return top && !source ? (foldersAbove(top)[0] ?? "") : source ? (foldersAbove(source)[0] ?? "") : ""
  }

  private async pythonSpecifier(from: Place, to: Place): Promise<string> {
    const [own, other] = [modulePath(from), modulePath(to)]
    const dotted = (parts: string[]): string => parts.filter((part) => part !== "__init__").join(".")
    const shared =
      own
        .slice(0, -1)
        .findLastIndex((_, end) =>
          own.slice(0, end + 1).every((part, at) => part === other[at] && at < other.length - 1),
        ) + 1
    if (shared === 0 || from.root !== to.root) return dotted(other)
    const text = await this.neighbours(from.file)
    const absolute = text.split("\n").filter((line) => /^from (\w+)/.exec(line)?.[1] === own[0]).length
    const isRelative = count(text, /^from \./gm) > absolute
    return isRelative ? ".".repeat(own.length - shared) + dotted(other.slice(shared)) : dotted(other)
  }
}

/** A Python module's packages, then its own name. */
export function modulePath({ file, root = "" }: Place): string[] {
  return posix.relative(`/${root}`, `/${file}`).replace(/\.py$/, "").split("/")
}

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0
