import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { basename, join } from "node:path"
import { parse as parseJson } from "jsonc-parser"
import type { Worktree } from "../../git/worktree.ts"
import { isUnder } from "./install.ts"
import type { Recipe } from "./recipe.ts"

/** What installs are known to make. Anything else may have been built from the project's source. */
const INSTALLED =
  /(^|\/)(node_modules|\.yarn\/[^/]*|\.yarn|\.pnp\.[\w.]+|\.dev(env|box)[^/]*|[^/]*[.-]lock(\.json|\.yaml)?)$/
const NOT_NEEDED = /(^|\/)(__pycache__|[^/]*\.egg-info)$/
/** What installing a Python project leaves among its files. */
const BUILT_AGAIN = /(^|\/)(build|\.eggs|_version\.py)$|\.(so|c|cpp)$/

/** Installs with the project's own scripts taken out of their manifests, so that nothing built from source is kept. */
export async function withoutOwnScripts<T>(tree: string, { installs }: Recipe, install: () => Promise<T>): Promise<T> {
  const held = installs.flatMap(({ scripts }) => scripts ?? [])
  const originals = held.map(({ manifest, names }) => {
    const file = join(tree, manifest)
    return { file, names, text: readFileSync(file, "utf8") }
  })
  for (const { file, names, text } of originals) {
    const manifest = parseJson(text.replace(/^\uFEFF/, ""))
    for (const name of names) delete manifest.scripts[name]
    // npm gives the lockfile the manifest's indentation.
    writeFileSync(file, JSON.stringify(manifest, null, /^[ \t]+/m.exec(text)?.[0]))
  }
  const result = await install()
  for (const { file, text } of originals) {
    // Removed first, in case an install script has left a link there.
    rmSync(file, { force: true })
    writeFileSync(file, text)
  }
  return result
}

/** What the installs made, or undefined if they did more than install. */
export async function madeIn(tree: Worktree, recipe: Recipe, laid: string[]): Promise<string[] | undefined> {
  const others = ["ls-files", "-z", "--others", "--directory"]
  const [listed, modified] = await Promise.all([tree.git.list(others), tree.modified()])
  const made = listed
    .map((path) => path.replace(/\/$/, ""))
    .filter((path) => !NOT_NEEDED.test(path) && !laid.some((each) => isUnder(each, path)))
  const roots = made.filter((path) => INSTALLED.test(path) || existsSync(join(tree.path, path, "pyvenv.cfg")))
  const isRebuilt = recipe.installs.some(({ ownCode }) => ownCode === "always")
  const isPure = made.every((path) => roots.includes(path) || (isRebuilt && BUILT_AGAIN.test(path)))
  return isPure && modified.every((path) => basename(path) === "package-lock.json") ? roots : undefined
}
