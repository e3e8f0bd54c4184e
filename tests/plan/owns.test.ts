import * as fc from "fast-check"
import { expect, test } from "vitest"
import { isOwned, isWithin, overlapOf } from "../../src/plan/owns.ts"
import { parsePlan } from "../../src/plan/parse.ts"
import { renderPlan } from "../../src/plan/render.ts"

test.each([
  ["src", "src/a/b.js", true],
  ["src/", "src/a.js", true],
  [".", "a.js", true],
  ["src/a", "src/ab.js", false],
  ["src/*.js", "src/.a.js", true],
  ["src/*.js", "src/a/b.js", false],
  ["src/**/*.{js,ts}", "src/a/b.ts", true],
  ["app/[id]/(group)/page.tsx", "app/[id]/(group)/page.tsx", true],
  ["app/[id]/*.tsx", "app/[id]/page.tsx", true],
  ["app/[id]/*.tsx", "app/i/page.tsx", false],
])("%s owns %s: %s", (pattern, path, owned) => expect(isOwned(path, [pattern])).toBe(owned))

test("two owners of one file overlap, and what lies within an owner is owned by it", async () => {
  const joined = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((each) => each.join("/"))
  const pattern = joined("a", "b", "x.js", "*", "**", "*.js")
  const property = fc.property(
    pattern,
    pattern,
    joined("a", "b").map((folder) => `${folder}/x.js`),
    (one, other, path) => {
      if (!isOwned(path, [one])) return
      if (isOwned(path, [other])) expect(overlapOf([one], [other])).toBe(one)
      else expect(isWithin(one, [other])).toBe(false)
    },
  )
  await fc.assert(property, { seed: 7, numRuns: 3000 })
})

test("a plan marks a task as large, and any other size is a detail", () => {
  const plan = parsePlan("Check: x\n1. A\n   - **Size:** Large\n2. B\n   - size: 10 MB at most\n")
  for (const { tasks } of [plan, parsePlan(renderPlan(plan))])
    expect(tasks.map(({ large, details }) => [large, details.length])).toEqual([
      [true, 0],
      [undefined, 1],
    ])
})
