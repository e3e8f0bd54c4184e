import { readdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test, vi } from "vitest"
import { checkerPaths, conformanceFaults } from "../../src/split/conform.ts"
import { STUB_MARKER, stubOf } from "../../src/split/stub.ts"
import { makeSite } from "../guard/sandbox/harness.ts"
import { checkout, contractsOf, ESM, part, shopIn } from "./support.ts"

const written = (contract) => stubOf(contract, undefined).replaceAll(STUB_MARKER, "")
const THROW = /throw new Error\(" take"\)|raise NotImplementedError\(" take"\)/
const TOTAL = /throw new Error\(" total"\)|raise NotImplementedError\(" total"\)/

/** Each case changes a copy of the shop. All are checked at once, since a checker's start is most of its time. */
async function expectFaults(ending, cases, others = {}) {
  const files = { ...ESM, ...others }
  const all = []
  for (const [index, [module, ...edits]] of cases.entries()) {
    for (const contract of await shopIn(ending, `case${index}`)) {
      let text = written(contract)
      for (let at = 0; contract.export === module && at < edits.length - 1; at += 2) {
        expect(text).toMatch(edits[at])
        text = text.replace(edits[at], edits[at + 1])
      }
      files[contract.file] = text
      if (contract.export === module) all.push(contract)
    }
  }
  const place = checkout(files)
  const listing = () => readdirSync(place.directory, { recursive: true })
  const before = listing()
  const faults = await conformanceFaults(all, place)

  for (const [index, row] of cases.entries()) {
    const found = faults.filter((fault) => fault.startsWith(`case${index}/`)).join("\n")
    if (row.at(-1) === "") expect.soft(found, `case ${index}`).toBe("")
    else expect.soft(found, `case ${index}: ${row[2]}`).toContain(row.at(-1))
  }
  expect(listing()).toEqual(before)
}

test("TypeScript is held to its projection", async () => {
  const project = {
    "tsconfig.json": '{ "compilerOptions": { "noCheck": true, "strict": false, "paths": { "@/*": ["./lib/*"] } } }',
    "lib/sizes.ts": 'export type Size = "small" | "extra-large"\nexport const broken: number = "x"',
  }
  await expectFaults(
    "ts",
    [
      ["stock", ""],
      ["till", ""],
      ["stock", /^/, 'import fs from "nowhere"\nconst n: number = "x"\nfunction own(a): string { return 1 }\n', ""],
      ["stock", /export type Size.*/, 'import type { Size } from "@/sizes"\nexport type { Size }', ""],
      ["stock", /type Item = /, "interface Item ", "class Shelf {", "class Shelf { #items: any[] = []", ""],
      [
        "till",
        /export function total(.*): number {/,
        "export const total = $1 => {",
        TOTAL,
        "return entries.length",
        "",
      ],
      ["stock", "text: string", "text: number", "`parseItem` must be `(text: string, from?: number) => Item`"],
      ["stock", "text: string", "text: any", "no `any`"],
      ["stock", "text: string", "text", "no `any`"],
      ["stock", "Promise<Event[]>", "Promise<any[]>", "no `any`"],
      ["stock", "count: number", "count: any", "`any` cannot be checked"],
      ["stock", "Record<string, number>", "Record<string, any>", "`any` cannot be checked"],
      ["stock", "; note?: string", "", "`Item` must be"],
      ["stock", ' | "extra-large"', "", "`Size` must be"],
      ["stock", ' | { tag: "closed" }', ' | { tag: "closed" } | { tag: "lost" }', "`Event` must be"],
      ["stock", ", from?: number", "", "`parseItem` must be"],
      ["stock", /function (delete_.*): void/, "async function $1", "`delete_` must be"],
      ["stock", "export function parseItem", "function parseItem", "It is not exported"],
      ["stock", /export function (delete_.*) {[^}]*}/, "export declare function $1", "declared, but not written"],
      ["stock", "take(name: string)", 'take(name: "a")', "`Shelf.take` must be"],
      ["stock", "static merge", "merge", "It is missing"],
      ["stock", "width: number", "width: string", "`Shelf.constructor` must be"],
      [
        "stock",
        /^/,
        "// @ts-nocheck\n",
        THROW,
        "// @ts-ignore\nreturn 5",
        "Type 'number' is not assignable to type 'Item'",
      ],
      ["till", TOTAL, "if (entries[0]) return 1", "lacks ending return"],
      [
        "till",
        /^/,
        'import { parseItem } from "./stock.ts"\n',
        TOTAL,
        "parseItem(5); return 1",
        "till.ts:5: Argument of type 'number'",
      ],
      ["till", /$/, "function (", "Identifier expected"],
      ["till", '" total"', `"${STUB_MARKER} total"`, "`total` is still a stub"],
    ],
    project,
  )
})

test.each(["js", "cjs"])("plain JavaScript is held to its projection: %s", async (ending) => {
  await expectFaults(
    ending,
    [
      ["stock", ""],
      ["till", TOTAL, 'const fs = require("node:fs"); return entries.reduce((sum, { count }) => sum + count, 0)', ""],
      ["till", /\/\*\*\n[^/]*\*\//, "", TOTAL, "return 1", "no `any`"],
      ["till", /^/, "// @ts-nocheck\n", TOTAL, 'return "1"', "Type 'string' is not assignable to type 'number'"],
      ["till", TOTAL, "if (entries[0]) return 1", "lacks ending return"],
      ["stock", "@param {string} text", "@param {*} text", "no `any`"],
      ["stock", "@param {string} text", "@param {boolean} text", "`parseItem` must be"],
    ],
    // A declaration file must not stand in for the code.
    { "case6/stock.d.ts": "export {}", "case0/stock.d.ts": "export {}", "case0/stock.d.cts": "export {}" },
  )
})

test("Python is held to its projection, in any locale", async () => {
  vi.stubEnv("LANG", "de_DE.UTF-8")
  onTestFinished(() => void vi.unstubAllEnvs())
  await expectFaults(
    "py",
    [
      ["stock", ""],
      ["till", TOTAL, "return sum(prices[entry.name] * entry.count for entry in entries)", ""],
      ["stock", /^/, 'import nowhere\nn: int = "x"\ndef own(a) -> str:\n    return 1\n', ""],
      [
        "stock",
        /^/,
        "from typing import Optional\n",
        "-> Item | None",
        "-> Optional[Item]",
        "@dataclass\n",
        "@dataclass(frozen=True)\n",
        "",
      ],
      ["stock", "text: str", "text: int", "`parse_item` must be `(text: str, from_: int | None = None) -> Item`"],
      ["stock", "text: str", "text", "Annotate every parameter"],
      ["stock", /^/, "from typing import Any\n", "text: str", "text: Any", "Annotate every parameter"],
      ["stock", "-> list[Event]", "-> list", "Annotate every parameter"],
      ["stock", "width: int", "width", "`Shelf.__init__` must be"],
      ["stock", "take(self, name: str)", "take(self, *args, **kwargs)", "`Shelf.take` must be"],
      ["stock", /^/, "from typing import Any\n", "count: int", "count: Any", "`Item` must be"],
      ["stock", "    count: int\n", "", "`Item` must be"],
      ["stock", '"small"', '"tiny"', "`Size` must be"],
      ["stock", '"small"', '"small"\n    HUGE = "huge"', "`Size` must be"],
      ["stock", "    WRITE = 2\n", "", "`Access` must be"],
      ["stock", "EventSold | EventClosed", "EventSold", "`Event` must be"],
      ["stock", "async def", "def", "`load` must be"],
      ["stock", "def delete", "def remove", "is not defined"],
      [
        "stock",
        /^/,
        "# type: ignore\n# pyright: reportReturnType=false\n",
        THROW,
        "return 5  # pyright: ignore",
        "not assignable to return type",
      ],
      [
        "till",
        /^/,
        "from case19.stock import parse_item\n",
        TOTAL,
        "return parse_item(5).count",
        "till.py:6: Argument of type",
      ],
      ["till", /^/, "lazy import json\n", TOTAL, "return len([*entry.tags for entry in entries])", ""],
      ["till", /$/, "raise SystemExit\n", "exits before its end"],
      ["till", /$/, "def (", "till.py:6: "],
      ["till", '" total"', `"${STUB_MARKER} total"`, "`total` is still a stub"],
    ],
    {
      "pyrightconfig.json": '{ "typeCheckingMode": "off", "ignore": ["**"] }',
      "case4/stock.pyi": "def __getattr__(name: str): ...",
    },
  )
})

test("in the sandbox, a part that was split again keeps its own contract and its parent's", async () => {
  const files = { "src/my_shop/__init__.py": "from .parser import parse", ...ESM }
  const contracts = []
  for (const ending of ["ts", "py"]) {
    const fileOf = (name) => `src/my_shop/${name}.${ending}`
    const [parent] = await contractsOf(
      {
        wit: "interface parser { variant token { word(string), end } parse: func() -> list<token>; } interface b { g: func(); }",
        parts: [part("parser", fileOf("parser")), part("b")],
      },
      {},
      files,
    )
    const parts = [part("parser", fileOf("parser"), { imports: ["lexer"] }), part("lexer", fileOf("lexer"))]
    contracts.push(
      parent,
      ...(await contractsOf({ wit: "interface lexer { next: func() -> token; }", parts }, { contract: parent }, files)),
    )
  }
  const code = Object.fromEntries(contracts.map((contract) => [contract.file, written(contract)]))
  const site = makeSite({ ...files, ...code })
  const { sandbox } = await site.open({ readable: checkerPaths() })
  const place = { directory: site.tree, signal: new AbortController().signal }

  expect(await conformanceFaults(contracts, { ...place, shell: sandbox.launcher(place.directory, "work") })).toEqual([])
})

test.each([
  ["go", "// total\n/* total */ var s = `total`", "func Total() {}"],
  ["rb", "# total\n=begin\ntotal\n=end\nputs 'total'", "def total; end"],
  ["lua", "-- total\nlocal subtotal = 1", "function M.total() end"],
])("in %s a symbol counts only in code", async (ending, without, defined) => {
  const [, till] = await shopIn(ending)
  const faultsIn = (text) => conformanceFaults([till], checkout({ [till.file]: text }))
  expect(await faultsIn(without)).toEqual([expect.stringContaining("`total` is missing")])
  expect(await faultsIn(defined)).toEqual([])
})

test("a missing file and a link are faults, and a checker that cannot run is an error", async () => {
  const [stock, till] = await shopIn("py")
  const place = checkout({ "real/stock.py": written(stock) })
  expect(await conformanceFaults([till], place)).toEqual([expect.stringContaining("shop/till.py does not exist")])
  symlinkSync("real", join(place.directory, "shop"))
  expect(await conformanceFaults([stock], place)).toEqual([expect.stringContaining("no link on its path")])

  for (const [contract] of [[stock], await shopIn("ts")])
    for (const shell of ["true", "/nowhere/sh"]) {
      const broken = { ...checkout({ [contract.file]: written(contract) }), shell }
      await expect(conformanceFaults([contract], broken)).rejects.toThrow(
        /Contracts cannot be checked: .* gave no report/,
      )
    }
})
