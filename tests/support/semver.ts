import { call, finish, together, write } from "./model.ts"

/**
 * A library that matches versions against ranges, in two languages, and a model that builds it in two levels:
 * version, and ranges, which is split into comparator and ranges. Only the project's own test has a version with a "v".
 */

const TYPESCRIPT = {
  files: {
    "package.json": '{ "name": "semver", "type": "module" }\n',
    "tsconfig.json": '{ "compilerOptions": { "strict": true, "allowImportingTsExtensions": true, "noEmit": true } }\n',
  },
  source: (name) => `src/${name}.ts`,
  test: (name) => `test/${name}.test.js`,
  check: (name) => `node --test test/${name}.test.js`,
  testOf: (name, symbol, cases) =>
    `import assert from "node:assert"\nimport { test } from "node:test"\ntest("${symbol}", async () => {\n  const library = await import("../src/${name}.ts")\n${cases.map(([call, value]) => `  assert.strictEqual(library.${call}, ${value})\n`).join("")}})\n`,
  version: `export interface Version { major: number; minor: number; patch: number }

export function parse(text: string): Version {
  const match = /^(\\d+)\\.(\\d+)\\.(\\d+)$/.exec(text)
  if (!match) throw new Error(\`Not a version: \${text}\`)
  return { major: Number(match[1]), minor: Number(match[2]), patch: Number(match[3]) }
}

export function compare(a: Version, b: Version): number {
  return Math.sign(a.major - b.major || a.minor - b.minor || a.patch - b.patch)
}
`,
  comparator: `import { compare, parse } from "./version.ts"

export function holds(comparator: string, version: string): boolean {
  const [, operator, rest = ""] = /^([<>]=?|[=^]?)(.*)$/.exec(comparator) ?? []
  const [wanted, given] = [parse(rest), parse(version)]
  const order = compare(given, wanted)
  if (operator === "^") return order >= 0 && given.major === wanted.major
  return (operator || "=").includes("<=>".charAt(order + 1))
}
`,
  ranges: `import { holds } from "./comparator.ts"

export function satisfies(version: string, wanted: string): boolean {
  return wanted.split("||").some((all) => all.trim().split(/\\s+/).every((each) => holds(each, version)))
}
`,
  mistyped: (source) => source.replace("version: string): boolean", "version: string): boolean | undefined"),
}

const PYTHON = {
  files: { "semver/__init__.py": "", "tests/__init__.py": "" },
  source: (name) => `semver/${name}.py`,
  test: (name) => `tests/test_${name}.py`,
  check: (name) => `python3 -m unittest tests/test_${name}.py`,
  testOf: (name, symbol, cases) =>
    `import unittest\n\n\nclass Test(unittest.TestCase):\n    def test_${symbol}(self):\n        from semver import ${name} as library\n${cases.map(([call, value]) => `        self.assertEqual(library.${call}, ${String(value).replace(/^[tf]/, (letter) => letter.toUpperCase())})\n`).join("")}`,
  version: `import re
from dataclasses import astuple, dataclass


@dataclass
class Version:
    major: int
    minor: int
    patch: int


def parse(text: str) -> Version:
    match = re.match(r"^(\\d+)\\.(\\d+)\\.(\\d+)$", text)
    if not match:
        raise ValueError(f"Not a version: {text}")
    return Version(*map(int, match.groups()))


def compare(a: Version, b: Version) -> int:
    return (astuple(a) > astuple(b)) - (astuple(a) < astuple(b))
`,
  comparator: `from semver.version import compare, parse


def holds(comparator: str, version: str) -> bool:
    rest = comparator.lstrip("<=>^")
    operator = comparator.removesuffix(rest)
    wanted, given = parse(rest), parse(version)
    order = compare(given, wanted)
    if operator == "^":
        return order >= 0 and given.major == wanted.major
    return "<=>"[order + 1] in (operator or "=")
`,
  ranges: `from semver.comparator import holds


def satisfies(version: str, wanted: str) -> bool:
    return any(all(holds(each, version) for each in part.split()) for part in wanted.split("||"))
`,
  mistyped: (source) => source.replace("-> bool", '-> "bool | None"'),
}

const CASES = {
  version: ["parse", [['parse("1.2.3").minor', 2]]],
  comparator: [
    "holds",
    [
      ['holds("^1.2.0", "1.9.0")', true],
      ['holds("<1.2.0", "1.2.0")', false],
    ],
  ],
  ranges: ["satisfies", [['satisfies("3.0.0", ">=1.0.0 <2.0.0 || 3.0.0")', true]]],
}

const WIT = {
  version:
    "interface version { record version { major: u32, minor: u32, patch: u32 } parse: func(text: string) -> result<version, string>; compare: func(a: version, b: version) -> s32; }",
  comparator: "interface comparator { holds: func(comparator: string, version: string) -> bool; }",
  ranges: "interface ranges { satisfies: func(version: string, wanted: string) -> bool; }",
}

export function semverIn(name) {
  const language = { TypeScript: TYPESCRIPT, Python: PYTHON }[name]
  const part = (name, imports, lines) => ({
    ...{ export: name, file: language.source(name), imports, owns: [], check: language.check(name), lines },
    ...{ responsibility: `Handles the ${name} of semantic versioning.`, ensures: `${CASES[name][1][0].join(" is ")}.` },
    ...{ errors: "A text that is no version is an error." },
  })
  const splits = {
    root: {
      wit: `${WIT.version}\n${WIT.ranges}`,
      parts: [part("version", [], 150), part("ranges", ["version"], 250)],
    },
    ranges: { wit: WIT.comparator, parts: [part("comparator", ["version"], 130), part("ranges", ["comparator"], 120)] },
  }
  const acceptance = [
    ['satisfies("v1.4.0", "^1.2.0")', true],
    ['satisfies("2.0.0", "^1.2.0 || <1.0.0")', false],
  ]
  const fill = (name, source = language[name]) =>
    together(
      write(language.source(name), source),
      write(language.test(name), language.testOf(name, ...CASES[name])),
      finish(),
    )
  return {
    ...{ language, splits, fill },
    files: { ...language.files, [language.test("semver")]: language.testOf("ranges", "semver", acceptance) },
    plan: `1. Match versions against ranges\n   - size: large\n   - check: \`${language.check("semver")}\`\n`,
    splitter: ({ body }) =>
      call("split", JSON.stringify(body).includes("must export ranges") ? splits.ranges : splits.root),
    /** Which part a builder is asked for, or `join`. */
    holeOf: ({ prompt }) =>
      prompt.includes("built in parts") ? "join" : /(\w+)\.\w+ (?:\(.*\) )?must export this/.exec(prompt)?.[1],
    repair: together(write(language.source("version"), language.version.replace("^(", "^v?(")), finish()),
  }
}
