import * as fc from "fast-check"
import { expect, test } from "vitest"
import { fitEdit } from "../../../src/models/repair/edit.ts"
import { SEEDED } from "./harness.ts"

function edited(file, oldString, newString) {
  const fitted = fitEdit({ oldString, newString }, file)
  if (!fitted) return undefined
  expect(file.split(fitted.oldString)).toHaveLength(2)
  return file.replace(fitted.oldString, () => fitted.newString)
}

test.each([
  [
    "a first line without its indentation",
    "a\n\tif b:\n\t\tc\n",
    "if b:\n        c",
    "if b:\n        c\n    else:\n        d",
    "a\n\tif b:\n\t\tc\n\telse:\n\t\td\n",
  ],
  ["tabs for spaces", "a:\n  b:\n    c\n", "\tb:\n\t\tc", "\tb:\n\t\tc:\n\t\t\td", "a:\n  b:\n    c:\n      d\n"],
  [
    "a Makefile's recipe",
    "all:\n\tcc a.c\n",
    "    cc a.c\n",
    "    cc a.c\n    strip a\n",
    "all:\n\tcc a.c\n\tstrip a\n",
  ],
  ["part of a line", "\tx = f(a, b) + 1\n", "f(a,b)", "g(a)", "\tx = g(a) + 1\n"],
  ["parts of two lines", "\tx = f(\n\t\ta, b)\n", "f(\n  a,", "g(\n  c,", "\tx = g(\n\t\tc, b)\n"],
  ["a line removed", "a\n\tb\n\tc\n", "  b\n", "", "a\n\tc\n"],
  ["a line that starts another", "\tx = 1\n\tx = 10\n", "  x = 1", "  x = 2", "\tx = 2\n\tx = 10\n"],
  [
    "spacing in lines that stay",
    '\ta  = "x  y" \n\tb\n',
    ' a = "x y"\n b',
    ' a = "x y"\n c\n d',
    '\ta  = "x  y" \n\tc\n\td\n',
  ],
  ["a block comment", "{\n\ta()\n}\n", "  a()", "  /*\n   * b\n   */\n  a()", "{\n\t/*\n\t * b\n\t */\n\ta()\n}\n"],
  ["a line moved out of a block", "if a:\n\tb\n\tc\n", "if a:\n  b\n  c", "if a:\n  b\nc", "if a:\n\tb\nc\n"],
  ["half of a line's indentation", "if a:\n    b\n", "  b", "  if c:\n    d", "if a:\n    if c:\n        d\n"],
  ["an exact match, which is the host's", "\ta\n", "a", "b", undefined],
  ["words run together", "return a\n", "returna", "b", undefined],
  ["the end of a word", "max=1\n", "x = 1", "x = 2", undefined],
  ["the end of a line taken for a line", "a.b()\n", "  b()", "  c()", undefined],
  ["only white space", "a\n\n\tb\n", "   ", "c", undefined],
])("%s", (_, file, oldString, newString, expected) => {
  expect(edited(file, oldString, newString)).toBe(expected)
})

test("an edit in any indentation gives the file that the exact edit gives", async () => {
  const unit = fc.constantFrom("\t", "  ", "    ")
  const steps = fc.array(fc.integer({ min: -1, max: 1 }), { minLength: 4, maxLength: 10 })
  await fc.assert(
    fc.property(
      steps,
      unit,
      unit,
      fc.nat(),
      fc.integer({ min: 1, max: 4 }),
      fc.boolean(),
      (moves, own, other, at, count, dedents) => {
        let depth = 0
        const rows = [0, 1, ...moves].map((move, index) => {
          depth = Math.max(0, depth + move)
          return [depth, `line${index}()`]
        })
        const start = at % rows.length
        const old = rows.slice(start, start + count)
        const [last] = old.at(-1)
        const fresh = [...old, [last, "if (a)"], [last + 1, "b()"]]
        const text = (some, indent, outer = 0) =>
          some.map(([level, line]) => indent.repeat(level - outer) + line).join("\n")
        const outer = dedents ? Math.min(...old.map(([level]) => level)) : 0
        const [file, oldString] = [text(rows, own), text(old, other, outer)]
        fc.pre(!file.includes(oldString))
        expect(edited(file, oldString, text(fresh, other, outer))).toBe(
          text(rows.toSpliced(start, count, ...fresh), own),
        )
        expect(edited(`${file}\n${file}`, oldString, "c()")).toBeUndefined()
      },
    ),
    { ...SEEDED, numRuns: 1000 },
  )
})
