import type { Node } from "@vscode/tree-sitter-wasm"
import { field, type Import, lineOf, type Syntax } from "./language.ts"

/** A use of `a.b.c`. The first part is empty if it is a local name or an expression. */
export interface Reference {
  path: string[]
  line: number
}

interface Scope {
  locals: Set<string>
  references: Reference[]
}

/** Only generated code nests deeper, and it would overflow the stack. */
const MAX_DEPTH = 400

/** Every use of a name in a file. A name that a function declares is local to all of that function. */
export function referencesIn(
  root: Node,
  syntax: Syntax,
  imports: Import[],
  declaredAt: Set<number | undefined>,
): Reference[] {
  const importedAt = new Set(imports.map(({ local, line }) => `${local} ${line}`))

  function visit(node: Node, scope: Scope, binds: boolean, depth: number): void {
    const { type } = node
    if (depth > MAX_DEPTH || syntax.skipped.includes(type)) return
    if (syntax.names.includes(type)) {
      if (declaredAt.has(node.startIndex)) return
      if (!binds) scope.references.push({ path: [node.text], line: lineOf(node) })
      else if (!importedAt.has(`${node.text} ${lineOf(node)}`)) scope.locals.add(node.text)
    } else if (syntax.chains[type]) visitChain(node, scope, depth)
    else visitChildren(node, scope, binds, depth)
  }

  function visitChain(chain: Node, scope: Scope, depth: number): void {
    const path: string[] = []
    let start: Node | null = chain
    for (let parts = syntax.chains[chain.type]; parts; parts = syntax.chains[start?.type ?? ""]) {
      const part = field(start, parts[1])
      if (declaredAt.has(part?.startIndex)) return
      path.unshift(part?.text ?? "")
      start = field(start, parts[0])
    }
    const head = start && syntax.names.includes(start.type) ? start.text : ""
    scope.references.push({ path: [head, ...path], line: chain.endPosition.row + 1 })
    if (start && !head) visit(start, scope, false, depth + 1)
  }

  function visitChildren(node: Node, outer: Scope, binds: boolean, depth: number): void {
    const { type } = node
    const isFunction = syntax.functions.includes(type)
    const scope: Scope = isFunction ? { locals: new Set(), references: [] } : outer
    const binder = syntax.binders[type]
    node.namedChildren.forEach((child, index) => {
      const name = node.fieldNameForNamedChild(index) ?? ""
      if (!child || syntax.skipped.includes(`${type}.${name}`)) return
      if (isFunction && name === "name") visit(child, outer, true, depth + 1)
      else visit(child, scope, binder === undefined ? binds && name !== "type" : binder === name, depth + 1)
    })
    if (!isFunction) return
    for (const { path, line } of scope.references) {
      if (!scope.locals.has(path[0] ?? "")) outer.references.push({ path, line })
      else if (path.length > 1) outer.references.push({ path: path.with(0, ""), line })
    }
  }

  const file: Scope = { locals: new Set(), references: [] }
  visit(root, file, false, 0)
  return file.references
}
