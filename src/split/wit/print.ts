import { indent } from "../../system/text.ts"
import type { Field, Func, Interface, TypeDef, WitType } from "./syntax.ts"

const KEYWORD =
  /^(as|async|bool|borrow|char|constructor|enum|error-context|export|f32|f64|flags|from|func|future|import|include|interface|list|map|option|own|package|record|resource|result|static|stream|string|tuple|type|use|variant|with|world|[us](8|16|32|64))$/

const id = (name: string): string => (KEYWORD.test(name) ? `%${name}` : name)
const block = (head: string, lines: string[]): string => `${head} {\n${indent(lines.join("\n"))}\n}`
const documented = (docs: string[], text: string): string => [...docs.map((line) => `/// ${line}`), text].join("\n")
const printField = ({ name, type }: Field): string => `${id(name)}: ${printType(type)}`

export function printType({ name, args }: WitType): string {
  if (!args) return id(name)
  // WIT writes "no error" by leaving it out.
  const given = name === "result" ? args.slice(0, args.findLastIndex((arg) => arg.name !== "_") + 1) : args
  return given.length > 0 ? `${name}<${given.map(printType).join(", ")}>` : name
}

function printFunction({ name, params, result, role, isAsync, docs }: Func): string {
  const head = role === "constructor" ? role : `${id(name)}: ${role ? "static " : ""}${isAsync ? "async " : ""}func`
  return documented(docs, `${head}(${params.map(printField).join(", ")})${result ? ` -> ${printType(result)}` : ""};`)
}

function printDefinition(def: TypeDef): string {
  const head = `${def.kind} ${id(def.name)}`
  if (def.kind === "type") return `${head} = ${printType(def.type)};`
  if (def.kind === "resource") return block(head, def.methods.map(printFunction))
  const members =
    def.kind === "record"
      ? def.fields.map(printField)
      : def.cases.map(({ name, type }) => (type ? `${id(name)}(${printType(type)})` : id(name)))
  return `${head} { ${members.join(", ")} }`
}

export function printInterface({ name, uses, types, functions }: Interface): string {
  return block(`interface ${id(name)}`, [
    ...uses.map((use) => `use ${id(use.from)}.{${id(use.name)}${use.as === use.name ? "" : ` as ${id(use.as)}`}};`),
    ...types.map((def) => documented(def.docs, printDefinition(def))),
    ...functions.map(printFunction),
  ])
}

/** Worlds and interfaces share one set of names. */
export const worldOf = (name: string): string => `luff-world-${name}`

export function printWorld(exported: string, imports: string[], interfaces: Interface[]): string {
  const world = block(`world ${worldOf(exported)}`, [
    ...imports.map((name) => `import ${id(name)};`),
    `export ${id(exported)};`,
  ])
  return `${["package luff:contracts;", ...interfaces.map(printInterface), world].join("\n\n")}\n`
}
