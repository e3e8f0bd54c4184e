import { heldBy, type Interface, inOrder, namedIn } from "./syntax.ts"

/**
 * The part that realises the parent's interface is built last, yet its helpers often need that interface's types. So
 * each such type moves, in place, to the first helper that uses it, and the parent's module exports it from there.
 * A resource has code, and stays.
 */
export function lendTypes(parent: Interface, helper: Interface): void {
  const own = (name: string) => parent.types.find((def) => def.name === name)
  for (const use of helper.uses.filter(({ from }) => from === parent.name)) {
    const needed = inOrder([use.name], (name) => namedIn([own(name) ?? []].flat().flatMap(heldBy)))
    const moved = parent.types.filter(({ name }) => needed.includes(name))
    const clashes =
      [...helper.types, ...helper.functions].some(({ name }) => needed.includes(name)) ||
      helper.uses.some(({ from, name, as }) => needed.includes(as) && from === parent.name && name !== as)
    if (!own(use.name) || clashes || moved.some(({ kind }) => kind === "resource")) continue

    const inherited = parent.uses.filter(({ as, from }) => needed.includes(as) && from !== helper.name)
    const isMoved = (name: string): boolean => moved.some((def) => def.name === name)
    for (const { from, name, as } of helper.uses)
      if (from === parent.name && isMoved(name) && as !== name)
        helper.types.push({ kind: "type", name: as, type: { name }, docs: [] })
    helper.uses = [
      ...helper.uses.filter(({ from, name }) => from !== parent.name || !isMoved(name)),
      ...inherited
        .filter(({ as }) => !helper.uses.some((other) => other.as === as))
        .map(({ from, name, as }) => ({ from, name, as })),
    ]
    helper.types.unshift(...moved)
    parent.types = parent.types.filter(({ name }) => !isMoved(name))
    parent.uses.push(...moved.map(({ name }) => ({ from: helper.name, name, as: name, isExported: true })))
  }
}
