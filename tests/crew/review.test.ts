import { symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as fc from "fast-check"
import { expect, test } from "vitest"
import { inParts, numbered } from "../../src/crew/review/change.ts"
import { checkClaim, withoutFalsePlaces } from "../../src/crew/review/findings.ts"
import { Review, renderReviews } from "../../src/crew/review/review.ts"
import { namesFile, slashIn, wordsOf } from "../../src/crew/words.ts"
import { scanText } from "../../src/proof/slop.ts"
import { scratchFolder } from "../support/project.ts"

function project() {
  const root = scratchFolder()
  writeFileSync(join(root, "a.js"), "\ufeffconst a = 1\r\nreturn eval(input)\r\n\r\n")
  const outside = join(scratchFolder(), "key")
  writeFileSync(outside, "private\n")
  symlinkSync(outside, join(root, "link"))
  return { root, directory: join(root, "sub") }
}

test.each([
  [{ path: "a.js", line: 2 }, 2],
  [{ path: "./a.js:2" }, 2],
  [{ path: "../a.js", line: 1 }, 1],
  [{ path: "a.js", line: 40, quote: "eval(input)" }, 2],
  [{ path: "a.js", line: 2, quote: "1: const  a = 1" }, 1],
  [{ path: "a.js", line: 4 }, /has 3 lines/],
  [{ path: "a.js", line: 0 }, /has 3 lines/],
  [{ path: "a.js" }, /has 3 lines/],
  [{ path: "a.js", line: 2, quote: "exec(input)" }, /no line with/],
  [{ path: "b.js", line: 1 }, /no text file/],
  [{ path: ".", line: 1 }, /no text file/],
  [{ path: "link", line: 1 }, /no text file/],
  [{}, /needs a path/],
])("the place of %j is %s", (place, expected) => {
  const checked = checkClaim(project(), { problem: "Bad.", ...place }, [], true)
  if (typeof expected === "number") expect(checked).toMatchObject({ path: "a.js", line: expected })
  else expect(checked).toMatch(expected)
})

test.each([
  ["ReferenceError: x", [["node a.js x", "ReferenceError:  x is not defined"]], undefined],
  ["ReferenceError: x", [], /no command printed/],
  ["ok", [["node a.js", "ok"]], /too short/],
  ["2:return eval(input)", [["grep -n eval a.js", "2:return eval(input)"]], /file's own text/],
  ["admin = true", [[`cd src && grep -h "a|b" *.js 2>&1 | head`, "admin = true"]], /only shows files/],
  ["admin = true", [["cat input | node a.js", "admin = true"]], undefined],
  ["it is broken", [["echo it is broken", "it is broken"]], /model itself/],
  [
    "it is broken",
    [
      ["echo it is broken >/tmp/x", ""],
      ["cat /tmp/x", "it is broken"],
    ],
    /model itself/,
  ],
])("the output %j after %j", (output, commands, doubt) => {
  const ran = commands.map(([command, output]) => ({ command, output }))
  const finding = checkClaim(project(), { problem: "Bad.", path: "a.js", line: 2, output }, ran, true)
  expect(finding.evidence?.command).toBe(doubt ? undefined : commands[0][0])
  if (doubt) expect(finding.doubt).toMatch(doubt)
})

test("prose keeps real places and addresses, and loses the others", () => {
  const kept = "a.js:2, http://wiki.lan:80/a.js:99, example.com:443, 127.0.0.1:80, at 10:30"
  expect(withoutFalsePlaces(project(), kept)).toBe(kept)
  expect(withoutFalsePlaces(project(), "a.js:9, src/b.js:1, a.js line 7")).not.toMatch(/js/)
})

test("a wrong finding goes back twice, and is then only counted", () => {
  const review = new Review(project())
  const wrong = { problem: "Invented.", path: "b.js", line: 1 }
  expect(() => review.take([{ problem: "Real.\n\nVerified:", path: "a.js", line: 2 }, wrong], "", true)).toThrow("b.js")
  expect(() => review.take([wrong], "", true)).toThrow("b.js")
  review.take([wrong], "", true)
  const { text } = renderReviews([review])
  expect(text).toMatch(/^Suspected.*\n1\. a\.js:2 {2}Real\. Verified:\n.*\n\nLeft out: 1 finding/)
  expect(text).not.toContain("Invented")
})

test("a diff's lines have their numbers in the new file", () => {
  const patch =
    "diff --git a/a b.js b/a b.js\n--- a/a b.js\n+++ b/a b.js\n@@ -7,2 +9,2 @@ f\n same\r\n-old\n+diff --git new\n" +
    "diff --git a/x b/longer/y\nrename from x\nrename to longer/y\n"
  expect(numbered(patch)).toEqual([
    { path: "a b.js", lines: ["9  same", "-old", "10 +diff --git new"] },
    { path: "longer/y", lines: ["rename from x"] },
  ])
})

test("parts fit, and hold every line in order under its file's name", async () => {
  const file = fc.record({ path: fc.stringMatching(/^[a-z]{1,5}$/), lines: fc.array(fc.stringMatching(/^\d{1,20}$/)) })
  const holds = (files, size) => {
    const parts = inParts(files, size)
    const seen = parts.flatMap((part) =>
      part.split("File: ").flatMap((block) => {
        const [path, ...lines] = block.trimEnd().split("\n")
        return lines.map((line) => [path, line])
      }),
    )
    expect(seen).toEqual(files.flatMap(({ path, lines }) => lines.map((line) => [path, line])))
    expect(parts.filter((part) => part.length > size)).toEqual([])
  }
  await fc.assert(fc.property(fc.array(file), fc.integer({ min: 40, max: 300 }), holds), { seed: 1 })
})

test("the slop scan of a file has no limit, and reads CRLF", () => {
  const block = `// const old = 1\r\n${"run()\r\n".repeat(11)}`
  expect(scanText("a.js", block.repeat(7)).map(({ line }) => line)).toEqual([1, 13, 25, 37, 49, 61, 73])
})

test("a path is no command", () => {
  expect(slashIn(" /security-review\nHEAD~1 ")).toEqual({ name: "security-review", text: "HEAD~1" })
  for (const text of ["/etc/hosts is what?", "/notes.txt", "// a comment", "/", "see /status"])
    expect(slashIn(text)).toBeUndefined()
})

test("a flag's value may be in quotes, and prose keeps its apostrophes", () => {
  expect(wordsOf(`--check="npm test" --setup 'a b' don't, it's`)).toEqual([
    ...["--check=npm test", "--setup", "a b", "don't,", "it's"],
  ])
})

test("a task names a file only by its whole path", () => {
  const task = "Explain @docs/a.pdf, `./b c.md` and https://x.example/notes.txt. See d.tex."
  const paths = ["docs/a.pdf", "./docs/a.pdf", "b c.md", "d.tex", "a.pdf", "notes.txt", "docs/a", "d.t"]
  expect(paths.filter((path) => namesFile(task, path))).toEqual(paths.slice(0, 4))
})
