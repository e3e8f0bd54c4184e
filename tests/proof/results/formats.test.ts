import { writeFileSync } from "node:fs"
import { join } from "node:path"
import * as fc from "fast-check"
import { expect, test } from "vitest"
import { instrument, readableOutput, readResults } from "../../../src/proof/results/read.ts"
import { check, counts, makePlace, WHOLE } from "./check.ts"

const XML = `<testsuites><testsuite name="Sum">
  <testcase classname="Sum" name="a &amp; b"/>
  <testcase classname="Sum" name="breaks"><failure message="no">trace</failure></testcase>
  <testcase classname="Sum" name="waits"><skipped/></testcase>
</testsuite></testsuites>`

test("reads JUnit files that the command wrote, and no others", () => {
  const files = { source: XML, "junit.xml": XML }
  expect(check("echo ok", files).results).toBeUndefined()
  const run = check("mkdir -p build/test-results && cp source build/test-results/TEST-Sum.xml", files)
  expect(run).toMatchObject({ runners: ["JUnit"], counts: counts(1, 1, 1), ...WHOLE })
  expect(run.tests).toEqual({ "Sum > a & b": "passed", "Sum > breaks": "failed", "Sum > waits": "skipped" })
  expect(check("head -n 2 source > report.xml", files).unfinished).toBe(true)
})

test("reads TAP, and holds it to its plan", () => {
  const tap =
    "1..3\n    ok 1 - adds\n    1..1\nok 1 - sum\nnot ok 2 breaks\n  ---\n  got: |\n    ok 1\n  ...\nok 3 waits # SKIP\n"
  const run = check("cat tap", { tap })
  expect(run).toMatchObject({ runners: ["TAP"], ...WHOLE })
  expect(run.tests).toEqual({ "sum > adds": "passed", breaks: "failed", waits: "skipped" })
  expect(check("head -n 4 tap", { tap }).unfinished).toBe(true)
})

test("keeps a failure message that looks like chatter", () => {
  const output =
    "✔ adds (1ms)\n✖ prints (1ms)\n  Error: wanted\n  ✔ done\n      at run (node:internal/test:1:2)\n      at a.js:3:1"
  expect(readableOutput(output)).toBe("✖ prints (1ms)\n  Error: wanted\n  ✔ done\n      at a.js:3:1")
})

test("reads 50,000 tests and megabytes of one pattern quickly", () => {
  const place = makePlace()
  const started = performance.now()
  expect(readResults(`1..50000\n${"ok - same\n".repeat(50_000)}`, place).tests).toHaveLength(50_000)
  for (const start of ["", "test ", "ok 1 ", "PASSED ", "✔ ", "  at ", "\x1b]", "running 1 test\ntest result: ok. "])
    for (const unit of [" ", "1", "a ... ", "=", "a::", "\x1b[;", " ("]) {
      const output = start + unit.repeat(200_000 / unit.length)
      readResults(output, place)
      readableOutput(output)
    }
  expect(performance.now() - started).toBeLessThan(15_000)
})

test("never throws on garbage", async () => {
  const place = makePlace()
  instrument("python3 -m unittest", {}, place)
  const pieces = fc.constantFrom(
    ...[
      "\n",
      "\n",
      "TAP version 13",
      "1..2",
      "    ok 1",
      "not ok 2 # TODO",
      "running 2 tests",
      "test a ... ok",
      "ℹ todo 1",
    ],
    ...[
      "test result: ok. 2 passed",
      "--- FAIL: A (",
      "ok  \tm\t1s",
      "=== RUN ",
      "\x16",
      "2 passed in 1s",
      "a (b.c) ... ",
    ],
    ...['{"runner":"jest"}', '{"file":"a","names":[{}],"status":"passed"}', '{"Action":"output","Output":1}', XML],
    ...["<testsuite>", "<testcase/>", "<__proto__>", `${"-".repeat(70)}\nRan 1 test in 1s`],
  )
  const garbage = fc.array(fc.oneof(pieces, pieces, fc.string({ unit: "binary" }), fc.json()), { maxLength: 30 })
  const property = fc.property(garbage, (parts) => {
    const text = parts.join("")
    for (const file of [
      join(place.reports, "a.jsonl"),
      join(place.reports, "go-report.a"),
      join(place.root, "junit.xml"),
    ])
      writeFileSync(file, text)
    const ids = readResults(text, place)?.tests.map((one) => one.id) ?? []
    expect(new Set(ids).size).toBe(ids.length)
    readableOutput(text)
  })
  await fc.assert(property, { seed: 7, numRuns: 400 })
})
