import * as fc from "fast-check"
import { expect, test } from "vitest"
import { compareTests } from "../../../src/proof/judges/compare.ts"
import { NODE, PYTHON, RUST, review } from "./projects.ts"

const JS = "test/add.test.js"
const FIX = { "src/add.js": ["a - b", "a + b"] }
const NEW_TEST = 'test("b", () => {})\n'

test("a change to code alone needs neither tree", async () => {
  expect(await review(NODE, FIX)).toMatchObject({ oldTests: undefined, oldCode: undefined, changesCode: true })
})

test("a new test file runs on the old code, with its dev dependencies", async () => {
  const edits = { ...FIX, "test/b é.test.js": NEW_TEST, "package.json": ["{},", '{ "tap": "1" },'], "yarn.lock": "tap" }
  const { oldTests, oldCode, read } = await review(NODE, edits)
  expect(oldTests).toBeUndefined()
  expect(read(oldCode, "src/add.js")).toContain("a - b")
  expect(read(oldCode, "test/b é.test.js")).toBe(NEW_TEST)
  expect(read(oldCode, "package.json") + read(oldCode, "yarn.lock")).toMatch(/"tap".*tap$/s)
})

test("an extended test is put back, and new test files are left out unless a check names them", async () => {
  const edits = { ...FIX, [JS]: { append: NEW_TEST }, "test/b.test.js": NEW_TEST, "test/c.test.js": NEW_TEST }
  const { oldTests, read, paths } = await review(NODE, edits, { commands: ["node --test test/c.test.js"] })
  expect(read(oldTests, JS)).toBe(NODE.files[JS])
  expect(read(oldTests, "src/add.js")).toContain("a + b")
  expect(paths(oldTests).filter((path) => path.endsWith(".test.js"))).toEqual([JS, "test/c.test.js"])
})

test.for([
  ["tests/conftest.py", "import calc\n"],
  ["tests/test_a.py", "import calc\ncalc.add = max\n"],
])("the old tests run without a new %s that could affect them", async ([path, text]) => {
  const { oldTests, paths, changesCode } = await review(PYTHON, { [path]: text })
  expect(paths(oldTests)).not.toContain(path)
  expect(changesCode).toBe(false)
})

test.for([JS, "test", "./test/", "**/*.test.js"])("a plan may allow rewriting %s", async (pattern) => {
  const edits = { [JS]: ["sum, 3", "sum, 4"], "src/half.js": ["toBe(2)", "toBe(3)"] }
  const { violations, oldTests, read } = await review(NODE, edits, { rewrites: [pattern] })
  expect(violations.map(({ path }) => path)).toEqual(["src/half.js"])
  expect(read(oldTests, JS)).toContain("sum, 4")
  expect(read(oldTests, "src/half.js")).toBe(NODE.files["src/half.js"])
})

test("only a bootstrap may bring the runner", async () => {
  const project = { files: { "README.md": "" }, commands: ["npm test"] }
  const runner = { "package.json": '{ "scripts": { "test": "vitest" } }', "vitest.config.js": "" }
  const edits = { ...runner, "a.js": "", "test/helper.js": "", "test/a.test.js": NEW_TEST }
  expect((await review(project, edits)).violations.map(({ path }) => path)).toEqual(Object.keys(runner))
  const { violations, oldTests, oldCode, paths } = await review(project, edits, { bootstrap: true })
  expect([violations, oldTests]).toEqual([[], undefined])
  expect(paths(oldCode)).toEqual(expect.arrayContaining(Object.keys(runner)))
  expect(paths(oldCode)).not.toContain("a.js")
})

test("inline Rust tests cross over without their code", async () => {
  const old = RUST.files["src/lib.rs"]
  const tested = old
    .replace("    #[test]", "    #[test]\n    fn b() {}\n    #[test]")
    .replace("/// assert", "/// assert!(true);\n/// assert")
  const { oldTests, oldCode, read } = await review(RUST, { "src/lib.rs": tested.replace("a - b", "a + b") })
  expect(read(oldTests, "src/lib.rs")).toBe(old.replace("a - b", "a + b"))
  expect(read(oldCode, "src/lib.rs")).toBe(tested)
  expect((await review(RUST, { "src/lib.rs": tested })).changesCode).toBe(false)
})

test("the old code declares a new Rust module that holds only its tests", async () => {
  const tests = "#[cfg(test)]\nmod tests { #[test] fn b() { super::sub() } }"
  const edits = { "src/lib.rs": { append: "pub mod sub;\n" }, "src/sub.rs": `pub fn sub() {}\n${tests}\n` }
  const { oldTests, oldCode, read } = await review(RUST, edits)
  expect(oldTests).toBeUndefined()
  expect(read(oldCode, "src/sub.rs").trim()).toBe(tests)
  expect(read(oldCode, "src/lib.rs")).toContain("mod sub;")
})

test("the doctest of a new function runs without it, and only where doctests run", async () => {
  const edits = { "calc.py": { append: 'def neg(a):\n    """\n    >>> neg(1)\n    -1\n    """\n    return -a\n' } }
  const { oldTests, oldCode, read } = await review(PYTHON, edits)
  expect(oldTests).toBeUndefined()
  expect(read(oldCode, "calc.py")).toContain(">>> neg(1)")
  expect(read(oldCode, "calc.py")).not.toContain("def neg")
  expect((await review(PYTHON, edits, { commands: ["pytest"] })).oldCode).toBeUndefined()
})

test("any text, however broken, matches itself", async () => {
  const piece = fc.constantFrom(..."(){}[]\"'`/\\#@:;,\n ".split(""), "    ", "if", "import a", '"""', "/*", "${")
  const text = fc.array(piece, { maxLength: 60 }).map((pieces) => pieces.join(""))
  const path = fc.constantFrom("a.js", "a.py", "a.go", "a.rs", "a.txt")
  await fc.assert(fc.property(path, text, (name, each) => compareTests(name, each, each) === undefined))
  expect(compareTests("a.js", "(".repeat(50_000), "(".repeat(50_000))).toBeUndefined()
})
