import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"
import { SPLIT_EXAMPLE } from "../../src/split/input.ts"
import { contractFiles, describeContract, STUB_MARKER, stubOf } from "../../src/split/stub.ts"
import { checkout, contractsOf, ESM, part, shopIn } from "./support.ts"

const stubsOf = (contracts) => Object.fromEntries(contracts.map((one) => [one.file, stubOf(one, undefined)]))
const pair = (a, b, files) =>
  contractsOf(
    {
      wit: "interface a { use b.{r}; f: func() -> r; } interface b { record r { x: u8 } g: func(); h: func(); }",
      parts: [part("a", a), part("b", b)],
    },
    {},
    files,
  )

test.each([
  ["js", process.execPath, 'import("./shop/till.js").then(({ total }) => total())'],
  [
    "ts",
    process.execPath,
    'import("./shop/stock.ts").then(() => import("./shop/till.ts")).then(({ total }) => total())',
  ],
  ["cjs", process.execPath, 'require("./shop/till.cjs").total()'],
  ["py", "python3", "from shop.till import total; total(1, 2, 3)"],
])("a %s stub loads, fails when called, and needs nothing more", async (ending, program, code) => {
  const contracts = await shopIn(ending)
  const { directory } = checkout({ ...ESM, ...stubsOf(contracts) })
  const { stderr } = spawnSync(program, [ending === "py" ? "-c" : "-e", code], { cwd: directory, encoding: "utf8" })

  expect(stderr).toContain(`Error: ${STUB_MARKER} total`)
  for (const contract of contracts) expect(stubOf(contract, stubOf(contract, undefined))).toBeUndefined()
})

test("other languages have no stubs", async () => {
  expect(Object.values(stubsOf(await shopIn("go")))).toEqual([undefined, undefined])
})

test.each([
  ["ts", "\ufeffexport const g = () => {}\r\n// function h() {}\r\nclass X {\r\n  h() {}\r\n}"],
  ["cjs", "const other = 'function h'\nmodule.exports = { g() {}, other }\n"],
  ["py", "from dataclasses import dataclass\r\n\r\ndef g():\r\n    def h(): ...\r\n"],
])("a %s file that exists only gains what it lacks", async (ending, existing) => {
  const [b] = await pair(`a.${ending}`, `b.${ending}`, {})
  const stub = stubOf(b, existing)

  expect(stub.startsWith(existing)).toBe(true)
  expect(stub).toContain(`${STUB_MARKER} h`)
  expect(stub).not.toContain(`${STUB_MARKER} g`)
  expect(/[^\r]\n/.test(stub)).toBe(!existing.includes("\r"))
})

test("Python's imports go after the docstring and the future", async () => {
  const [b] = await pair("a.py", "b.py", {})
  const head = '#!/usr/bin/env python\n"""Docs.\nimport this\n"""\nfrom __future__ import annotations\n'
  expect(stubOf(b, `${head}import os\n`)).toContain(`${head}from dataclasses import dataclass\nimport os\n`)
})

test.each([
  ["src/a.ts", "src/b.ts", { "src/x.ts": 'import { y } from "./y.js"' }, 'import { g, h } from "./b.js"'],
  ["src/a.ts", "lib/b.ts", { "src/x.ts": 'import { y } from "./y.ts"' }, 'from "../lib/b.ts"'],
  ["src/a.ts", "src/b.ts", { "src/x.ts": "import y from './y'\nimport z from './z.json'" }, 'from "./b"'],
  ["a.ts", "b.ts", { "tsconfig.json": '{ "compilerOptions": { "module": "NodeNext" } }' }, 'from "./b.js"'],
  ["a.ts", "b.ts", { "tsconfig.json": '{ "compilerOptions": { "moduleResolution": "bundler" } }' }, 'from "./b"'],
  ["a.js", "b.js", { "package.json": "{}" }, 'const { g, h } = require("./b.js")'],
  ["a.js", "b.js", { "x.js": "export const x = 1" }, 'import { g, h } from "./b.js"'],
  ["a.py", "b.py", {}, "from b import R, g, h"],
  ["src/shop/a.py", "src/shop/deep/b.py", { "src/shop/__init__.py": "" }, "from shop.deep.b import"],
  ["shop/deep/a.py", "shop/b.py", { "shop/__init__.py": "from .x import y" }, "from ..b import"],
  ["shop/a.py", "shop/__init__.py", { "shop/x.py": "from shop.y import z" }, "from shop import"],
  ["src/a.py", "src/b.py", { "pytest.ini": "[pytest]\npythonpath = src" }, "from b import"],
  [
    "src/a.py",
    "src/b.py",
    { "pyproject.toml": "# src", "tests/test_x.py": "from src.x import y" },
    "from src.b import",
  ],
])("%s imports %s as the project would: %j", async (a, b, files, line) => {
  const [imported, own] = await pair(a, b, files)
  expect(describeContract(own, [imported])).toContain(line)
})

test("a type is offered as a type, since Node fails on one that is imported as a value", async () => {
  const wit = "interface b { record r { x: u8 } g: func() -> r; } interface a { f: func(); }"
  const [b, a] = await contractsOf({ wit, parts: [part("b"), part("a", "src/a.ts", { imports: ["b"] })] })
  expect(describeContract(a, [b])).toContain('import { type R, g } from "./b.ts"')
})

test("a builder is told signatures and behaviour, and people get the files", async () => {
  const [words, longest] = await contractsOf(SPLIT_EXAMPLE)
  const told = describeContract(longest, [words])
  const files = contractFiles(longest)

  expect(told).toContain("export function longestWord(text: string): Word | undefined")
  expect(told).toContain("Ensures: The first wins a tie")
  expect(told).toContain("Responsibility: Finds the runs of letters")
  expect(told).not.toMatch(/interface|func\(/)
  expect(Object.keys(files)).toEqual(["world.wit", "behaviour.md", "projection.d.ts", "binding.json"])
  expect(files["behaviour.md"]).toContain("## Outputs\n\n- `longest-word`: `option<word>`")
  expect(JSON.parse(files["binding.json"])).toMatchObject({
    version: 1,
    export: { interface: "longest", file: "src/longest.js" },
    imports: [{ interface: "words", specifier: "./words.js", symbols: ["Word", "findWords"] }],
  })
})
