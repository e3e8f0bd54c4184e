import type { Node } from "@vscode/tree-sitter-wasm"

/** As a name: all that a module offers. */
export const EVERYTHING = "*"

export interface Import {
  /** As written. Empty where a file gives a second name to something of its own. */
  module: string
  /** What is taken from the module. Without it, the module itself. */
  name?: string
  /** What the importer calls it, with dots between the parts. */
  local?: string
  line: number
  /** It is used where it stands, as in `require("./a").b()`. */
  isUse?: boolean
  /** It may be no module at all, so it counts only if it leads to a file. */
  isGuess?: boolean
}

export interface Declared {
  name: Node | null | undefined
  kind: string
  node: Node
  /** The class or type of a method. */
  owner?: string
}

/** A file of the project, or a folder with its final slash where a language imports whole folders. */
export type Target = { unit: string; name?: string } | { package: string } | "unresolved"

export interface Sources {
  root: string
  /** Source files and manifests, from the root. */
  files: ReadonlySet<string>
  read(file: string): string
}

export interface Language {
  /** The grammar for each file ending. */
  grammars: Record<string, string>
  /** No import begins after the last match. */
  importWord?: RegExp
  /** What the grammar is too old for, or does not look into. It is blanked out, and the lines stay where they are. */
  unparsed?: RegExp
  /** The files of a folder share their names. */
  hasFolderUnits?: boolean
  imports(root: Node): Import[]
  declarations(root: Node): Declared[]
  resolver(sources: Sources): (from: string, imported: Import) => Target
  syntax: Syntax
}

/** The types of node that matter for finding which names a file uses. */
export interface Syntax {
  names: string[]
  /** Such as `a.b`, with the fields of its two parts. */
  chains: Record<string, [left: string, right: string]>
  functions: string[]
  /** The field that declares local names. The empty name stands for children without a field. */
  binders: Record<string, string>
  /** A type, or `type.field`, in which no name is a use. */
  skipped: string[]
}

export const field = (node: Node | null | undefined, name: string): Node | null => node?.childForFieldName(name) ?? null
export const fields = (node: Node, name: string): Node[] => present(node.childrenForFieldName(name))
export const children = (node: Node | null | undefined): Node[] => present(node?.namedChildren ?? [])
export const all = (node: Node, ...types: string[]): Node[] => present(node.descendantsOfType(types))
export const lineOf = (node: Node): number => node.startPosition.row + 1
export const unquoted = (node: Node): string => node.text.slice(1, -1)

function present(nodes: (Node | null)[]): Node[] {
  return nodes.filter((node) => node !== null)
}
