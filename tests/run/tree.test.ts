import * as fc from "fast-check"
import { expect, test } from "vitest"
import { parsePlan } from "../../src/plan/parse.ts"
import { admitted, leaderOf } from "../../src/run/admission.ts"
import { applyEntry, initialState } from "../../src/run/replay.ts"
import { dueWork, endingOf, isResumable, isWaiting, mayCatchUp } from "../../src/run/schedule.ts"
import { ancestorsOf, partsOf, providersOf } from "../../src/run/state.ts"
import { isFinished, isSplit } from "../../src/run/task-state.ts"

const scenario = fc.record({
  count: fc.integer({ min: 1, max: 4 }),
  workers: fc.integer({ min: 1, max: 3 }),
  overlaps: fc.boolean(),
  mayFail: fc.boolean(),
  choices: fc.iterator(fc.nat(), { minLength: Number.POSITIVE_INFINITY }),
})

test("a repair never starts on an unjudged commit, since nothing else runs until it has landed", () => {
  const run = initialState({ run: "1", request: "", base: "base", leftOut: [] }, 0)
  for (const event of [
    { type: "approved", plan: parsePlan("Check: x\n1. A\n2. B\n") },
    { type: "task-started", task: "1", base: "base" },
    { type: "built", task: "1", candidate: { commit: "new" } },
    { type: "regressed", id: "repair-1", detail: "broken" },
  ])
    applyEntry(run, { ...event, at: 0 })
  expect(["2", "repair-1"].map((id) => leaderOf(run, run.tasks.get(id))?.id)).toEqual(["1", undefined])
})

test("under any tree, refusals, kills and order, nothing is judged on stubs, and all work that can end does", async () => {
  const seen = new Set()
  const property = fc.property(scenario, ({ count, workers, overlaps, mayFail, choices }) => {
    const pick = (options) => options[choices.next().value % options.length]
    const run = initialState({ run: "1", request: "", base: "base", leftOut: [] }, 0)
    const record = (event) => {
      seen.add(event.ahead?.length ? "ahead" : event.type)
      applyEntry(run, JSON.parse(JSON.stringify({ ...event, at: 0 })))
    }
    record({ type: "approved", plan: parsePlan(`Check: x\n${"1. Task\n".repeat(count)}`) })
    let commits = 0

    const partsFor = (task) => {
      const names = ["a", "b", "c"].slice(0, pick([2, 3])).map((letter) => task.id + letter)
      const usable = (index) => [...names.slice(0, index), ...(task.part?.contract.imports ?? [])]
      return names.map((name, index) => ({
        title: name,
        contract: { export: name, imports: usable(index).filter(() => pick([true, false])) },
      }))
    }
    const step = (state) => {
      const task = state.id
      const candidate = { commit: `commit ${++commits}` }
      if (state.state === "pending") {
        const leader = workers > 1 ? undefined : leaderOf(run, state)
        const ahead = (leader ? [leader] : providersOf(run, state)).filter((each) => !isFinished(each))
        const base = leader?.candidate.commit ?? run.head
        // With one worker, a task of the plan sees all the work before it.
        if (workers === 1 && !state.part && !leader)
          expect([...run.tasks.values()].filter((each) => each.state === "running" && !each.part)).toEqual([])
        return record({ type: "task-started", task, base, ahead: ahead[0] && ahead.map(({ id }) => id) })
      }
      if (isSplit(state)) {
        if (partsOf(run, state).every(isFinished)) return record({ type: "joined", task, candidate })
        expect(partsOf(run, state).some((part) => part.state === "failed")).toBe(true)
        return record({ type: "task-stopped", task, state: "failed", reason: "" })
      }
      if (mayCatchUp(run, state)) return record({ type: "rebased", task, base: run.head, work: candidate.commit })
      if (!state.candidate) {
        const maySplit =
          task !== "final" && !state.parts && ancestorsOf(run, state).length < 2 && (state.part || !state.ahead)
        if (maySplit && pick([0, 0, 1])) return record({ type: "split", task, parts: partsFor(state) })
        if (mayFail && pick([0, 0, 0, 0, 0, 1]))
          return record({ type: "task-stopped", task, state: "failed", reason: "" })
        return record({ type: "built", task, candidate })
      }
      expect(state.ahead).toBeUndefined()
      expect([...providersOf(run, state), ...partsOf(run, state)].every(isFinished)).toBe(true)
      if (state.rejections.length < 2 && pick([0, 0, 1])) return record({ type: "rejected", task })
      if (state.part) return record({ type: "delivered", task, commit: state.candidate.commit })
      record({ type: "landing", task, commit: state.candidate.commit, state: "verified" })
      record({ type: "landed", task })
    }

    let active = []
    for (let moves = 0; ; moves++) {
      expect(moves).toBeLessThan(1000)
      if (pick([...Array(20).fill(0), 1])) active = []
      const waiting = dueWork(run, workers).filter(({ task }) => !active.some((work) => work.task === task))
      active.push(...admitted(run, waiting, active, { workers, overlaps }))
      expect(active.length).toBeLessThanOrEqual(workers * (overlaps ? 2 : 1))
      if (active.length === 0) break
      for (const { task } of active) if (task.state === "pending") step(task)
      const { task } = pick(active)
      const isOver = () => task.state !== "running" || isWaiting(run, task)
      if (!isOver()) step(task)
      if (isOver()) active = active.filter((work) => work.task !== task)
    }
    record({ type: "ended", ...endingOf(run) })
    const tasks = [...run.tasks.values()]
    expect(isResumable(run)).toBe(false)
    expect(run.state).toBe(tasks.some(({ state }) => state === "failed") ? "failed" : "verified")
    // Only a missing import leaves a part undone.
    const lacksAnImport = (task) =>
      [task, ...ancestorsOf(run, task)].flatMap((each) => providersOf(run, each)).some((each) => !isFinished(each))
    const undone = tasks.filter(({ id, state }) => id !== "final" && (state === "pending" || state === "running"))
    expect(undone.filter((task) => !lacksAnImport(task))).toEqual([])
  })
  await fc.assert(property, { seed: 7, numRuns: 400 })
  expect([...seen]).toEqual(expect.arrayContaining(["ahead", "rebased", "joined", "task-stopped"]))
})
