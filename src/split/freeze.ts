import type { CommittedFiles } from "../git/history.ts"
import { headline } from "../system/text.ts"
import type { Binding, Contract, Part } from "./contract.ts"
import type { PartInput } from "./input.ts"
import { dialectOf } from "./languages/dialects.ts"
import { Layout, modulePath } from "./languages/layout.ts"
import { KEYWORD } from "./languages/python.ts"
import { isFilled } from "./rules.ts"
import { printWorld } from "./wit/print.ts"
import { worldFault } from "./wit/resolve.ts"
import { type Interface, inOrder } from "./wit/syntax.ts"

/** A part of more lines than this is split again. */
export const LARGE_LINES = 200

/** Writes the contracts of parts that keep the rules. Each comes after its imports. */
export async function freeze(
  inputs: PartInput[],
  interfaces: Interface[],
  parent: Contract | undefined,
  files: CommittedFiles,
): Promise<{ parts: Part[] } | { faults: string[] }> {
  const layout = new Layout(files)
  const bindings = new Map(parent?.needs.map((need) => [need.api.name, need]))
  const bound = (names: string[]): Binding[] => names.flatMap((name) => bindings.get(name) ?? [])
  const parts: Part[] = []
  const faults: string[] = []
  for (const input of inputs) {
    const { export: name, imports, file, owns, check } = input
    const api = interfaces.find((one) => one.name === name)
    if (!api) throw new Error(`The interface ${name} was lost.`)
    const binding: Binding = { api, ...(await layout.placeOf(file)), specifiers: {} }
    for (const imported of bound(imports))
      binding.specifiers[imported.api.name] = await layout.specifier(binding, imported)
    bindings.set(name, binding)

    const needs = bound(inOrder(imports, (other) => bindings.get(other)?.api.uses.map(({ from }) => from) ?? []))
    const apis = [...needs, binding].map((one) => one.api)
    const fault = (await worldFault(name, imports, apis)) ?? bindingFault(binding, bound(imports), needs)
    if (fault) faults.push(`Part \`${name}\`: ${fault}`)
    const contract: Contract = {
      export: name,
      imports,
      file,
      wit: printWorld(name, imports, apis),
      behaviour: behaviourOf(input, name === parent?.export ? parent.behaviour : undefined),
      projection: dialectOf(binding).projection(binding, needs),
      binding,
      needs,
    }
    parts.push({ title: headline(input.responsibility), contract, owns, check, large: input.lines > LARGE_LINES })
  }
  return faults.length > 0 ? { faults } : { parts }
}

function bindingFault(binding: Binding, imports: Binding[], needs: Binding[]): string | undefined {
  const foreign = imports.find((other) => dialectOf(other) !== dialectOf(binding))
  if (
    foreign &&
    binding.language !== "other" &&
    (foreign.language !== "other" || binding.api.uses.some(({ from }) => from === foreign.api.name))
  )
    return `${binding.file} cannot import ${foreign.file}, which is in another language.`
  const word = modulePath(binding).find((word) => !/^[\p{L}_][\p{L}\d_]*$/u.test(word) || KEYWORD.test(word))
  if (binding.language === "python" && word !== undefined)
    return `Python cannot import ${binding.file}, because of "${word}". Choose a path of letters, digits and underscores.`
  const twice = dialectOf(binding)
    .symbols(binding, needs)
    .find((symbol, index, symbols) => symbols.indexOf(symbol) < index)
  return twice && `two of its names would both be \`${twice}\` in ${binding.file}. Rename one.`
}

/** What the parent promised still binds the part that takes over its export. */
function behaviourOf(part: PartInput, promised: string | undefined): string {
  const sections = {
    Responsibility: part.responsibility,
    Ensures: part.ensures,
    Errors: part.errors,
    Effects: part.effects,
    Constraints: part.constraints,
  }
  const own = Object.entries(sections).flatMap(([heading, text = ""]) =>
    isFilled(text) && !promised?.includes(text.trim())
      ? [`## ${heading}${promised ? ", added" : ""}\n\n${text.trim()}`]
      : [],
  )
  return [...(promised ? [promised] : []), ...own].join("\n\n")
}
