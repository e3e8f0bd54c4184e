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
  unquoted,
} from "../language.ts"

const { basename, dirname, join } = posix

export const go: Language = {
  grammars: { go: "go" },
  importWord: /^(import|package)\b/gm,
  // A method's type parameters, and `new` with a value.
  unparsed: /\[(?<=^func \([^()\n]+\) \w+\[).*?\](?=\()|\bnew(?=\()/gm,
  hasFolderUnits: true,
  imports: (root) => all(root, "import_spec").flatMap(imported),
  declarations: (root) => children(root).flatMap(declared),
  resolver,
  syntax: {
    names: ["identifier", "type_identifier", "package_identifier"],
    chains: { selector_expression: ["operand", "field"], qualified_type: ["package", "name"] },
    functions: ["function_declaration", "method_declaration", "func_literal"],
    binders: {
      ...{
        parameter_declaration: "name",
        variadic_parameter_declaration: "name",
        var_spec: "name",
        const_spec: "name",
      },
      ...{ short_var_declaration: "left", range_clause: "left", type_parameter_declaration: "name" },
    },
    skipped: ["import_declaration", "package_clause", "keyed_element.key"],
  },
}

function imported(spec: Node): Import[] {
  const path = field(spec, "path")
  if (!path) return []
  const whole = { module: unquoted(path), line: lineOf(spec) }
  const local = field(spec, "name")?.text ?? basename(whole.module.replace(/\/v\d+$/, ""))
  return [local === "." ? { ...whole, name: EVERYTHING } : { ...whole, local }]
}

function declared(node: Node): Declared[] {
  if (node.type === "function_declaration") return [{ name: field(node, "name"), kind: "function", node }]
  if (node.type === "method_declaration") {
    const owner = all(field(node, "receiver") ?? node, "type_identifier")[0]?.text
    return [{ name: field(node, "name"), kind: "method", node, owner }]
  }
  if (/^((type|var|const)_declaration|var_spec_list)$/.test(node.type)) return children(node).flatMap(declared)
  const kind = /^type_(spec|alias)$/.test(node.type) ? "type" : /^(var|const)_spec$/.test(node.type) && "value"
  return kind ? fields(node, "name").flatMap((name) => (name.isNamed ? { name, kind, node } : [])) : []
}

function resolver({ files, read }: Sources): (from: string, imported: Import) => Target {
  const folders = new Set([...files].filter((file) => file.endsWith(".go")).map(dirname))
  const modules = [...files]
    .filter((file) => basename(file) === "go.mod")
    .map((file) => ({ folder: dirname(file), path: /^module\s+"?([^\s"]+)/m.exec(read(file))?.[1] ?? "" }))
    .sort((a, b) => b.path.length - a.path.length)
  return (_, { module, name }) => {
    const own = modules.find(({ path }) => `${module}/`.startsWith(`${path}/`))
    if (!own) return { package: module }
    const folder = join(own.folder, module.slice(own.path.length))
    return folders.has(folder) ? { unit: `${folder}/`, name } : "unresolved"
  }
}
