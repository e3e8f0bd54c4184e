// Compares the import graph of a folder with dependency-cruiser's, which this makes in that folder:
// depcruise . --no-config --ts-pre-compilation-deps --output-type json > PEER.json
import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"

const [folder, peerFile] = process.argv.slice(2)
const started = performance.now()
const args = ["dist/cli/main.js", "graph", "--json", "--root", folder]
const { title, edges, unresolved } = JSON.parse(execFileSync(process.execPath, args, { maxBuffer: 2 ** 30 }))
console.log(`${title}, ${unresolved.length} unresolved, in ${((performance.now() - started) / 1000).toFixed(1)} s`)

if (peerFile) {
  const pairs = JSON.parse(readFileSync(peerFile, "utf8")).modules.flatMap(({ source, dependencies }) =>
    dependencies.filter(({ module }) => module.startsWith(".")).map(({ resolved }) => ({ from: source, to: resolved })),
  )
  const among = (list) => new Set(list.filter(({ from, to }) => from !== to).map(({ from, to }) => `${from} -> ${to}`))
  const [ours, theirs] = [among(edges), among(pairs)]
  const only = (a, b) => [...a].filter((edge) => !b.has(edge))
  console.log(`Both: ${ours.size - only(ours, theirs).length}`)
  for (const [name, list] of Object.entries({ luff: only(ours, theirs), "the peer": only(theirs, ours) }))
    console.log([`Only ${name}: ${list.length}`, ...list.slice(0, 10)].join("\n  "))
}
