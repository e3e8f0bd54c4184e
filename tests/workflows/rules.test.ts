import { execFileSync } from "node:child_process"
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

async function proving({ dir, base }, use) {
  const run = Run.create(await openRepository(dir), { request: "", base, leftOut: [] })
  await withProver(run, emptyPlan(), settings, new AbortController().signal, use).finally(() =>
    sweepTrees(run).then(() => run.close()),
  )
}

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
      expect(
        plan.tasks.slice(2).every(({ after, kind }) => after.includes("2") && !/change|bootstrap/.test(kind)),
      ).toBe(true)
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

test("spoiled code still loads, loses its results, and keeps its words", () => {
  const script = 'if (a) return a ?? 2\r\nif (a === 0) return false\nsay("we return it"); return () => a'
  const said = []
  const spoiled = new Function("a", "say", withoutResults("a.js", script))
  expect([1, 0, undefined].map((a) => spoiled(a, (text) => said.push(text)))).toEqual([null, false, null])
  expect(said).toEqual(["we return it"])
  const python = "def f(): return lambda: 1\ndef g(): return 2 or 3\ndef h(): return *'a', 1\nprint(f(), g())\n"
  expect(execFileSync("python3", ["-c", withoutResults("a.py", python)], { encoding: "utf8" })).toBe("None None\n")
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
  await proving(project, async (prover) => {
    expect((await whyNoContract(prover, { ...contract, commit: hollow }, ["src"])).reason).toContain("cannot fail")
    expect(await whyNoContract(prover, contract, ["src"])).toBeUndefined()
    expect((await codeChangedBy(prover, base, narrowed)).restore).toEqual(["check"])
    expect((await breachOf(prover, contract, narrowed)).reason).toMatch(/no longer run.*new/)
  })
})

test("in Python too a contract must be able to fail, and a slice's conftest.py cannot pass it", async () => {
  const fixture = (body) => `import pytest\nimport shop\n\n@pytest.fixture\ndef price():\n    return ${body}\n`
  const project = makeProject({
    "shop.py": "def price(n):\n    return n * 3\n\ndef pricer():\n    return lambda n: n\n",
    "conftest.py": fixture("shop.price"),
  })
  const commitWith = (files) => {
    for (const [path, text] of Object.entries(files)) project.put(path, text)
    return project.commitAll()
  }
  const hollow = commitWith({ "test_contract.py": "def test_price(price):\n    price(1)\n" })
  const commit = commitWith({ "test_contract.py": "def test_price(price):\n    assert price(1) == 3\n" })
  const faked = commitWith({ "shop.py": "def price(n):\n    return 0\n", "conftest.py": fixture("lambda n: 3") })
  project.git("rm", "-q", "shop.py")
  const moved = commitWith({
    "prices.py": "def price(n):\n    return 3 * n\n",
    "conftest.py": fixture("shop.price").replaceAll("shop", "prices"),
  })
  const contract = { base: project.base, commit, checks: ["python3 -m pytest"] }
  await proving(project, async (prover) => {
    expect((await whyNoContract(prover, { ...contract, commit: hollow }, ["shop.py"])).reason).toContain("cannot fail")
    expect(await breachOf(prover, contract, faked)).toMatchObject({ restore: ["conftest.py"] })
    expect(await breachOf(prover, contract, moved)).toBeUndefined()
  })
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
  project.put(".env", "API_URL=https://api.shop.example\n")
  project.put("src/api.js", 'export const url = "https://api.shop.example"\n')
  await expect(scope()).rejects.toThrow("src/api.js holds a value from .env")
  for (let count = 0; count < 59; count++) project.put(`many/${count}.js`, "1\n")
  await expect(scope()).rejects.toThrow("61 files")
})
