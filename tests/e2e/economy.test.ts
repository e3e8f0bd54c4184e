import { existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { idsIn, inOrder, isPaired, requestTokens, rewrites, sourceOf, stateFiles } from "../support/economy.ts"
import { call, finish, scriptedModel, shell, together, write } from "../support/model.ts"
import { BLOG, FIXED_SLUG, fixSlug, makeProject, ONE_TASK } from "../support/project.ts"

const SECRET = "sk-live-4f9a1c77d2e84b06"
const read = (path) => call("read", { path })
const wire = (request) => JSON.stringify(request.body.messages)
const sources = (count, lines) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`lib/m${n}.js`, sourceOf(`m${n}`, lines)]))
const archived = (project) =>
  stateFiles(project, "archives")
    .filter(({ isFile }) => isFile)
    .map(({ path }) => readFileSync(path, "utf8"))
    .join("\n")

test("then_run follows its edit, and goes through the shell's policy, sandbox and redaction", async () => {
  const project = makeProject({ ...BLOG, ".gitignore": ".env\n" })
  project.put(".env", `API_TOKEN=${SECRET}\n`)
  const outside = join(project.home, "outside.txt")
  const fused = (path, content, then_run) => call("write", { path, content, then_run })
  const model = await scriptedModel({
    builder: inOrder(
      call("edit", { path: "src/slug.js", oldString: "absent", newString: "x", then_run: "touch skipped.txt" }),
      fused("a.txt", "kept\n", "echo broken; exit 3"),
      fused("b.txt", "b\n", "git push --force origin main"),
      fused("escape.cjs", `require("fs").writeFileSync(${JSON.stringify(outside)}, "out")`, "node escape.cjs"),
      together(
        fused("c.txt", "first\n", JSON.stringify({ command: "sleep 0.2; cat c.txt" })),
        fused("c.txt", "second\n", { command: "cat ../c.txt", workdir: "src" }),
        shell("cat c.txt"),
      ),
      fused("a.txt", "a\n", "echo 'a.c:3: error: the first'; seq -f 'cc -c part%g.c' 5000; exit 2"),
      ({ results }) => call("obs_recall", { id: idsIn(results.at(-1))[0], query: "part77.c" }),
      fused(
        "src/slug.js",
        FIXED_SLUG,
        `printf %s%s ${SECRET.slice(0, 9)} ${SECRET.slice(9)}; ls *.txt; rm *.txt *.cjs`,
      ),
      together(call("write", { path: "src/slug.js", content: "// more\n", append: true }), finish()),
    ),
  })
  const { json } = await project.luff(ONE_TASK, model.flags)

  expect(json.state).toBe("verified")
  const [skipped, failed, denied, , first, second, third, long, recalled, last] = model.of("builder").at(-1).results
  expect(skipped).toContain("then_run was skipped")
  expect(failed).toMatch(/then_run failed, and the change stands:\nbroken.*code 3/s)
  expect(denied).toMatch(/then_run was not run.*push/s)
  expect(existsSync(outside)).toBe(false)
  expect([first, second, third].map((text) => text.trim().split("\n").at(-1))).toEqual(["first", "second", "second"])
  expect(long).toMatch(/error: the first\n.*\[\.\.\.\]\ncc -c part.*part5000.c\n+Exited with code 2$/s)
  expect([long.includes("part77.c"), recalled]).toEqual([false, expect.stringMatching(/: cc -c part77.c$/)])
  expect(last).toContain("succeeded:\n[secret withheld by luff]a.txt\nb.txt\nc.txt")
  const usage = (await project.luff("usage", "--json")).json
  expect([usage.run, usage.byRole.builder.requests, usage.mechanisms.fusion.uses]).toEqual([json.run, 9, 6])
  expect(usage.byTask[1].requests).toBe(10)
})

test.each([8192, 32_768])(
  "a long task fits a window of %i with rare batches, whole pairs, no helper call, and all of it recallable",
  async (window) => {
    const project = makeProject({ ...BLOG, ...sources(40, Math.floor(window / 300)) })
    const reads = Array.from({ length: 20 }, (_, n) => together(read(`lib/m${2 * n}.js`), read(`lib/m${2 * n + 1}.js`)))
    const find = call("obs_recall", { query: "m0value7 =" })
    const open = ({ results }) => call("obs_recall", { id: /id=(\w+)/.exec(results.at(-1))[1] })
    const model = await scriptedModel({ builder: inOrder(...reads, find, open, fixSlug) })
    const { json } = await project.luff(ONE_TASK, model.flags, "--context", String(window))

    const requests = model.of("builder")
    expect([json.state, requests.length, model.requests.length]).toEqual(["verified", 23, 24])
    for (const request of requests) {
      expect(requestTokens(request) + request.body.max_tokens).toBeLessThanOrEqual(window)
      expect(request.body.max_tokens).toBeGreaterThan(window / 6)
      expect(wire(request)).toContain("## Your task\\nMake slugs lower case")
      expect(isPaired(request)).toBe(true)
    }
    const batches = rewrites(requests)
    expect(batches.length).toBeGreaterThan(0)
    expect(batches.length).toBeLessThanOrEqual(5)
    expect(requestTokens(requests[batches[0] - 1])).toBeGreaterThan(0.55 * window)
    expect(wire(requests[20])).not.toContain("m0Value7")
    expect(requests[22].results.at(-1)).toContain('8: export const m0Value7 = compute("m0")\n')
  },
)

test("at a hosted price, stale text is hidden long before the window fills, privately and without secrets", async () => {
  const project = makeProject({ ...BLOG, ...sources(12, 80), ".gitignore": ".env\n" })
  project.put(".env", `API_TOKEN=${SECRET}\n`)
  const placeholderIn = (request) => JSON.parse(request.body.messages[2].tool_calls[0].function.arguments).content
  const model = await scriptedModel({
    luff: inOrder(
      write("long.js", `${sourceOf("long", 100)}// ${SECRET}`),
      ...Array.from({ length: 12 }, (_, n) => shell(`cat lib/m${n}.js .env`)),
      (request) => write("long.js", placeholderIn(request)),
      (request) => call("obs_recall", { id: idsIn(placeholderIn(request))[0] }),
      "Done.",
    ),
  })
  const big = {
    limit: { context: 200_000, output: 8000 },
    cost: { input: 3, output: 15, cache: { read: 0.3, write: 3.75 } },
  }
  const own = { package: "@opencode/ai/providers/openai-compatible", settings: { baseURL: model.url }, models: { big } }
  project.put(join(project.home, ".config/opencode/opencode.json"), { providers: { own } })
  await project.luff("ask", "look around", "--yes", "--model", "own/big")

  const { results } = model.requests.at(-1)
  expect(results[1]).toMatch(/^\[\d+ lines hidden: obs_recall/)
  expect(results[12]).toContain("m11Value79")
  expect(results[13]).toContain("holds a placeholder")
  expect(results[14]).toContain(sourceOf("long", 100))
  expect(project.read("long.js")).toContain("longValue99")
  expect(archived(project)).toContain("[secret withheld by luff]")
  expect(archived(project)).not.toContain(SECRET.slice(0, 12))
  for (const { isFile, mode } of [...stateFiles(project, "archives"), ...stateFiles(project, "usage")])
    expect(mode).toBe(isFile ? 0o600 : 0o700)

  const { mechanisms } = (await project.luff("usage", "--json")).json
  expect(mechanisms.packing.uses).toBe(rewrites(model.requests).length)
  expect(mechanisms.packing.saved).toBeGreaterThan(mechanisms.packing.cost)
  expect((await project.luff("prune")).stdout).toMatch(/Removed 0 archives .* kept 1/)
  expect((await project.luff("prune", "--days", "soon")).code).toBe(2)
  expect((await project.luff("prune", "--days", "0", "--json")).json).toMatchObject({ archives: 1, left: 0 })
  expect(archived(project)).toBe("")
})

test("once the archive cannot be written, requests only grow, and luff usage says why", async () => {
  const project = makeProject({ ...BLOG, ...sources(9, 120) })
  project.settings({ cacheWriteReadRatio: 2 })
  const archives = join(project.home, ".local/state/luff/archives")
  const reads = Array.from({ length: 9 }, (_, n) => (request) => {
    if (idsIn(wire(request)).length > 0) {
      rmSync(archives, { recursive: true })
      project.put(archives, "a file in the folder's place")
    }
    return shell(`cat lib/m${n}.js`)
  })
  const model = await scriptedModel({ luff: inOrder(...reads, "Done.") })

  expect((await project.luff("ask", "look around", model.flags)).stdout).toBe("Done.\n")
  expect(rewrites(model.requests)).toHaveLength(1)
  expect((await project.luff("usage")).stdout).toMatch(/Left as it was, \d times?: packing: ENOTDIR/)
})

test("a finished step of the plan is compacted where that pays, and keeps the request and the plan", async () => {
  const plan = (done) =>
    call("update_plan", {
      steps: ["survey", "mend", "test", "tidy"].map((step, n) => ({
        step,
        status: n < done ? "completed" : "pending",
      })),
    })
  const project = makeProject({ ...BLOG, ...sources(6, 400) })
  const lastRequestAt = async (cacheWriteReadRatio) => {
    project.settings({ cacheWriteReadRatio, observationPack: false })
    const reads = [0, 1, 2, 3, 4, 5].map((n) => read(`lib/m${n}.js`))
    const model = await scriptedModel({ luff: inOrder(plan(0), ...reads, plan(1), "Done.") })
    await project.luff("ask", "tidy the library", model.flags, "--context", "200000")
    return [rewrites(model.requests), wire(model.requests.at(-1))]
  }
  const [batches, compacted] = await lastRequestAt(12.5)
  expect(batches).toEqual([8])
  expect(compacted).toMatch(/tidy the library.*Plan, pending: mend.*read lib\/m0.js.*m5Value399/)
  expect(compacted).not.toContain("m0Value1")
  expect((await lastRequestAt(1000))[0]).toEqual([])
})

test("a long log becomes a receipt: by the gate's readers, or by a model whose quotes all hold", async () => {
  const tests = `const test = require("node:test")
test("rounds cents", () => { throw new Error("expected 3 but got 4 " + "${SECRET}") })
for (let n = 0; n < 900; n++) test("keeps case number " + n + " as it is", () => {})`
  const build = `for n in $(seq 300); do echo "Compiling part$n"; [ $n = 9 ] && echo "a.c:3:1: error: unknown type 'itme'"; done; exit 2`
  const project = makeProject({ ...BLOG, ...sources(1, 200), "build.sh": build, ".gitignore": ".env\nmany.cjs\n" })
  project.put(".env", `API_TOKEN=${SECRET}\n`)
  project.put("many.cjs", tests)
  const replies = [["error: unknown type 'itme'"], ["error: unknown type 'item'"], ["Compiling part12"]]
  project.settings({ reducerModel: "small" })
  const model = await scriptedModel({
    other: () => JSON.stringify({ quotes: replies.shift() }),
    luff: inOrder(
      call("write", { path: "note.txt", content: "x", then_run: "node many.cjs | cat" }),
      ...[1, 2, 3].map((n) => shell(`sh build.sh ${n}`)),
      shell("cat lib/m0.js"),
      ({ results }) => call("obs_recall", { id: idsIn(results[0])[0], query: "case number 450 " }),
      "Done.",
    ),
  })
  await project.luff("ask", "run the checks", "--yes", model.flags, "--context", "200000")

  const [tested, accepted, invented, beside, source, recalled] = model.requests.at(-1).results
  expect(tested).toMatch(/900 passed, 1 failed.*✖ rounds cents.*expected 3 but got 4 \[secret withheld/s)
  expect(tested.length).toBeLessThan(2000)
  expect(recalled).toContain("keeps case number 450 as it is")
  expect(accepted).toMatch(/^\[Exact lines.*\n\[...\]\na.c:3:1: error: unknown type 'itme'\n+Exited with code 2$/)
  for (const original of [invented, beside]) expect(original).toMatch(/^Compiling part1\n.*part300/s)
  expect(source).toBe(sourceOf("m0", 200))
  expect(archived(project)).not.toContain(SECRET)
  expect((await project.luff("usage", "--json")).json).toMatchObject({
    helpers: { reducer: { requests: 3, input: 300 } },
    mechanisms: { reducer: { uses: 2, cost: 330 } },
    faults: { "reducer: a quote is not in the log": 1, "reducer: no quote shows the failure": 1 },
  })
})
