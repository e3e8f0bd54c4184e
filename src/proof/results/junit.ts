import { lstatSync } from "node:fs"
import { basename, join } from "node:path"
import { XMLParser } from "fast-xml-parser"
import { entriesIn, orElse, readLeftFile, writtenAt } from "./reports.ts"
import type { TestCase } from "./results.ts"
import { idOf, type Run, runOf } from "./run.ts"

const MAX_FOLDERS = 2000
const MAX_DEPTH = 6
const FOREIGN = /^(\..*|node_modules|vendor|venv|__pycache__|fixtures|testdata|classes|debug|release)$/
const REPORT_PATH = /junit|xunit|report|result|(^|\/)tests?[^/]*\.xml$/i
const TELLING = /\.(xml|py|json|mod|toml)$/

interface Listing {
  stamp: string
  files: string[]
  folders: string[]
}

/** Each check looks twice, and in a large project nearly every folder is as it was. */
const listings = new Map<string, Listing>()
const MAX_LISTINGS = 100_000
/** A folder that changed more recently could change again with no new time, on a file system with a coarse clock. */
const SETTLED_MS = 2000

function listingOf(folder: string): Listing {
  const stats = orElse(() => lstatSync(folder), undefined)
  const stamp = `${stats?.ino} ${stats?.ctimeMs}`
  const known = listings.get(folder)
  if (known?.stamp === stamp) return known
  const isSettled = stats && Date.now() - stats.ctimeMs > SETTLED_MS
  const entries = entriesIn(folder)
  const listing = {
    stamp,
    files: entries.filter((entry) => entry.isFile() && TELLING.test(entry.name)).map(({ name }) => name),
    folders: entries.filter((entry) => entry.isDirectory() && !FOREIGN.test(entry.name)).map(({ name }) => name),
  }
  if (listings.size >= MAX_LISTINGS) listings.clear()
  if (isSettled) listings.set(folder, listing)
  return listing
}

/** Relative paths of the files near the top of a tree that may be reports, manifests or Python tests. */
export function nearbyFiles(root: string): string[] {
  const files: string[] = []
  const folders = [{ prefix: "", depth: 0 }]
  for (const { prefix, depth } of folders) {
    const listing = listingOf(join(root, prefix))
    for (const name of listing.files) files.push(prefix + name)
    for (const name of depth < MAX_DEPTH ? listing.folders : []) {
      // Past the limit, only folders with a name that build tools give their output are entered.
      if (folders.length < MAX_FOLDERS * (/^(build|target)$|report|result/.test(name) ? 2 : 1))
        folders.push({ prefix: `${prefix}${name}/`, depth: depth + 1 })
    }
  }
  return files
}

/** When each file that may be a JUnit report was last written. */
export function junitTimes(root: string, files: string[]): Record<string, number> {
  const candidates = files.filter((file) => file.endsWith(".xml") && REPORT_PATH.test(file)).sort()
  return Object.fromEntries(candidates.map((file) => [file, writtenAt(join(root, file))]))
}

/** Maven's and Gradle's name for a report, which no runner that is read in another way gives its own. */
export function isJvmReport(file: string): boolean {
  return basename(file).startsWith("TEST-")
}

type Element = Record<string, unknown>

const parser = new XMLParser({
  ignoreAttributes: (name) => name !== "name" && name !== "classname" && name !== "status",
  attributeNamePrefix: "@",
  parseTagValue: false,
  stopNodes: ["*.system-out", "*.system-err", "*.failure", "*.error"],
})

export function readJunit(path: string): Run[] {
  const text = readLeftFile(path)
  if (!text.includes("<testsuite")) return []
  const tests = orElse(() => casesIn(parser.parse(text), []), undefined)
  const whole = /<\/testsuites?>|<testsuites?\b[^<>]*\/>/.test(text.slice(Math.max(0, text.lastIndexOf("<"))))
  return [runOf("JUnit", tests ?? [], { unfinished: !tests || !whole })]
}

function casesIn(element: Element, suites: string[]): TestCase[] {
  const own = childrenOf(element, "testcase").map((test): TestCase => {
    const failed = "failure" in test || "error" in test
    const skipped = "skipped" in test || /^(notrun|disabled|skipped)$/.test(attribute(test, "status"))
    const place = [...new Set([...suites, attribute(test, "classname")])]
    return { id: idOf(...place, attribute(test, "name")), status: failed ? "failed" : skipped ? "skipped" : "passed" }
  })
  return [
    ...own,
    ...childrenOf(element, "testsuites").flatMap((all) => casesIn(all, suites)),
    ...childrenOf(element, "testsuite").flatMap((suite) => casesIn(suite, [...suites, attribute(suite, "name")])),
  ]
}

function childrenOf(element: Element, tag: string): Element[] {
  return [element[tag]].flat().filter((child): child is Element => typeof child === "object" && child !== null)
}

function attribute(element: Element, name: string): string {
  return String(element[`@${name}`] ?? "")
}
