import type { Page, Request } from "playwright-core"
import { LuffError } from "../../system/errors.ts"
import { within } from "../../system/wait.ts"
import { FETCH_MS } from "../../web/limits.ts"
import { oneLine } from "../../web/text/markdown.ts"
import { ASSET, FILES_ORIGIN, serveFiles } from "../browser/files.ts"
import { type Browser, openBrowser, visit } from "../browser/launch.ts"
import { permittedAddresses } from "../outside.ts"
import { pageSamples, type Sample, samplePage } from "./sample.ts"
import { isDark, opposite, ROLES, type Theme, themeOf } from "./theme.ts"

const MEASURE_MS = 90_000

export type Scheme = "light" | "dark"
/** `scheme`: the page follows the system's. `switch`: it has a class or an attribute for it. */
export type Origin = "scheme" | "switch" | "template" | "derived"

export interface Measured {
  themes: Record<Scheme, { colours: Theme; origin: Origin }>
  /** Of the page as it first shows. */
  samples: Sample[]
  /** Hosts that it was not allowed to load from, and style sheets and scripts that did not come. */
  missing: string[]
}

export interface Reference {
  /** A URL, or the path of an HTML file. */
  source: string
  /** The project's. */
  root: string
  privateHosts: string[]
  /** Called once for each host, before the browser connects to it. */
  onHost(url: URL): void
}

export async function measure({ source, root, privateHosts, onHost }: Reference): Promise<Measured> {
  const browser = await openBrowser((url) => permittedAddresses(url, privateHosts), onHost)
  try {
    // Its scripts can reach the web, and the file may lie among the user's others.
    const url = /^https?:/.test(source) ? source : await serveFiles(browser.context, source, root, ASSET)
    const measured = await within(MEASURE_MS, bothSchemes(browser, url))
    if (measured) return measured
    throw new LuffError(`${source} was still busy after ${MEASURE_MS / 1000} seconds. Try a simpler page of the site.`)
  } finally {
    await browser.close()
  }
}

async function bothSchemes(browser: Browser, url: string): Promise<Measured> {
  const page = await browser.context.newPage()
  const failed = failuresOn(page)
  await visit(browser, page, url, FETCH_MS)
  const { samples, theme: first } = await look(page)
  if (!first) throw new LuffError("The page shows no text, so it has no styles to take. Name another page of the site.")
  const wanted: Scheme = isDark(first.background) ? "light" : "dark"
  const fits = (theme: Theme | undefined): theme is Theme =>
    theme !== undefined && isDark(theme.background) === (wanted === "dark")

  async function other(): Promise<Measured["themes"][Scheme] | undefined> {
    if (wanted === "dark") {
      await page.emulateMedia({ colorScheme: "dark" })
      // Some pages ask for the scheme only as they load, and store the answer.
      await page.evaluate(() => localStorage.clear()).catch(() => {})
      await visit(browser, page, url, FETCH_MS)
      const { theme } = await look(page)
      if (fits(theme)) return { colours: theme, origin: "scheme" }
    }
    await page.evaluate(flipSwitches, wanted)
    const { theme } = await look(page)
    return fits(theme) ? { colours: theme, origin: "switch" } : undefined
  }

  const shown = { colours: first, origin: "scheme" as const }
  const second = (await other()) ?? { colours: opposite(first), origin: "derived" as const }
  // A role that only one theme has would keep its colour in the other.
  for (const role of ROLES) {
    if (role === "background" || role === "text" || (first[role] && second.colours[role])) continue
    for (const theme of [first, second.colours]) delete theme[role]
  }
  const themes = wanted === "dark" ? { light: shown, dark: second } : { light: second, dark: shown }
  const hosts = browser.refused().map(([host]) => host)
  const files = failed.flatMap(({ origin, host, pathname }) =>
    hosts.includes(host) ? [] : oneLine((origin === FILES_ORIGIN ? "" : host) + pathname, 80),
  )
  return { themes, samples, missing: [...new Set([...files, ...hosts])] }
}

/** Without its style sheet, a page has the browser's own values. The list grows as the page loads. */
function failuresOn(page: Page): URL[] {
  const failed: URL[] = []
  const note = (request: Request): void => {
    const url = new URL(request.url())
    if (/^(stylesheet|script)$/.test(request.resourceType())) failed.push(url)
  }
  page.on("response", (response) => response.status() >= 400 && note(response.request()))
  // A page that is loaded again gives up its requests.
  page.on("requestfailed", (request) => request.failure()?.errorText !== "net::ERR_ABORTED" && note(request))
  return failed
}

async function look(page: Page): Promise<{ samples: Sample[]; theme?: Theme }> {
  // A colour in the middle of a transition is neither theme's.
  await page.evaluate(() => {
    for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish()
  })
  const found = pageSamples.safeParse(await page.evaluate(samplePage))
  if (!found.success) throw new LuffError("The page's scripts keep its styles from being read. Name another page.")
  return { samples: found.data.samples, theme: themeOf(found.data) }
}

/** Runs in the page. These are the switches that Tailwind, Bootstrap, Docusaurus, MUI, Primer and their like use. */
function flipSwitches(scheme: Scheme): void {
  const spellings = (name: string): string[] => [name, `${name}-mode`, `${name}-theme`, `theme-${name}`]
  for (const element of [document.documentElement, document.body]) {
    element.classList.remove(...spellings(scheme === "dark" ? "light" : "dark"))
    element.classList.add(...spellings(scheme))
    for (const name of ["theme", "bs-theme", "color-mode", "color-scheme", "mui-color-scheme", "mode"])
      element.setAttribute(`data-${name}`, scheme)
  }
}
