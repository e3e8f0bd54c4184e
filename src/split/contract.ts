import type { Interface } from "./wit/syntax.ts"

export type Language = "typescript" | "javascript" | "python" | "other"

/** Ties a WIT interface to the module that implements it. */
export interface Binding {
  api: Interface
  file: string
  language: Language
  /** JavaScript that uses `require`. */
  isCommonJs?: boolean
  /** The folder from which Python finds the module. */
  root?: string
  /** What this module writes in order to import each of its imports. */
  specifiers: Record<string, string>
}

/** What a part of a split task must deliver. It is frozen in the journal, so it is plain data and complete in itself. */
export interface Contract {
  /** The name of the one WIT interface that it exports. */
  export: string
  /** The interfaces that it may use: those of its siblings, and those that its parent imports. */
  imports: string[]
  /** The module that implements the export, from the repository's root. */
  file: string
  /** A WIT document with the part's world and every interface that the world needs. */
  wit: string
  /** Markdown, a heading for each section. */
  behaviour: string
  /** The export's declarations in the project's language. */
  projection: string
  binding: Binding
  /** Those of its imports, and of every interface whose types they use. */
  needs: Binding[]
}

export interface Part {
  title: string
  contract: Contract
  /** Holds the contract's file. */
  owns: string[]
  check: string
  /** To be split again before any builder starts. */
  large: boolean
}
