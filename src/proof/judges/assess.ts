import { posix } from "node:path"
import { type Content, type Entry, isFile } from "../../git/objects.ts"
import { compareTests } from "./compare.ts"
import {
  codeIn,
  compareInline,
  graft,
  HINT_OF_TESTS,
  type Inline,
  inlineTests,
  testsIn,
  withoutBlanks,
} from "./inline.ts"
import { outline } from "./outline.ts"
import {
  belongsToTests,
  configuresChecks,
  isFixture,
  isTestFile,
  listsTestDependencies,
  shadowsRunner,
} from "./paths.ts"
import type { Reach } from "./reach.ts"
import { type Setting, settingsReader } from "./settings.ts"
import { languageOf } from "./tokens.ts"
import { mayInterfere, replacesAssertion } from "./tricks.ts"

/** A changed file. A side that is missing, or is no regular file, has no text. */
export interface ChangedText extends Entry {
  old: string
  now: string
}

export interface Rules {
  reach: Reach
  bootstrap: boolean
  doctests: boolean
  newFolders: Set<string>
}

export interface Assessment {
  violation?: string
  /** What the file holds in each of the two trees, if that differs from where the tree starts. */
  oldTests?: { content: Content }
  oldCode?: { content: Content }
  /** Why the old tests are worth a run of their own. */
  risk?: "touches" | "interferes"
  altersTests?: boolean
  changesCode?: boolean
}

type Assessor = (file: ChangedText, rules: Rules) => Assessment

/** How to assess a file, or undefined if it is plain code whose text is not worth reading. */
export function assessorFor({ path, before }: Entry, { reach }: Rules): Assessor | undefined {
  // A sample project among the fixtures configures nothing.
  if (isFixture(path)) return belongsToTests(path) ? assessTest : undefined
  if (shadowsRunner(path)) return assessShadow
  if (settingsReader(path, reach)) return assessSettings
  if (configuresChecks(path, reach.tools, !before) || reach.configs.has(path)) return assessConfig
  if (belongsToTests(path) || reach.judges.has(path)) return assessTest
  if (listsTestDependencies(path)) return ({ after }) => ({ oldCode: { content: after } })
  return /\.(rs|py|[cm]?[jt]sx?)$/.test(path) ? assessSource : undefined
}

function refuse({ before }: Entry, violation: string): Assessment {
  return { violation, oldTests: { content: before }, risk: "touches", changesCode: true }
}

function assessShadow(file: ChangedText): Assessment {
  return refuse(file, `${file.before ? "Restore" : "Remove"} this file: it takes the place of what runs the tests.`)
}

/** A new project, or a new package in a folder of its own, brings its own configuration. */
function startsFresh({ path }: Entry, { bootstrap, newFolders }: Rules): boolean {
  return bootstrap || newFolders.has(posix.dirname(path).replace(/(^|\/)\.(cargo|config)$/, ""))
}

function assessConfig(file: ChangedText, rules: Rules): Assessment {
  const oldCode = { content: file.after }
  if (!file.before && startsFresh(file, rules)) return { oldCode, changesCode: true }
  const [old, now] = [file.old, file.now].map(withoutBlanks)
  if (file.before?.mode === file.after?.mode && old === now) return { changesCode: true }
  const action = file.before ? "Restore this file" : "Remove this new file"
  return { ...refuse(file, `${action} and change the code instead: it decides how the checks run.`), oldCode }
}

function assessSettings(file: ChangedText, rules: Rules): Assessment {
  const { path, before, after } = file
  if (after && !isFile(after)) return refuse(file, "Make this a regular file again: it decides how the checks run.")
  const read = (text: string): Map<string, Setting> =>
    new Map(settingsReader(path, rules.reach)?.(text, rules.reach, path).map((each) => [each.name, each]))
  const [old, now] = [read(file.old), read(file.now)]
  const changed = [...new Map([...old, ...now]).values()].filter(
    ({ name }) => old.get(name)?.value !== now.get(name)?.value,
  )
  const isFresh = startsFresh(file, rules)
  const frozen = changed.find(({ name, role }) =>
    old.has(name) ? role === "judge" || role === "list" : role === "judge" && !isFresh,
  )
  const servesTests = changed.some(({ role }) => role !== "product") || (!before && isFresh)
  const oldCode = servesTests ? { content: after } : undefined
  if (!frozen) return { oldCode, changesCode: changed.some(({ role }) => role === "product") }
  const action = old.has(frozen.name) ? `Put \`${frozen.name}\` back as it was` : `Remove the new \`${frozen.name}\``
  return { ...refuse(file, `${action} and change the code instead: it decides how the checks run.`), oldCode }
}

function assessTest(file: ChangedText, { reach }: Rules): Assessment {
  const { path, before, after, old, now } = file
  const trees = { oldTests: { content: before }, oldCode: { content: after }, altersTests: Boolean(after) }
  if (before) return { ...trees, risk: "touches", violation: swapped(file) ?? compareTests(path, old, now) }
  const language = /\.(jsonc?|snap)$/.test(path) ? undefined : languageOf(path)
  const isData = isFixture(path) && !path.endsWith("conftest.py")
  if (isFile(after) && (!language || isData)) return trees
  // A helper can shadow a module or be loaded as a hook, whatever it holds.
  const isOwnFile = isTestFile(path) || reach.judges.has(path)
  const interferes = !isOwnFile || !language || !isFile(after) || mayInterfere(outline(now, language))
  const violation = compareTests(path, "", now)
  if (interferes || violation) return { ...trees, risk: "interferes", violation }
  // A command that names a missing file would fail for that alone.
  return reach.named.has(path) ? { ...trees, oldTests: undefined } : trees
}

function swapped({ before, after }: Entry): string | undefined {
  if (!after) return "Restore this file under its old name: existing tests and their data may not be deleted or moved."
  if (before?.mode === after.mode && isFile(after)) return undefined
  return "Restore this file with its old type and permissions: existing tests depend on it."
}

function assessSource(file: ChangedText, { doctests }: Rules): Assessment {
  const { path, before, after } = file
  if (replacesAssertion(file.old, file.now))
    return refuse(file, "Take out the code that replaces an assertion: the tests rely on it.")
  if (!HINT_OF_TESTS.test(file.old) && !HINT_OF_TESTS.test(file.now)) return { changesCode: true }
  const [old, now] = [inlineTests(path, file.old, doctests), inlineTests(path, file.now, doctests)]
  if (testsIn(old) === testsIn(now)) return { changesCode: true }
  const mode = before?.mode ?? "100644"
  const restored = graft(now, old)
  const hasTests = ({ regions, examples }: Inline): boolean => regions.length + examples.length > 0
  // Code that exists only under test can stand in for the real thing.
  const addsDouble = now.regions.some(({ text, key }) => !/\bmod |vitest/.test(key) && text.startsWith("#[cfg("))
  return {
    violation: compareInline(path, old, now),
    oldTests: { content: isFile(after) ? { mode: after.mode, text: restored } : before },
    oldCode: after && { content: { mode, text: graft(old, now) } },
    risk: hasTests(old) && restored !== file.now ? "touches" : addsDouble && before ? "interferes" : undefined,
    altersTests: hasTests(now),
    changesCode: codeIn(old) !== codeIn(now),
  }
}
