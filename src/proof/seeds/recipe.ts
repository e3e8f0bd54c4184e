import { posix } from "node:path"
import type { CommittedFiles } from "../../git/history.ts"
import type { Entry } from "../../git/objects.ts"
import { type Call, type Install, isUnder, pathFrom, type Recogniser } from "./install.ts"
import { nodeInstall } from "./node.ts"
import { makesEnvironment, needsEnvironment, pythonInstall } from "./python.ts"

/** A plan's set-up, divided into the installs that it starts with and the rest, which runs for every commit. */
export interface Recipe {
  /** `before` enters the folder or environment that the command runs in. */
  installs: (Install & { command: string; before: string })[]
  rest: string[]
  /** Whether a change to this path may change what the installs make. */
  reads(path: string): boolean
}

/** Manifests, lockfiles, patches, and the settings of package managers and toolchains, in any folder. */
const READ_BY_ANY = new RegExp(
  [
    "package\\.json|(package-lock|npm-shrinkwrap|devbox)\\.json|pnpm-(lock|workspace)\\.yaml|\\.pnpmfile\\.\\w+",
    "\\.(npm|yarn|nvm)rc(\\.yml)?|binding\\.gyp|[^/]*\\.(lockb?|patch|diff|prisma|nix)|\\.yarn/.*|bunfig\\.toml",
    "(pyproject|uv|poetry|\\.?mise|Cargo|rust-toolchain)\\.toml|setup\\.(py|cfg)|go\\.(mod|sum|work)|\\.cargo/.*",
    "\\.(node|python)-version|\\.tool-versions|devenv\\.yaml|\\.gitmodules|\\.gitattributes",
  ]
    .map((names) => `(^|/)(${names})$`)
    .join("|"),
)

const WORD = /(?:"[^"$`\\]*"|'[^']*'|[\w@%+=:,./[\]-])+/g

/** These only fill the caches that all worktrees share. */
const download: Recogniser = async ({ words }) =>
  /^(cargo fetch( --(locked|offline))*|go mod download( all)?)$/.test(words.join(" ")) ? { inputs: [] } : undefined

/** Undefined if set-up starts with no install that luff understands. */
export async function recipeFor(setup: string[], shell: string, files: CommittedFiles): Promise<Recipe | undefined> {
  const installs: Recipe["installs"] = []
  const rest: string[] = []
  let hasEnvironment = false
  const recognise = async (call: Call): Promise<Install | undefined> => {
    if (/^\.\.(\/|$)/.test(call.folder) || (needsEnvironment(call.words) && !hasEnvironment)) return undefined
    hasEnvironment ||= makesEnvironment(call.words)
    return (await nodeInstall(call, files)) ?? (await pythonInstall(call, files)) ?? download(call, files)
  }

  for (const line of setup) {
    // Only a plain chain means the same when its parts run one by one.
    const parts = rest.length > 0 || /[;|\n#]|(?<![&>])&(?!&)/.test(line) ? [] : line.split("&&")
    const found = installs.length
    let [folder, before, done] = [".", "", 0]
    for (const part of parts) {
      const words = wordsOf(part)
      const [program, argument = ""] = words
      const enters = words.length === 2 && program === "cd" && !/^[/-]/.test(argument)
      if (enters || (words.length === 2 && /^(\.|source) \S*bin\/activate$/.test(words.join(" ")))) {
        folder = enters ? pathFrom(folder, argument) : folder
        before += `${part.trim()} && `
      } else {
        const install = await recognise({ words, folder })
        if (!install) break
        installs.push({ ...install, before, command: before + part.trim() })
      }
      done++
    }
    if (installs.length === found) rest.push(line)
    else if (done < parts.length) rest.push(before + parts.slice(done).join("&&").trim())
  }

  const named = (shell.match(WORD) ?? []).map((word) => posix.normalize(word)).filter((word) => word !== ".")
  const inputs = [...new Set([...named, ...installs.flatMap((each) => each.inputs)])]
  // A path that holds an input is a submodule, or a link that has taken a folder's place.
  const reads = (path: string): boolean =>
    isManifest(path) || inputs.some((input) => isUnder(path, input) || isUnder(input, path))
  return installs.length > 0 ? { installs, rest, reads } : undefined
}

export function isManifest(path: string): boolean {
  return READ_BY_ANY.test(path)
}

/** The commands that finish a set-up once its installs have run. */
export function afterInstalls({ installs, rest }: Recipe): string[] {
  return [...installs.flatMap(({ before, scripts }) => scripts?.commands.map((each) => before + each) ?? []), ...rest]
}

/** The commands that finish a set-up from a copy, which was made at a commit that differs by `changes`. */
export function afterCopy(recipe: Recipe, changes: Entry[]): string[] {
  const stale = recipe.installs.filter(
    ({ ownCode }) =>
      ownCode === "always" || changes.some(({ path, before, after }) => ownCode?.(path, Boolean(before && after))),
  )
  return [...stale.map(({ command }) => command), ...afterInstalls(recipe)]
}

/** None for a command with any of the shell's syntax but quotes. */
function wordsOf(command: string): string[] {
  if (command.replace(WORD, "").trim()) return []
  return (command.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"))
}
