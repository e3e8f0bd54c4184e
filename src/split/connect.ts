import type { PartInput } from "./input.ts"
import { isCall, traceUse } from "./wit/link.ts"
import { lendTypes } from "./wit/share.ts"
import { folded, type Interface, inOrder } from "./wit/syntax.ts"

/** The parts named and all that they import, each after its imports. */
export function reach(names: string[], parts: PartInput[]): string[] {
  return inOrder(names, (name) => parts.find((part) => part.export === name)?.imports ?? [])
}

export const buildOrder = (parts: PartInput[]): string[] =>
  reach(
    parts.map((part) => part.export),
    parts,
  )

/**
 * Gives each part the imports that its `use` implies, and finds a module for two kinds of types that have none to come
 * from: the parent's, whose module is built after the helpers that need them, and those in an interface of types
 * alone. They move, in place, to the first part that uses them. Returns the interfaces that are still wanted.
 */
export function connect(
  given: PartInput[],
  written: Interface[],
  frozen: Interface[],
  parentName: string | undefined,
): { parts: PartInput[]; interfaces: Interface[] } {
  const all = [...frozen, ...written]
  const apiOf = (name: string | undefined): Interface | undefined => all.find((api) => api.name === name)
  const usedBy = (name: string): string[] => apiOf(name)?.uses.map(({ from }) => from) ?? []
  const spelled = (name: string): string => all.find((api) => folded(api.name) === folded(name))?.name ?? name
  const named = given.map((part) => ({ ...part, export: spelled(part.export), imports: part.imports.map(spelled) }))
  const withUses = (): PartInput[] =>
    named.map((part) => ({
      ...part,
      imports: [...new Set([...part.imports, ...usedBy(part.export)])].filter((name) => name !== part.export),
    }))
  const pairsOf = (names: string[]): { part: PartInput; api: Interface }[] =>
    names.flatMap((name) => {
      const [part, api] = [named.find((one) => one.export === name), apiOf(name)]
      return part && api ? [{ part, api }] : []
    })
  const lend = (lender: Interface, names: string[]): void => {
    for (const { part, api } of pairsOf(names)) {
      if (!usedBy(api.name).includes(lender.name) && lender.functions.length > 0) continue
      lendTypes(lender, api)
      part.imports = part.imports.filter((name) => name !== lender.name)
    }
  }

  const exported = named.map((part) => part.export)
  for (const { part, api } of pairsOf(exported)) {
    part.imports.push(...api.uses.filter((use) => isCall(use, all)).map(({ from }) => from))
    api.uses = api.uses.filter((use) => !isCall(use, all))
  }
  const parent = apiOf(parentName)
  if (parent) lend(parent, reach([parent.name], withUses()).slice(0, -1))
  const loose = written.filter(({ name, functions }) => functions.length === 0 && !exported.includes(name))
  for (const lender of loose) lend(lender, buildOrder(withUses()))
  for (const { api } of pairsOf(exported)) api.uses = api.uses.map((use) => traceUse(use, all))

  const parts = withUses()
  const isWanted = (api: Interface): boolean => !loose.includes(api) || buildOrder(parts).includes(api.name)
  return { parts, interfaces: written.filter(isWanted) }
}
