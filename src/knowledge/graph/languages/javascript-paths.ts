import { existsSync } from "node:fs"
import { isBuiltin } from "node:module"
import { posix, relative } from "node:path"
import { createPathsMatcher, parseTsconfig, type TsConfigJson } from "get-tsconfig"
import { parse } from "jsonc-parser"
import { readText } from "../../../system/files.ts"
import type { Import, Sources, Target } from "../language.ts"
import { memoized, nearest } from "../sources.ts"

const { dirname, join, basename } = posix
const ENDINGS = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts"]

type Mapped = string | null | Mapped[] | { [key: string]: Mapped }
type Manifest = { name?: string } & Partial<
  Record<"exports" | "imports" | "source" | "module" | "main" | "types", Mapped>
>

/** Finds what a specifier names as TypeScript and Node would, from the project's own files. Nothing need be installed. */
export function resolveScripts(sources: Sources): (from: string, imported: Import) => Target {
  const { root, files } = sources
  const manifest = memoized((file): Manifest => parse(sources.read(file)) ?? {})
  const workspaces = new Map(
    [...files].filter((file) => basename(file) === "package.json").map((file) => [manifest(file).name, file]),
  )
  const aliasesIn = memoized((config) => aliasMatchers(join(root, config)))

  function fileAt(path: string): string | undefined {
    const typed = path.replace(/\.([cm]?)jsx?$/, ".$1ts")
    const completed = [path, join(path, "index")].flatMap((each) => ENDINGS.map((ending) => each + ending))
    return [path, typed, `${typed}x`, typed.replace(/\.[cm]?ts$/, ".d$&"), ...completed].find((each) => files.has(each))
  }

  /** A package's entry is often built, and not in the repository. Its source then has the same name under `src`. */
  function entryOf(file: string, paths: string[]): string | undefined {
    const unbuilt = paths.map((path) =>
      path.replace(/^(\.\/)?((dist|lib|build|out|esm|cjs)\/)*/, "src/").replace(/\.d\.ts$/, ""),
    )
    return first([...paths, ...unbuilt].map((path) => join(dirname(file), path)))
  }

  /** A style sheet, an image or JSON. */
  const assetAt = (path: string): string | undefined =>
    [path, `${path}.json`].find((each) => /\.\w+$/.test(each) && existsSync(join(root, each)))

  const first = (paths: string[]): string | undefined => paths.map(fileAt).find(Boolean)

  function inPackage(file: string, subpath: string): string | undefined {
    const { exports, source, module, main, types } = manifest(file)
    const stated = subpath === "." ? pathsIn([source ?? null, module ?? null, main ?? null, types ?? null]) : []
    return entryOf(file, [...mapped(exports, subpath), ...stated, subpath])
  }

  function bare(from: string, module: string, name: string): string | undefined {
    const config = nearest(files, from, "tsconfig.json", "jsconfig.json")
    const aliases = (config ? aliasesIn(config) : [])
      .flatMap((match) => match(module))
      .map((path) => relative(root, path))
    const own = module.startsWith("#") && nearest(files, from, "package.json")
    const workspace = isBuiltin(module) ? undefined : workspaces.get(name)
    return (
      first(aliases) ??
      aliases.map(assetAt).find((path) => path && module.includes("/") && !path.includes("node_modules/")) ??
      (own ? entryOf(own, mapped(manifest(own).imports, module)) : undefined) ??
      (workspace && inPackage(workspace, `.${module.slice(name.length)}`))
    )
  }

  return (from, { module: written, name }) => {
    const module = written.replace(/\?.*/, "")
    if (/^\.\.?(\/|$)/.test(module)) {
      // "." and ".." name a folder, never a file of its name.
      const path = join(dirname(from), module.replace(/(^|\/)\.\.?$/, "$&/"))
      const folder = join(path, "package.json")
      const declaration = from.endsWith(".d.ts") ? fileAt(`${path.replace(/\.js$/, "")}.d.ts`) : undefined
      const unit = declaration ?? fileAt(path) ?? (files.has(folder) ? inPackage(folder, ".") : undefined)
      if (unit) return { unit, name }
      const asset = assetAt(path)
      return asset ? { unit: asset } : "unresolved"
    }
    const packageName = /^(@[^/]+\/)?[^/]*/.exec(module)?.[0] ?? module
    const unit = bare(from, module, packageName)
    if (unit) return { unit, name }
    return /^(@?\w|node:)/.test(module) ? { package: packageName } : "unresolved"
  }
}

/** A config's `paths` and `baseUrl`, and those of the configs that it refers to, where Vite's templates keep them. */
function aliasMatchers(path: string, withReferences = true): ((specifier: string) => string[])[] {
  const attempt = <T>(job: () => T): T | undefined => {
    try {
      return job()
    } catch {
      return undefined
    }
  }
  // If it extends a package that is not installed, its own paths still hold.
  const config: TsConfigJson | undefined =
    attempt(() => parseTsconfig(path)) ?? attempt(() => parse(readText(path) ?? ""))
  const own = config && attempt(() => createPathsMatcher({ path, config }))
  const others = attempt(() =>
    config?.references
      ?.filter((each) => withReferences && each.path.endsWith(".json"))
      .flatMap((each) => aliasMatchers(join(dirname(path), each.path), false)),
  )
  return [...(own ? [own] : []), ...(others ?? [])]
}

/** What `exports` or `imports` gives for a subpath, under any condition. */
function mapped(map: Mapped | undefined, subpath: string): string[] {
  const entries = Object.entries(typeof map === "object" && map ? map : {}).filter(([key]) => /^[.#]/.test(key))
  if (entries.length === 0) return subpath === "." ? pathsIn(map ?? null) : []
  return entries.flatMap(([key, value]) => {
    const [before = "", after] = key.split("*")
    if (after === undefined) return key === subpath ? pathsIn(value) : []
    if (!subpath.startsWith(before) || !subpath.endsWith(after)) return []
    return pathsIn(value).map((path) =>
      path.split("*").join(subpath.slice(before.length, subpath.length - after.length)),
    )
  })
}

function pathsIn(value: Mapped): string[] {
  return typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(pathsIn)
}
