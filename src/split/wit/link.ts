import { flatten, functionsOf, heldBy, type Interface, optionOf, type Use, type WitType } from "./syntax.ts"

/** A fault, and the word by which to find its line. */
export interface Misuse {
  word: string
  message: string
}

const PRIMITIVE = /^(bool|[us](8|16|32|64)|f32|f64|char|string|result)$/
const ARITY = new Map(Object.entries({ list: [1], option: [1], result: [0, 1, 2], map: [2] }))
const SYNONYMS = new Map(
  Object.entries({
    bool: "boolean",
    string: "str",
    s32: "int integer i32 int32",
    s64: "i64 int64 long isize",
    u32: "uint usize",
    f32: "float32",
    f64: "float number double float64",
    list: "array vec",
    option: "optional",
    map: "dict hash-map record",
  }).flatMap(([name, others]) => others.split(" ").map((other) => [other, name] as const)),
)

const declares = (api: Interface, name: string): boolean => api.types.some((def) => def.name === name)
const knows = (api: Interface, name: string): boolean => declares(api, name) || api.uses.some(({ as }) => as === name)

/** WIT's `use` is for types only, but one that names a function plainly means an import. */
export const isCall = (use: Use, all: Interface[]): boolean =>
  all.some(({ name, functions }) => name === use.from && functions.some((func) => func.name === use.name))

/** Gives each name in `api` its meaning, in place: a built-in type, its own, or another interface's. */
export function link(api: Interface, all: Interface[]): Misuse[] {
  const misuses: Misuse[] = []
  const functions = functionsOf(api)
  const results = functions.flatMap(({ result }) => result ?? [])
  const inputs = functions.flatMap(({ params }) => params.map(({ type }) => type))
  const types = [...api.types.flatMap(heldBy), ...inputs, ...results].flatMap(flatten)
  for (const type of types) {
    const word = type.name
    const message = bind(type, api, all)
    if (message) misuses.push({ word, message })
  }
  for (const type of types) {
    const message = type.args && unsupported(type, results.includes(type))
    if (message) misuses.push({ word: type.name, message })
  }
  for (const use of api.uses) {
    const source = all.find(({ name }) => name === use.from)
    if (!source) misuses.push({ word: use.from, message: `There is no interface \`${use.from}\` to use.` })
    else if (!knows(source, use.name) && !isCall(use, all))
      misuses.push({ word: use.name, message: `\`${use.from}\` has no type \`${use.name}\`. Declare it there.` })
  }
  return misuses
}

function bind(type: WitType, api: Interface, all: Interface[]): string | undefined {
  if (!type.args && knows(api, type.name)) return undefined
  const [owner, second] = type.args ? [] : all.filter((other) => declares(other, type.name))
  const builtIn = SYNONYMS.get(type.name) ?? type.name
  if (owner && second) return `Two interfaces have a \`${type.name}\`. Choose: \`use ${owner.name}.{${type.name}};\`.`
  if (owner) api.uses.push({ from: owner.name, name: type.name, as: type.name })
  else if (type.args || PRIMITIVE.test(builtIn)) Object.assign(type, { name: builtIn, args: type.args ?? [] })
  else if (type.name === "bytes") Object.assign(type, { name: "list", args: [{ name: "u8", args: [] }] })
  else if (ARITY.has(builtIn)) return `Say what it holds, as in \`${builtIn}<string>\`.`
  else
    return `The type \`${type.name}\` does not exist. Declare it as a record, variant or enum, or use string, bool, u32, f64 or list<T>.`
  return undefined
}

function unsupported(type: WitType, isResult: boolean): string | undefined {
  const { name, args = [] } = type
  if (name === "result" && !isResult)
    return "`result` can only be a function's whole result. Anywhere else, declare a variant."
  const held = optionOf(type)
  if (held && optionOf(held)) return "An option cannot hold an option. Declare a variant."
  if (name !== "result" && args.some((arg) => arg.name === "_")) return `\`${name}\` needs a type to hold.`
  const arity = ARITY.get(name) ?? (PRIMITIVE.test(name) || name === "_" ? [0] : undefined)
  if (name === "tuple" || arity?.includes(args.length)) return undefined
  return arity
    ? `\`${name}\` takes ${arity.at(-1)} between its angle brackets, not ${args.length}.`
    : `A contract cannot have \`${name}<...>\`. Use list, option, tuple, map or result, and \`async func\` for what takes time.`
}

/** Points a `use` at the interface that declares the type, since only that one's module exports it. */
export function traceUse(use: Use, all: Interface[]): Use {
  let found = use
  for (let step = 0; step < all.length; step++) {
    const { from, name } = found
    const next = all.find((api) => api.name === from)?.uses.find(({ as }) => as === name)
    if (!next) break
    found = next
  }
  return { ...use, from: found.from, name: found.name }
}
