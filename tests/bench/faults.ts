// Kills luff or OpenCode at random points of a run, and resumes it. Then times `luff stop`.
// Arguments: points, seed, and `plan` or `split` for one kind of run only.
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import * as fc from "fast-check"
import { killAndResume, straysAfter } from "../support/faults.ts"
import { serveModel, shell } from "../support/model.ts"
import { makeProject, processesWith } from "../support/project.ts"

const [points = 200, seed = 1] = process.argv.slice(2, 4).map(Number)
const scenarios = process.argv[4] ? [process.argv[4]] : ["plan", "split"]

async function inScratch(use) {
  const root = mkdtempSync(join(tmpdir(), "luff-faults-"))
  return use(root).finally(() => rmSync(root, { recursive: true, force: true }))
}

const whole = {}
for (const scenario of scenarios)
  for (const workers of [1, 3]) {
    const { lived, faults } = await inScratch((root) => killAndResume({ root, ms: 600_000, workers, scenario }))
    if (faults.length > 0) throw new Error(`With no kill, ${scenario} on ${workers} workers: ${faults.join("; ")}`)
    whole[scenario + workers] = lived
  }

const point = fc.record({
  share: fc.noBias(fc.nat(1000)),
  victim: fc.constantFrom("luff", "opencode"),
  workers: fc.constantFrom(1, 3),
  scenario: fc.constantFrom(...scenarios),
})
const counts = { luff: 0, opencode: 0, wrong: 0 }
// A run that ended before its kill tested nothing, so another point takes its place.
for (const { share, ...rest } of await fc.sample(point, { numRuns: points * 3, seed })) {
  if (counts.luff + counts.opencode === points) break
  const ms = (share / 1000) * whole[rest.scenario + rest.workers]
  const { killed, faults } = await inScratch((root) => killAndResume({ root, ms, ...rest }))
  if (killed !== "nothing") counts[killed]++
  if (faults.length > 0)
    console.log(
      `${++counts.wrong}. ${killed} at ${Math.round(ms)} ms, ${rest.scenario} on ${rest.workers} workers: ${faults.join("; ")}`,
    )
}
console.log(`${counts.luff} kills of luff and ${counts.opencode} of OpenCode: ${counts.wrong} went wrong.`)

const MOMENTS = { "a model request": () => new Promise(() => {}), "a builder's command": shell("sleep 600") }
for (const [moment, builder] of Object.entries(MOMENTS)) {
  const times = []
  while (times.length < 5)
    await inScratch(async (root) => {
      const [project, model] = [makeProject(undefined, { root }), await serveModel({ builder })]
      project.start(["run", "x", "--check", "npm test", "--yes", model.flags])
      const isSleeping = () => processesWith(root).some(({ command }) => command.startsWith("sleep"))
      while (builder.calls ? !isSleeping() : model.requests.length === 0) await sleep(50)
      const started = performance.now()
      await project.luff("stop")
      await straysAfter(root, 60_000)
      times.push(performance.now() - started)
      model.close()
    })
  console.log(
    `luff stop during ${moment}: at most ${(Math.max(...times) / 1000).toFixed(2)} s until every process has ended.`,
  )
}
process.exitCode = Number(counts.wrong > 0)
