import { posix } from "node:path"
import { parse as parseJson } from "jsonc-parser"
import type { CommittedFiles } from "../../git/history.ts"
import { type Install, isFileOf, isUnder, pathFrom, type Recogniser, textOf } from "./install.ts"

const INSTALL = /^(npm (ci|i|install)|(pnpm|bun) (i|install)|yarn( install)?)$/
const HARMLESS_FLAG =
  /^--((no-)?frozen-lockfile|immutable|no-package-lock|ignore-scripts|(prefer-)?offline|no-audit|no-fund|silent|quiet|legacy-peer-deps|(include|omit|loglevel)=\w+)$/

/** The scripts of a package that an install runs. luff can run those in `LATER` by itself, after it. */
const LIFECYCLE = /^((pre|post)?(install|prepare)|prepublish|dependencies|pnpm:devPreinstall)$/
const LATER = ["postinstall", "prepare"]

/** With these, a workspace's source is copied into node_modules and not linked. */
const COPIES_SOURCE = /"injected"|inject-?workspace-?packages|install-links/i
const LOCAL_PATH = /(?:\b(?:file|portal):|["'\s](?=\.\.?\/.*\.(?:tgz|tar\.gz)))([^"'\s]+)/g

interface Manifest {
  path: string
  text: string
  scripts: string[]
  programs: string[]
}

export const nodeInstall: Recogniser = async ({ words, folder }, files) => {
  const flags = words.filter((word) => word.startsWith("-"))
  if (!INSTALL.test(words.filter((word) => !flags.includes(word)).join(" "))) return undefined
  const own = pathFrom(folder, "package.json")
  if (!flags.every((flag) => HARMLESS_FLAG.test(flag)) || !isFileOf(files, own)) return undefined

  const workspace = await workspaceAround(folder, files)
  const isMember = (path: string): boolean => posix.basename(path) === "package.json" && isUnder(path, workspace ?? "")
  const manifests: Manifest[] = []
  for (const path of workspace ? files.paths.filter(isMember) : [own]) manifests.push(await readManifest(path, files))
  const root = workspace ?? folder
  const settings = await Promise.all(
    [".npmrc", "pnpm-workspace.yaml"].map((name) => textOf(files, pathFrom(root, name))),
  )
  if ([...settings, ...manifests.map(({ text }) => text)].some((text) => COPIES_SOURCE.test(text))) return undefined

  const local = new Set([
    ...settings.flatMap((text) => localPaths(text, root)),
    ...manifests.flatMap(({ path, text }) => localPaths(text, posix.dirname(path))),
  ])
  // A local dependency may have its own, which pnpm copies too.
  for (const each of local)
    for (const path of localPaths(await textOf(files, pathFrom(each, "package.json")), each)) local.add(path)
  // A member or a dependency in a submodule is out of sight, and so is what its scripts build.
  if ((workspace || local.size > 0) && isFileOf(files, ".gitmodules")) return undefined
  const inputs = [
    ...local,
    // Whether a member's program is linked depends on that file.
    ...manifests.flatMap(({ path, programs }) => (path === own ? [] : programs)),
  ]
  const scripted = flags.includes("--ignore-scripts") ? [] : manifests.filter(({ scripts }) => scripts.length > 0)
  if (scripted.length === 0) return { inputs }
  const [manager = ""] = words
  const canWait = ({ path, scripts }: Manifest): boolean =>
    path === own && root === folder && /^p?npm$/.test(manager) && scripts.every((name) => LATER.includes(name))
  return scripted.every(canWait) ? { inputs, scripts: heldBack(manager, own, scripted[0]?.scripts ?? []) } : undefined
}

function heldBack(manager: string, manifest: string, found: string[]): Install["scripts"] {
  const names = LATER.filter((name) => found.includes(name))
  const unlessOff = `[ "$(${manager} config get ignore-scripts)" = true ] ||`
  return { manifest, names, commands: names.map((name) => `{ ${unlessOff} ${manager} run ${name}; }`) }
}

async function readManifest(path: string, files: CommittedFiles): Promise<Manifest> {
  const text = await textOf(files, path)
  const { scripts, bin } = parseJson(text) ?? {}
  const folder = posix.dirname(path)
  const runs = Object.keys(scripts ?? {}).filter(
    (name) => LIFECYCLE.test(name) && !/^npx (-y )?only-allow \w+$/.test(scripts[name]),
  )
  const programs: unknown[] = typeof bin === "string" ? [bin] : Object.values(bin ?? {})
  return {
    path,
    text,
    scripts: [...runs, ...(isFileOf(files, pathFrom(folder, "binding.gyp")) ? ["install"] : [])],
    programs: programs.map((program) => pathFrom(folder, String(program))),
  }
}

/** Package managers look upwards for the root of a workspace. */
async function workspaceAround(folder: string, files: CommittedFiles): Promise<string | undefined> {
  const manifest = await textOf(files, pathFrom(folder, "package.json"))
  if (isFileOf(files, pathFrom(folder, "pnpm-workspace.yaml")) || /"workspaces"\s*:/.test(manifest)) return folder
  return folder === "." ? undefined : workspaceAround(posix.dirname(folder), files)
}

/** Dependencies that are files or folders of the project, with or without `file:`. */
function localPaths(text: string, folder: string): string[] {
  const tables = text.match(/"\w*[dD]ependencies"\s*:\s*\{[^}]*\}/g)?.join("") ?? ""
  const named = [...text.matchAll(LOCAL_PATH), ...tables.matchAll(/:\s*"(\.[^"]*)"/g)]
  return named.map(([, path = ""]) => pathFrom(folder, path))
}
