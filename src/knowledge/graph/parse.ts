import { createRequire } from "node:module"
import { extname } from "node:path"
import type * as TreeSitter from "@vscode/tree-sitter-wasm"
import { distPath } from "../../system/paths.ts"
import { type Import, type Language, lineOf } from "./language.ts"
import { go } from "./languages/go.ts"
import { javascript } from "./languages/javascript.ts"
import { python } from "./languages/python.ts"
import { rust } from "./languages/rust.ts"
import { type Reference, referencesIn } from "./references.ts"

const LANGUAGES = [javascript, python, go, rust]
export const ENDINGS = LANGUAGES.flatMap(({ grammars }) => Object.keys(grammars))

export interface Definition {
  file: string
  name: string
  kind: string
  owner?: string
  line: number
  lastLine: number
}

export interface Outline {
  imports: Import[]
  definitions: Definition[]
  references: Reference[]
}

export interface Parser {
  imports(file: string, text: string): Import[]
  outline(file: string, text: string): Outline
}

export function languageOf(file: string): Language | undefined {
  return LANGUAGES.find(({ grammars }) => Object.hasOwn(grammars, extname(file).slice(1)))
}

const grammarOf = (file: string): string => languageOf(file)?.grammars[extname(file).slice(1)] ?? ""

/** Loads the grammars that these files need. */
export async function openParser(files: string[]): Promise<Parser> {
  const { Parser, Language }: typeof TreeSitter = createRequire(import.meta.url)(distPath("grammars/tree-sitter.cjs"))
  await Parser.init()
  const parsers = new Map<string, TreeSitter.Parser>()
  for (const name of new Set(files.map(grammarOf)))
    parsers.set(name, new Parser().setLanguage(await Language.load(distPath(`grammars/tree-sitter-${name}.wasm`))))

  function withTree<T>(file: string, text: string, use: (root: TreeSitter.Node, language: Language) => T): T {
    const language = languageOf(file)
    const known = language?.unparsed ? text.replace(language.unparsed, (part) => part.replace(/./g, " ")) : text
    const tree = parsers.get(grammarOf(file))?.parse(known)
    if (!tree || !language) throw new Error(`No grammar was loaded for ${file}.`)
    try {
      return use(tree.rootNode, language)
    } finally {
      tree.delete()
    }
  }

  return {
    imports(file, text) {
      const head = headOf(text, languageOf(file)?.importWord)
      const isWhole = head.length === text.length
      // A cut inside a comment or a string shows as an error.
      const found = withTree(file, head, (root, { imports }) => (isWhole || !root.hasError ? imports(root) : undefined))
      return found ?? withTree(file, text, (root, { imports }) => imports(root))
    },
    outline: (file, text) =>
      withTree(file, text, (root, language) => {
        const declared = language.declarations(root)
        const imports = language.imports(root)
        const definitions = declared.flatMap(({ name, kind, node, owner }) =>
          name ? { file, name: name.text, kind, owner, line: lineOf(node), lastLine: node.endPosition.row + 1 } : [],
        )
        const declaredAt = new Set(declared.map(({ name }) => name?.startIndex))
        return { imports, definitions, references: referencesIn(root, language.syntax, imports, declaredAt) }
      }),
  }
}

/** Up to the first statement after the last import. Most of a file need not be parsed to learn its imports. */
function headOf(text: string, importWord: RegExp | undefined): string {
  if (!importWord) return text
  const last = [...text.matchAll(importWord)].at(-1)
  if (!last) return ""
  const rest = text.slice(last.index).search(/\n\r?\n[A-Za-z/#@]/)
  return rest < 0 ? text : text.slice(0, last.index + rest + 1)
}
