import { indent } from "../../system/text.ts"
import type { Binding } from "../contract.ts"
import {
  camel,
  type Func,
  isOmissible,
  optionOf,
  outcomeOf,
  pascal,
  type TypeDef,
  type Use,
  type WitType,
} from "../wit/syntax.ts"
import { appended, type Declaration, type Dialect, importStatements, stubMessage } from "./dialect.ts"
import { statementsOf } from "./statements.ts"

const RESERVED =
  /^(arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export|extends|false|finally|for|function|if|implements|import|in|instanceof|interface|let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|undefined|var|void|while|with|yield)$/
/** Names that a stub or a module system needs, or that JSDoc reads as a built-in type. */
const NEEDED =
  /^(exports|module|require|then|Boolean|Error|Function|Map|Null|Number|Object|Promise|Record|String|Uint8Array|Undefined|Void)$/

const unreserved = (name: string): string => (RESERVED.test(name) || NEEDED.test(name) ? `${name}_` : name)
export const valueName = (name: string): string => unreserved(camel(name))
export const typeName = (name: string): string => unreserved(pascal(name))
export const methodName = ({ name, role }: Func): string =>
  role === "constructor" ? role : camel(name).replace(/^(constructor|prototype)$/, "$1_")

/** How a declared type is referred to. */
type Refer = (name: string) => string

export function typeText({ name, args }: WitType, refer: Refer = typeName): string {
  if (!args) return refer(name)
  const texts = args.map((arg) => typeText(arg, refer))
  const [first = "", second] = texts
  if (name === "list" && args[0]?.name === "u8") return "Uint8Array"
  if (name === "list") return first.endsWith("| undefined") ? `(${first})[]` : `${first}[]`
  if (name === "option") return `${first} | undefined`
  if (name === "tuple") return `[${texts.join(", ")}]`
  if (name === "map") return `${first === "string" ? "Record" : "Map"}<${first}, ${second}>`
  return name === "bool" ? "boolean" : /^(char|string)$/.test(name) ? "string" : "number"
}

/** The type that a definition other than a resource stands for. */
export function shapeText(def: Exclude<TypeDef, { kind: "resource" }>, refer: Refer = typeName): string {
  if (def.kind === "type") return typeText(def.type, refer)
  if (def.kind === "record") {
    const fields = def.fields.map(
      ({ name, type }) => `${camel(name)}${optionOf(type) ? "?" : ""}: ${typeText(optionOf(type) ?? type, refer)}`,
    )
    return `{ ${fields.join("; ")} }`
  }
  if (def.kind === "flags") return `{ ${def.cases.map(({ name }) => `${camel(name)}?: boolean`).join("; ")} }`
  const cases = def.cases.map(({ name, type }) =>
    def.kind === "enum" ? `"${name}"` : `{ tag: "${name}"${type ? `; value: ${typeText(type, refer)}` : ""} }`,
  )
  return cases.join(" | ")
}

function paramsOf({ params }: Func, refer?: Refer): { name: string; type: string; isOptional: boolean }[] {
  return params.map(({ name, type }, index) => {
    const held = isOmissible(params, index) ? optionOf(type) : undefined
    return { name: valueName(name), type: typeText(held ?? type, refer), isOptional: Boolean(held) }
  })
}

export function paramsText(func: Func, refer?: Refer): string {
  return paramsOf(func, refer)
    .map(({ name, type, isOptional }) => `${name}${isOptional ? "?" : ""}: ${type}`)
    .join(", ")
}

export function resultText(func: Func, refer?: Refer): string {
  const { value } = outcomeOf(func)
  const text = value ? typeText(value, refer) : "void"
  return func.isAsync ? `Promise<${text}>` : text
}

/** Declarations alone, or a stub in either language. */
type Form = "declared" | "typescript" | "javascript"

function commented(docs: string[], tags: string[], code: string): string {
  // A model's comment must neither close this one nor add a tag to it.
  const lines = [...docs.map((line) => line.replaceAll("*/", "* /").replace(/(^|\s)@/g, "$1\\@")), ...tags]
  const comment =
    lines.length > 1 ? ["/**", ...lines.map((line) => ` * ${line}`), " */"] : lines.map((line) => `/** ${line} */`)
  return [...comment, code].filter(Boolean).join("\n")
}

function functionText(func: Func, form: Form, keywords: string, name: string): string {
  const { canFail, error } = outcomeOf(func)
  const cause = error && typeText(error) !== "string" ? `, with a ${typeText(error)} as the error's cause` : ""
  const tags = canFail ? [`@throws on failure${cause}`] : []
  const isConstructor = func.role === "constructor"
  const head = `${keywords.replace("async ", func.isAsync && form !== "declared" ? "async " : "")}${name}`
  const body = form === "declared" ? "" : ` {\n  throw new Error(${stubMessage(name)})\n}`
  if (form !== "javascript")
    return commented(
      func.docs,
      tags,
      `${head}(${paramsText(func)})${isConstructor ? "" : `: ${resultText(func)}`}${body}`,
    )
  const params = paramsOf(func)
  const types = [
    ...params.map(({ name, type, isOptional }) => `@param {${type}} ${isOptional ? `[${name}]` : name}`),
    ...(isConstructor ? [] : [`@returns {${resultText(func)}}`]),
  ]
  return commented(func.docs, [...types, ...tags], `${head}(${params.map(({ name }) => name).join(", ")})${body}`)
}

function importLines(uses: Use[], { specifiers }: Binding, form: Form): string[] {
  const quoted = (from: string): string => JSON.stringify(specifiers[from] ?? from)
  if (form === "javascript")
    return uses.map(
      ({ from, name, as }) => `/** @typedef {import(${quoted(from)}).${typeName(name)}} ${typeName(as)} */`,
    )
  const imports = uses.map(({ from, name, as }) => ({
    symbol: typeName(as),
    from,
    text: `${typeName(name)}${as === name ? "" : ` as ${typeName(as)}`}`,
  }))
  const exported = uses.filter(({ isExported }) => isExported).map(({ as }) => typeName(as))
  return [
    ...importStatements(imports, (names, from) => `import type { ${names} } from ${quoted(from)}`),
    ...(exported.length > 0 ? [`export type { ${exported.join(", ")} }`] : []),
  ]
}

function declarationsOf(binding: Binding, form: Form): Declaration[] {
  const { types, functions } = binding.api
  const isRequired = form === "javascript" && binding.isCommonJs
  const value = (symbol: string, write: (prefix: string) => string): Declaration => ({
    symbol,
    text: isRequired ? `${write("")}\nmodule.exports.${symbol} = ${symbol}` : write("export "),
  })
  const definition = (def: TypeDef): Declaration => {
    const symbol = typeName(def.name)
    if (def.kind === "resource") {
      const methods = def.methods.map((method) =>
        functionText(method, form, method.role === "static" ? "static async " : "async ", methodName(method)),
      )
      const body = indent(methods.join(form === "declared" ? "\n" : "\n\n"))
      return value(symbol, (prefix) => commented(def.docs, [], `${prefix}class ${symbol} {\n${body}\n}`))
    }
    const text =
      form === "javascript"
        ? commented(def.docs, [`@typedef {${shapeText(def)}} ${symbol}`], "")
        : commented(def.docs, [], `export type ${symbol} = ${shapeText(def)}`)
    return { symbol, text }
  }
  return [
    ...types.map(definition),
    ...functions.map((func) =>
      value(valueName(func.name), (prefix) =>
        functionText(func, form, `${prefix}async function `, valueName(func.name)),
      ),
    ),
  ]
}

const DECLARES =
  /^(?:(?:export|default|declare|abstract|async) )*(?:function(?: \*)?|class|const|let|var|type|interface|enum) (\w+)|^(?:module \. )?exports \. (\w+) =/
const LISTS = /^(?:import|export (?:type )?\{|module \. exports = \{|(?:const|let|var) \{)/

function namesIn(source: string): Set<string> {
  const declared = statementsOf(source, "js").flatMap(({ text }) =>
    LISTS.test(text) ? (text.match(/\w+(?= (?:[,}:(]|from))/g) ?? []) : (DECLARES.exec(text)?.slice(1) ?? []),
  )
  const documented = [...source.matchAll(/@typedef\s+\{[^@]{0,4000}?\}\s+(\w+)/g)].map(([, name]) => name ?? "")
  return new Set([...declared, ...documented])
}

export const typescript: Dialect = {
  fence: "ts",
  projectionFile: "projection.d.ts",
  projection: (binding) =>
    [
      ...importLines(binding.api.uses, binding, "declared"),
      ...declarationsOf(binding, "declared").map(({ text }) => text),
    ].join("\n"),
  symbols: (binding) => [
    ...binding.api.uses.map(({ as }) => typeName(as)),
    ...declarationsOf(binding, "declared").map(({ symbol }) => symbol),
  ],
  importLine({ specifiers, isCommonJs, language, api: { uses } }, { api }) {
    const types = api.types.flatMap(({ kind, name }) => {
      if (kind === "resource") return [typeName(name)]
      // Node fails on a type that is imported as a value. The skeleton has those that the interface uses.
      return language === "typescript" && !uses.some(({ as }) => as === name) ? [`type ${typeName(name)}`] : []
    })
    const names = [...types, ...api.functions.map(({ name }) => valueName(name))].join(", ")
    const specifier = JSON.stringify(specifiers[api.name])
    if (!names) return ""
    return isCommonJs ? `const { ${names} } = require(${specifier})` : `import { ${names} } from ${specifier}`
  },
  stub(binding, _needs, existing) {
    const present = namesIn(existing)
    const form = binding.language === "javascript" ? "javascript" : "typescript"
    const blocks = declarationsOf(binding, form).flatMap(({ symbol, text }) => (present.has(symbol) ? [] : [text]))
    const uses = binding.api.uses.filter(({ as }) => !present.has(typeName(as)))
    if (uses.length > 0) blocks.unshift(importLines(uses, binding, form).join("\n"))
    // Without an export, a file of type comments would be a script, whose types cannot be imported.
    if (form === "javascript" && !existing.trim() && !blocks.some((text) => /^(export |module\.)/m.test(text)))
      blocks.push(binding.isCommonJs ? "module.exports = {}" : "export {}")
    return appended(existing, blocks, "\n\n")
  },
}
