import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import * as fc from "fast-check"
import { expect, test } from "vitest"
import { fromTemplate } from "../../src/knowledge/design/template.ts"
import { contrast, isDark, opposite, PAIRS, ROLES } from "../../src/knowledge/design/theme.ts"
import { capped, MAX_INDEX_BYTES, saveNote } from "../../src/knowledge/notes/folder.ts"
import { formatNote, parseNote } from "../../src/knowledge/notes/note.ts"
import { Study } from "../../src/knowledge/notes/study.ts"
import { parseSkill } from "../../src/knowledge/skills.ts"
import { appIn } from "../../src/knowledge/ui/app.ts"
import { verdictOn } from "../../src/knowledge/ui/record.ts"
import { hasWords } from "../../src/knowledge/ui/text.ts"
import { scratchFolder } from "../support/project.ts"

const text = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.constantFrom("a --> b", '<!-- luff-note {"version":1} -->', "a\r\nb"),
)

test("a note's record survives any text and any line endings, and an edit shows", async () => {
  const property = fc.property(text, text, text, (summary, body, path) => {
    const provenance = { sources: { [`./${path}`]: "1" } }
    const file = formatNote(summary, body, provenance)
    for (const copy of [file, file.replaceAll("\n", "\r\n")])
      expect(parseNote(copy)).toMatchObject({ provenance, isReplaceable: true })
    for (const edited of [`Mine. ${file}`, `${file}Mine.`])
      expect(parseNote(edited)).toMatchObject({ provenance, isReplaceable: false })
  })
  await fc.assert(property, { seed: 1 })
  expect(parseNote(formatNote("a", "b", { sources: {} }).replace('"version":1', '"version":2')).isReplaceable).toBe(
    false,
  )
})

test("a note rests on what was read, what it names, and the sources of a note that it builds on", () => {
  const root = scratchFolder()
  mkdirSync(`${root}/src`)
  for (const name of ["src/a.js", "src/b.js", "src/c.js", "src/d.js", ".env"]) writeFileSync(`${root}/${name}`, name)
  symlinkSync(".env", `${root}/settings`)
  const sourcesOf = (study, text) => Object.keys(study.provenanceOf(text).sources)
  const first = new Study(root)
  expect(() => first.provenanceOf("See src/a.js.")).toThrow("Read the files")
  for (const path of ["src/a.js", "src/b.js", ".env", "../else.js"]) first.hasRead(path)
  const provenance = first.provenanceOf("It calls `./src/c.js`.")
  expect(Object.keys(provenance.sources)).toEqual(["src/a.js", "src/b.js", "src/c.js"])
  first.hasWritten(saveNote(root, { name: "all", summary: "All", text: "Text" }, provenance))
  expect([sourcesOf(first, "On b.js"), first.isPrivate("settings")]).toEqual([["src/b.js"], true])

  writeFileSync(`${root}/src/a.js`, "changed")
  rmSync(`${root}/src/c.js`)
  const second = new Study(root)
  for (const path of [".ai-docs/all.md", "src/d.js"]) second.hasRead(path)
  expect(() => second.provenanceOf("Text")).toThrow("First read what has changed: src/a.js")
  second.hasRead("src/a.js")
  expect(sourcesOf(second, "Text")).toEqual(["src/a.js", "src/b.js", "src/d.js"])
})

test("the index keeps to its size, and counts what it leaves out", () => {
  const index = capped("Notes", Array(50).fill(`- ${"я".repeat(40)}`))
  expect(Buffer.byteLength(index)).toBeLessThanOrEqual(MAX_INDEX_BYTES)
  expect(index).toContain(`and ${50 - index.match(/^-/gm).length} more`)
})

test("a derived theme is of the other scheme, and each pair in it can be read", async () => {
  const colour = fc.nat(0xffffff).map((value) => `#${value.toString(16).padStart(6, "0")}`)
  const property = fc.property(fc.record(Object.fromEntries(ROLES.map((role) => [role, colour]))), (theme) => {
    const derived = opposite(theme)
    expect(isDark(derived.background)).toBe(!isDark(theme.background))
    for (const [ink, ground] of PAIRS) expect(contrast(derived[ink], derived[ground])).toBeGreaterThanOrEqual(4.5)
  })
  await fc.assert(property, { seed: 1, numRuns: 200 })
})

test("a template with one theme gains the other, and one with both is left as it is", () => {
  const file = `${scratchFolder()}/DESIGN.md`
  writeFileSync(
    file,
    "# Night\r\n- **Coal** (`#0B0C0E`): page background\r\n- Primary text: #eee\r\n- Link: #223366\r\n",
  )
  const { design, remarks } = fromTemplate(file)
  expect(design).toMatch(/^# Night.*\| Light \(derived\) \| Dark \|.*\| background \| #f\w+ \| #0b0c0e \|/s)
  expect(remarks.filter((each) => each.includes("under 4.5"))).toEqual([expect.stringContaining("dark theme, link")])
  writeFileSync(file, design)
  expect(fromTemplate(file).design).toBe(design)
})

// "!" is a failure, and "#" an element that is covered or disabled.
test.each([
  ["open click end", "unproved"],
  ["open click expect end", "passed"],
  ["open click expect", "failed"],
  ["open click! click! click expect end", "passed"],
  ["open click! expect end", "failed"],
  ["open click:Buy# click:Close expect end", "failed"],
  ["open click:Buy# click:Close click:buy expect end", "passed"],
  ["open expect! expect end", "failed"],
  ["open expect end!", "failed"],
])("the steps %s are %s", (words, verdict) => {
  const steps = words.split(" ").map((word) => {
    const [action, target = ""] = word.match(/\w+/g)
    return { action, target, error: /[!#]/.test(word) ? "no" : undefined, isObstacle: word.endsWith("#") }
  })
  expect(verdictOn({ steps, faults: [] })).toBe(verdict)
  expect(verdictOn({ steps, faults: ["uncaught"] })).toBe("failed")
})

test.each([
  ["11 items", "1 item", false],
  ["Total: $5.99", "total: $5", false],
  ["Total:\n$5.", "total: $5", true],
  ["Чайник", "чай", false],
  ["Cafe\u0301 (1)", "CAFÉ (1)", true],
  ["保存しました", "保存", true],
])("that %j shows %j is %s", (shown, text, result) => {
  expect(hasWords(shown, text)).toBe(result)
})

test("the app is the first word, and an address in the task names nothing", () => {
  expect(
    appIn("localhost:3000/#/a --start 'npm run dev' --allow localhost:8080 the user's link to http://a.test", "/"),
  ).toEqual({
    app: { source: "http://localhost:3000/#/a", others: ["http://localhost:8080/"], start: "npm run dev" },
    task: "the user's link to http://a.test",
  })
  for (const bad of ["", "the login", "localhost:1 --allow x"]) expect(() => appIn(bad, "/")).toThrow("Name the app")
})

test.each([
  "\ufeff---\r\nname: My Skill\r\ndescription: >\r\n  Use: for\r\n  PDFs\r\n---\r\nDo it.",
  '---\nname: "my-skill"\ndescription: "Use: for\n  PDFs"\nmetadata:\n  name: other\n---\nDo it.',
  "---\nname: ../my skill\ndescription: Use: for PDFs\n---\nDo\u{e0041} it.",
])("a skill's front matter is read from %j", (file) => {
  expect(parseSkill(file, "other")).toEqual({ name: "my-skill", description: "Use: for PDFs", text: "Do it." })
})
