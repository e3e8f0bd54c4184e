import { Graph, layout } from "@dagrejs/dagre"
import { FINAL } from "../run/events.ts"
import type { TaskReport } from "../run/report.ts"
import type { TaskState } from "../run/task-state.ts"
import { headline } from "../system/text.ts"
import { type Html, html } from "./html.ts"
import { labelOf, lookOf } from "./words.ts"

/** Past these the layout takes long, and nobody could read it. */
const MOST = { tasks: 150, edges: 300 }
const BOX = { width: 196, height: 46, characters: 26 }
const PAGE_WIDTH = 1200

interface Point {
  x: number
  y: number
}

/** A part also stands after the parts that it imports. */
type Box = TaskReport & Pick<TaskState, "imports">

interface Edge {
  from: string
  to: string
  kind: "after" | "part"
}

/** Undefined if there is too much to draw. */
export function drawGraph(tasks: Box[]): Html | undefined {
  const edges = edgesOf(tasks)
  if (tasks.length > MOST.tasks || edges.length > MOST.edges) return undefined
  const [across, down] = [laidOut(tasks, edges, "LR"), laidOut(tasks, edges, "TB")]
  const widthOf = (graph: Graph): number => Math.max(PAGE_WIDTH, graph.graph().width)
  const graph = widthOf(across) <= widthOf(down) ? across : down
  const [left, top, width, height] = frameOf(graph)
  const lines = edges.map(
    (edge) => html`<path class="${edge.kind}" d="${curveOf(graph, edge, graph === across)}" marker-end="url(#arrow)"/>`,
  )
  return html`<div class="scroll figure"><svg class="graph" width="${width}" height="${height}" viewBox="${left} ${top} ${width} ${height}" role="group" aria-label="The task graph">
<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0,0 8,4 0,8z"/></marker>
${lines}${tasks.map((task) => drawBox(task, graph.node(task.id)))}</svg></div>
${edges.some(({ kind }) => kind === "part") && html`<p class="muted">A dashed line leads from a part to the task that it is joined into, and a solid one to the parts that import it.</p>`}`
}

function edgesOf(tasks: Box[]): Edge[] {
  const ids = new Set(tasks.map(({ id }) => id))
  const awaited = new Set(tasks.flatMap(({ id, after }) => (id === FINAL ? [] : after)))
  return tasks.flatMap(({ id, after, parent, imports = [] }): Edge[] => [
    // The whole result waits for every task. Those that nothing else waits for say as much.
    ...[...after, ...imports]
      .filter((from) => ids.has(from) && !(id === FINAL && awaited.has(from)))
      .map((from): Edge => ({ from, to: id, kind: "after" })),
    ...(parent ? [{ from: id, to: parent, kind: "part" as const }] : []),
  ])
}

function laidOut(tasks: TaskReport[], edges: Edge[], rankdir: "LR" | "TB"): Graph {
  const graph = new Graph().setGraph({ rankdir, nodesep: 14, ranksep: 44, marginx: 2, marginy: 2 })
  for (const { id } of tasks) graph.setNode(id, { width: BOX.width, height: BOX.height })
  // The layout puts the later of two equal edges first.
  for (const { from, to } of edges.toReversed()) graph.setEdge(from, to, {})
  layout(graph)
  return graph
}

/** The layout's own size leaves out the lines that go round a box. */
function frameOf(graph: Graph): [left: number, top: number, width: number, height: number] {
  const points: Point[] = graph.edges().flatMap((edge) => graph.edge(edge).points)
  const extent = (axis: keyof Point, size: number): [start: number, length: number] => {
    const start = points.reduce((least, point) => Math.min(least, point[axis] - 2), 0)
    return [start, points.reduce((most, point) => Math.max(most, point[axis] + 2), size) - start]
  }
  const [[left, width], [top, height]] = [extent("x", graph.graph().width), extent("y", graph.graph().height)]
  return [left, top, width, height]
}

/** From the middle of one box's side to the other's, through the gaps that the layout has left on the way. */
function curveOf(graph: Graph, { from, to }: Edge, isAcross: boolean): string {
  const side = ({ x, y }: Point, sign: number): Point =>
    isAcross ? { x: x + (sign * BOX.width) / 2, y } : { x, y: y + (sign * BOX.height) / 2 }
  const gaps: Point[] = graph.edge(from, to).points.slice(1, -1)
  const points = [side(graph.node(from), 1), ...(gaps.length > 1 ? gaps : []), side(graph.node(to), -1)]
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1]
      if (!last) return `M${x},${y}`
      const [midX, midY] = [(last.x + x) / 2, (last.y + y) / 2]
      return `C${isAcross ? `${midX},${last.y} ${midX},${y}` : `${last.x},${midY} ${x},${midY}`} ${x},${y}`
    })
    .join("")
}

/** Each box is a drawing of its own, which clips a title that is wider than its letters suggest. */
function drawBox(task: TaskReport, { x, y }: Point): Html {
  const { mark, tone } = lookOf(task.state)
  const { width, height, characters } = BOX
  return html`<a href="#task-${task.id}" class="${tone}"><title>${headline(labelOf(task), 200)}</title>
<svg x="${x - width / 2}" y="${y - height / 2}" width="${width}" height="${height}"><rect x="1" y="1" width="${width - 2}" height="${height - 2}" rx="7"/>
<text x="10" y="19" class="name">${headline(labelOf(task).replaceAll("`", ""), characters)}</text><text x="10" y="36">${mark} ${task.state}</text></svg></a>`
}
