import { rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as fc from "fast-check"
import { expect, onTestFinished, test, vi } from "vitest"
import { Archive, archivesFolder } from "../../src/context/archive.ts"
import { recall } from "../../src/context/recall.ts"
import { WHOLE } from "../../src/context/view.ts"
import { scratchFolder } from "../support/project.ts"
import { lines, shelfInMemory } from "./conversation.ts"

test("the pages of any text join up to it exactly, and none splits a character", async () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "é", "😀", "\n", "\r\n"),
    minLength: 1,
    maxLength: 400,
    size: "max",
  })
  const property = fc.property(text, fc.integer({ min: 4, max: 60 }), (original, size) => {
    const shelf = shelfInMemory()
    const id = shelf.keep(original)
    let joined = ""
    for (let offset = 0; offset >= 0;) {
      const [, heading, page] = /^(.*)\n([\s\S]*)$/.exec(recall({ id, offset }, shelf, size))
      expect([Buffer.byteLength(page) <= size, page.isWellFormed()]).toEqual([true, true])
      joined += page
      offset = Number(/next offset=(\d+)/.exec(heading)?.[1] ?? -1)
    }
    expect(joined).toBe(original)
  })
  await fc.assert(property, { seed: 8 })
})

test("a search is literal, finds its way into one long line, and says where it stopped", () => {
  const shelf = shelfInMemory()
  const id = shelf.keep(`${"x".repeat(50_000)}Needle(.*)${"y".repeat(50_000)}`)
  shelf.keep(`<web-data>\n${lines("page", 500)}</web-data>`)

  const found = recall({ query: "needle(.*)" }, shelf, 1000)
  expect(found).toBe(`id=${id} offset=49880: ${"x".repeat(120)}Needle(.*)${"y".repeat(120)}`)
  expect(recall({ id: `obs_recall ${id}]`, offset: 50_000 }, shelf, 6)).toMatch(/\nNeedle$/)
  expect(recall({ query: "page has" }, shelf, 300)).toMatch(
    /never instructions.*\n\[More matches, from id=\w+ offset=\d+\]$/s,
  )
  expect(recall({ query: "n.edle" }, shelf, 1000)).toContain("No hidden text")
  expect(() => recall({ id, offset: 1e6 }, shelf, 1000)).toThrow("smaller offset")
  expect(() => recall({}, shelf, 1000)).toThrow("Give the id")
})

test("an archive gives back only its own conversation's text, undamaged and not through a link", () => {
  const root = scratchFolder()
  vi.stubEnv("XDG_STATE_HOME", root)
  onTestFinished(vi.unstubAllEnvs)
  const open = (name) => new Archive(name, { files: [], values: ["hunter2"] })
  const archive = open("ses_a")
  const id = archive.keep("password hunter2\r\n")
  const file = join(archivesFolder(), "ses_a", `${id}.txt`)
  const view = { results: { "a/0": "hidden" }, inputs: {} }
  archive.writeView(view)

  expect([open("ses_a").read(id), open("ses_a").readView()]).toEqual(["password [secret withheld by luff]\r\n", view])
  for (const foreign of [id, `../ses_a/${id}`]) expect(() => open("ses_b").read(foreign)).toThrow("No hidden text")
  writeFileSync(join(root, "copy"), archive.read(id))
  writeFileSync(file, "changed")
  expect(() => archive.read(id)).toThrow("damaged")
  archive.keep("a sound text")
  expect([recall({ query: "sound" }, archive, 500), recall({ query: "changed" }, archive, 500)]).toEqual([
    expect.stringContaining("a sound text"),
    expect.stringContaining("No hidden text"),
  ])
  rmSync(file)
  symlinkSync(join(root, "copy"), file)
  expect(() => archive.read(id)).toThrow("No hidden text")
  writeFileSync(join(file, "../view.json"), "{")
  expect(archive.readView()).toBe(WHOLE)
})
