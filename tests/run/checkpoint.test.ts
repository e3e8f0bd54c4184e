import { expect, test } from "vitest"
import { beginRevision } from "../../src/run/revise.ts"
import { byName, engineOn } from "../support/engine.ts"
import { addsIt, analysis, builtBy, oracle, patiently, planFor, statesOf } from "../support/loop.ts"
import { decide, finish, together, turns, write } from "../support/model.ts"
import { BLOG, fixSlug } from "../support/project.ts"

const writesSlug = (text) => together(write("src/slug.js", text), finish())

test("at a checkpoint the plan's check may be red, and what has got worse is repaired", async () => {
  const plan = `${planFor("ab", "Check: `node --test`")}- [ ] 3. Mend slugs\n`
  const breaks = together(write("a", "x\n"), writesSlug('export const slugify = () => ""\n'))
  const builder = turns(breaks, addsIt, writesSlug(BLOG["src/slug.js"]), fixSlug)
  const { drive, of } = await engineOn(plan, { builder }, { files: BLOG })
  const { state, tasks, repairs, checkpoints } = await drive()

  expect([state, tasks.length, statesOf({ tasks: repairs })]).toEqual(["verified", 3, ["verified"]])
  expect(of("builder")[2].prompt).toContain("New failures")
  expect(checkpoints.map(({ metrics }) => [metrics.testsPassed, metrics.testsFailed])).toEqual([
    [1, 1],
    [2, 0],
  ])
})

test("a worker goes on while the Oracle thinks, and the Oracle cannot make a failed task pass", async () => {
  const checkpoint = async () => {
    await patiently(() => expect([...new Set(builtBy(engine))].sort().join("")).toBe("abcd"))
    return decide()
  }
  const scripts = { builder: byName({ b: finish() }), oracle: oracle({ checkpoint }) }
  const engine = await engineOn(planFor("abcd"), scripts, { parallel: 2, attempts: 9 })
  const { state, cause, tasks, checkpoints } = await engine.drive()
  expect([state, cause, tasks[1].attempts, checkpoints[0].decision]).toEqual(["failed", "stalled", 3, "CONTINUE"])
})

test("ADJUST reorders and guides, --away passes the user, and a change of scope waits for the user", async () => {
  const engine = await engineOn(planFor("abcd"), {
    builder: addsIt,
    oracle: oracle({
      analyse: analysis({ totalIterations: 4, oracleCheckpoints: [1, 2], userCheckpoints: [1] }),
      checkpoint: turns(
        decide("adjust", { guidance: "Use tabs.", iterations: [[4], [3, 2]] }),
        decide("ADJUST", { revision: "Drop task 2" }),
      ),
    }),
  })
  const { cause, reason, tasks } = await engine.drive({ away: true })
  expect([cause, reason, builtBy(engine)]).toEqual(["oracle-paused", expect.stringContaining("Drop task 2"), "ad"])
  expect(engine.of("builder").map(({ prompt }) => prompt.includes("Use tabs."))).toEqual([false, true])
  expect(tasks).toHaveLength(4)
})

test("a user checkpoint outlives a revision", async () => {
  const { project, drive } = await engineOn(`${planFor("abc")}  - after: 1, 2\n`, {
    builder: byName({ b: turns(together(write("notes", "half\n"), finish("blocked", "Which port?")), addsIt) }),
    oracle: oracle({ analyse: analysis({ oracleCheckpoints: [], userCheckpoints: [1], iterations: [[1, 2], [3]] }) }),
  })
  const revised = (plan) =>
    drive({ before: (run, settings) => beginRevision(run, settings, { planFile: project.put("../plan.md", plan) }) })
  expect(statesOf(await drive())).toEqual(["verified", "blocked", "pending"])

  const report = await revised(`${planFor("abc")}  - after: 1, 2\n`)
  expect([report.cause, statesOf(report)]).toEqual(["user-checkpoint", ["verified", "verified", "pending"]])
  expect(project.git("show", `refs/luff/${report.run}/before-revision/1/2:notes`)).toBe("half")

  // A correction at that checkpoint is built, and what stood behind it still waits.
  const corrected = await revised(planFor("abzc"))
  expect([corrected.cause, statesOf(corrected)]).toEqual([
    "user-checkpoint",
    ["verified", "verified", "verified", "pending"],
  ])
})
