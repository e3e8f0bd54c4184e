import type { CommittedFiles } from "../git/history.ts"
import type { Contract, Part } from "./contract.ts"
import { freeze } from "./freeze.ts"
import type { PartInput, SplitInput } from "./input.ts"
import { balanceFaults, behaviourFaults, checkFaults, ownershipFaults, tidy } from "./rules.ts"
import { traceUse } from "./wit/link.ts"
import { resolveInterfaces } from "./wit/resolve.ts"
import { lendTypes } from "./wit/share.ts"
import { folded, type Interface, inOrder } from "./wit/syntax.ts"

export interface Parent {
  /** Empty when it may change anything. */
  owns: string[]
  contract?: Contract
  checks: string[]
  /** The names that are exported elsewhere in the tree. */
  taken: string[]
}

export const MIN_PARTS = 2
export const MAX_PARTS = 8

/** The parts, each after its imports, or else every fault that can be told. */
export async function validateSplit(
  input: SplitInput,
  parent: Parent,
  files: CommittedFiles,
): Promise<{ parts: Part[] } | { faults: string[] }> {
  const { length } = input.parts
  if (length < MIN_PARTS || length > MAX_PARTS)
    return { faults: [`Give ${MIN_PARTS} to ${MAX_PARTS} parts, not ${length}. A large part is split again later.`] }

  const { contract } = parent
  const frozen = structuredClone(contract ? [contract.binding, ...contract.needs] : []).map(({ api }) => api)
  const { interfaces, faults: witFaults } = await resolveInterfaces(input.wit, frozen)
  const all = [...frozen, ...(interfaces ?? [])]
  const parts = connect(input.parts.map(tidy), all, contract?.export)
  const faults = [
    ...witFaults,
    ...exportFaults(parts, interfaces, parent),
    ...importFaults(parts, all, contract),
    ...parts.flatMap(behaviourFaults),
    ...ownershipFaults(parts, parent.owns, files),
    ...checkFaults(parts, parent.checks, (name) => reach([name], parts)),
    ...balanceFaults(parts, input.reason),
  ]
  if (faults.length > 0) return { faults: [...new Set(faults)] }
  const order = reach(
    parts.map((part) => part.export),
    parts,
  )
  return freeze(
    order.flatMap((name) => parts.filter((part) => part.export === name)),
    all,
    contract,
    files,
  )
}

const importsOf = (name: string, parts: PartInput[]): string[] =>
  parts.find((part) => part.export === name)?.imports ?? []
const reach = (names: string[], parts: PartInput[]): string[] => inOrder(names, (name) => importsOf(name, parts))

/** Adds the imports that `use` implies, once the parent's types are where its helpers can have them. */
function connect(given: PartInput[], all: Interface[], parentName: string | undefined): PartInput[] {
  const spelled = (name: string): string => all.find((api) => folded(api.name) === folded(name))?.name ?? name
  const named = given.map((part) => ({ ...part, export: spelled(part.export), imports: part.imports.map(spelled) }))
  const apiOf = (name: string | undefined): Interface | undefined => all.find((api) => api.name === name)
  const usedBy = (name: string): string[] => apiOf(name)?.uses.map(({ from }) => from) ?? []
  const withUses = (): PartInput[] =>
    named.map((part) => ({
      ...part,
      imports: [...new Set([...part.imports, ...usedBy(part.export)])].filter((name) => name !== part.export),
    }))

  const parent = apiOf(parentName)
  for (const name of parent ? reach([parent.name], withUses()).slice(0, -1) : []) {
    const [helper, part] = [apiOf(name), named.find((one) => one.export === name)]
    if (!parent || !helper || !part || !usedBy(name).includes(parent.name)) continue
    lendTypes(parent, helper)
    part.imports = part.imports.filter((other) => other !== parent.name)
  }
  for (const api of named.flatMap((part) => apiOf(part.export) ?? []))
    api.uses = api.uses.map((use) => traceUse(use, all))
  return withUses()
}

function exportFaults(parts: PartInput[], written: Interface[] | undefined, { contract, taken }: Parent): string[] {
  const elsewhere = [...taken, ...(contract?.needs.map(({ api }) => api.name) ?? [])]
  const faults = parts.flatMap(({ export: name, file }, index) => {
    if (parts.slice(0, index).some((other) => other.export === name))
      return [`Two parts export \`${name}\`. Each part needs an interface of its own.`]
    if (name === contract?.export)
      return file === contract.file ? [] : [`Part \`${name}\`: its "file" must stay ${contract.file}.`]
    if (elsewhere.includes(name)) return [`The name \`${name}\` is taken by another task's part. Choose another.`]
    const api = written?.find((one) => one.name === name)
    if (written && !api)
      return [`Part \`${name}\`: the WIT has no \`interface ${name} { ... }\`. Add it, or export one that is there.`]
    return api && api.functions.length + api.types.length === 0
      ? [`The interface \`${name}\` is empty. Declare its functions.`]
      : []
  })
  const isExported = (name: string): boolean => parts.some((part) => part.export === name)
  if (contract && !isExported(contract.export))
    faults.push(`One part must export \`${contract.export}\`, in ${contract.file}, and import the parts that help it.`)
  for (const { name } of written?.filter((api) => !isExported(api.name)) ?? [])
    faults.push(
      `No part exports \`${name}\`. Add a part for it, or move what it declares into the interface that is built first.`,
    )
  return faults
}

function importFaults(parts: PartInput[], all: Interface[], contract: Contract | undefined): string[] {
  const offered = [...parts.map((part) => part.export), ...(contract?.imports ?? [])]
  const faults = parts.flatMap(({ export: name, imports }) => {
    // A `use` of what does not exist, or of what nobody exports, has its own fault.
    const used = all.find((api) => api.name === name)?.uses.map(({ from }) => from) ?? []
    const others = offered.filter((other) => other !== name).join(", ")
    return imports
      .filter((other) => !offered.includes(other) && !used.includes(other))
      .map(
        (other) =>
          `Part \`${name}\` imports \`${other}\`, which no part exports. Choose from: ${others}. Existing code needs no import here.`,
      )
  })
  for (const { export: name, imports } of parts) {
    const back = imports.find((other) => reach([other], parts).includes(name))
    if (back)
      return [
        ...faults,
        `Part \`${name}\` imports \`${back}\`, which needs \`${name}\` in turn. Imports, and \`use\`, must point one way: move what both need into the part that is built first.`,
      ]
  }
  return faults
}
