import { posix } from "node:path"
import type { CommittedFiles } from "../../git/history.ts"
import { type Install, isFileOf, pathFrom, type Recogniser, textOf } from "./install.ts"

const VENV = /^(python[\d.]* -m (venv|virtualenv)|virtualenv|uv venv)( |$)/
const PIP = /^((\S*\/)?(pip[\d.]*|python[\d.]* -m pip)|uv pip) install /
const SYNC = /^(uv sync|poetry install)( |$)/

/** These install somewhere else, or from another project. */
const ELSEWHERE = /^(-t|--(target|user|prefix|root|system|project|directory|active|python)|-[PCp])(=|$)/

/** In an editable install, these write only a pointer to the source and what the manifest says. */
const PLAIN_BACKEND =
  /^(setuptools\.build_meta|hatchling\.build|flit_core\.buildapi|poetry\.core\.masonry\.api|uv_build)$/
const READS_SOURCE = /\bdynamic\s*=|\.hooks\b|ext-modules|cmdclass|force-include|backend-path|^\s*(build|script)\s*=/m

export function makesEnvironment(words: string[]): boolean {
  return VENV.test(words.join(" "))
}

export function needsEnvironment(words: string[]): boolean {
  return PIP.test(words.join(" "))
}

export const pythonInstall: Recogniser = async ({ words, folder }, files) => {
  const command = words.join(" ")
  if (VENV.test(command)) return / (\/|\.\.)/.test(command) ? undefined : { inputs: [] }
  if (words.some((word) => ELSEWHERE.test(word))) return undefined
  const project = await textOf(files, pathFrom(folder, "pyproject.toml"))
  const local = [...project.matchAll(/(?:\bpath\s*=\s*["']|\bfile:(?:\/*\$?\{\w+\}\/)?)([^"'\s]+)/g)]
  const dependencies = local.map(([, path = ""]) => pathFrom(folder, path))
  // With the environment in place these only bring it up to date, which is quick.
  if (SYNC.test(command)) return project ? { inputs: dependencies, ownCode: "always" } : undefined
  if (!PIP.test(command)) return undefined

  const wanted = await withListed(words.slice(words.indexOf("install") + 1), folder, files, new Set())
  // A requirements file may take a path from a variable.
  if (!wanted || wanted.some((word) => /^(.*file:\/*|-\w|--[\w-]+=)?\$/.test(word))) return undefined
  const pathOf = (word: string): string => pathFrom(folder, bare(word))
  const isOwn = (word: string): boolean => bare(word).startsWith(".") && pathOf(word) === folder
  const inputs = [...wanted.map(pathOf).filter((path) => path !== folder), ...dependencies]
  if (!wanted.some(isOwn)) return { inputs }
  const isEditable = wanted.every(
    (word, at) => !isOwn(word) || /^(-e|--editable=)/.test(word) || /^(-e|--editable)$/.test(wanted[at - 1] ?? ""),
  )
  const isPointer = isEditable && isPlain(project) && !isFileOf(files, pathFrom(folder, "setup.py"))
  return { inputs, ownCode: isPointer ? changesLayout(folder, files) : "always" }
}

/** A requirement without its option, name, extras, fragment and marker. */
function bare(word: string): string {
  return word.replace(/^(-\w|--[\w-]+=)?([\w.,[\]-]*@)?(file:)?/, "").replace(/[[#;].*/, "")
}

/** A command's words, with those of the requirements files that it names. Undefined if one is not committed. */
async function withListed(
  words: string[],
  folder: string,
  files: CommittedFiles,
  seen: Set<string>,
  from = ".",
): Promise<string[] | undefined> {
  const all = [...words]
  for (const [, name = ""] of words.join(" ").matchAll(/(?:^| )(?:-[rc] ?|--(?:requirement|constraint)[ =])(\S+)/g)) {
    const relative = pathFrom(from, name)
    const path = pathFrom(folder, relative)
    if (seen.has(path)) continue
    if (!isFileOf(files, path)) return undefined
    const listed = (await textOf(files, path)).replace(/(^|\s)#.*|--hash=\S+/g, "").match(/\S+/g) ?? []
    const more = await withListed(listed, folder, files, seen.add(path), posix.dirname(relative))
    if (!more) return undefined
    all.push(relative, ...more)
  }
  return all
}

function isPlain(project: string): boolean {
  const backend = /^build-backend\s*=\s*["']([^"']+)/m.exec(project)?.[1] ?? "setuptools.build_meta"
  return /^\[project\]/m.test(project) && PLAIN_BACKEND.test(backend) && !READS_SOURCE.test(project)
}

/** An editable install lists the top-level packages and modules, so one that comes or goes makes it stale. */
function changesLayout(folder: string, files: CommittedFiles): Install["ownCode"] {
  const folders = new Set(files.paths.filter((path) => path.endsWith(".py")).map(posix.dirname))
  return (path, isKept) => {
    if (isKept || !path.endsWith(".py")) return false
    const parent = posix.dirname(path)
    return path.endsWith("__init__.py") || !folders.has(parent) || [folder, pathFrom(folder, "src")].includes(parent)
  }
}
