import * as fc from "fast-check"
import { expect, test } from "vitest"
import { patchInParts } from "../../src/proof/parts.ts"

test("parts fit the room, and together hold every character of every file", async () => {
  const file = fc.array(fc.stringMatching(/^[a-z ]{0,700}$/, { size: "max" }), { minLength: 1, maxLength: 12 })
  const withoutHeaders = (text) => text.replace(/diff --git .*\n/g, "")
  const property = fc.property(
    fc.array(file, { minLength: 1, maxLength: 5 }),
    fc.integer({ min: 300, max: 2000 }),
    (files, room) => {
      const patch = files
        .map((lines, index) => `diff --git a/f${index} b/f${index}\n${lines.map((line) => `+${line}\n`).join("")}`)
        .join("")
      const parts = patchInParts(patch, room)
      expect(withoutHeaders(parts.join(""))).toBe(withoutHeaders(patch))
      expect(parts.filter((part) => part.length > room || !part.startsWith("diff --git"))).toEqual([])
    },
  )
  await fc.assert(property, { seed: 3, numRuns: 100 })
})
