import { mkdirSync, mkdtempSync, renameSync } from "node:fs"
import { join } from "node:path"
import { without } from "../../system/environment.ts"
import { LuffError } from "../../system/errors.ts"
import { removeFolder } from "../../system/files.ts"
import { xdgPath } from "../../system/paths.ts"
import { supervise } from "../../system/process.ts"
import { headline } from "../../system/text.ts"
import { permittedAddresses } from "../outside.ts"
import { hashOf } from "./note.ts"

const CLONE_MS = 10 * 60_000
/** With none of the user's Git settings, no filter, hook or credential helper runs, and no link is made. */
const SETTINGS = ["core.symlinks=false", "core.hooksPath=/dev/null", "http.followRedirects=false"]
const ENVIRONMENT = {
  ...{ HOME: "/dev/null", XDG_CONFIG_HOME: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" },
  ...{ GIT_ALLOW_PROTOCOL: "http:https", GIT_TERMINAL_PROMPT: "0", LC_ALL: "C" },
}

export function cloneOf(url: string): string {
  return xdgPath("cache", "study", hashOf(url))
}

/** Fetches a repository's latest files into the cache, under the same address rules as a page. */
export async function fetchRepository(url: URL, privateHosts: string[], signal: AbortSignal): Promise<string> {
  const addresses = (await permittedAddresses(url, privateHosts)).map(({ address, family }) =>
    family === 6 ? `[${address}]` : address,
  )
  const port = url.port || (url.protocol === "https:" ? 443 : 80)
  const judged = url.hostname.startsWith("[")
    ? []
    : [`http.curloptResolve=${url.hostname}:${port}:${addresses.join(",")}`]
  const folder = cloneOf(url.href)
  mkdirSync(xdgPath("cache", "study"), { recursive: true })
  const draft = mkdtempSync(`${folder}-`)
  try {
    const settings = [...SETTINGS, ...judged].flatMap((each) => ["-c", each])
    const env = { ...without(process.env, /^(GIT_(?!SSL_CA|EXEC_PATH)|SSH_ASKPASS)/), ...ENVIRONMENT }
    const clone = ["git", ...settings, "clone", "--quiet", "--depth=1", "--template=", "--", url.href, "files"]
    const { exit, output, timedOut } = await supervise(clone, { cwd: draft, env, timeoutMs: CLONE_MS, signal })
    if (exit !== 0)
      throw new LuffError(
        `${url} was not cloned (${timedOut ? "it took too long" : headline(output, 200)}). ` +
          "luff sends no password and follows no redirect. Check the URL, or clone it yourself and give the path.",
      )
    removeFolder(folder)
    renameSync(join(draft, "files"), folder)
    return folder
  } finally {
    removeFolder(draft)
  }
}
