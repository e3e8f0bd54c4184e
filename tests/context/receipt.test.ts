import * as fc from "fast-check"
import { expect, test } from "vitest"
import { checkedReceipt, issue, readReceipt } from "../../src/context/receipt.ts"
import { aroundFailures, Log } from "../../src/proof/results/log.ts"
import { sourceOf } from "../support/economy.ts"
import { shelfInMemory } from "./conversation.ts"

const many = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n")

/** Each has its failure, far from the end. */
const LOGS = {
  pytest: [
    "E       assert 3 == 4",
    (failure) =>
      `=== test session starts ===\n${many(300, (n) => `t.py::test_${n} PASSED`)}\n____ test_sum ____\n${failure}\n${many(300, (n) => `captured ${n}`)}\n=== 1 failed, 300 passed in 0.5s ===`,
  ],
  go: [
    "    sum_test.go:9: got 3, want 4",
    (failure) =>
      `=== RUN   TestSum\n${failure}\n--- FAIL: TestSum (0.00s)\n${many(300, (n) => `=== RUN   Test${n}\n--- PASS: Test${n} (0.00s)`)}\nFAIL\nFAIL\texample/sum\t0.1s`,
  ],
  cargo: [
    "error[E0308]: mismatched types",
    (failure) =>
      `${many(200, (n) => `   Compiling dep${n} v1.0.0`)}\n${failure}\n${many(300, (n) => `warning: unused thing ${n}`)}\nerror: could not compile \`sum\``,
  ],
  "jest, in colour and with CRLF": [
    "    Expected: \x1b[32m4\x1b[39m",
    (failure) =>
      `${many(300, (n) => `  \x1b[32m✓\x1b[39m adds ${n}`)}\n  ● sums\n\n${failure}\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 300 passed, 301 total`.replaceAll(
        "\n",
        "\r\n",
      ),
  ],
}

test.each(Object.keys(LOGS))(
  "a receipt for %s has the failure, even at exit status 0, and only exact lines",
  (runner) => {
    const [failure, make] = LOGS[runner]
    const [text, shelf] = [make(failure), shelfInMemory()]
    const log = new Log(text, false)
    const [heading, ...quotes] = issue(log, readReceipt(log, text.length), text.length, shelf).split("\n")

    expect(heading).toMatch(/1 failed|did not compile/)
    expect(quotes.join("\n")).toContain(failure)
    expect(quotes.filter((quote) => quote !== "[...]" && !text.includes(quote))).toEqual([])
    expect(shelf.ids().map(shelf.read)).toEqual([text])
  },
)

test("source, diffs and listings are no logs, whatever they mention", () => {
  const source = `${sourceOf("a", 200)}throw new Error("1 failed, 2 passed in 0.5s")\n`
  for (const text of [source, source.replace(/^/gm, "+"), many(500, (n) => `src/errors/file${n}.ts`)]) {
    const log = new Log(text, false)
    expect([readReceipt(log, text.length), log.isBuildLog()]).toEqual([undefined, false])
  }
  expect(
    new Log(
      many(300, (n) => `[${n}/300] Building part ${n}`),
      false,
    ).isBuildLog(),
  ).toBe(true)
})

test("a model's receipt needs exact quotes and a real piece of the failure, and gains the first failure", () => {
  const log = new Log(
    "gcc a.c\na.c:1:1: error: no such type\nb.c:2:2: error: too few arguments\n0 errors in c.c",
    false,
  )
  const check = (...quotes) => checkedReceipt(log, `Here:\n\`\`\`json\n${JSON.stringify({ quotes })}\n\`\`\``)

  expect(check("too few arguments").lines).toEqual([1, 2])
  expect(() => check("too few arguments", "Too few")).toThrow("not in the log")
  for (const quote of ["e", "0 errors in c.c", "gcc a.c\n"])
    expect(() => check(quote)).toThrow("no quote shows the failure")
  for (const reply of ["It failed.", '{"quotes": []}']) expect(() => checkedReceipt(log, reply)).toThrow("not the JSON")
})

test("a failure anywhere in a long output survives its shortening", async () => {
  const property = fc.property(fc.nat(999), fc.integer({ min: 500, max: 8000 }), (place, maxChars) => {
    const text = many(1000, (n) => (n === place ? "a.c:1:1: error: no such type" : `step ${n} of the build`))
    const short = aroundFailures(text, maxChars)
    expect([short.includes("error: no such type"), short.length <= maxChars]).toEqual([true, true])
  })
  await fc.assert(property, { seed: 8, numRuns: 30 })
})
