import { existsSync, lstatSync, readlinkSync } from "node:fs"
import { basename, dirname, join, relative, resolve } from "node:path"
import { PLAN_FILE } from "../plan/plan.ts"
import { hasCode } from "../system/errors.ts"
import { xdgPath } from "../system/paths.ts"
import { isWithin } from "./sandbox/mounts.ts"

/** What an agent asks of the file tools. */
export interface Access {
  action: string
  resources: readonly string[]
  directory: string
}

const STAY_INSIDE = "That is outside the project. Use a path relative to the current directory."
const LUFFS_OWN = "luff's settings, plans, journals and memories are the user's. Say what you would change."
const MAX_LINKS = 40

/** Why a worker may not do something, or undefined if it may. */
export function workerRefusal(role: string, { action, resources, directory }: Access): string | undefined {
  if (action === "external_directory") return STAY_INSIDE
  if (action !== "edit" && action !== "read") return undefined
  const paths = resources.map((path) => relative(realPath(directory), realPath(resolve(directory, path))))
  if (paths.some((path) => /^\.\.(\/|$)/.test(path))) return STAY_INSIDE
  if (action !== "edit") return undefined
  if (role === "planner")
    return paths.every((path) => path === PLAN_FILE) ? undefined : `You change no code. Write only ${PLAN_FILE}.`
  if (paths.some((path) => /(^|\/)\.git(\/|$)/i.test(path))) return "Git's own files are not yours to change."
  return paths.some((path) => path === PLAN_FILE || /^\.luff(\/|$)/i.test(path)) ? LUFFS_OWN : undefined
}

/** Why an agent in the user's checkout may not edit something, whatever the user's permissions say. */
export function editRefusal({ resources, directory }: Access, secretFiles: string[]): string | undefined {
  const paths = resources.map((path) => realPath(resolve(directory, path)))
  const settings = realPath(xdgPath("config"))
  const isOwn = (path: string): boolean =>
    /\/\.luff\//i.test(path) || path.startsWith(`${settings}/`) || isInStore(path)
  if (paths.some(isOwn)) return LUFFS_OWN
  const secret = secretFiles.find((file) => paths.includes(realPath(file)))
  return (
    secret &&
    `${basename(secret)} holds secrets that you cannot see, and an edit could lose them. Tell the user what to change.`
  )
}

/** Why an agent that may edit only these files and folders of the project may not edit something. */
export function writeRefusal({ resources, directory }: Access, root: string, allowed: string[]): string | undefined {
  // A link in place of an allowed folder leads somewhere that is not allowed.
  const places = allowed.map((place) => resolve(realPath(root), place))
  const isAllowed = (path: string): boolean =>
    !/(^|\/)\.git(\/|$)/i.test(relative(realPath(root), path)) && places.some((place) => isWithin(path, place))
  if (allowed.length > 0 && resources.every((path) => isAllowed(realPath(resolve(directory, path))))) return undefined
  if (allowed.length === 0) return "You change nothing."
  return allowed.includes(".") ? STAY_INSIDE : `Write only in ${allowed.join(", ")}.`
}

/** In `luff/` in a Git directory, which is not called `.git` for a submodule or a bare repository's worktrees. */
function isInStore(path: string): boolean {
  const parents = [...path.matchAll(/\/luff\//gi)].map(({ index }) => path.slice(0, index))
  return parents.some((parent) => ["HEAD", "objects", "refs"].every((name) => existsSync(join(parent, name))))
}

/** Follows symbolic links in as much of the path as exists, also one that points at nothing yet. */
function realPath(path: string, depth = 0): string {
  if (path === dirname(path)) return path
  const here = join(realPath(dirname(path), depth), basename(path))
  try {
    if (depth >= MAX_LINKS) return "/"
    if (!lstatSync(here).isSymbolicLink()) return here
    const target = readlinkSync(here)
    // Left as it is: a `..` applies to where the links before it lead.
    return realPath(target.startsWith("/") ? target : `${dirname(here)}/${target}`, depth + 1)
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return here
    throw error
  }
}
