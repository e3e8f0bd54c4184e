import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as fc from "fast-check"
import { expect, test } from "vitest"
import { awaitQuiet } from "../../src/crew/measure/load.ts"
import { measure } from "../../src/crew/measure/measure.ts"
import { Optimization } from "../../src/crew/measure/optimization.ts"
import { compare, signedRankTest, spreadOf } from "../../src/crew/measure/statistics.ts"
import { openRepository } from "../../src/git/repository.ts"
import { makeProject, scratchFolder } from "../support/project.ts"

const LIMITS = { timeoutMs: 30_000, load: 100, signal: new AbortController().signal }

test("the median and p95", () => {
  expect(spreadOf(Array.from({ length: 20 }, (_, index) => 20 - index))).toEqual({ median: 10.5, p95: 19 })
  expect(spreadOf([3, 1, 2])).toEqual({ median: 2, p95: 3 })
})

test("the signed-rank test gives the share of all sign patterns that are as one-sided", async () => {
  const agrees = (differences) => {
    const sizes = differences.filter(Boolean).map(Math.abs)
    const rank = (size) =>
      sizes.filter((each) => each < size).length + (sizes.filter((each) => each === size).length + 1) / 2
    const lean = (signs) => Math.abs(sizes.reduce((sum, size, index) => sum + signs(index) * rank(size), 0))
    const seen = lean((index) => Math.sign(differences.filter(Boolean)[index]))
    const all = Array.from({ length: 2 ** sizes.length }, (_, bits) => lean((index) => ((bits >> index) & 1 ? 1 : -1)))
    expect(signedRankTest(differences)).toBeCloseTo(all.filter((each) => each >= seen).length / all.length)
  }
  await fc.assert(fc.property(fc.array(fc.integer({ min: -5, max: 5 }), { maxLength: 8 }), agrees), { seed: 1 })
})

test("noise, drift and outliers seldom pass for a difference, and a real one is seen through them", () => {
  let seed = 1
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647
    return seed / 2_147_483_647
  }
  const times = (factor) =>
    Array.from(
      { length: 20 },
      (_, round) => factor * (100 + 5 * round) * (1 + random() / 5) * (random() < 0.05 ? 4 : 1),
    )
  const count = (factor, verdict) =>
    Array.from({ length: 500 }, () => compare(times(1), times(factor))).filter((each) => each.verdict === verdict)
      .length
  expect(count(1, "same")).toBeGreaterThanOrEqual(490)
  expect(count(0.5, "faster")).toBeGreaterThanOrEqual(450)
  expect(count(0.5, "slower")).toBe(0)
  expect(compare(Array(20).fill(100), Array(20).fill(99)).verdict).toBe("same")
})

test("a busy machine is waited for, and then refused", async () => {
  const loads = [99, 90, 20]
  expect(await awaitQuiet(75, async () => loads.shift())).toBe(20)
  await expect(awaitQuiet(75, async () => 90)).rejects.toThrow(/90% busy.*measureLoad/)
})

test("each round runs every command once, in varying order, and a failure measures nothing", async () => {
  const cwd = scratchFolder()
  const subjects = ["a", "b"].map((label) => ({ label, cwd, command: `printf ${label} | tee -a log` }))
  const { results } = await measure(subjects, LIMITS)
  const rounds = readFileSync(join(cwd, "log"), "utf8").match(/../g)
  expect([rounds.length, [...new Set(rounds)].sort()]).toEqual([22, ["ab", "ba"]])
  expect([results[1].times.length, results[1].sameOutput]).toEqual([20, false])
  await expect(measure([{ label: "x", cwd, command: "echo no; exit 3" }], LIMITS)).rejects.toThrow(/exited with 3.\nno/)
  await expect(measure([{ label: "x", cwd, command: "sleep 9" }], { ...LIMITS, timeoutMs: 50 })).rejects.toThrow(
    "ran out",
  )
})

test("no speed-up is shown for a broken command, a benchmark that does less, or files that were not measured", async () => {
  const project = makeProject({ "job.sh": "true\n", "bench.sh": "sh job.sh; echo all\n" })
  const optimization = await Optimization.begin(await openRepository(project.dir), [])
  const trial = () => optimization.measure({ command: "sh -e bench.sh" }, project.dir, LIMITS)
  const report = async () => (await optimization.report("")).text
  project.put("bench.sh", "sh job.sh\n")
  expect(await report()).toContain("benchmarks aside")
  project.put("job.sh", "false\n")
  await expect(trial()).rejects.toThrow("exited with 1")
  expect(await report()).toContain("a command that worked now fails")
  project.put("job.sh", ":\n")
  await trial()
  // Both ran the new benchmark, whose empty output shows nothing.
  expect((await optimization.report("")).data.measurements[0].results[1]).toHaveProperty("sameOutput", undefined)
  project.put("job.sh", "\n")
  expect(await report()).toContain("were not measured as they now are")
})
