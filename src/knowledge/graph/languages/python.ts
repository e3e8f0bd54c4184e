import { posix } from "node:path"
import type { Node } from "@vscode/tree-sitter-wasm"
import {
  all,
  children,
  type Declared,
  EVERYTHING,
  field,
  fields,
  type Import,
  type Language,
  lineOf,
  type Sources,
  type Target,
} from "../language.ts"

const { basename, dirname, join } = posix
/** What is declared inside these is still the module's. */
const WRAPPERS = /^(decorated_definition|expression_statement|block|(if|try)_statement|(else|elif|except)_clause)$/

export const python: Language = {
  grammars: { py: "python", pyi: "python" },
  importWord: /^[^#\n]*\bimport\b/gm,
  imports: (root) => all(root, "import_statement", "import_from_statement").flatMap(imported),
  declarations: (root) => children(root).flatMap((node) => declared(node)),
  resolver,
  syntax: {
    names: ["identifier"],
    chains: { attribute: ["object", "attribute"] },
    functions: ["function_definition", "lambda"],
    binders: {
      ...{ parameters: "", lambda_parameters: "", default_parameter: "name", typed_default_parameter: "name" },
      ...{ assignment: "left", for_statement: "left", for_in_clause: "left", as_pattern: "alias" },
      ...{ named_expression: "name", subscript: "none" },
    },
    skipped: ["import_statement", "import_from_statement", "keyword_argument.name"],
  },
}

function imported(statement: Node): Import[] {
  const [module, line] = [field(statement, "module_name")?.text, lineOf(statement)]
  const names = fields(statement, "name").map((each) => {
    const name = (field(each, "name") ?? each).text
    const local = field(each, "alias")?.text ?? name
    return module ? { module, name, local, line } : { module: name, local, line }
  })
  return module && names.length === 0 ? [{ module, name: EVERYTHING, line }] : names
}

function declared(node: Node, owner?: string): Declared[] {
  if (WRAPPERS.test(node.type)) return children(node).flatMap((each) => declared(each, owner))
  const whole = node.parent?.type === "decorated_definition" ? node.parent : node
  const name = field(node, "name")
  if (node.type === "function_definition") return [{ name, kind: owner ? "method" : "function", node: whole, owner }]
  if (owner) return []
  if (node.type === "class_definition")
    return [
      { name, kind: "class", node: whole },
      ...children(field(node, "body")).flatMap((each) => declared(each, name?.text)),
    ]
  const left = field(node, "left")
  if (left && node.type === "type_alias_statement") return [{ name: all(left, "identifier")[0], kind: "type", node }]
  const targets = node.type !== "assignment" || !left ? [] : left.type === "pattern_list" ? children(left) : [left]
  return targets.flatMap((name) => (name.type === "identifier" ? { name, kind: "value", node } : []))
}

function resolver({ files }: Sources): (from: string, imported: Import) => Target {
  const isPackage = (folder: string): boolean => folder !== "." && files.has(join(folder, "__init__.py"))
  const rootAbove = (folder: string): string => (isPackage(folder) ? rootAbove(dirname(folder)) : folder)
  const moduleAt = (path: string): string | undefined =>
    [join(path, "__init__.py"), `${path}.py`, `${path}.pyi`].find((each) => files.has(each))
  const packages = [...files].filter((file) => basename(file) === "__init__.py").map(dirname)
  // In a monorepo, each installed package has a root of its own.
  const rootOf = new Map(
    packages.filter((each) => !isPackage(dirname(each))).map((each) => [basename(each), dirname(each)]),
  )

  return (from, { module, name }) => {
    const dots = /^\.*/.exec(module)?.[0].length ?? 0
    const parts = module.slice(dots).split(".")
    const [top = ""] = parts
    const roots = dots
      ? [join(dirname(from), "../".repeat(dots - 1))]
      : [rootAbove(dirname(from)), ".", "src", rootOf.get(top) ?? "."]
    for (const path of roots.map((root) => join(root, ...parts))) {
      const submodule = name && moduleAt(join(path, name))
      if (submodule) return { unit: submodule }
      const unit = moduleAt(path)
      if (unit) return { unit, name }
    }
    return dots || rootOf.has(top) ? "unresolved" : { package: top }
  }
}
