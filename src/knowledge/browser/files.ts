import { realpathSync, statSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import type { BrowserContext } from "playwright-core"
import { isInside } from "../shelf.ts"

/** Stands for a folder of files. No server is behind it. */
export const FILES_ORIGIN = "http://files.localhost"
/** What a page that is opened as a file can load. */
export const ASSET = /\.(html?|css|m?js|wasm|woff2?|[ot]tf|png|jpe?g|gif|svg|webp|avif|ico)$/i

const isFolder = (path: string): boolean => Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory())

/**
 * Serves an HTML file and what lies beside it, or a folder, and returns its URL. An asset that is not there is looked
 * for in the folders above, up to the project's root, since `../site.css` and `/site.css` arrive as the same path.
 */
export async function serveFiles(context: BrowserContext, path: string, root: string, only = /./): Promise<string> {
  const start = realpathSync(path)
  const home = isFolder(start) ? start : dirname(start)
  const fileIn = (folder: string, asked: string): string | undefined => {
    const file = join(folder, asked, isFolder(join(folder, asked)) ? "index.html" : "")
    const isServed = (folder === home ? only : ASSET).test(file) && !asked.includes("/.") && isInside(folder, file)
    if (isServed && statSync(file, { throwIfNoEntry: false })?.isFile()) return file
    const above = dirname(folder)
    return above !== folder && isInside(root, above) ? fileIn(above, asked) : undefined
  }
  await context.route(`${FILES_ORIGIN}/**`, async (route) => {
    const answer = async (): Promise<void> => {
      const file = fileIn(home, decodeURIComponent(new URL(route.request().url()).pathname))
      if (!file) throw new Error("It is not served.")
      await route.fulfill({ path: file })
    }
    await answer()
      .catch(() => route.fulfill({ status: 404, body: "Not found" }))
      .catch(() => {})
  })
  return `${FILES_ORIGIN}/${start === home ? "" : encodeURIComponent(basename(start))}`
}
