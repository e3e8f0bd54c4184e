import * as fc from "fast-check"
import { expect, test } from "vitest"
import { settingsSchema } from "../../src/config/schema.ts"
import { openRepository } from "../../src/git/repository.ts"
import { parsePlan } from "../../src/plan/parse.ts"
import { checksOf, emptyPlan, KINDS, newTask } from "../../src/plan/plan.ts"
import { renderPlan } from "../../src/plan/render.ts"
import { withProver } from "../../src/run/proving.ts"
import { startSimplification } from "../../src/run/simplify.ts"
import { Run } from "../../src/run/store.ts"
import { sweepTrees } from "../../src/run/trees.ts"
import { breachOf, codeChangedBy, whyNoContract } from "../../src/workflows/overhaul/contract.ts"
import { bindOverhaul } from "../../src/workflows/overhaul/plan.ts"
import { withoutResults } from "../../src/workflows/overhaul/spoil.ts"
import { bindSimplify } from "../../src/workflows/simplify/plan.ts"
import { BLOG, makeProject } from "../support/project.ts"

const settings = settingsSchema.parse({})
const task = (id, traits) => ({ ...newTask(String(id), `Task ${id}`), ...traits })
const planOf = (...tasks) => ({ ...emptyPlan(), title: "Plan", checks: ["all"], tasks })
const CONTRACT = task(1, { owns: ["tests/"], checks: ["contract"] })
const DESIGN = task(2, { owns: ["docs/design.md"] })

test("whatever the slices say, each comes after the architecture and runs the contract", async () => {
  const traits = fc.record({
    kind: fc.constantFrom(...KINDS),
    checks: fc.subarray(["own", "contract"]),
    after: fc.subarray(["1", "2"]),
    uncheckable: fc.boolean(),
  })
  await fc.assert(
    fc.property(fc.array(traits, { minLength: 1, maxLength: 4 }), (slices) => {
      const { plan } = bindOverhaul(planOf(CONTRACT, DESIGN, ...slices.map((each, index) => task(index + 3, each))))
      expect(plan.tasks.map((each) => checksOf(plan, each)[0])).toEqual(plan.tasks.map(() => "contract"))
      expect(plan.tasks.slice(2).every(({ after, kind }) => after.includes("2") && kind !== "change")).toBe(true)
      expect(renderPlan(bindOverhaul(parsePlan(renderPlan(plan))).plan)).toBe(renderPlan(plan))
    }),
    { seed: 1, numRuns: 40 },
  )
})

test.each([
  [{ ...CONTRACT, uncheckable: true }, DESIGN, "Give it a check"],
  [{ ...CONTRACT, owns: ["tests/", "src/a.js"] }, DESIGN, "nothing but test files"],
  [CONTRACT, task(2, { owns: ["src/a.js"] }), "architecture"],
])("a plan that is no overhaul is refused: %#", (first, second, reason) => {
  expect(() => bindOverhaul(planOf(first, second, task(3)))).toThrow(reason)
})

test("a simplification stays a refactoring of its files", () => {
  const bound = (traits) => bindSimplify(planOf(task(1, traits)), { paths: ["src/a.js", "b.js"] }).plan.tasks[0]
  expect([bound({}).kind, bound({}).owns, bound({ owns: ["src"] }).owns]).toEqual([
    "refactor",
    ["src/a.js", "b.js"],
    ["src/a.js"],
  ])
  expect(() => bound({ owns: ["c.js"] })).toThrow("not c.js")
  expect(() => bound({ rewrites: ["test"] })).toThrow("rewrites")
})

test("spoiled code loses its results, and keeps its words", () => {
  expect(withoutResults("a.ts", 'if (a) return b\r\nreturn false\nsay("we return it")')).toBe(
    'if (a) return null && b\r\nreturn false\nsay("we return it")',
  )
  expect(withoutResults("a.py", "def f(): return 1\n# we return it\n")).toBe(
    "def f(): return None and 1\n# we return it\n",
  )
})

test("old tests do not stand in for the contract, and its tests cannot be switched off from outside", async () => {
  const testOf = (name, body) =>
    `import assert from "node:assert"\nimport { test } from "node:test"\nimport { slugify } from "../src/slug.js"\ntest("${name}", () => { ${body} })\n`
  const real = 'assert.equal(slugify("a b"), "a-b")'
  const project = makeProject({ ...BLOG, "test/slug.test.js": testOf("old", real), check: "node --test\n" })
  const commitWith = (path, text) => {
    project.put(path, text)
    return project.commitAll()
  }
  const { base } = project
  const hollow = commitWith("test/contract.test.js", testOf("new", 'slugify("a")'))
  const commit = commitWith("test/contract.test.js", testOf("new", real))
  const narrowed = commitWith("check", "node --test test/slug.test.js\n")
  const contract = { base, commit, checks: ["sh check"] }
  const run = Run.create(await openRepository(project.dir), { request: "", base, leftOut: [] })
  await withProver(run, emptyPlan(), settings, new AbortController().signal, async (prover) => {
    expect((await whyNoContract(prover, { ...contract, commit: hollow }, ["src"])).reason).toContain("cannot fail")
    expect(await whyNoContract(prover, contract, ["src"])).toBeUndefined()
    expect((await codeChangedBy(prover, base, narrowed)).restore).toEqual(["check"])
    expect((await breachOf(prover, contract, narrowed)).reason).toMatch(/no longer run.*new/)
  }).finally(() => sweepTrees(run).then(() => run.close()))
})

test("the changed code is what is named, or else the most recent work that holds code", async () => {
  const project = makeProject(BLOG)
  const repository = await openRepository(project.dir)
  const scope = async (order) => {
    const run = await startSimplification(repository, settings, { paths: [], folder: "", ...order })
    run?.close()
    return run && [run.state.workflow.uncommitted, ...run.state.workflow.paths]
  }
  project.put("test/new.test.js", "\n")
  project.put("notes.md", "Hello\n")
  expect(await scope()).toBeUndefined()
  project.git("switch", "-qc", "feature")
  project.put("src/post.js", "export const post = 1\n")
  project.commitAll()
  expect(await scope()).toEqual([false, "src/post.js"])
  project.put("src/[id] é.js", "export const id = 1\n")
  expect(await scope()).toEqual([true, "src/[id] é.js"])
  expect(await scope({ base: "main" })).toEqual([true, "src/[id] é.js", "src/post.js"])
  expect(await scope({ paths: ["./slug.js"], folder: "src" })).toEqual([false, "src/slug.js"])
  await expect(scope({ paths: ["test"] })).rejects.toThrow("Tests stay as they are")
  await expect(scope({ paths: ["../elsewhere"] })).rejects.toThrow("no file")
  for (let count = 0; count < 60; count++) project.put(`many/${count}.js`, "1\n")
  await expect(scope()).rejects.toThrow("61 files")
})
