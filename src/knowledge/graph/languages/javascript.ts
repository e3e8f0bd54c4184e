import type { Node } from "@vscode/tree-sitter-wasm"
import {
  all,
  children,
  type Declared,
  EVERYTHING,
  field,
  type Import,
  type Language,
  lineOf,
  unquoted,
} from "../language.ts"
import { resolveScripts } from "./javascript-paths.ts"

const KINDS: Record<string, string> = {
  ...{ function_declaration: "function", generator_function_declaration: "function", function_signature: "function" },
  ...{ class_declaration: "class", abstract_class_declaration: "class", interface_declaration: "interface" },
  ...{ type_alias_declaration: "type", enum_declaration: "enum", internal_module: "namespace" },
}
const FUNCTIONS = ["arrow_function", "function_expression", "generator_function"]
const COMMONJS_EXPORT = /^(module\.)?exports\.[\w$]+$/

export const javascript: Language = {
  grammars: {
    ...{ ts: "typescript", mts: "typescript", cts: "typescript", tsx: "tsx" },
    ...{ js: "javascript", mjs: "javascript", cjs: "javascript", jsx: "javascript" },
  },
  importWord: /\bimport\b|\brequire\s*\(|\bfrom\s*["']/g,
  // The attributes of a re-export.
  unparsed: /\bwith(?<=\bfrom\s*["'][^"'\n]+["']\s*with)\s*\{[^{}]*\}/g,
  imports: (root) => [
    ...all(root, "import_statement").flatMap(imported),
    ...children(root).flatMap(exported),
    ...all(root, "call_expression").flatMap(required),
  ],
  declarations: (root) => children(root).flatMap(declared),
  resolver: resolveScripts,
  syntax: {
    names: ["identifier", "type_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"],
    chains: { member_expression: ["object", "property"], nested_type_identifier: ["module", "name"] },
    functions: [...FUNCTIONS, "function_declaration", "generator_function_declaration", "method_definition"],
    binders: {
      ...{ variable_declarator: "name", formal_parameters: "", arrow_function: "parameter", type_parameter: "name" },
      ...{ required_parameter: "pattern", optional_parameter: "pattern", catch_clause: "parameter" },
      ...{ assignment_pattern: "left", object_assignment_pattern: "left", for_in_statement: "left" },
    },
    skipped: ["import_statement", "export_clause", "namespace_export"],
  },
}

function imported(statement: Node): Import[] {
  const assigned = children(statement).find(({ type }) => type === "import_require_clause")
  const source = field(assigned ?? statement, "source")
  if (!source) return []
  const whole = { module: unquoted(source), line: lineOf(statement) }
  if (assigned) return [{ ...whole, local: assigned.firstNamedChild?.text }]
  const parts = children(children(statement).find(({ type }) => type === "import_clause"))
  const names = parts.flatMap((part): Import[] => {
    if (part.type === "identifier") return [{ ...whole, name: "default", local: part.text }]
    if (part.type === "namespace_import") return [{ ...whole, local: part.lastNamedChild?.text }]
    return renamed(part, whole)
  })
  return names.length > 0 ? names : [whole]
}

function renamed(list: Node, whole: Import): Import[] {
  return all(list, "import_specifier", "export_specifier").map((each) => {
    const name = field(each, "name")?.text
    return { ...whole, name, local: field(each, "alias")?.text ?? name }
  })
}

function exported(statement: Node): Import[] {
  const source = field(statement, "source")
  const whole = { module: source ? unquoted(source) : "", line: lineOf(statement) }
  const asDefault = (node: Node | null): Import[] =>
    node?.type === "identifier" || node?.type === "type_identifier"
      ? [{ ...whole, name: node.text, local: "default" }]
      : []
  const assignment = statement.type === "expression_statement" ? statement.firstNamedChild : null
  if (field(assignment, "left")?.text === "module.exports") {
    const value = field(assignment, "right")
    return asDefault(field(value, "name") ?? value)
  }
  if (statement.type !== "export_statement") return []
  if (statement.child(1)?.type === "default")
    return asDefault(field(statement, "value") ?? field(field(statement, "declaration"), "name"))
  const list = children(statement).find(({ type }) => type === "export_clause" || type === "namespace_export")
  if (list?.type === "namespace_export") return [{ ...whole, local: list.lastNamedChild?.text }]
  if (list) return [whole, ...renamed(list, whole)]
  return source ? [{ ...whole, name: EVERYTHING }] : []
}

/** `require("x")` and `import("x")`, with whatever takes the result. */
function required(call: Node): Import[] {
  if (!/^(require|import)\s*\(/.test(call.text)) return []
  const source = children(field(call, "arguments")).find(({ type }) => type !== "comment")
  const isFixed = source?.type === "string" || (source?.type === "template_string" && !source.text.includes("${"))
  if (!source || !isFixed || !["identifier", "import"].includes(field(call, "function")?.type ?? "")) return []
  const whole = { module: unquoted(source), line: lineOf(call) }
  let taker = call.parent
  while (taker?.type === "await_expression" || taker?.type === "parenthesized_expression") taker = taker.parent
  if (taker?.type === "member_expression") {
    const local = taker.parent?.type === "variable_declarator" ? field(taker.parent, "name")?.text : undefined
    return [{ ...whole, name: field(taker, "property")?.text, local, isUse: true }]
  }
  if (field(taker, "left")?.text === "module.exports") return [{ ...whole, name: EVERYTHING }]
  const pattern = taker?.type === "variable_declarator" ? field(taker, "name") : null
  if (pattern?.type !== "object_pattern") return [{ ...whole, local: pattern?.text }]
  const names = children(pattern).map((part) => ({
    ...{ ...whole, line: lineOf(part) },
    ...{ name: (field(part, "key") ?? part).text, local: (field(part, "value") ?? part).text },
  }))
  return [whole, ...names]
}

function declared(node: Node): Declared[] {
  if (["export_statement", "ambient_declaration", "expression_statement"].includes(node.type))
    return children(node).flatMap(declared)
  if (node.type === "lexical_declaration" || node.type === "variable_declaration")
    return children(node)
      .filter((each) => !/^(await )?(require|import)\s*\(/.test(field(each, "value")?.text ?? ""))
      .flatMap((each) =>
        boundBy(field(each, "name")).map((name) => ({ name, kind: kindOfValue(field(each, "value")), node: each })),
      )
  if (node.type === "assignment_expression") return assigned(node)
  const kind = KINDS[node.type]
  if (!kind) return []
  const name = field(node, "name")
  const methods = children(kind === "class" ? field(node, "body") : null)
    .filter((each) => each.type === "method_definition" || FUNCTIONS.includes(field(each, "value")?.type ?? ""))
    .map((each) => ({
      name: field(each, "name") ?? field(each, "property"),
      kind: "method",
      node: each,
      owner: name?.text,
    }))
  return [{ name, kind, node }, ...methods]
}

/** A name, or those in a pattern such as `{ a, b: [c] }`. */
function boundBy(pattern: Node | null): Node[] {
  if (!pattern) return []
  if (/^(identifier|shorthand_property_identifier_pattern)$/.test(pattern.type)) return [pattern]
  const inner = field(pattern, "value") ?? field(pattern, "left")
  return (inner ? [inner] : children(pattern)).flatMap(boundBy)
}

function assigned(node: Node): Declared[] {
  const [left, right] = [field(node, "left"), field(node, "right")]
  const kind = kindOfValue(right)
  if (left?.text === "module.exports") return [{ name: field(right, "name"), kind, node }]
  const name = field(left, "property")
  if (COMMONJS_EXPORT.test(left?.text ?? "")) return right?.text === name?.text ? [] : [{ name, kind, node }]
  const owner = field(left, "object")?.text.replace(/\.prototype$/, "")
  return kind === "function" && owner ? [{ name, kind: "method", node, owner }] : []
}

function kindOfValue(value: Node | null): string {
  return FUNCTIONS.includes(value?.type ?? "") ? "function" : "value"
}
