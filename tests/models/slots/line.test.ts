import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import { buildSync } from "esbuild"
import * as fc from "fast-check"
import { beforeEach, expect, onTestFinished, test, vi } from "vitest"
import { settingsSchema } from "../../../src/config/schema.ts"
import { advance, serverOf } from "../../../src/models/slots/line.ts"
import { takeSeat } from "../../../src/models/slots/seat.ts"
import { takeSlot } from "../../../src/models/slots/slots.ts"
import { ROOT, scratchFolder } from "../../support/project.ts"

const ONE = [{ server: "localhost:1", slots: 1 }]
const request = (more = {}) => ({ owner: "run 1", signal: new AbortController().signal, ...more })
const ticket = (id, more = {}) => ({ id, pid: 1, owner: "", wants: ONE, ...more })
const holders = (line) => line.filter(({ holds }) => holds).map(({ id }) => id)

beforeEach(() => {
  vi.stubEnv("XDG_STATE_HOME", scratchFolder())
  return () => vi.useRealTimers()
})

test("a server has one name", () => {
  const hosts = ["localhost", "LOCALHOST.", "127.0.0.1", "127.1", "[::1]", "0.0.0.0"]
  expect(new Set(hosts.map((host) => serverOf(`http://${host}:8080/v1`)))).toEqual(new Set(["localhost:8080"]))
  expect(["https://Big.lan/v1", "http://big.lan:443", "http://big.lan"].map(serverOf)).toEqual([
    "big.lan:443",
    "big.lan:443",
    "big.lan:80",
  ])
})

test("whoever comes and goes, no server is over its slots, none is idle in vain, and nobody is moved", async () => {
  const servers = [1, 2, 3].map((slots) => ({ server: `s${slots}`, slots }))
  const moves = fc.array(fc.oneof(fc.subarray(servers, { minLength: 1 }), fc.nat()), { size: "medium" })
  const property = fc.property(moves, (all) => {
    let line = []
    for (const [id, move] of all.entries()) {
      const before = Array.isArray(move)
        ? [...line, ticket(id, { wants: move })]
        : line.filter((_, index) => index !== move % line.length)
      line = advance(before, 0)
      expect(line.filter((_, index) => before[index].holds)).toEqual(before.filter(({ holds }) => holds))
      for (const each of servers) {
        const used = line.filter(({ holds }) => holds === each.server).length
        const isAwaited = line.some(({ holds, wants }) => !holds && wants.includes(each))
        expect(isAwaited ? used === each.slots : used <= each.slots).toBe(true)
      }
    }
  })
  await fc.assert(property, { seed: 7, numRuns: 60 })
})

test("a wider run does not overtake a narrower one", () => {
  const wide = { wants: [{ ...ONE[0], slots: 4 }] }
  expect(holders(advance([ticket("a", wide), ticket("b"), ticket("c", wide)], 0))).toEqual(["a"])
})

test("the user's conversations pass runs after a while, but not each other, and runs then wait for them", () => {
  const line = [ticket("run"), ticket("next"), ticket("chat", { passesRunsAt: 9 }), ticket("more", { passesRunsAt: 9 })]
  expect(holders(advance(line, 8))).toEqual(["run"])
  const later = advance(line, 9)
  expect([holders(later), holders(advance(later.slice(1), 9))]).toEqual([["run", "chat"], ["chat"]])
})

test("in one process, slots go in order with no poll, and one that gives up leaves the line", async () => {
  vi.useFakeTimers({ toFake: ["setInterval"] })
  const [order, onWait, stop] = [[], vi.fn(), new AbortController()]
  const first = await takeSlot(ONE, request())
  const quitter = takeSlot(ONE, request({ signal: stop.signal }))
  const rest = [1, 2, 3].map(async (number) => {
    const slot = await takeSlot(ONE, request({ onWait }))
    order.push(number)
    await slot.release()
  })
  stop.abort(new Error("stopped"))
  await expect(quitter).rejects.toThrow("stopped")
  expect(order).toEqual([])
  await first.release()
  await Promise.all(rest)
  expect([order, onWait.mock.calls]).toEqual([[1, 2, 3], []])
})

test("one that gives up while another process has the line's lock leaves no ticket behind", async () => {
  vi.useFakeTimers({ toFake: ["setInterval"] })
  const folder = join(process.env.XDG_STATE_HOME, "luff/slots", hostname())
  const [lock, stop] = [join(folder, `lock.${process.pid}.other`), new AbortController()]
  mkdirSync(folder, { recursive: true })
  writeFileSync(lock, "")
  const quitter = takeSlot(ONE, request({ signal: stop.signal }))
  stop.abort(new Error("stopped"))
  vi.advanceTimersByTime(3000)
  rmSync(lock)
  await expect(quitter).rejects.toThrow("stopped")
  await new Promise(setImmediate)
  expect(readFileSync(join(folder, "line.v1.json"), "utf8")).toBe("[]")
})

test("a holder is named once to whoever waits, and kill -9 frees its slot", async () => {
  const outfile = join(scratchFolder(), "holder.mjs")
  const contents = `import { takeSlot } from "./src/models/slots/slots.ts"
    await takeSlot(${JSON.stringify(ONE)}, { owner: "run 9", signal: new AbortController().signal })
    console.log("held")
    process.stdin.resume()`
  buildSync({ stdin: { contents, resolveDir: ROOT }, bundle: true, platform: "node", format: "esm", outfile })
  const holder = spawn(process.execPath, [outfile])
  onTestFinished(() => holder.kill())
  await once(holder.stdout, "data")
  const onWait = vi.fn(() => setTimeout(() => holder.kill("SIGKILL"), 250))
  await takeSlot(ONE, request({ onWait }))
  expect(onWait.mock.calls).toEqual([[expect.stringContaining(`run 9 (process ${holder.pid})`)]])
})

test.each([
  ["a hosted model", { parallel: 2 }, [], 2],
  ["one server", {}, ["http://a"], 1],
  ["one server, widened", { parallel: 3 }, ["http://a"], 3],
  ["two servers", { servers: [{ url: "http://a", slots: 2 }, { url: "http://b" }] }, ["http://a", "http://b"], 3],
  ["a server's slots, narrowed", { parallel: 2, servers: [{ url: "http://a", slots: 4 }] }, ["http://a"], 2],
])("%s takes as many conversations as the settings say", async (_, given, urls, expected) => {
  const stop = new AbortController()
  const seats = []
  const asked = Array.from({ length: 5 }, async () =>
    seats.push(await takeSeat(settingsSchema.parse(given), urls, request({ signal: stop.signal }))),
  )
  await new Promise(setImmediate)
  stop.abort()
  await Promise.allSettled(asked)
  expect(seats).toHaveLength(expected)
})

test("a state folder that cannot be written is an error that names the fix", async () => {
  const file = join(scratchFolder(), "file")
  writeFileSync(file, "")
  vi.stubEnv("XDG_STATE_HOME", file)
  await expect(takeSlot(ONE, request())).rejects.toThrow(/Cannot queue for the model.*XDG_STATE_HOME/)
})
