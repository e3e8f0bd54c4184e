import { posix } from "node:path"
import { UsageError } from "../../system/errors.ts"
import { headline, listSome, plural } from "../../system/text.ts"
import { cyclesIn, type Edge, type ImportGraph, importGraph } from "./imports.ts"
import type { Definition } from "./parse.ts"
import type { Project } from "./project.ts"
import { Symbols, titleOf } from "./symbols.ts"

/** As many as a person can take in from one picture. */
const MAX_PARTS = 24
const MAX_NAMESAKES = 4

export interface View {
  title: string
  /** The weightiest items come first. */
  sections: { heading: string; items: string[] }[]
  arrows: (Edge & { count?: number })[]
}

/** `focus` is a folder, a file, a symbol, or `FILE#SYMBOL`. Paths are from the root. */
export function viewOf(project: Project, focus: string): View & Partial<ImportGraph> {
  const path = posix.normalize(focus || ".").replace(/\/$/, "")
  const folder = path === "." ? "" : `${path}/`
  const isFile = project.files.includes(path)
  if (isFile || project.files.some((file) => file.startsWith(folder))) {
    const graph = importGraph(project)
    return { ...(isFile ? fileView(project, graph, path) : folderView(project, graph, folder)), ...graph }
  }
  const [, file, name = ""] = /^(?:(.*)#)?(.*)$/s.exec(path) ?? []
  const symbols = new Symbols(project)
  const title = name.replaceAll("::", ".").replace(/\(\)$/, "")
  const found = title && (!file || project.files.includes(file)) ? symbols.find(title, file) : []
  if (found.length > 0) return symbolView(symbols, found)
  const wanted = posix.basename(file ?? path).toLowerCase()
  const alike = project.files.filter((each) => each.toLowerCase().includes(wanted))
  const hint = alike.length > 0 ? `Files like it: ${listSome(alike, 5)}` : "Leave it out to see the whole project."
  throw new UsageError(`"${headline(focus)}" is no folder, source file or top-level symbol here. ${hint}`)
}

function folderView(project: Project, graph: ImportGraph, folder: string): View {
  const isInside = (path: string): boolean => path.startsWith(folder)
  const files = project.files.filter(isInside)
  const parts = new Map(partsOf(files.map(project.unitOf), folder))
  const partOf = (path: string): string => parts.get(project.unitOf(path)) ?? `${posix.dirname(`${path}x`)}/`
  const near = graph.edges.filter(({ from, to }) => isInside(from) || isInside(to))
  const crossing = near
    .map(({ from, to }) => ({ from: partOf(from), to: partOf(to) }))
    .filter(({ from, to }) => from !== to)
  const arrows = bySize(Map.groupBy(crossing, ({ from, to }) => `${from}\0${to}`)).flatMap(([, [edge, ...more]]) =>
    edge ? { ...edge, count: more.length + 1 } : [],
  )
  const lines = bySize(Map.groupBy(files, partOf)).map(([part, held]) => {
    const targets = arrows
      .filter(({ from }) => from === part)
      .map(({ to, count }) => (count > 1 ? `${to} ${count}` : to))
    const size = /[/*]$/.test(part) ? ` (${plural(held.length, "file")})` : ""
    return `${part}${size}${targets.length > 0 ? ` -> ${listSome(targets, 6)}` : ""}`
  })
  const leaving = (edges: Edge[]): Edge[] => edges.filter(({ from }) => isInside(from))
  // Rust's modules name their parents as a matter of course.
  const cycles = cyclesIn(leaving(graph.edges).filter(({ from }) => !from.endsWith(".rs")))
  return {
    title: `${folder || "The project"}: ${plural(files.length, "file")}, ${plural(leaving(graph.edges).length, "import")} of the project's own`,
    sections: [
      { heading: "Parts, and how many imports lead where", items: lines },
      {
        heading: "Imported from outside by",
        items: counted(near.filter(({ from }) => !isInside(from)).map(({ from }) => partOf(from))).slice(0, 8),
      },
      { heading: "Most imported", items: counted(near.map(({ to }) => to).filter(isInside)).slice(0, 8) },
      { heading: "Cycles", items: cycles.map((cycle) => listSome(cycle, 4)) },
      { heading: "Most used packages", items: counted(leaving(graph.packages).map(({ to }) => to)).slice(0, 8) },
      {
        heading: "Imports that lead nowhere",
        items: leaving(graph.unresolved).map(({ from, to }) => `${from}: ${to}`),
      },
      { heading: "Not read (too large or unreadable)", items: project.skipped.filter(isInside) },
    ],
    arrows,
  }
}

/** What is in a folder. Its own files stay together as `*` if there are many, and a folder with most of the code is opened. */
function partsOf(units: string[], folder: string, total = units.length): [unit: string, part: string][] {
  const groups = Map.groupBy(units, (unit) => unit.slice(0, unit.indexOf("/", folder.length) + 1) || unit)
  const isFolder = (part: string): boolean => part.endsWith("/") && part !== folder
  const isCrowded = groups.size > MAX_PARTS && [...groups.keys()].some(isFolder)
  return [...groups].flatMap(([part, members]) => {
    if (isFolder(part) && members.length > total / 2) return partsOf(members, part, total)
    return members.map((unit): [string, string] => [unit, isCrowded && !isFolder(part) ? `${folder}*` : part])
  })
}

function fileView(project: Project, { edges, packages, unresolved }: ImportGraph, file: string): View {
  const targets = (list: Edge[]): string[] => list.filter(({ from }) => from === file).map(({ to }) => to)
  const importers = edges.filter(({ to }) => to === project.unitOf(file)).map(({ from }) => from)
  const { definitions } = project.outlineOf(file)
  return {
    title: file,
    sections: [
      { heading: "Defines", items: definitions.map((each) => `${each.line}: ${each.kind} ${titleOf(each)}`) },
      { heading: "Imports", items: targets(edges) },
      { heading: project.unitOf(file) === file ? "Imported by" : "Its package is imported by", items: importers },
      { heading: "Packages", items: targets(packages) },
      { heading: "Imports that lead nowhere", items: targets(unresolved) },
    ],
    arrows: [...targets(edges).map((to) => ({ from: file, to })), ...importers.map((from) => ({ from, to: file }))],
  }
}

function symbolView(symbols: Symbols, found: Definition[]): View {
  const placed = (each: Definition): string => `${each.kind} ${titleOf(each)}, ${each.file}:${each.line}`
  const named = (each: Definition): string => `${each.file}#${titleOf(each)}`
  const view: View = { title: listSome(found.map(placed), 1), sections: [], arrows: [] }
  if (found.length > MAX_NAMESAKES)
    return { ...view, sections: [{ heading: "Name one of these", items: found.map(named) }] }
  for (const symbol of found) {
    const uses = symbols.usedBy(symbol).filter((each) => named(each) !== named(symbol))
    const users = [...Map.groupBy(symbols.usersOf(symbol), ({ file, within }) => (within ? named(within) : file))]
    const subject = found.length > 1 ? named(symbol) : "It"
    const how = symbol.owner ? "may be used by (any member of that name counts)" : "is used by"
    const lines = users.map(
      ([user, at]) => `${user}, line ${listSome([...new Set(at.map(({ line }) => String(line)))], 3)}`,
    )
    view.sections.push(
      { heading: `${subject} ${how}`, items: lines.length > 0 ? lines : ["nothing that names it in this project"] },
      { heading: `${subject} uses`, items: uses.map(placed) },
    )
    view.arrows.push(
      ...users.map(([from]) => ({ from, to: named(symbol) })),
      ...uses.map((each) => ({ from: named(symbol), to: named(each) })),
    )
  }
  return view
}

function bySize<Item>(groups: Map<string, Item[]>): [string, Item[]][] {
  return [...groups].sort(([, a], [, b]) => b.length - a.length)
}

function counted(names: string[]): string[] {
  return bySize(Map.groupBy(names, (name) => name)).map(([name, each]) => `${name} ${each.length}`)
}
