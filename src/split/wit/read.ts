import type { Field, Func, Interface, TypeDef, Use, WitType } from "./syntax.ts"
import { Tokens, WitSlip } from "./tokens.ts"

const HINTS = {
  top: "Put every type and function inside `interface name { ... }`.",
  func: "Write a function as `name: func(param: type) -> type;`.",
  type: "Write a type as string, bool, u32, f64, list<T>, option<T>, tuple<A, B> or the name of a record, variant or enum.",
  field: "Write a record as `record name { field: type, other: option<type> }`.",
  cases: "Write `enum name { one, two }` or `variant name { one(type), two }`.",
  use: "Write `use other-interface.{type-name};`.",
}
const MAX_NESTING = 12

/**
 * Reads WIT as a small model writes it. wasm-tools is the judge of what comes out, but it gives neither a syntax tree
 * nor a line number, and forgives nothing. Each interface gives its first slip.
 */
export function readInterfaces(source: string): { interfaces: Interface[]; faults: string[] } {
  const tokens = new Tokens(source)
  const interfaces: Interface[] = []
  const faults: string[] = []
  while (tokens.peek()) {
    try {
      if (tokens.take("world")) skipBlock(tokens)
      else interfaces.push(readInterface(tokens))
      tokens.skipSeparators()
    } catch (error) {
      if (!(error instanceof WitSlip)) throw error
      faults.push(error.message)
      while (tokens.peek() && tokens.peek() !== "interface") tokens.next()
    }
  }
  return { interfaces, faults }
}

function skipBlock(tokens: Tokens): void {
  for (let depth = 0; tokens.peek();) {
    const text = tokens.next()
    if (text === "{") depth++
    if (text === "}" && --depth <= 0) return
  }
}

function readInterface(tokens: Tokens): Interface {
  tokens.take("export")
  tokens.expect("interface", HINTS.top)
  const api: Interface = { name: tokens.name(HINTS.top), uses: [], types: [], functions: [] }
  tokens.expect("{", HINTS.top)
  tokens.until("}", () => {
    tokens.takeComments()
    if (tokens.peek(1) !== ":") tokens.take("export")
    // A function may be named `use` or `record`.
    const keyword = tokens.peek(1) === ":" ? "" : tokens.peek()
    if (keyword === "interface") throw tokens.slip("`}`", "Interfaces do not nest. For data, write a record.")
    if (keyword === "use") api.uses.push(...readUse(tokens))
    else if (/^(record|variant|enum|flags|type|resource)$/.test(keyword)) api.types.push(readDefinition(tokens))
    else api.functions.push(readFunction(tokens))
  })
  return api
}

function readUse(tokens: Tokens): Use[] {
  tokens.next()
  let from = tokens.name(HINTS.use)
  while (tokens.take(":", "/")) from = tokens.name(HINTS.use)
  tokens.expect(".", HINTS.use)
  const readOne = (): Use => {
    const name = tokens.name(HINTS.use)
    return { from, name, as: tokens.take("as") ? tokens.name(HINTS.use) : name }
  }
  return tokens.take("{") ? tokens.until("}", readOne) : [readOne()]
}

function readDefinition(tokens: Tokens): TypeDef {
  const kind = tokens.next() as TypeDef["kind"]
  const hint = kind === "record" || kind === "type" ? HINTS.field : HINTS.cases
  const name = tokens.name(hint)
  if (kind === "type") {
    tokens.expect("=", "Write `type name = other-type;`.")
    const type = readType(tokens)
    tokens.skipSeparators()
    return { kind, name, type, docs: tokens.takeComments() }
  }
  const hasBody = tokens.take("{")
  const docs = tokens.takeComments()
  if (kind === "resource")
    return { kind, name, docs, methods: hasBody ? tokens.until("}", () => readFunction(tokens, true)) : [] }
  if (!hasBody) throw tokens.slip("`{`", hint)
  const members = <Member extends { name: string }>(read: () => Member): Member[] =>
    tokens.until("}", () => {
      const member = read()
      tokens.skipSeparators()
      docs.push(...tokens.takeComments().map((comment) => `${member.name}: ${comment}`))
      return member
    })
  if (kind === "record") return { kind, name, docs, fields: members(() => readField(tokens, hint)) }
  const cases = members(() => {
    const name = tokens.name(hint)
    if (kind !== "variant" || !tokens.take("(")) return { name }
    const type = readType(tokens)
    tokens.expect(")", "A case holds one type. For several, use a record or a tuple.")
    return { name, type }
  })
  return { kind, name, docs, cases }
}

function readField(tokens: Tokens, hint: string): Field {
  const name = tokens.name(hint)
  const isOptional = tokens.take("?")
  tokens.expect(":", hint)
  const type = readType(tokens)
  return { name, type: isOptional ? { name: "option", args: [type] } : type }
}

function readFunction(tokens: Tokens, isMethod = false): Func {
  if (!/^[:(]$/.test(tokens.peek(1))) tokens.take("func", "fn", "function", "def")
  const func: Func = { name: tokens.name(HINTS.func), params: [], docs: [] }
  if (isMethod && func.name === "constructor") func.role = "constructor"
  if (tokens.take(":")) {
    if (isMethod && tokens.take("static")) func.role = "static"
    if (tokens.take("async")) func.isAsync = true
    if (!tokens.take("func", "fn", "function")) throw tokens.slip("`func`", `WIT has no constants. ${HINTS.func}`)
  }
  tokens.expect("(", HINTS.func)
  func.params = tokens.until(")", () => readField(tokens, HINTS.func))
  if (tokens.take("->", "=>", ":")) {
    const result = readType(tokens)
    if (result.name !== "_" && func.role !== "constructor") func.result = result
  }
  tokens.skipSeparators()
  return { ...func, docs: tokens.takeComments() }
}

/** A bare word is left as a name, since only the whole interface tells whether it is declared. */
function readType(tokens: Tokens, depth = 0): WitType {
  if (depth > MAX_NESTING) throw tokens.slip("a simpler type", "Name the inner type with `type`.")
  const inner = (close: string): WitType[] => tokens.until(close, () => readType(tokens, depth + 1))
  if (tokens.take("_", "void", "unit")) return { name: "_", args: [] }
  if (tokens.take("(")) {
    const args = inner(")")
    return { name: args.length > 0 ? "tuple" : "_", args }
  }
  if (tokens.peek() === "func") throw tokens.slip("a type", "A function cannot be a value. Pass data instead.")
  let type: WitType = { name: tokens.name(HINTS.type) }
  if (tokens.take("<")) type.args = inner(">")
  if (/^(borrow|own)$/.test(type.name) && type.args?.[0]) type = type.args[0]
  if (tokens.peek(1) === "]" && tokens.take("[") && tokens.take("]")) type = { name: "list", args: [type] }
  if (/^[|.{[]$/.test(tokens.peek())) throw tokens.slip("the type's end", HINTS.type)
  return type
}
