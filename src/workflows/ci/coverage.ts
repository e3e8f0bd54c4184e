import { posix } from "node:path"
import type { ProjectFiles } from "../../plan/detect.ts"
import type { CiFile, Step } from "./files.ts"

/** Which CI files run a check. */
export interface Coverage {
  check: string
  runBy: string[]
  /** These run it, and pass whatever comes of it. */
  ignoredBy: string[]
  /** CI's own spelling, which may run only some of the tests. */
  as?: string
}

const MAX_DEPTH = 3

const SCRIPT = /^(?:npm|pnpm|yarn|bun) (?:run(?:-script)? )?/

/** What stands before a command and only says where it runs. */
const WRAPPERS =
  /^(?:\w+=\S* |(?:if|then|do|time|exec|env|sudo|npx|xvfb-run|corepack|(?:pnpm|bundle) exec|(?:uv|poetry|pdm|hatch|pipenv|devbox|coverage) run|devenv shell|mise exec)(?: -\S*)* |nix develop .*?(?:-c|--command) |(?:\S*\/)?python[\d.]*(?: -[^m\s]\S*)* -m )+/

/** A command's words, the same for its usual spellings. */
function wordsOf(command: string): string[] {
  const bare = command.trim().replace(/\s+/g, " ").replace(WRAPPERS, "")
  const words = bare
    .replace(SCRIPT, "npm ")
    .replace(/ nextest run\b/, " test")
    .split(" ")
  const [program = "", ...rest] = words.filter((word) => !/^[-+]/.test(word))
  const name = posix.basename(program).replace(/^(gradle|mvn)w$/, "$1")
  const includesTests = /^(mvn (verify|package|install)|gradle (build|check))$/
  const meansTest = (word: string): boolean => includesTests.test(`${name} ${word}`) || (name === "npm" && word === "t")
  const skipsTests = words.some((word) => /^(-DskipTests|--no-run|--collect-only|--version)/.test(word))
  return skipsTests ? [] : [name, ...rest.map((word) => (meansTest(word) ? "test" : word))]
}

function commandsIn({ script, mayFail }: Step): Step[] {
  return script
    .replace(/\\\r?\n/g, " ")
    .split("\n")
    .flatMap((line) => {
      const code = line.replace(/(^|\s)#.*/s, "").replace(/\b(?:ba)?sh -c (['"])(.*)\1/, "$2")
      const isExcused = /\|\|\s*(true|:|exit 0|echo\b[^;&]*)\s*$/.test(code)
      return code.split(/&&|\|\||[;|()]/).map((part) => ({ script: part.trim(), mayFail: mayFail || isExcused }))
    })
    .filter((step) => step.script)
}

export async function coverageOf(checks: string[], ci: CiFile[], files: ProjectFiles): Promise<Coverage[]> {
  const bodyOf = await bodies(files)
  const follow = async (step: Step, depth: number): Promise<Step[]> => {
    const found: Step[] = []
    for (const command of commandsIn(step)) {
      const script = depth < MAX_DEPTH ? await bodyOf(command.script) : undefined
      found.push(command, ...(script ? await follow({ ...command, script }, depth + 1) : []))
    }
    return found
  }
  const reached = await Promise.all(ci.map(({ steps }) => Promise.all(steps.map((step) => follow(step, 0)))))

  return Promise.all(
    checks.map(async (check) => {
      // To run all that a script consists of is to run the script.
      const spellings = [check, (await bodyOf(check)) ?? check].map((script) => commandsIn({ script, mayFail: false }))
      const isAmong = (steps: Step[]): boolean =>
        spellings.some((parts) => parts.every((part) => steps.some((step) => isSame(part.script, step.script))))
      const filesThat = (run: (steps: Step[]) => boolean): string[] =>
        ci.filter((_, index) => run(reached[index]?.flat() ?? [])).map(({ path }) => path)
      const isBinding = (steps: Step[]): boolean => isAmong(steps.filter(({ mayFail }) => !mayFail))
      const same = reached.flat(2).filter(({ script }) => isSame(check, script))
      return {
        check,
        as: same.some(({ script }) => script.endsWith(check)) ? undefined : same[0]?.script,
        runBy: filesThat(isBinding),
        ignoredBy: filesThat((steps) => isAmong(steps) && !isBinding(steps)),
      }
    }),
  )
}

function isSame(check: string, command: string): boolean {
  const [[program, ...wanted], [name, ...rest]] = [wordsOf(check), wordsOf(command)]
  const [verb] = wanted
  if (program === undefined || program !== name) return false
  // Its only word may be a flag, as in `node --test`.
  if (program === "node" && verb === undefined) return /\s--test\b/.test(command)
  if (program === "npm") return rest[0] === verb
  return program === "unittest" || wanted.every((word) => word === "./..." || rest.includes(word))
}

/** Looks up what a command stands for: a package's script, a Make target, or a shell script of the project. */
async function bodies(files: ProjectFiles): Promise<(command: string) => Promise<string | undefined>> {
  const read = async (path: string): Promise<string> => (files.paths.includes(path) ? files.read(path) : "")
  const [scripts, makefile] = [scriptsIn(await read("package.json")), (await read("Makefile")).replaceAll("\r", "")]
  const rules = [...makefile.matchAll(/^([\w.-]+) *:(?!=)(.*)\n((?:\t.*\n?)*)/gm)]
  return async (command) => {
    const [name, first = ""] = wordsOf(command)
    if (name === "npm") return scripts.get(first)
    const [, , needs = "", recipe = ""] = (name === "make" && rules.find(([, target]) => target === first)) || []
    const made = needs.split(" ").flatMap((target) => (target ? [`make ${target}`] : []))
    if (name === "make")
      return [...made, recipe.replace(/^\t@/gm, "").replace(/^\t-(.*)/gm, "$1 || true")].join("\n").trim() || undefined
    const path = /^(ba|z)?sh$/.test(name ?? "") ? first : (command.replace(WRAPPERS, "").split(/\s/)[0] ?? "")
    const text = await read(posix.normalize(path))
    return path.endsWith(".sh") || /^#!.*sh\b/.test(text) ? text : undefined
  }
}

function scriptsIn(manifest: string): Map<string, string> {
  try {
    return new Map(Object.entries(JSON.parse(manifest).scripts ?? {}).map(([name, script]) => [name, String(script)]))
  } catch {
    return new Map()
  }
}
