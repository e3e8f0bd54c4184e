import { indent } from "../../system/text.ts"
import type { Contract } from "../contract.ts"
import { caseRecords, caseUses, fieldsText, memberName, typeName, typeText, valueName } from "../languages/python.ts"
import { type Field, type Func, outcomeOf, type TypeDef, type WitType } from "../wit/syntax.ts"

/** Python that has a type error, or reveals a loose type, unless `symbol` is as its contract says. */
export interface Claim {
  symbol: string
  /** What it must be, as the builder knows it. */
  shown: string
  code: string
}

/** The claims go below the module's own text. So its types have their plain names, and its imports' come by alias. */
export function probeOf({ binding: { api, specifiers }, needs }: Contract): { head: string; claims: Claim[] } {
  const uses = api.uses.flatMap((use) => [use, ...(use.isExported ? caseUses(use, needs) : [])])
  const refer = (name: string): string => `${uses.some(({ as }) => as === name) ? "_luff_" : ""}${typeName(name)}`
  const annotate = (type: WitType): string => typeText(type, refer)
  const plain = (type: WitType): string => typeText(type)
  const claim = (symbol: string, shown: string, lines: string[], subject?: string): Claim => ({
    symbol,
    shown,
    code: `(${subject ? `x: ${subject}` : ""}) -> None:\n${indent(lines.join("\n"), "    ")}`,
  })
  const callable = (value: string, params: Field[], result: string, isAsync = false): string[] => [
    "class _Contract(_luff.Protocol):",
    `    ${isAsync ? "async " : ""}def __call__(${["self", ...fieldsText(params, annotate)].join(", ")}) -> ${result}: ...`,
    `_: _Contract = ${value}`,
  ]
  const call = (func: Func, symbol: string, value: string, subject?: string): Claim => {
    const { value: result } = outcomeOf(func)
    const shown = `${func.isAsync ? "async " : ""}(${fieldsText(func.params, plain).join(", ")}) -> ${result ? plain(result) : "None"}`
    const lines =
      func.role === "constructor"
        ? [...callable(value, func.params, value), `_luff.reveal_type(${value}.__init__)`]
        : [
            ...callable(value, func.params, result ? annotate(result) : "None", func.isAsync),
            `_luff.reveal_type(${value})`,
          ]
    return claim(symbol, shown, lines, subject)
  }
  const record = ({ name, fields }: { name: string; fields: Field[] }): Claim => {
    const symbol = typeName(name)
    const reads = fields.map((field) => `_luff.assert_type(x.${valueName(field.name)}, ${annotate(field.type)})`)
    const shown = `@dataclass ${symbol}(${fieldsText(fields, plain).join(", ")})`
    return claim(symbol, shown, ["_luff.reveal_type(x)", ...reads, ...callable(symbol, fields, symbol)], symbol)
  }
  const alias = (name: string, shown: string, type: string): Claim =>
    claim(typeName(name), shown, [`_luff.assert_type(x, ${type})`], typeName(name))

  const definition = (def: TypeDef): Claim[] => {
    const symbol = typeName(def.name)
    if (def.kind === "record") return [record(def)]
    if (def.kind === "type") return [alias(def.name, plain(def.type), annotate(def.type))]
    if (def.kind === "resource") {
      const methods = def.methods.map((func) => {
        const member = valueName(func.name)
        if (func.role === "constructor") return call(func, `${symbol}.__init__`, symbol)
        return call(func, `${symbol}.${member}`, `${func.role ? symbol : "x"}.${member}`, symbol)
      })
      return [claim(symbol, "a class", ["_luff.reveal_type(x)"], symbol), ...methods]
    }
    const union = caseRecords(def)
      .map(({ name }) => typeName(name))
      .join(" | ")
    if (def.kind === "variant") return [...caseRecords(def).map(record), alias(def.name, union, union)]
    const members = def.cases.map(({ name }) => `${symbol}.${memberName(name)}`)
    const lines =
      def.kind === "enum"
        ? [
            `_: _luff.Literal[${members.join(", ")}] = x`,
            ...def.cases.map(
              ({ name }, index) => `_luff.assert_type(${members[index]}.value, _luff.Literal["${name}"])`,
            ),
          ]
        : members.map((member, index) => `_${index}: _luff_enum.Flag = ${member}`)
    const listed = def.cases.map(({ name }) =>
      def.kind === "enum" ? `${memberName(name)} = "${name}"` : memberName(name),
    )
    return [
      claim(
        symbol,
        `${def.kind === "enum" ? "Enum" : "Flag"}(${listed.join(", ")})`,
        ["_luff.reveal_type(x)", ...lines],
        symbol,
      ),
    ]
  }

  const claims = [
    ...uses
      .filter(({ isExported }) => isExported)
      .map(({ as, from }) => alias(as, `imported from ${specifiers[from]}`, refer(as))),
    ...api.types.flatMap(definition),
    ...api.functions.map((func) => call(func, valueName(func.name), valueName(func.name))),
  ]
  return {
    head: [
      "import typing as _luff, enum as _luff_enum",
      ...uses.map(({ from, name, as }) => `from ${specifiers[from]} import ${typeName(name)} as ${refer(as)}`),
    ].join("\n"),
    claims: claims.map((one, index) => ({ ...one, code: `def _luff_${index}${one.code}` })),
  }
}
