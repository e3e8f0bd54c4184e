import { lstatSync, statSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { UsageError } from "../../system/errors.ts"
import { writeAtomically } from "../../system/files.ts"
import { headline, listSome } from "../../system/text.ts"
import { addressIn, webUrl } from "../../web/read/address.ts"
import { onShelf } from "../shelf.ts"

const DESIGN_FILE = "DESIGN.md"

export type DesignSource = { url: string } | { html: string } | { template: string }

export function templatesIn(root: string, designDir: string | undefined): Map<string, string> {
  return designDir ? onShelf(root, designDir, DESIGN_FILE) : new Map()
}

/** A template's name wins over an address, since many are named like one. */
export function designSource(
  text: string,
  cwd: string,
  root: string,
  designDir: string | undefined,
): DesignSource | undefined {
  const template = text.includes("/") ? undefined : templatesIn(root, designDir).get(text.toLowerCase())
  if (template) return { template }
  const html = resolve(cwd, text)
  if (/\.html?$/i.test(text) && statSync(html, { throwIfNoEntry: false })?.isFile()) return { html }
  const address = urlIn(text)
  return address ? { url: address } : undefined
}

/** Also takes `localhost:3000`. */
export function urlIn(word: string): string | undefined {
  const address = /^(localhost|[\d.]{7,15}|\[[\da-f:]+\]|[\w.-]+(?=:)):\d+(\/\S*)?$/i.test(word)
    ? `http://${word}`
    : addressIn(word)
  return address && webUrl(address).href
}

export function unknownSource(text: string, root: string, designDir: string | undefined): UsageError {
  const names = [...templatesIn(root, designDir).keys()]
  const others =
    names.length > 0 ? `or one of: ${listSome(names, 60)}` : 'or set "designDir" to a folder of DESIGN.md files.'
  return new UsageError(
    `${text ? `"${headline(text)}" is no design. ` : ""}Name a page's URL or an HTML file, ${others}`,
  )
}

/** `text` is for the user. */
export function saveDesign(
  root: string,
  design: string,
  replace: boolean,
  remarks: string[],
): { file: string; text: string } {
  let file = DESIGN_FILE
  for (let number = 2; !replace && lstatSync(join(root, file), { throwIfNoEntry: false }); number++)
    file = `DESIGN.${number}.md`
  if (replace) writeAtomically(join(root, file), design)
  else writeFileSync(join(root, file), design, { flag: "wx" })
  const kept = file === DESIGN_FILE ? "" : ` Your ${DESIGN_FILE} is untouched: --force replaces it.`
  return { file, text: [`Wrote ${file}.${kept}`, ...remarks].join("\n") }
}
