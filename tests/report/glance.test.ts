import { appendFileSync, writeFileSync } from "node:fs"
import * as fc from "fast-check"
import { expect, test } from "vitest"
import { openRepository } from "../../src/git/repository.ts"
import { glance, summary } from "../../src/report/glance.ts"
import { Lookout } from "../../src/report/lookout.ts"
import { Follower } from "../../src/run/follow.ts"
import { replay, toLine } from "../../src/run/journal.ts"
import { Live } from "../../src/run/live.ts"
import { makeProject } from "../support/project.ts"
import { approved, begun, CONTROL, HOSTILE, landed, titles, writtenRun } from "./journal.ts"

function sightOf(...events) {
  const start = { type: "started", version: 1, run: "7-x", request: "Many steps", base: "base", leftOut: [] }
  const entries = [start, ...events.flat(2)].map((event) => ({ at: 0, ...event }))
  const live = new Live()
  for (const entry of entries) live.apply(entry)
  return { state: replay(entries, "journal"), live }
}

const textOf = (sight, now = 0, rows = 30) => glance(sight, now, { columns: 37, rows }).map(({ text }) => text)
const usage = { requests: 1, input: 400, cached: 0, output: 50 }

test("of 100 tasks, those at work and in trouble are shown, and the rest counted", () => {
  const done = Array.from({ length: 59 }, (_, index) => String(index + 1)).filter((id) => id !== "5")
  const iterations = [titles(70), titles(100).slice(70)].map((names, index) => ({
    tasks: names.map((name) => name.slice(5)),
    ...{ oracle: false, user: index === 0 },
  }))
  const sight = sightOf(
    { type: "limits", limits: { maxSteps: 2000, maxTokens: 500, maxTime: 3600 } },
    approved(titles(100)),
    { type: "scheduled", schedule: { iterations } },
    done.map((id) => landed(id, "base")),
    { type: "task-stopped", task: "5", state: "failed", reason: "No." },
    begun("60"),
  )
  sight.live.hear({ at: 1, task: "60", type: "step", usage })
  sight.live.hear({ at: 1, task: "60", type: "call", tool: "edit", input: { path: "a.js" } })
  expect(textOf(sight, 65_000, 16)).toEqual([
    ...["luff run 7: running, 58/100 done", "Many steps", "1 of 2,000 requests", "450 of 500 tokens", "1m 5s of 1h"],
    ...["Next checkpoint: you, after 70", "1m 5s · Task 60: building, attempt 1", "  edit a.js", ""],
    ...["… 4 verified", "✗ 5 Step 5", "… 53 verified", "✓ 59 Step 59", "▸ 60 Step 60", "· 61 Step 61", "… 39 pending"],
  ])
  expect(glance(sight, 0, { columns: 37, rows: 16 })[3].tone).toBe("warn")
})

test("a turn is counted once, while it lasts and when it is over, and a wait for the user is not counted", () => {
  const over = sightOf(approved(["A"]), begun("1"), { type: "turn", role: "builder", task: "1", usage, ms: 1, at: 9 })
  over.live.hear({ at: 5, task: "1", type: "step", usage })
  expect(textOf(over)[2]).toContain("450 tokens")
  over.live.hear({ at: 12, task: "1", type: "step", usage })
  expect(textOf(over)[2]).toContain("900 tokens")

  const waiting = sightOf({ type: "asking", about: "question", at: 3000 })
  expect(textOf(waiting, 900_000).slice(2)).toEqual(["0 requests · 0 tokens · 3s", "A question waits for your answer"])
  expect(summary(waiting, 0, 80).text).toBe("luff run 7: needs you · A question waits for your answer")
})

test("the rows fit any terminal, hold no control character, and account for every task", async () => {
  const task = fc.record({
    title: fc.oneof(fc.string({ unit: "binary" }), fc.constant(`${HOSTILE}\r\nsecond line`)),
    events: fc.constantFrom(
      () => [],
      begun,
      (id) => landed(id, "base"),
    ),
  })
  const size = fc.record({ columns: fc.integer({ min: 8, max: 200 }), rows: fc.integer({ min: 1, max: 60 }) })
  const holds = (tasks, { columns, rows }) => {
    const sight = sightOf(
      approved(tasks.map(({ title }) => title)),
      tasks.map(({ events }, index) => events(String(index + 1))),
    )
    const lines = glance(sight, 0, { columns, rows }).map(({ text }) => text)
    expect(lines.length).toBeLessThanOrEqual(rows)
    expect(lines.filter((line) => [...line].length > columns || CONTROL.test(line) || /[\n\t]/.test(line))).toEqual([])
    if (rows < 16 || columns < 50) return
    const counted = lines.flatMap((line) => (line.startsWith("…") ? line.match(/\d+/g) : /^[✓▸·]/.test(line) ? 1 : []))
    expect(counted.reduce((sum, count) => sum + Number(count), 0)).toBe(tasks.length)
  }
  await fc.assert(fc.property(fc.array(task, { minLength: 1, maxLength: 120, size: "max" }), size, holds), {
    seed: 1,
    numRuns: 60,
  })
})

test("the lookout reads only what is added, and tells each piece of news once", async () => {
  const project = makeProject({})
  const old = writtenRun(project, "1-old", 0)
  old.record({ type: "ended", state: "verified", at: 1 })
  old.release()
  const lookout = new Lookout(await openRepository(project.dir))
  const look = (ahead = 0) => {
    const { sights, news } = lookout.look(Date.now() + ahead)
    return [...sights.map(({ state }) => `${state.run} ${state.state}`), ...news.map(({ title }) => title)]
  }
  expect(look()).toEqual([])

  const run = writtenRun(project, "2-new")
  run.record({ type: "asking", about: "approval" })
  expect([look(), look()]).toEqual([["2-new running", "luff run 2 needs you"], ["2-new running"]])

  // Read again, this would be a damaged journal.
  writeFileSync(run.path, "?", { flag: "r+" })
  const line = toLine({ type: "ended", state: "paused", cause: "user-paused", at: Date.now() })
  appendFileSync(run.path, line.slice(0, 20))
  expect(look()).toEqual(["2-new running"])
  appendFileSync(run.path, line.slice(20))
  expect([look(), look()]).toEqual([["2-new paused", "luff run 2 is paused"], ["2-new paused"]])

  run.record({ type: "opened", flags: {} })
  run.release()
  expect(look()).toEqual(["2-new running"])
  expect([look(20_000), look(20_000)]).toEqual([
    ["2-new interrupted", "luff run 2 is interrupted"],
    ["2-new interrupted"],
  ])

  run.record({ type: "ended", state: "interrupted", cause: "stopped" })
  expect(look()).toEqual(["2-new interrupted"])

  run.record({ type: "abandoned", refs: [] })
  appendFileSync(old.path, "damaged\n")
  expect(look()).toEqual([])
})

test("a run is followed while it is handed to the background", async () => {
  const project = makeProject({})
  const run = writtenRun(project)
  const follower = new Follower(await openRepository(project.dir), run.id)
  run.release()
  const heard = []
  const followed = follower.follow(new AbortController().signal, ({ type }) => heard.push(type))
  run.record({ type: "opened", flags: {} }, { type: "ended", state: "verified" })
  await followed
  expect(heard).toEqual(["opened", "ended"])
})
