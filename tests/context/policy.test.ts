import * as fc from "fast-check"
import { expect, test } from "vitest"
import { foldBefore, summarise } from "../../src/context/digest.ts"
import { exchangesIn, repliesIn, sizeOf } from "../../src/context/history.ts"
import { Packer } from "../../src/context/packer.ts"
import { nextView } from "../../src/context/policy.ts"
import { project, WHOLE } from "../../src/context/view.ts"
import { REPETITION_WARNING } from "../../src/hosts/repetition.ts"
import { idsIn } from "../support/economy.ts"
import { lines, prompt, shelfInMemory, step } from "./conversation.ts"

const BOTH = { packs: true, compacts: true, hasBrief: false }
const LOCAL = Number.POSITIVE_INFINITY
const DIGEST = { share: 1000, hasBrief: false }
const wire = (messages) => JSON.stringify(messages).slice(0, -1)
const run = (n, count = 100) => step(["shell", { command: `run ${n}` }, lines(`run${n}`, count)])

function expectWholePairs(messages) {
  const parts = messages.flatMap(({ content }) => content)
  const pairs = exchangesIn(messages).length
  expect(["tool-call", "tool-result"].map((type) => parts.filter((part) => part.type === type).length)).toEqual([
    pairs,
    pairs,
  ])
}

/** Everything that can be reached from a request by following the ids in it. */
function reachable(messages, shelf) {
  const ids = new Set(idsIn(wire(messages)))
  for (const id of ids) for (const next of idsIn(shelf.read(id))) ids.add(next)
  const shown = exchangesIn(messages).flatMap(({ call, result }) => [result.result.value, ...Object.values(call.input)])
  return [...shown, ...[...ids].map(shelf.read)].join("\0")
}

/** The sizes of forty requests, and what of each no cache could hold. */
function forty(model, switches = BOTH) {
  const [packer, shelf, history] = [new Packer(WHOLE), shelfInMemory(), [prompt("Mend the parser.")]]
  let before = ""
  return Array.from({ length: 40 }, (_, n) => {
    history.push(...run(n, 200))
    const { messages, batch } = packer.pack(history, 4000, model, switches, shelf)
    const sent = wire(messages)
    const shared = [...sent].findIndex((character, index) => character !== before[index])
    const extended = shared === before.length
    before = sent
    return { batch, extended, size: sizeOf(messages), total: sent.length, uncached: sent.length - shared }
  })
}
const sum = (requests, key) => requests.reduce((total, request) => total + request[key], 0)

test("a local server sees no change below the pressure mark, then rare batches that cost it little", () => {
  const model = { context: 32_768, reply: 8192, ratio: LOCAL }
  const [packed, unpruned] = [forty(model), forty(model, { ...BOTH, packs: false, compacts: false })]
  const batches = packed.flatMap(({ batch }, index) => (batch ? index : []))

  expect(packed.flatMap(({ extended }, index) => (extended ? [] : index))).toEqual(batches)
  expect(batches).toHaveLength(2)
  expect(packed[batches[0] - 1].size).toBeGreaterThan(70_000)
  expect(sum(packed, "uncached")).toBeLessThan(1.25 * sum(unpruned, "uncached"))
  expect(forty({ ...model, context: 200_000 }).filter(({ batch }) => batch)).toEqual([])
})

test("the dearer a rewrite, the rarer the batches, and each price gains by them", () => {
  const counts = [2, 12.5, 50].map((ratio) => {
    const model = { context: 200_000, reply: 16_384, ratio }
    const cost = (requests) => sum(requests, "total") + (ratio - 1) * sum(requests, "uncached")
    expect(cost(forty(model))).toBeLessThan(cost(forty(model, { ...BOTH, packs: false })))
    return forty(model).filter(({ batch }) => batch).length
  })
  expect(counts[0]).toBeGreaterThan(counts[1])
  expect(counts[1]).toBeGreaterThan(counts[2])
})

test("the file being worked on and a loaded skill stay, and an older copy of the file goes", () => {
  const edit = (n) => step(["edit", { path: "a.js", oldString: `x${n}`, newString: "y" }, "Edited"])
  const history = [
    prompt("Mend a.js"),
    ...step(["skill", { id: "style" }, lines("skill", 50)], ["read", { path: "a.js" }, lines("old", 100)]),
    ...step(["read", { path: "a.js" }, lines("current", 100)], ["read", { path: "b.js" }, lines("other", 100)]),
    ...Array.from({ length: 10 }, (_, n) => [...edit(n), ...run(n)]).flat(),
  ]
  const sent = wire(project(history, nextView(history, WHOLE, { ...BOTH, room: 1e6, ratio: 2 }, shelfInMemory())))
  expect(
    ["skill", "current", "run9", "old", "other", "run0"].filter((name) => sent.includes(`${name} has a line 20`)),
  ).toEqual(["skill", "current", "run9"])
})

test("a large file that is being edited outlives the batches of a full window", () => {
  const [packer, shelf] = [new Packer(WHOLE), shelfInMemory()]
  const history = [prompt("Mend a.js"), ...step(["read", { path: "a.js" }, lines("current", 900)])]
  let batches = 0
  for (let n = 0; n < 20; n++) {
    history.push(...step(["edit", { path: "a.js", oldString: `x${n}`, newString: "y" }, "Edited"]), ...run(n, 400))
    const { messages, batch } = packer.pack(history, 4000, { context: 32_768, reply: 8192, ratio: LOCAL }, BOTH, shelf)
    batches += batch ? 1 : 0
    expect(wire(messages).includes("current has a line 899")).toBe(true)
  }
  expect(batches).toBeGreaterThan(1)
})

test("a history with parallel calls can be cut at every step", () => {
  const parallel = (n) => step(...[0, 1, 2].map((k) => ["read", { path: `f${n}.${k}` }, lines(`f${n}.${k}`, 20)]))
  const history = [prompt("First"), ...parallel(0), ...parallel(1), prompt("Second"), ...parallel(2), ...parallel(3)]
  const shelf = shelfInMemory()
  let view = WHOLE
  for (const cut of repliesIn(history).slice(1)) {
    view = { ...view, fold: foldBefore(history, cut, view, DIGEST, shelf) }
    const sent = project(history, view)
    expectWholePairs(sent)
    expect(sent.slice(0, 2).map(({ role }) => role)).toEqual(["user", "assistant"])
    expect(wire(sent)).toMatch(/First.*Second/)
    for (const { result } of exchangesIn(history)) expect(reachable(sent, shelf)).toContain(result.result.value)
  }
  // An undo takes away the step that the fold ends at.
  expect(project(history.slice(0, 5), view)).toEqual(history.slice(0, 5))
})

test("whatever the history, a request fits, keeps its pairs and its task, and loses no text", async () => {
  const call = fc.tuple(fc.constantFrom("read", "write", "shell"), fc.nat(4), fc.integer({ min: 1, max: 900 }))
  const events = fc.array(
    fc.oneof({ weight: 6, arbitrary: fc.array(call, { minLength: 1, maxLength: 3 }) }, fc.constant("ask")),
    { minLength: 10, maxLength: 30 },
  )
  const property = fc.property(
    events,
    fc.constantFrom(16_000, 40_000, 80_000),
    fc.constantFrom(1, 12.5, LOCAL),
    (list, room, ratio) => {
      const [history, shelf] = [[prompt("The task")], shelfInMemory()]
      let [view, latest, sent] = [WHOLE, "The task", []]
      for (const [n, event] of list.entries()) {
        const calls =
          event === "ask"
            ? []
            : event.map(([name, file, count], k) => {
                const text = lines(`${n}.${k}`, count)
                return name === "write"
                  ? [name, { path: `f${file}`, content: text }, "Wrote"]
                  : [name, { path: `f${file}` }, text]
              })
        if (event === "ask") latest = `Request ${n}.`
        history.push(...(event === "ask" ? [prompt(latest)] : step(...calls)))
        const stored = JSON.stringify(history)
        view = nextView(history, view, { ...BOTH, room, ratio }, shelf)
        sent = project(history, view)
        expect(sizeOf(sent)).toBeLessThanOrEqual(room)
        expect([
          wire(sent).includes("The task"),
          wire(sent).includes(latest),
          JSON.stringify(history) === stored,
        ]).toEqual([true, true, true])
        expectWholePairs(sent)
      }
      const all = reachable(sent, shelf)
      for (const { call, result } of exchangesIn(history))
        expect(all.includes(call.input.content ?? result.result.value)).toBe(true)
    },
  )
  await fc.assert(property, { seed: 8, numRuns: 40 })
})

test("a long request outlives 'go on', a plugin's note and the host's own compactions, which do not pile up", () => {
  const task = lines("task", 100)
  const note = { role: "user", content: [{ type: "text", text: "A note" }] }
  const shelf = shelfInMemory()
  let history = [prompt("Hello"), ...run(0), prompt(task), ...run(1), prompt("go on"), ...run(2), note, ...run(3)]
  const digest = summarise([...history, prompt(REPETITION_WARNING), ...run(4)], WHOLE, DIGEST, shelf)
  expect(digest).toContain("said\ngo on\n\n## A note that was then added\nA note\n\n## Your work so far")
  const sizes = [1, 2, 3].map((round) => {
    const summary = summarise(history, WHOLE, DIGEST, shelf)
    expect(summary).toContain(task)
    expect(summary).toContain(lines(`run${round === 1 ? 3 : 9}`, 100))
    const text = `<conversation-checkpoint>\nEarlier.\n\n<summary>\n${summary}\n</summary>\n</conversation-checkpoint>`
    history = [{ role: "user", content: [{ type: "text", text }] }, ...run(9)]
    return summary.length
  })
  expect(sizes[2]).toBe(sizes[1])
})
