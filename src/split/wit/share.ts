import { heldBy, type Interface, inOrder, namedIn } from "./syntax.ts"

/** Moves the types that `borrower` uses of `lender` into it, in place. A resource has code, and stays. */
export function lendTypes(lender: Interface, borrower: Interface): void {
  const heldIn = (name: string): string[] => namedIn(lender.types.filter((def) => def.name === name).flatMap(heldBy))
  const uses = borrower.uses.filter(({ from }) => from === lender.name)
  const needed = inOrder(
    uses.map(({ name }) => name),
    heldIn,
  )
  const moved = lender.types.filter(({ name }) => needed.includes(name))
  const isMoved = (name: string): boolean => moved.some((def) => def.name === name)
  const clashes = [...borrower.types, ...borrower.functions].some(({ name }) => isMoved(name))
  if (clashes || moved.some(({ kind }) => kind === "resource")) return

  const held = namedIn(moved.flatMap(heldBy))
  const inherited = lender.uses.filter(({ as }) => held.includes(as) && !borrower.uses.some((use) => use.as === as))
  const aliases = uses
    .filter(({ name, as }) => isMoved(name) && as !== name)
    .map(({ name, as }) => ({ kind: "type" as const, name: as, type: { name }, docs: [] }))
  borrower.uses = [
    ...borrower.uses.filter((use) => !uses.includes(use) || !isMoved(use.name)),
    ...inherited.map(({ from, name, as }) => ({ from, name, as })),
  ]
  borrower.types.unshift(...moved, ...aliases)
  lender.types = lender.types.filter(({ name }) => !isMoved(name))
  lender.uses.push(...moved.map(({ name }) => ({ from: borrower.name, name, as: name, isExported: true })))
}
