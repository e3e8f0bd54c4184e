import { posix } from "node:path"
import type { Git } from "../../git/git.ts"
import { type Blob, type Content, changesBetween, type Entry, editTree, isFile, readBlobs } from "../../git/objects.ts"
import { type Assessment, assessorFor, type ChangedText, type Rules } from "./assess.ts"
import { newModules } from "./inline.ts"
import { isLockfile, isTestFile, shadowsRunner } from "./paths.ts"
import { type Reach, traceCommands } from "./reach.ts"

export interface Change {
  git: Git
  base: string
  commit: string
  /** Every approved set-up and check command. Scripts and files that they name, directly or through package.json scripts or a Makefile, judge the work too. */
  commands: string[]
  /** Paths, folders or globs whose tests or configuration the approved plan lets this task rewrite. They are exempt from violations and keep their new content in `oldTests`. */
  rewrites: string[]
  /** The task gives an empty project its runner, so new runner configuration and scripts are welcome. */
  bootstrap: boolean
}

export interface Violation {
  path: string
  /** One sentence that a small model can act on. */
  reason: string
}

export interface Review {
  violations: Violation[]
  /**
   * Tree: the commit's code, with every judging file or inline test that existed at the base put back as it was, and
   * newly added test files and hooks that could affect the old tests left out. Undefined where that would prove
   * nothing new, which is the common case and saves a run.
   */
  oldTests?: string
  /** Tree: the base's code with the commit's tests, fixtures and inline tests. Undefined if the change adds or alters no test. */
  oldCode?: string
  /** The change touches something other than tests. */
  changesCode: boolean
}

type Assessed = ChangedText & Assessment

/** Finds what a commit does to the things that judge it, from Git's objects alone. */
export async function reviewChange(change: Change): Promise<Review> {
  const { git, base, commit } = change
  const [files, exempt] = await Promise.all([assessFiles(change), rewritable(change)])
  const bound = files.filter(({ path }) => !exempt.has(path))
  const oldTests = editsFor("oldTests", bound)
  const oldCode = editsFor("oldCode", files)
  declareModules(files, oldCode)
  // A lockfile has to match its manifest, or set-up fails.
  const hasManifest = [...oldCode.keys()].some((path) => /(package\.json|(Cargo|pyproject)\.toml)$/.test(path))
  for (const { path, after } of files) if (hasManifest && isLockfile(path)) oldCode.set(path, after)

  const risks = new Set(bound.map(({ risk }) => risk))
  const runsOldTests = risks.has("touches") || (risks.has("interferes") && (await hasTests(change)))
  return {
    violations: bound.flatMap(({ path, violation }) => (violation ? [{ path, reason: violation }] : [])),
    oldTests: runsOldTests ? await editTree(git, commit, oldTests) : undefined,
    oldCode: files.some(({ altersTests }) => altersTests) ? await editTree(git, base, oldCode) : undefined,
    changesCode: files.some(({ path, changesCode }) => changesCode && !(hasManifest && isLockfile(path))),
  }
}

async function assessFiles(change: Change): Promise<Assessed[]> {
  const { git, base, commit, bootstrap } = change
  const { files, newFolders } = await changesBetween(git, base, commit)
  const reach = await reachOf(change, files)
  const rules: Rules = { reach, bootstrap, newFolders, doctests: false }
  const wanted = files.filter((file) => assessorFor(file, rules)).flatMap(({ before, after }) => [before, after])
  const ids = wanted.filter(isFile).map(({ id }) => id)
  const texts = await readBlobs(git, ids)
  const textOf = (blob: Blob | undefined): string => (isFile(blob) && texts.get(blob.id)) || ""
  const changed = files.map((file) => ({ ...file, old: textOf(file.before), now: textOf(file.after) }))
  const hasExamples = changed.some(({ path, old, now }) => path.endsWith(".py") && (old + now).includes(">>>"))
  rules.doctests = hasExamples && (await runsDoctests(change, reach))
  return changed.map((file) => ({ ...file, ...(assessorFor(file, rules)?.(file, rules) ?? { changesCode: true }) }))
}

function reachOf({ git, base, commands }: Change, files: Entry[]): Promise<Reach> {
  const texts = new Map<string, Promise<string | undefined>>()
  const read = (path: string): Promise<string | undefined> => {
    if (!texts.has(path)) texts.set(path, git.maybe(["cat-file", "blob", `${base}:${path}`]))
    return texts.get(path) as Promise<string | undefined>
  }
  const manifests = files.filter(({ path }) => posix.basename(path) === "package.json" && !shadowsRunner(path))
  return traceCommands(commands, { read, packages: manifests.map(({ path }) => posix.dirname(path)) })
}

async function runsDoctests({ git, base }: Change, { tools }: Reach): Promise<boolean> {
  if ([...tools].some((word) => word.includes("doctest"))) return true
  const pattern = "--doctest-modules|DocTestSuite|doctest\\.testmod"
  const places = ["py", "toml", "ini", "cfg"].map((extension) => `:(top)*.${extension}`)
  return (await git.maybe(["grep", "-qE", "-e", pattern, base, "--", ...places])) !== undefined
}

async function rewritable({ git, base, commit, rewrites }: Change): Promise<Set<string>> {
  const inside = rewrites.map((each) => posix.normalize(each)).filter((each) => !/^(\/|\.\.(\/|$))/.test(each))
  if (inside.length === 0) return new Set()
  const pathspecs = inside.map((each) => `:(top,glob)${/^\.\/?$/.test(each) ? "**" : each}`)
  return new Set((await changesBetween(git, base, commit, pathspecs)).files.map(({ path }) => path))
}

/** Without old tests there is nothing to protect, and a runner that finds none fails. */
async function hasTests({ git, base }: Change): Promise<boolean> {
  const paths = await git.list(["ls-tree", "-r", "-z", "--name-only", "--full-tree", base])
  if (paths.some((path) => isTestFile(path) || /(^|\/)(test|__tests__)\/.*\.[cm]?[jt]sx?$/.test(path))) return true
  return (await git.maybe(["grep", "-qF", "#[test]", base, "--", ":(top)*.rs"])) !== undefined
}

function editsFor(tree: "oldTests" | "oldCode", files: Assessed[]): Map<string, Content> {
  return new Map(files.flatMap((file) => (file[tree] ? [[file.path, file[tree].content]] : [])))
}

/** Tests in a new Rust file are built only if the old code declares the module, and each module above it. */
function declareModules(files: Assessed[], edits: Map<string, Content>): void {
  const sources = files.filter(({ path, after, changesCode }) => path.endsWith(".rs") && after && changesCode)
  if (!sources.some(({ before, altersTests }) => !before && altersTests)) return
  for (const { path, before, old, now } of sources) {
    const edit = edits.get(path)
    const text = edit && "text" in edit ? edit.text : old
    const modules = newModules(text, now)
    if (modules || !before) edits.set(path, { mode: before?.mode ?? "100644", text: `${text}\n${modules}` })
  }
}
