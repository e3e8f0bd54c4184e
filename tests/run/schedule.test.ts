import * as fc from "fast-check"
import { expect, test } from "vitest"
import { parsePlan } from "../../src/plan/parse.ts"
import { inheritance } from "../../src/run/amendment.ts"
import { regrouped, ScheduleError, scheduleFor } from "../../src/run/iterations.ts"
import { applyEntry, initialState } from "../../src/run/replay.ts"
import { dueWork, endingOf, isResumable, wasHeld } from "../../src/run/schedule.ts"

const independent = (count) => Array.from({ length: count }, (_, index) => ({ id: String(index + 1), after: [] }))
const orNothing = (make) => {
  try {
    return make()
  } catch (error) {
    if (!(error instanceof ScheduleError)) throw error
  }
}

test.each([
  ["trivial", 1, 2, [1, 2], [0, 0]],
  ["simple", 3, 5, [1, 3], [1, 2]],
  ["medium", 6, 12, [2, 4], [2, 3]],
  ["complex", 13, 25, [2, 3], [3, 4]],
  ["epic", 26, 500, [1, 2], [4, 25]],
])("a %s plan, of %i to %i tasks, is scheduled by the table", (complexity, least, most, sizes, looks) => {
  for (let count = least; count <= most; count++) {
    const schedule = scheduleFor(independent(count), 1)
    const within =
      ([low, high]) =>
      (number) =>
        number >= low && number <= high
    expect(schedule.complexity).toBe(complexity)
    expect(schedule.iterations.every(({ tasks }) => within(sizes)(tasks.length))).toBe(true)
    expect(schedule.iterations.filter(({ oracle }) => oracle).length).toSatisfy(within(looks))
    expect(schedule.iterations.some(({ user }) => user)).toBe(false)
  }
})

test.each([
  [{ iterations: [["2"], ["1"]] }, /needs task 1/],
  [{ iterations: [["1", "1"]] }, /named twice/],
  [{ iterations: [["9"]] }, /not an open task/],
  [{ totalIterations: 7 }, /do not make 7/],
  [{ totalIterations: 1.5 }, /do not make/],
  [{ userCheckpoints: [0] }, /no iteration 0/],
])("the proposal %j is refused", (proposal, reason) => {
  const tasks = independent(3).with(1, { id: "2", after: ["1"] })
  expect(() => scheduleFor(tasks, 1, proposal)).toThrow(reason)
})

test("no number of workers moves a task across a user checkpoint", () => {
  const { iterations } = scheduleFor(independent(3), 2, { iterations: [["1", "2"], ["3"]], userCheckpoints: [1] })
  expect(iterations).toMatchObject([
    { tasks: ["1", "2"], user: true },
    { tasks: ["3"], user: false },
  ])
})

const ids = fc.array(fc.array(fc.integer({ min: 1, max: 9 }).map(String), { maxLength: 2 }), { maxLength: 3 })
const numbers = fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 2 })
const scenario = fc.record({
  tasks: fc.array(
    fc.record({
      after: fc.array(fc.nat(), { maxLength: 2 }),
      ending: fc.constantFrom(...Array(12).fill("verified"), "unproved", "failed", "blocked"),
    }),
    { minLength: 1, maxLength: 12 },
  ),
  workers: fc.integer({ min: 1, max: 4 }),
  proposal: fc.record({ iterations: ids, oracleCheckpoints: numbers, userCheckpoints: numbers }, { requiredKeys: [] }),
  regrouping: ids,
  choices: fc.iterator(fc.nat(), { minLength: Number.POSITIVE_INFINITY }),
})

test("under any graph, schedule, decisions, kills and order, the run ends, and keeps every rule on the way", async () => {
  const property = fc.property(scenario, ({ tasks, workers, proposal, regrouping, choices }) => {
    const pick = (options) => options[choices.next().value % options.length]
    const lines = tasks.map(
      ({ after }, index) =>
        `${index + 1}. Task\n   - after: ${index ? after.map((each) => (each % index) + 1).join(", ") : ""}`,
    )
    const plan = parsePlan(`Check: x\n${lines.join("\n")}`)
    const run = initialState({ run: "1", request: "", base: "base", leftOut: [] }, 0)
    const record = (event) => applyEntry(run, JSON.parse(JSON.stringify({ ...event, at: 0 })))
    const schedule = orNothing(() => scheduleFor(plan.tasks, workers, proposal)) ?? scheduleFor(plan.tasks, workers)
    record({ type: "approved", plan })
    record({ type: "scheduled", schedule })
    const isCutOff = (each, index) => each.user || schedule.iterations[index - 1]?.user
    expect(
      schedule.iterations.every(
        (each, index) => isCutOff(each, index) || each.tasks.length >= Math.min(workers, tasks.length),
      ),
    ).toBe(true)
    /** For each task, the user checkpoints that stand before it. */
    const gates = new Map(
      schedule.iterations.flatMap((each, index) =>
        each.tasks.map((id) => [id, schedule.iterations.slice(0, index).filter(({ user }) => user).length]),
      ),
    )
    const allGates = schedule.iterations.filter(({ user }) => user).length
    const landed = []
    let terminated = false

    const workOn = ({ id, after, state }) => {
      const ending = tasks[id - 1]?.ending ?? "verified"
      const passed = run.checkpoints.filter(({ by }) => by === "user").length
      expect(landed).toEqual(expect.arrayContaining(after))
      expect(landed).not.toContain(id)
      if (!id.startsWith("repair")) expect(passed).toBe(gates.get(id) ?? allGates)
      if (state === "pending") return record({ type: "task-started", task: id, base: run.head })
      if (ending === "failed" || ending === "blocked")
        return record({ type: "task-stopped", task: id, state: ending, reason: "" })
      record({ type: "landing", task: id, commit: id, state: ending })
      record({ type: "landed", task: id })
      landed.push(id)
    }
    const reach = (due) => {
      const isEnd = due.iteration === run.schedule.iterations.length
      if (!isEnd && run.tasks.size < tasks.length + 3 && pick([0, 0, 0, 1]))
        return record({ type: "regressed", id: `repair-${run.tasks.size}`, detail: "broken" })
      const decision =
        due.by === "user"
          ? undefined
          : pick(["CONTINUE", "CONTINUE", "ADJUST", "ADJUST", "PAUSE", undefined, "TERMINATE"])
      const adjusted =
        decision === "ADJUST" && !isEnd
          ? orNothing(() => regrouped(run.schedule, due.iteration, regrouping, plan.tasks, workers))
          : undefined
      terminated = decision === "TERMINATE"
      record({
        type: "checkpoint",
        checkpoint: { ...due, decision },
        holds: !["CONTINUE", "ADJUST"].includes(decision),
        schedule: adjusted,
      })
    }

    for (let moves = 0; ; moves++) {
      expect(moves).toBeLessThan(200)
      const due = dueWork(run, workers).slice(0, workers)
      const work = due.length > 0 ? pick(due) : undefined
      if (work?.task) workOn(work.task)
      else if (work) reach(work.checkpoint)
      else if (run.hold && !terminated) {
        // Killed before it could say why it stands still, it must say so before it goes on.
        expect([wasHeld(run), endingOf(run).state]).toEqual([false, "paused"])
        record({ type: "ended", held: true, ...endingOf(run) })
        expect([wasHeld(run), isResumable(run)]).toEqual([true, true])
        record({ type: "continued" })
      } else break
    }
    record({ type: "ended", ...endingOf(run) })
    const isWhole = !terminated && tasks.every(({ ending }) => ending === "verified" || ending === "unproved")
    expect(isResumable(run)).toBe(false)
    expect(run.state === "verified").toBe(isWhole && tasks.every(({ ending }) => ending === "verified"))
    expect(["verified", "unproved"].includes(run.state)).toBe(isWhole)
    expect(run.cause === undefined).toBe(isWhole)
    expect(run.schedule.iterations.flatMap((each) => each.tasks).sort()).toEqual(plan.tasks.map(({ id }) => id).sort())
    if (isWhole) expect(run.checkpoints.filter(({ by }) => by === "user")).toHaveLength(allGates)
    if (isWhole && tasks.length > 2)
      expect(run.checkpoints.at(-1)).toMatchObject({ by: "oracle", iteration: run.schedule.iterations.length })
  })
  await fc.assert(property, { seed: 11, numRuns: 500 })
})

test("an amendment keeps finished tasks under any number, reopens one that is asked for more, and drops none", () => {
  const run = initialState({ run: "1", request: "", base: "base", leftOut: [] }, 0)
  const plan = (text) => parsePlan(`Check: x\n${text}`)
  applyEntry(run, { type: "approved", plan: plan("1. A\n2. B\n3. C\n"), at: 0 })
  for (const id of ["1", "2"]) run.tasks.get(id).state = "verified"
  expect(inheritance(run, plan("1. New\n2. a\n3. B\n   - check: y\n4. C\n"))).toEqual({
    kept: { 2: "1" },
    carried: { 3: "2", 4: "3" },
  })
  expect(inheritance(run, plan("1. A\n   - And more\n2. B\n3. D\n"))).toEqual({ kept: { 2: "2" }, carried: { 3: "3" } })
  expect(() => inheritance(run, plan("1. New\n2. B\n3. C\n"))).toThrow(/"A" has landed/)
})
