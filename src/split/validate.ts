import type { CommittedFiles } from "../git/history.ts"
import { buildOrder, connect, reach } from "./connect.ts"
import type { Contract, Part } from "./contract.ts"
import { freeze } from "./freeze.ts"
import type { PartInput, SplitInput } from "./input.ts"
import { balanceFaults, behaviourFaults, checkFaults, ownershipFaults, tidy } from "./rules.ts"
import { resolveInterfaces } from "./wit/resolve.ts"
import type { Interface } from "./wit/syntax.ts"

export interface Parent {
  /** Empty when it may change anything. */
  owns: string[]
  contract?: Contract
  checks: string[]
  /** Those of the parts' checks that pass before any work. */
  passing?: string[]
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
  const resolved = await resolveInterfaces(input.wit, frozen)
  const { parts, interfaces } = connect(input.parts.map(tidy), resolved.interfaces ?? [], frozen, contract?.export)
  const all = [...frozen, ...interfaces]
  const faults = [
    ...resolved.faults,
    ...exportFaults(parts, resolved.interfaces && interfaces, parent),
    ...importFaults(parts, all, contract),
    ...parts.flatMap(behaviourFaults),
    ...ownershipFaults(parts, parent.owns, files),
    ...checkFaults(parts, parent, (name) => reach([name], parts)),
    ...balanceFaults(parts, input.reason),
  ]
  if (faults.length > 0) return { faults: [...new Set(faults)] }
  const ordered = buildOrder(parts).flatMap((name) => parts.filter((part) => part.export === name))
  return freeze(ordered, all, contract, files)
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
      ? [
          `The interface \`${name}\` is empty. Declare its functions. A file that only re-exports is no part: put it in the "owns" of a part that imports the others.`,
        ]
      : []
  })
  const isExported = (name: string): boolean => parts.some((part) => part.export === name)
  if (contract && !isExported(contract.export))
    faults.push(`One part must export \`${contract.export}\`, in ${contract.file}, and import the parts that help it.`)
  for (const { name } of written?.filter((api) => !isExported(api.name)) ?? [])
    faults.push(
      `No part exports \`${name}\`. If that code exists already, leave it out of the WIT and the imports. Otherwise add a part for it.`,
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
