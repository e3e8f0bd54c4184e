import { spawn } from "node:child_process"
import { createRequire } from "node:module"
import { tmpdir } from "node:os"
import { basename } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import type * as Playwright from "playwright-core"
import { LuffError, messageOf } from "../../system/errors.ts"
import { findProgram } from "../../system/programs.ts"
import { type Temporary, temporaryFolder } from "../../system/temporary.ts"
import { headline } from "../../system/text.ts"
import { isListed, isLoopback } from "../../web/read/address.ts"
import { type Admit, openGate } from "./gate.ts"

const BROWSERS = [
  "chromium",
  "chromium-browser",
  "google-chrome-stable",
  "google-chrome",
  "microsoft-edge",
  "brave-browser",
]
/** What a browser needs to start and to find its fonts. */
const PASSED_ON = /^(PATH|HOME|LANG|LC_\w+|TZ|TMPDIR|LD_LIBRARY_PATH|FONTCONFIG_\w+|XDG_(DATA_DIRS|RUNTIME_DIR))$/
/** The browser can look up no name and reach only the gate, so its own background requests go nowhere. */
const CONFINED = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--no-proxy-server",
  "--disable-quic",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]
/** A connection can reach the gate before the news of its request does. */
const WORD_FROM_PAGE_MS = 5000

export interface Browser {
  context: Playwright.BrowserContext
  /** The hosts that a page asked for and did not reach, each with the reason. */
  refused(): [host: string, reason: string][]
  close(): Promise<void>
}

export function findBrowser(): string {
  const program = BROWSERS.map(findProgram).find(Boolean)
  if (program) return program
  throw new LuffError("There is no browser on PATH, and luff downloads none. Install chromium or google-chrome.")
}

/**
 * A headless browser with an empty profile. It is on a pipe from this process, and ends when that closes.
 * `admit` is asked only about hosts that are `named`, or that a page wants. `onHost` hears once of each that is
 * admitted, before the browser connects to it.
 */
export async function openBrowser(admit: Admit, onHost: (url: URL) => void, named: string[] = []): Promise<Browser> {
  const executablePath = findBrowser()
  const { chromium }: typeof Playwright = createRequire(import.meta.url)("playwright-core")
  const scratch = sweptFolder()
  const own = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)))
  const env = { ...own, XDG_CONFIG_HOME: scratch.path, XDG_CACHE_HOME: scratch.path }
  // Chromium refuses its sandbox to root.
  const chromiumSandbox = process.getuid?.() !== 0
  const launch = (): Promise<Playwright.Browser> =>
    chromium.launch({ executablePath, env, chromiumSandbox, args: CONFINED })
  const browser = await withTmpdir(scratch.path, launch).catch((error) => {
    scratch.remove()
    const cause = /sandbox/i.test(messageOf(error).replaceAll("--no-sandbox", ""))
      ? "it has no usable sandbox"
      : headline(messageOf(error), 200)
    throw new LuffError(
      `${executablePath} did not start (${cause}). Check it with: ${basename(executablePath)} --headless --dump-dom about:blank`,
    )
  })
  const [asked, admitted] = [new Set<string>(), new Set<string>()]
  // Some of the browser's own requests, such as autofill's, take a page's way out.
  const gate = await openGate(async (url) => {
    for (
      const end = Date.now() + WORD_FROM_PAGE_MS;
      !asked.has(url.host) && !isListed(url, named);
      await sleep(10, undefined, { ref: false })
    )
      if (Date.now() > end) throw new Error(`No page asked for ${url.host}.`)
    const addresses = await admit(url)
    if (!admitted.has(url.host)) onHost(url)
    admitted.add(url.host)
    return addresses
  })
  const context = await browser.newContext({
    ...{ proxy: { server: gate.url, bypass: "<-loopback>" }, viewport: { width: 1280, height: 800 } },
    // A development server signs its own certificate.
    ignoreHTTPSErrors: named.length > 0 && named.every((host) => isLoopback(host.replace(/:\d+$/, ""))),
    ...{ acceptDownloads: false, reducedMotion: "reduce", colorScheme: "light" },
  })
  context.on("request", (request) => asked.add(new URL(request.url()).host))
  context.on("page", (page) => page.on("websocket", (socket) => asked.add(new URL(socket.url()).host)))
  return {
    context,
    refused: () => [...gate.refused].filter(([host]) => asked.has(host)),
    async close() {
      await browser.close()
      gate.close()
      scratch.remove()
    },
  }
}

/** It also goes if this process is killed, as it is on Esc. The browser has a moment to end first. */
function sweptFolder(): Temporary {
  const { path, remove } = temporaryFolder("browser")
  const sweep = ["-c", 'read _; sleep 2; rm -rf "$1"', "sh", path]
  const sweeper = spawn("/bin/sh", sweep, { detached: true, stdio: ["pipe", "ignore", "ignore"] })
  return {
    path,
    remove: () => {
      remove()
      sweeper.kill()
    },
  }
}

/** Playwright has no option for where the profile goes. */
async function withTmpdir<T>(path: string, work: () => Promise<T>): Promise<T> {
  const before = tmpdir()
  process.env.TMPDIR = path
  return work().finally(() => Object.assign(process.env, { TMPDIR: before }))
}

/** Opens a page, and gives its late requests a moment. A page that polls is never idle. */
export async function visit(browser: Browser, page: Playwright.Page, url: string, timeout: number): Promise<void> {
  const before = new Set(browser.refused().map(([host]) => host))
  const response = await page.goto(url, { timeout }).catch((error) => {
    const refusal = browser.refused().findLast(([host]) => !before.has(host))
    const cause = refusal?.[1] ?? /net::\w+/.exec(messageOf(error))?.[0] ?? headline(messageOf(error), 200)
    throw new LuffError(`${url} did not open: ${cause}`)
  })
  if (response && response.status() >= 400) throw new LuffError(`${url} answered ${response.status()}.`)
  await page.waitForLoadState("networkidle", { timeout: 2000 }).catch(() => {})
}
