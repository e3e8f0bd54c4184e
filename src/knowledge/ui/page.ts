import { setTimeout as sleep } from "node:timers/promises"
import type { Locator, Page } from "playwright-core"
import { oneLine } from "../../web/text/markdown.ts"
import { hasWords, visibleText } from "./text.ts"

/** How long an element or a text may take to come. */
export const WAIT_MS = 4000
const CLICKED = ["button", "link", "checkbox", "radio", "tab", "menuitem", "option", "switch"] as const
const TYPED_IN = ["textbox", "searchbox", "combobox", "spinbutton", "slider"] as const
/** Lines that name a container, or a link's address. */
const SAYS_NOTHING =
  /^(\/url:.*|(list|listitem|main|banner|navigation|contentinfo|rowgroup|group|paragraph|separator|img|article):?|(cell|columnheader) ".*")$/

/** What a screen reader would say, one element a line. */
export async function linesOf(page: Page): Promise<string[]> {
  const tree = await page.locator("body").ariaSnapshot({ timeout: WAIT_MS })
  const lines = tree
    .split("\n")
    .map((line) => oneLine(line.replace(/^\s*- /, "").replace(/^(text|paragraph|listitem): /, ""), 160))
    .filter((line) => !SAYS_NOTHING.test(line))
  const { pathname, search, hash } = new URL(page.url())
  return [`Page ${oneLine(pathname + search + hash, 200)}`, ...lines]
}

export async function click(page: Page, target: string): Promise<void> {
  await (await find(page, target, CLICKED)).click({ timeout: WAIT_MS })
}

export async function type(page: Page, target: string, text: string, enter: boolean): Promise<void> {
  const field = await find(page, target, TYPED_IN)
  if (await field.evaluate((element) => element.localName === "select"))
    await field.selectOption(text, { timeout: WAIT_MS })
  else await field.fill(text, { timeout: WAIT_MS })
  if (enter) await field.press("Enter", { timeout: WAIT_MS })
}

export async function expectText(page: Page, text: string, absent: boolean): Promise<void> {
  let shown = ""
  const holds = async (): Promise<boolean> => {
    shown = (await Promise.all(page.frames().map((frame) => frame.evaluate(visibleText)))).join("\n").trim()
    // An app that did not start lacks every text.
    return shown !== "" && hasWords(shown, text) !== absent
  }
  if (await eventually(holds)) return
  throw new Error(!shown ? "the page is blank" : absent ? "the page shows it" : "the page does not show it")
}

/** `Save`, `button "Save"` as the view has it, or `Save #2` for the second of that name. */
async function find(page: Page, target: string, usual: typeof CLICKED | typeof TYPED_IN): Promise<Locator> {
  const [, written = "", number] = /^(.*?)(?: #(\d+))?$/s.exec(target.trim()) ?? []
  const [, said, quoted] = /^(?:(\w+) )?"(.*)"(?: \[.*\])?:?$/s.exec(written) ?? []
  const stated = [...CLICKED, ...TYPED_IN].filter((role) => role === (said ?? written))
  const byRole = (roles: readonly (typeof stated)[number][], options?: object): Locator =>
    roles.map((role) => page.getByRole(role, options)).reduce((a, b) => a.or(b))
  const named = (name: string, exact: boolean): Locator[] => [
    byRole(said && stated.length > 0 ? stated : usual, { name, exact }),
    page.getByLabel(name, { exact }).or(page.getByPlaceholder(name, { exact })),
    ...(usual === CLICKED ? [page.getByText(name, { exact })] : []),
  ]
  const name = quoted ?? written
  const ways = [
    // Such as a link named "Issue #2".
    ...(number ? named(target.trim(), true).map((locator) => ({ locator, number: undefined })) : []),
    ...[...named(name, true), ...(!said && stated.length > 0 ? [byRole(stated)] : []), ...named(name, false)].map(
      (locator) => ({ locator, number }),
    ),
  ]
  const found = await eventually(async () => {
    for (const { locator, number } of ways) {
      const visible = locator.filter({ visible: true })
      const count = await visible.count()
      if (count > 0) return { visible, count, number: Number(number ?? 0) }
    }
  })
  if (!found) throw new Error("nothing on the page has that name")
  if (found.number > found.count || (found.count > 1 && !found.number))
    throw new Error(`${found.count} elements have that name. Say which, as in "${name} #1"`)
  return found.visible.nth(Math.max(0, found.number - 1))
}

async function eventually<T>(attempt: () => Promise<T | undefined>): Promise<T | undefined> {
  for (const end = Date.now() + WAIT_MS; Date.now() < end; await sleep(250)) {
    // It fails while one page gives way to the next.
    const result = await attempt().catch(() => undefined)
    if (result) return result
  }
}
