/** The part of WIT that contracts use, as plain data. Every name is in kebab case. */

/** A built-in type has `args`, if only an empty list. Any other is the name of a declared type. */
export interface WitType {
  name: string
  args?: WitType[]
}

export interface Field {
  name: string
  type: WitType
}

export interface Func {
  name: string
  params: Field[]
  result?: WitType
  isAsync?: boolean
  role?: "constructor" | "static"
  docs: string[]
}

export type TypeDef = { name: string; docs: string[] } & (
  | { kind: "record"; fields: Field[] }
  | { kind: "variant" | "enum" | "flags"; cases: { name: string; type?: WitType }[] }
  | { kind: "type"; type: WitType }
  | { kind: "resource"; methods: Func[] }
)

export interface Use {
  from: string
  name: string
  as: string
  /** The type was this interface's own, so its module must still export it. */
  isExported?: boolean
}

export interface Interface {
  name: string
  uses: Use[]
  types: TypeDef[]
  functions: Func[]
}

const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3-$2$4")
    .split(/[-_\s]+/)
    .filter(Boolean)

/** A word in capitals stays so, as WIT allows: `parseURL` comes back from `parse-URL`. */
export const kebab = (name: string): string =>
  wordsOf(name.replace(/^%/, ""))
    .map((word) => (/[a-z]/.test(word) ? word.toLowerCase() : word))
    .join("-")
export const pascal = (name: string): string => name.replace(/(?:^|-)(.)/g, (_, first: string) => first.toUpperCase())
export const camel = (name: string): string =>
  pascal(name.replace(/^[^-]+/, (word) => word.toLowerCase())).replace(/^./, (first) => first.toLowerCase())
export const snake = (name: string): string => name.toLowerCase().replaceAll("-", "_")
/** Equal for one name in any style. */
export const folded = (name: string): string => name.toLowerCase().replace(/[-_]/g, "")

export const flatten = (type: WitType): WitType[] => [type, ...(type.args ?? []).flatMap(flatten)]

export function functionsOf(api: Interface): Func[] {
  return [...api.types.flatMap((def) => (def.kind === "resource" ? def.methods : [])), ...api.functions]
}

/** The types that a definition's values hold. A resource holds none. */
export function heldBy(def: TypeDef): WitType[] {
  if (def.kind === "resource") return []
  if (def.kind === "type") return [def.type]
  return (def.kind === "record" ? def.fields : def.cases).flatMap(({ type }) => type ?? [])
}

export function namedIn(types: WitType[]): string[] {
  return types.flatMap(flatten).flatMap(({ name, args }) => (args ? [] : [name]))
}

/** What a call gives back, and what it fails with. `_` stands for nothing. */
export function outcomeOf({ result }: Func): { value?: WitType; canFail: boolean; error?: WitType } {
  if (result?.name !== "result" || !result.args) return { value: result, canFail: false }
  const [value, error] = result.args.map((type) => (type.name === "_" ? undefined : type))
  return { value, canFail: true, error }
}

export const optionOf = (type: WitType): WitType | undefined => (type.name === "option" ? type.args?.[0] : undefined)

/** Whether the field and all after it are options, so that a caller may leave it out. */
export const isOmissible = (fields: Field[], index: number): boolean =>
  fields.slice(index).every(({ type }) => optionOf(type))

/** Those named and all that they lead to, each after what it needs. */
export function inOrder(names: string[], needsOf: (name: string) => string[]): string[] {
  const seen = new Set<string>()
  const visit = (name: string): string[] => {
    if (seen.has(name)) return []
    seen.add(name)
    return [...needsOf(name).flatMap(visit), name]
  }
  return names.flatMap(visit)
}
