import * as fc from "fast-check"
import { describe, expect, test } from "vitest"
import { SPLIT_EXAMPLE, splitInput } from "../../src/split/input.ts"
import { printInterface } from "../../src/split/wit/print.ts"
import { MAX_WIT_CHARS, resolveInterfaces } from "../../src/split/wit/resolve.ts"
import { contractsOf, ESM, part, SHOP, validate } from "./support.ts"

const B = "interface b { g: func(); }"
const TWO = `interface a { f: func(); }\n${B}`
const faultsOf = async (...args) => (await validate(...args)).faults ?? []
const withA = (more, rest = {}) => ({ wit: TWO, parts: [{ ...part("a"), ...more }, part("b")], ...rest })
const withWit = (wit) => ({ wit: `${wit}\n${B}`, parts: [part("a"), part("b")] })

test("the prompt's example is a valid split, and parts come after their imports", async () => {
  const input = splitInput.parse(SPLIT_EXAMPLE)
  const { parts } = await validate({ ...input, parts: input.parts.toReversed() })

  expect(parts.map(({ contract, owns, large }) => [contract.export, contract.imports, owns, large])).toEqual([
    ["words", [], ["src/words.js", "test/words.test.js"], false],
    ["longest", ["words"], ["src/longest.js", "test/longest.test.js"], false],
  ])
  expect(parts[1].contract.wit).toMatch(/world luff-world-longest {\n {2}import words;\n {2}export longest;\n}/)
})

describe("WIT", () => {
  test.each([
    [
      "a fence and a package",
      "```wit\npackage a:b@1.0.0;\ninterface a { parse-item: func(raw-text: string) -> list<s32>; }\n```",
    ],
    ["camel and snake case", "interface A { parseItem: func(raw_text: String) -> list<s32> }"],
    [
      "a world",
      "world w { import b; export x: interface { y: func(); } }\ninterface a { parse-item: func(raw-text: string) -> list<s32>; }",
    ],
    ["another language's habits", "export interface a { fn parse_item(raw_text: str): int[], }"],
    ["CRLF and a byte order mark", "\ufeffinterface a {\r\n parse-item: func(raw-text: string) -> Vec<i32>;\r\n}"],
  ])("forgives %s", async (_, wit) => {
    const [a] = await contractsOf(withWit(wit))
    expect(a.projection).toBe("export function parseItem(rawText: string): number[]")
  })

  test.each([
    ["f: func(x: itme);", "The type `itme` does not exist"],
    ["f: func(x);", "expected `:`, found `)`. Write a function as"],
    ["f: func() -> string | null;", "Write a type as"],
    ["limit: u32;", "WIT has no constants"],
    ["f: func(each: func(x: u8));", "A function cannot be a value"],
    ["f: func() -> stream<u8>;", "cannot have `stream<...>`"],
    ["f: func() -> list<result<u8, string>>;", "only be a function's whole result"],
    ["f: func() -> option<option<u8>>;", "cannot hold an option"],
    ["f: func(x: list);", "Say what it holds"],
    ["record node { children: list<node> }", "cannot hold itself"],
    ["record r { x: u8, x: u8 }", "duplicate field `x`. Rename one"],
    ["type m = map<f64, u8>;", "invalid map key type"],
    ["use b.{thing};", "`b` has no type `thing`"],
    ["use c.{thing};", "no interface `c`"],
  ])("quotes the line of %s", async (line, fault) => {
    const faults = await faultsOf(withWit(`interface a {\n  ${line}\n  other: func();\n}`))
    expect(faults).toEqual([expect.stringContaining(fault)])
    expect(faults[0]).toContain(`WIT line 2, \`${line}\`: `)
  })

  test("names that collide in the language are refused", async () => {
    const { wit } = withWit("interface a { variant shape { dot } record shape-dot { x: u8 } }")
    expect(await faultsOf({ wit, parts: [part("a", "a.py"), part("b")] })).toEqual([
      expect.stringContaining("`ShapeDot`"),
    ])
  })

  test("a `use` implies an import, even of a function or when it is left out", async () => {
    const wit =
      "interface a { f: func() -> r; } interface b { record r { x: u8 } g: func(); } interface c { use b.{g}; h: func(); }"
    const contracts = await contractsOf({ wit, parts: [part("a"), part("b"), part("c")] })
    expect(contracts.map((one) => [one.export, one.imports])).toEqual([
      ["b", []],
      ["a", ["b"]],
      ["c", ["b"]],
    ])
  })

  test("an interface of types alone moves into the parts that use it", async () => {
    const wit = `interface types { enum kind { x } record token { kind: kind } record tree { tokens: list<token> } }
      interface a { use types.{tree, token}; f: func(t: token) -> tree; } interface b { use types.{token}; g: func() -> token; }`
    const [b, a] = await contractsOf({ wit, parts: [part("a", "src/a.ts", { imports: ["types", "b"] }), part("b")] })
    expect(b.projection).toMatch(/^export type Kind.*\nexport type Token/)
    expect(a.projection).toMatch(/^import type { Token } from ".\/b.ts"\nexport type Tree/)
  })

  test("any text gives faults, or interfaces that read back the same once printed", async () => {
    const words = SHOP.match(/\/\/.*\n|->|[\w-]+|\S/g)
    const edit = fc.tuple(fc.nat(words.length - 1), fc.oneof(fc.constantFrom("", ...words), fc.string()))
    let valid = 0
    const holds = async (edits) => {
      const wit = edits.reduce((list, [at, word]) => list.with(at, word), words).join(" ")
      const { parts, faults } = await validate({ wit, parts: [part("stock", "stock.py"), part("till", "till.py")] })
      if (!parts) return void expect(faults.length).toBeGreaterThan(0)
      valid++
      const apis = parts.map(({ contract }) => contract.binding.api)
      const again = await resolveInterfaces(
        parts.map(({ contract }) => printInterface(contract.binding.api)).join("\n"),
        [],
      )
      expect(again.faults).toEqual([])
      expect(again.interfaces.map(printInterface)).toEqual(apis.map(printInterface))
    }
    await fc.assert(fc.property(fc.array(edit, { maxLength: 2 }), holds), {
      seed: 7,
      numRuns: 150,
    })
    expect(valid).toBeGreaterThan(20)
  })

  test("deep and long input is refused, and the parser lives on", async () => {
    const chain = Array.from({ length: 1000 }, (_, index) => `type t${index}=t${index + 1};`).join("")
    for (const wit of [
      "x".repeat(MAX_WIT_CHARS + 1),
      `world ${"{".repeat(19_000)}`,
      `interface a{type t=${"list<".repeat(3000)}`,
      `interface a{${chain}type t1000=t0;}`,
    ])
      expect(await faultsOf(withWit(wit))).not.toEqual([])
    expect(await faultsOf(withA({}))).toEqual([])
  })
})

describe("the rules", () => {
  test.each([
    [{ ensures: "TODO" }, 'fill in "ensures"'],
    [{ errors: " ... " }, 'fill in "errors"'],
    [{ responsibility: "None." }, 'fill in "responsibility"'],
    [{ imports: ["c"] }, "imports `c`, which no part exports. Choose from: b."],
    [{ owns: ["../x"] }, "not a path from the repository's root"],
    [{ owns: ["/etc/hosts"] }, "not a path from the repository's root"],
    [{ owns: ["test/../.GIT/hooks"] }, "Git's own"],
    [{ owns: ["src/"] }, "both own src/b.ts"],
    [{ owns: ["src/B.ts"] }, "both own"],
    [{ owns: ["**/*.ts"] }, "both own"],
    [{ file: "lib" }, "one source file"],
    [{ file: "lib/*.ts" }, "one source file"],
    [{ file: "my-lib/a.py" }, 'because of "my-lib"'],
    [{ file: "a.py", imports: ["b"] }, "another language"],
    [{ check: "run  b" }, "the same check"],
    [{ check: "" }, "needs a command"],
    [{ check: "`npm test`" }, "would fail without b"],
    [{ lines: 0 }, 'estimate its "lines"'],
    [{ lines: 41 }, "over twice the next"],
  ])("refuse %j", async (more, fault) => {
    expect(await faultsOf(withA(more))).toEqual([expect.stringContaining(fault)])
  })

  test.each([
    { ensures: "Todo items keep their order.", responsibility: "解析" },
    { check: "npm test", imports: ["luff:contracts/b"] },
    { lines: 40, file: ".\\src\\a.ts", export: "A" },
  ])("accept %j", async (more) => {
    expect(await faultsOf(withA(more))).toEqual([])
  })

  test("only a reason that names the large part and says why excuses it", async () => {
    for (const reason of ["That is how it is, and it cannot be helped.", "a is large"])
      expect(await faultsOf(withA({ lines: 300 }, { reason }))).toHaveLength(1)
    const { parts } = await validate(withA({ lines: 300 }, { reason: "`a` is a single state machine." }))
    expect(parts.map(({ large }) => large)).toEqual([true, false])
  })

  test("count, cycles, taken names and the parent's paths", async () => {
    const cycle = [part("a", "a.ts", { imports: ["b"] }), part("b", "b.ts", { imports: ["a"] })]
    expect(await faultsOf({ wit: TWO, parts: [part("a")] })).toEqual([expect.stringContaining("2 to 8 parts, not 1")])
    expect(await faultsOf({ wit: TWO, parts: cycle })).toEqual([expect.stringContaining("must point one way")])
    expect(await faultsOf(withA({}), { taken: ["a"] })).toEqual([expect.stringContaining("`a` is taken")])
    expect(await faultsOf(withA({}), { owns: ["src/a.ts"] })).toEqual([expect.stringContaining("Keep to src/a.ts")])
    expect(await faultsOf(withA({ export: "c" }))).toEqual([
      expect.stringContaining("no `interface c"),
      expect.stringContaining("No part exports `a`"),
    ])
  })

  test("every fault is told at once", async () => {
    const wit = "interface a { f: func(x) }\ninterface b { g: u8 }"
    expect(await faultsOf(withA({ ensures: "", check: "run b", owns: ["/x"] }, { wit }))).toHaveLength(5)
  })
})

describe("a part that is split again", () => {
  const split = async (wit, parts) => {
    const [, contract] = await contractsOf({
      wit: `interface text { record span { start: u32 } } interface parser { use text.{span};
        enum kind { word } record token { kind: kind, span: span } parse: func(source: string) -> list<token>; }`,
      parts: [part("text"), part("parser", "src/parser.ts", { ensures: "Never loses a token." })],
    })
    const before = JSON.stringify(contract)
    const result = await validate({ wit, parts }, { contract, owns: ["src"], taken: ["text", "parser"] }, ESM)
    expect(JSON.stringify(contract)).toBe(before)
    return result
  }
  const LEXER = "interface lexer { use parser.{token}; next: func(source: string) -> token; }"
  const parser = (more = {}) => part("parser", "src/parser.ts", { imports: ["lexer"], ...more })

  test("keeps its promise, and lends its types to the helper that needs them", async () => {
    const { parts } = await split(LEXER, [parser(), part("lexer", "src/lexer.ts", { imports: ["parser"] })])
    const [lexer, heir] = parts.map(({ contract }) => contract)

    expect(lexer.imports).toEqual(["text"])
    expect(lexer.projection).toContain("export type Token = { kind: Kind; span: Span }")
    expect(heir.projection).toContain('import type { Kind, Token } from "./lexer.ts"\nexport type { Kind, Token }')
    expect(heir.behaviour).toContain("Never loses a token.")
  })

  test("may repeat its interface, but not change or move it, or leave it out", async () => {
    const repeated = (type) => `${LEXER} interface parser { parse: func(source: ${type}) -> list<token>; }`
    const faults = async (...args) => (await split(...args)).faults
    expect(await faults(repeated("string"), [parser(), part("lexer")])).toBeUndefined()
    expect(await faults(repeated("u8"), [parser(), part("lexer")])).toEqual([expect.stringContaining("frozen")])
    expect(await faults(LEXER, [parser({ file: "src/p.ts" }), part("lexer")])).toEqual([
      expect.stringContaining("must stay src/parser.ts"),
    ])
    expect(await faults(TWO, [part("a"), part("b")])).toEqual([expect.stringContaining("must export `parser`")])
  })
})
