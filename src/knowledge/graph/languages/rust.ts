import { posix } from "node:path"
import type { Node } from "@vscode/tree-sitter-wasm"
import { parse } from "smol-toml"
import {
  all,
  children,
  type Declared,
  EVERYTHING,
  field,
  type Import,
  type Language,
  lineOf,
  type Sources,
  type Target,
} from "../language.ts"

const { basename, dirname, join } = posix
const KINDS: Record<string, string> = {
  ...{ function_item: "function", struct_item: "struct", enum_item: "enum", union_item: "union", trait_item: "trait" },
  ...{ type_item: "type", const_item: "value", static_item: "value", macro_definition: "macro" },
}
/** Files whose modules lie beside them. */
const HEADS = ["mod.rs", "lib.rs", "main.rs"]
const TARGET_FOLDER = /(^|\/)(tests|examples|benches|src\/bin)$/

export const rust: Language = {
  grammars: { rs: "rust" },
  // Without its `!`, a common macro is a call, whose arguments are parsed.
  unparsed:
    /!(?=\()(?<=\b(\w*assert\w*|e?print(ln)?|write(ln)?|format|panic|dbg|bail|ensure|debug|info|warn|error)!)|\bvec!(?=\[)/g,
  imports,
  declarations: (root) => children(root).flatMap((node) => declared(node)),
  resolver,
  syntax: {
    names: ["identifier", "type_identifier", "crate", "super", "self"],
    chains: {
      scoped_identifier: ["path", "name"],
      scoped_type_identifier: ["path", "name"],
      field_expression: ["value", "field"],
    },
    functions: ["function_item", "closure_expression"],
    binders: {
      parameter: "pattern",
      let_declaration: "pattern",
      let_condition: "pattern",
      for_expression: "pattern",
      closure_parameters: "",
    },
    skipped: ["use_declaration", "attribute_item", "mod_item.name", "enum_variant.name"],
  },
}

function imports(root: Node): Import[] {
  const modules = all(root, "mod_item")
  const inline = modules.filter((each) => field(each, "body"))
  const holds = (outer: Node, { startIndex }: Node): boolean =>
    outer.startIndex < startIndex && startIndex < outer.endIndex
  /** In `mod tests { }`, `super` is the file itself. */
  const fromFile = (path: string, node: Node): string =>
    inline.filter((each) => holds(each, node)).reduce((rest) => rest.replace(/^(self::)?super\b/, "self"), path)
  const uses = all(root, "use_declaration")
  const stated = uses.flatMap((use) =>
    leavesOf(field(use, "argument"), "").map(({ path, ...rest }) => ({
      module: fromFile(path, use),
      ...rest,
      line: lineOf(use),
    })),
  )
  const declaredModules = modules.flatMap((node) => {
    const local = field(node, "name")?.text
    return field(node, "body") ? [] : { module: `self::${local}`, local, line: lineOf(node), isGuess: true }
  })
  const written = all(root, "scoped_identifier", "scoped_type_identifier").flatMap((node) => {
    const { text } = node
    if (!/^[a-z_]\w*(::\w+)+$/.test(text) || uses.some((use) => holds(use, node))) return []
    return { module: fromFile(text, node), local: text.replaceAll("::", "."), line: lineOf(node), isGuess: true }
  })
  const crates = all(root, "extern_crate_declaration").map((node) => {
    const module = field(node, "name")?.text ?? ""
    return { module, local: field(node, "alias")?.text ?? module, line: lineOf(node) }
  })
  return [...stated, ...crates, ...declaredModules, ...written]
}

function leavesOf(node: Node | null, prefix: string): { path: string; local?: string; name?: string }[] {
  if (!node || node.type.endsWith("comment")) return []
  const below = (part: Node | null): string =>
    [prefix, part?.text]
      .filter(Boolean)
      .join("::")
      .replace(/::self$/, "")
  if (node.type === "use_list") return children(node).flatMap((each) => leavesOf(each, prefix))
  if (node.type === "scoped_use_list") return leavesOf(field(node, "list"), below(field(node, "path")))
  if (node.type === "use_wildcard") return [{ path: below(node.firstNamedChild), name: EVERYTHING }]
  if (node.type === "use_as_clause") return [{ path: below(field(node, "path")), local: field(node, "alias")?.text }]
  return [{ path: below(node), local: below(node).split("::").at(-1) }]
}

function declared(node: Node, owner?: string): Declared[] {
  const inside = (name?: string): Declared[] => children(field(node, "body")).flatMap((each) => declared(each, name))
  if (node.type === "mod_item") return inside()
  if (node.type === "impl_item") return inside(all(field(node, "type") ?? node, "type_identifier")[0]?.text ?? "impl")
  const [name, kind] = [field(node, "name"), KINDS[node.type]]
  if (owner) return node.type.startsWith("function_") ? [{ name, kind: "method", node, owner }] : []
  return kind ? [{ name, kind, node }, ...(kind === "trait" ? inside(name?.text) : [])] : []
}

function libraryName(manifest: string): string | undefined {
  try {
    const { lib, package: own } = parse(manifest) as Record<string, { name?: string } | undefined>
    return (lib?.name ?? own?.name)?.replaceAll("-", "_")
  } catch {
    // Such as a template of one.
    return undefined
  }
}

function resolver({ files, read }: Sources): (from: string, imported: Import) => Target {
  const existing = (...paths: string[]): string | undefined => paths.find((path) => files.has(path))
  const isTarget = (file: string): boolean =>
    TARGET_FOLDER.test(dirname(file)) && !existing(join(dirname(file), "mod.rs"))
  const childOf = (file: string, name: string): string | undefined => {
    const folder = HEADS.includes(basename(file)) || isTarget(file) ? dirname(file) : file.replace(/\.rs$/, "")
    return existing(join(folder, `${name}.rs`), join(folder, name, "mod.rs"))
  }
  const parentOf = (file: string): string | undefined => {
    if (/^(lib|main)\.rs$/.test(basename(file)) || isTarget(file)) return undefined
    const folder = basename(file) === "mod.rs" ? dirname(dirname(file)) : dirname(file)
    return existing(`${folder}.rs`, ...HEADS.map((head) => join(folder, head)))
  }
  const crateOf = (file: string): string => {
    const parent = parentOf(file)
    return parent && parent !== file ? crateOf(parent) : file
  }
  const libraries = new Map(
    [...files]
      .filter((file) => basename(file) === "Cargo.toml")
      .map((file) => [libraryName(read(file)), existing(join(dirname(file), "src/lib.rs"))]),
  )

  return (from, { module, name }) => {
    const [head = "", ...rest] = module.replace(/^::|r#/g, "").split("::")
    const starts: Record<string, string | undefined> = { crate: crateOf(from), self: from, super: parentOf(from) }
    let unit = Object.hasOwn(starts, head) ? starts[head] : (childOf(from, head) ?? libraries.get(head))
    // With a capital, it is a type of this file, whose variants are taken.
    if (!unit)
      return /^[A-Z]/.test(head) ? { unit: from, name: head } : head === "super" ? "unresolved" : { package: head }
    for (const part of rest) {
      const next: string | undefined = part === "super" ? parentOf(unit) : childOf(unit, part)
      if (!next) return { unit, name: part }
      unit = next
    }
    return { unit, name }
  }
}
