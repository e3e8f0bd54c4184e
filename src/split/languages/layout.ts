import { posix } from "node:path"
import type { CommittedFiles } from "../../git/history.ts"
import type { Binding } from "../contract.ts"
import { languageOf } from "./dialects.ts"

/** Where a module stands, before anything is known of its interface. */
export type Place = Omit<Binding, "api" | "specifiers">

const PYTHON_SETTINGS = ["pyproject.toml", "setup.cfg", "setup.py", "pytest.ini", "tox.ini", "conftest.py"]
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
  private async neighbours(file: string, among = /./): Promise<string> {
    const kin = this.files.paths.filter(
      (path) =>
        languageOf(path) === languageOf(file) &&
        among.test(path) &&
        !/(^|\/)(node_modules|dist|vendor)\//.test(path) &&
        (this.files.sizeOf(path) || MAX_SAMPLE_BYTES) < MAX_SAMPLE_BYTES,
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
    const ending = await this.importEnding(from)
    if (ending === "none" && /\.[jt]sx?$/.test(path)) return path.replace(/\.\w+$/, "")
    return ending === "ts" ? path : path.replace(/\.([cm]?)tsx?$/, ".$1js")
  }

  private async importEnding({ file, language }: Place): Promise<"none" | "js" | "ts"> {
    const imports = (await this.neighbours(file)).matchAll(/(?:from |require\()["'](\.\.?\/[^"'\n]*)["']/g)
    const endings = [...imports].map(([, path = ""]) => posix.extname(path))
    const votes = (pattern: RegExp): number => endings.filter((ending) => pattern.test(ending)).length
    const [js, ts] = [votes(/^\.[cm]?jsx?$/), votes(/^\.[cm]?tsx?$/)]
    if (votes(/^$/) > js + ts) return "none"
    if (js + ts > 0) return ts > js ? "ts" : "js"
    const config = language === "typescript" ? await this.nearest(file, "tsconfig.json") : ""
    // With no settings, it is Node or Deno that runs the TypeScript, and they want the real name.
    if (!config || /(ImportingTs|RelativeImport)Extensions"\s*:\s*true/.test(config)) return "ts"
    return /"node(next|1[68]|2\d)"|"extends"/i.test(config) ? "js" : "none"
  }

  private async pythonRoot(file: string): Promise<string> {
    const folders = foldersAbove(file).filter(Boolean)
    const parentOf = (folder: string | undefined): string => foldersAbove(folder ?? "")[0] ?? ""
    const top = folders.findLast((folder) => this.files.sizeOf(`${folder}/__init__.py`) !== undefined)
    const source = folders.findLast((folder) => posix.basename(folder) === "src")
    if (!source) return parentOf(top)
    // Some projects put `src` on Python's path, and others import it as a package.
    const samples = (await this.neighbours(file)) + (await this.neighbours(file, /test/))
    if (/^\s*(from|import) src\b/m.test(samples)) return parentOf(source)
    const settings = await Promise.all(PYTHON_SETTINGS.map((name) => this.nearest(file, name)))
    const isOnPath = /\bsrc\b/.test(settings.join()) || (top !== source && posix.dirname(file) !== source)
    return isOnPath ? source : parentOf(source)
  }

  private async pythonSpecifier(from: Place, to: Place): Promise<string> {
    const [packages, other] = [modulePath(from).slice(0, -1), modulePath(to)]
    const parting = packages.findIndex((name, index) => name !== other[index] || index === other.length - 1)
    const shared = parting < 0 ? packages.length : parting
    if (shared === 0 || from.root !== to.root) return dotted(other)
    const sources = [...(await this.neighbours(from.file, /^(?!.*test)/)).matchAll(/^from (\w*)/gm)].map(
      ([, name]) => name,
    )
    const votes = (first: string | undefined): number => sources.filter((name) => name === first).length
    return votes("") > votes(packages[0])
      ? ".".repeat(packages.length - shared + 1) + dotted(other.slice(shared))
      : dotted(other)
  }
}

export const dotted = (names: string[]): string => names.filter((name) => name !== "__init__").join(".")

/** A Python module's packages, then its own name. */
export function modulePath({ file, root = "" }: Place): string[] {
  return posix.relative(`/${root}`, `/${file}`).replace(/\.py$/, "").split("/")
}

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0
