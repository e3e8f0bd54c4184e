import { GIT_LOCATION } from "../git/git.ts"
import type { Repository } from "../git/repository.ts"
import { without } from "../system/environment.ts"
import { LuffError, UsageError } from "../system/errors.ts"
import { capture } from "../system/process.ts"
import { clip, listSome } from "../system/text.ts"

export interface Remote {
  name: string
  /** Where a push goes. It may hold a password, so show only `withoutLogin` of it. */
  url: string
  /** How to read that place: by name, with the remote's own settings, unless it fetches from elsewhere. */
  source: string
}

/** For a program that goes out to another machine. */
export interface Errand {
  signal: AbortSignal
  /** Whether it may ask for a password at the terminal. */
  mayPrompt: boolean
}

/** The remote that the user named, or else the one that Git would push `branch` to. Undefined if there is none. */
export async function findRemote({ git }: Repository, branch?: string, given?: string): Promise<Remote | undefined> {
  const names = (await git.run(["remote"])).split("\n").filter(Boolean)
  if (given !== undefined && !names.includes(given))
    throw new UsageError(`There is no remote "${withoutLogin(given)}". Add it: git remote add NAME URL`)
  const keys = [`branch.${branch}.pushRemote`, "remote.pushDefault", `branch.${branch}.remote`]
  const configured = await Promise.all(keys.map((key) => git.maybe(["config", "--get", key])))
  const only = names.length === 1 ? names : []
  const name = [given, ...configured, "origin", ...only].find((each) => each !== undefined && names.includes(each))
  if (name === undefined && names.length === 0) return undefined
  if (name === undefined) throw new UsageError(`Say which remote, with --remote: ${listSome(names, 10)}.`)
  const [url = "", ...more] = (await git.run(["remote", "get-url", "--push", "--all", "--", name])).split("\n")
  if (more.length > 0)
    throw new UsageError(`The remote ${name} pushes to several addresses. Name one that has only one, with --remote.`)
  return { name, url, source: url === (await git.run(["remote", "get-url", "--", name])) ? name : url }
}

export function withoutLogin(text: string): string {
  return text.replace(/(?<=\bhttps?:\/\/)[^/\s]*@/gi, "").replace(/(?<=:\/\/[^/\s:@]*):[^/\s]*(?=@)/g, "")
}

/** Git as the user would run it, with their hooks and credentials. Returns its output. */
export async function remoteGit({ root }: Repository, args: string[], { signal, mayPrompt }: Errand): Promise<string> {
  const env = { ...without(process.env, GIT_LOCATION), ...(mayPrompt ? {} : { GIT_TERMINAL_PROMPT: "0" }) }
  const { exit, stdout, stderr } = await capture("git", args, { cwd: root, env, signal })
  if (exit === 0) return stdout
  signal.throwIfAborted()
  const hint = !mayPrompt && /prompts disabled/.test(stderr) ? "\nTo type a password, run this in a terminal." : ""
  throw new LuffError(`git ${args[0]} failed:\n${clip(withoutLogin(stdout + stderr).trim(), 3000)}${hint}`)
}
