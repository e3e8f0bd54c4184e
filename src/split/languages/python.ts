import { indent } from "../../system/text.ts"
import type { Binding } from "../contract.ts"
import {
  type Field,
  type Func,
  heldBy,
  inOrder,
  isOmissible,
  namedIn,
  outcomeOf,
  pascal,
  snake,
  type TypeDef,
  type Use,
  type WitType,
} from "../wit/syntax.ts"
import { appended, type Declaration, type Dialect, importStatements, stubMessage, withLineEndsOf } from "./dialect.ts"
import { statementsOf } from "./statements.ts"

export const KEYWORD =
  /^(False|None|True|and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield)$/
/** These would hide what annotations and stubs refer to, or pass for a loose type. */
const NEEDED =
  /^(bool|bytes|dataclass|dict|float|int|list|self|staticmethod|str|tuple|Any|Enum|Flag|Never|NoReturn|NotImplementedError|Unknown)$/
const HELPERS = { dataclass: "dataclasses", Enum: "enum", Flag: "enum" }

const unreserved = (name: string): string => (KEYWORD.test(name) || NEEDED.test(name) ? `${name}_` : name)
export const valueName = (name: string): string => unreserved(snake(name))
export const typeName = (name: string): string => unreserved(pascal(name))
export const memberName = (name: string): string => snake(name).toUpperCase()

/** How a declared type is referred to. */
type Refer = (name: string) => string

export function typeText({ name, args }: WitType, refer: Refer = typeName): string {
  if (!args) return refer(name)
  const inner = args.map((arg) => typeText(arg, refer)).join(", ")
  if (name === "list" && args[0]?.name === "u8") return "bytes"
  if (name === "option") return `${inner} | None`
  if (args.length > 0) return `${name === "map" ? "dict" : name}[${inner}]`
  return name === "bool" ? name : /^(char|string)$/.test(name) ? "str" : name.startsWith("f") ? "float" : "int"
}

export function fieldsText(fields: Field[], annotate: (type: WitType) => string): string[] {
  return fields.map(
    ({ name, type }, index) => `${valueName(name)}: ${annotate(type)}${isOmissible(fields, index) ? " = None" : ""}`,
  )
}

/** Each case of a variant is a record of its own. */
export function caseRecords(def: TypeDef): { name: string; fields: Field[] }[] {
  if (def.kind !== "variant") return []
  return def.cases.map(({ name, type }) => ({
    name: `${def.name}-${name}`,
    fields: type ? [{ name: "value", type }] : [],
  }))
}

function suite(head: string, docs: string[], body: string[]): string {
  const text = docs.join("\n").replace(/[\\"]/g, "\\$&")
  const lines = [...(text ? [`"""${text}"""`] : []), ...body]
  return lines.length > 0 ? `${head}:\n${indent(lines.join("\n"), "    ")}` : `${head}: ...`
}

function functionText(func: Func, isStub: boolean, annotate: (type: WitType) => string, isMethod = false): string {
  const { value, canFail, error } = outcomeOf(func)
  const cause =
    error && typeText(error) !== "str" ? `, with a ${typeText(error)} as the exception's first argument` : ""
  const name = func.role === "constructor" ? "__init__" : valueName(func.name)
  const params = [...(isMethod && func.role !== "static" ? ["self"] : []), ...fieldsText(func.params, annotate)]
  const keywords = `${func.role === "static" ? "@staticmethod\n" : ""}${func.isAsync ? "async " : ""}def`
  return suite(
    `${keywords} ${name}(${params.join(", ")}) -> ${value ? annotate(value) : "None"}`,
    [...func.docs, ...(canFail ? [`Raises on failure${cause}.`] : [])],
    isStub ? [`raise NotImplementedError(${stubMessage(name)})`] : [],
  )
}

function definitionOf(def: TypeDef, isStub: boolean, annotate: (type: WitType) => string): Declaration[] {
  const symbol = typeName(def.name)
  const record = (name: string, fields: Field[], docs: string[] = []): Declaration => ({
    symbol: typeName(name),
    text: suite(`@dataclass\nclass ${typeName(name)}`, docs, fieldsText(fields, annotate)),
  })
  const alias = (type: string): Declaration => ({
    symbol,
    text: [...def.docs.map((line) => `# ${line}`), `${symbol} = ${type}`].join("\n"),
  })
  if (def.kind === "record") return [record(def.name, def.fields, def.docs)]
  if (def.kind === "type") return [alias(typeText(def.type))]
  if (def.kind === "resource") {
    const methods = def.methods.map((method) => functionText(method, isStub, annotate, true))
    return [
      {
        symbol,
        text: suite(`class ${symbol}`, def.docs, methods.length > 0 ? [methods.join(isStub ? "\n\n" : "\n")] : []),
      },
    ]
  }
  const cases = caseRecords(def).map(({ name, fields }) => record(name, fields))
  if (def.kind === "variant") return [...cases, alias(cases.map((one) => one.symbol).join(" | "))]
  const isEnum = def.kind === "enum"
  const members = def.cases.map(({ name }, index) => `${memberName(name)} = ${isEnum ? `"${name}"` : 2 ** index}`)
  return [{ symbol, text: suite(`class ${symbol}(${isEnum ? "Enum" : "Flag"})`, def.docs, members) }]
}

function declarationsOf({ api }: Binding, isStub: boolean): Declaration[] {
  const pending = new Map(api.types.map((def) => [def.name, def]))
  // Python reads annotations as it goes, so one that names a later class is quoted.
  const annotate = (type: WitType): string =>
    namedIn([type]).some((name) => pending.has(name)) ? `"${typeText(type)}"` : typeText(type)
  const order = inOrder([...pending.keys()], (name) => namedIn([pending.get(name) ?? []].flat().flatMap(heldBy)))
  const types = order.flatMap((name) => {
    const def = pending.get(name)
    const declarations = def ? definitionOf(def, isStub, annotate) : []
    pending.delete(name)
    return declarations
  })
  const functions = api.functions.map((func) => ({
    symbol: valueName(func.name),
    text: functionText(func, isStub, annotate),
  }))
  return [...types, ...functions]
}

type Import = Declaration & { from: string }

function importsOf({ api, specifiers }: Binding, needs: Binding[]): Import[] {
  const imported = ({ from, name, as, isExported }: Use): Import => ({
    symbol: typeName(as),
    from: specifiers[from] ?? from,
    // "X as X" tells linters that the name is here to be exported.
    text: `${typeName(name)}${isExported || as !== name ? ` as ${typeName(as)}` : ""}`,
  })
  return api.uses.flatMap((use) => [use, ...(use.isExported ? caseUses(use, needs) : [])]).map(imported)
}

const importLines = (imports: Import[]): string[] =>
  importStatements(imports, (names, from) => `from ${from} import ${names}`)

/** The classes of a variant's cases go wherever the variant is exported. */
export function caseUses(use: Use, needs: Binding[]): Use[] {
  const def = needs.find(({ api }) => api.name === use.from)?.api.types.find(({ name }) => name === use.name)
  return (def ? caseRecords(def) : []).map(({ name }) => ({ ...use, name, as: name }))
}

function namesIn(source: string): Set<string> {
  return new Set(
    statementsOf(source, "python").flatMap(({ text }) =>
      /^(from|import) /.test(text)
        ? (text.replace(/^from .*? import|\w+ as /g, "").match(/\w+/g) ?? [])
        : (/^(?:async def|def|class|type) (\w+)|^(\w+) [:=]/.exec(text)?.slice(1) ?? []),
    ),
  )
}

/** Puts imports before a module's first statement, but after its docstring and what it takes from the future. */
function withImports(source: string, lines: string[]): string {
  const statements = statementsOf(source, "python")
  const first = statements.find(({ text }) => !/^(""$|from __future__ )/.test(text))
  if (lines.length === 0 || !first) return appended(source, lines.length > 0 ? [lines.join("\n")] : [], "\n\n")
  const added = `${lines.join("\n")}\n${/^(from|import) /.test(first.text) ? "" : "\n\n"}`
  return source.slice(0, first.start) + withLineEndsOf(source, added) + source.slice(first.start)
}

export const python: Dialect = {
  fence: "python",
  projectionFile: "projection.pyi",
  projection(binding, needs) {
    const declarations = declarationsOf(binding, false)
    const imports = importLines([...helpersOf(declarations), ...importsOf(binding, needs)])
    return [...imports, ...declarations.map(({ text }) => text)].join("\n")
  },
  symbols: (binding, needs) =>
    [...importsOf(binding, needs), ...declarationsOf(binding, false)].map(({ symbol }) => symbol),
  importLine: ({ specifiers }, imported) =>
    `from ${specifiers[imported.api.name]} import ${declarationsOf(imported, false)
      .map(({ symbol }) => symbol)
      .join(", ")}`,
  stub(binding, needs, existing) {
    const present = namesIn(existing)
    const isMissing = ({ symbol }: Declaration): boolean => !present.has(symbol)
    const missing = declarationsOf(binding, true).filter(isMissing)
    const imports = [...helpersOf(missing), ...importsOf(binding, needs)].filter(isMissing)
    const blocks = missing.map(({ text }) => text)
    return appended(withImports(existing, importLines(imports)), blocks, "\n\n\n")
  },
}

function helpersOf(declarations: Declaration[]): Import[] {
  return Object.entries(HELPERS)
    .filter(([symbol]) => declarations.some(({ text }) => new RegExp(`^(@|class \\w+\\()${symbol}\\b`).test(text)))
    .map(([symbol, from]) => ({ symbol, from, text: symbol }))
}
