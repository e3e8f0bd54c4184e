import type { Project } from "./project.ts"

export interface Edge {
  from: string
  to: string
}

export interface ImportGraph {
  /** From a file to a file, or to a Go package's folder. */
  edges: Edge[]
  /** To a package that is not the project's. */
  packages: Edge[]
  /** To a module that should be the project's, as written. */
  unresolved: Edge[]
}

export function importGraph(project: Project): ImportGraph {
  const graph: ImportGraph = { edges: [], packages: [], unresolved: [] }
  for (const from of project.files) {
    const seen = new Set([`edges ${project.unitOf(from)}`, `edges ${from}`])
    const add = (list: keyof ImportGraph, to: string): void => {
      if (!seen.has(`${list} ${to}`)) graph[list].push({ from, to })
      seen.add(`${list} ${to}`)
    }
    for (const imported of project.importsOf(from)) {
      const target = project.resolve(from, imported)
      if (target !== "unresolved" && "unit" in target) add("edges", target.unit)
      else if (imported.isGuess) continue
      else if (target === "unresolved") add("unresolved", imported.module)
      else add("packages", target.package)
    }
  }
  return graph
}

/** Each largest set of files that all lead to each other, by Kosaraju's two passes. */
export function cyclesIn(edges: Edge[]): string[][] {
  const order = reachedInTurn(
    edges,
    edges.map(({ from }) => from),
  ).flat()
  const reversed = edges.map(({ from, to }) => ({ from: to, to: from }))
  const groups = reachedInTurn(reversed, order.reverse()).filter((group) => group.length > 1)
  return groups.map((group) => group.sort()).sort((a, b) => b.length - a.length)
}

/** What each start reaches that no earlier one did, in the order that a depth-first search leaves it. */
function reachedInTurn(edges: Edge[], starts: string[]): string[][] {
  const next = Map.groupBy(edges, ({ from }) => from)
  const seen = new Set<string>()
  return starts.map((start) => {
    const path = seen.has(start) ? [] : [start]
    const left: string[] = []
    seen.add(start)
    for (let here = path.at(-1); here !== undefined; here = path.at(-1)) {
      const to = next.get(here)?.pop()?.to
      if (to === undefined) left.push(...path.splice(-1))
      else if (!seen.has(to)) path.push(to)
      seen.add(to ?? here)
    }
    return left
  })
}
