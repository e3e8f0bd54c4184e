import { expect, test } from "vitest"
import { settingsSchema } from "../../src/config/schema.ts"
import { openRepository } from "../../src/git/repository.ts"
import { abandonRun } from "../../src/run/abandon.ts"
import { applyRun } from "../../src/run/apply.ts"
import { takeHandWork } from "../../src/run/claim.ts"
import { reopenFailed } from "../../src/run/reopen.ts"
import { beginRevision } from "../../src/run/revise.ts"
import { Run } from "../../src/run/store.ts"
import { engineOn } from "../support/engine.ts"
import { statesOf } from "../support/loop.ts"
import { call, finish, together, turns, write } from "../support/model.ts"

const part = (name, imports = [], more = {}) => ({
  ...{ export: name, file: `${name}.rs`, imports, owns: [], check: `grep -q 'fn ${name}' ${name}.rs`, lines: 10 },
  ...{ responsibility: `Says ${name}.`, ensures: `It returns ${name}.`, errors: "There are none.", ...more },
})
const splitInto = (...parts) =>
  call("split", { wit: parts.map((one) => `interface ${one.export} { ${one.export}: func(); }`).join("\n"), parts })
const holeOf = ({ prompt }) =>
  prompt.includes("built in parts") ? "join" : (/(\w+)\.\w+ must export this/.exec(prompt)?.[1] ?? "whole")
const fills = (request) => together(write(`${holeOf(request)}.rs`, `pub fn ${holeOf(request)}() {}\n`), finish())
const byHole = (scripts) => (request) => {
  const script = scripts[holeOf(request)] ?? fills
  return typeof script === "function" ? script(request) : script
}
const holesOf = (engine) => engine.of("builder").map(holeOf)

const BOTH = "1. Say both\n   - check: `test -f both.rs`\n"
const LARGE = `${BOTH}   - size: large\n`
const THREE = [part("one"), part("two"), part("both", ["one", "two"])]

test("a task out of attempts is split; a failed part stops only what imports it, and a resume redoes nothing else", async () => {
  const bad = [
    part("one", [], { check: "true" }),
    part("two", [], { check: "git push", ensures: "TODO" }),
    part("both", [], { check: "make both" }),
  ]
  const builder = byHole({ whole: finish(), one: turns(finish(), finish(), fills) })
  const splitter = turns(splitInto(...bad), splitInto(...THREE))
  const engine = await engineOn(BOTH, { splitter, builder }, { attempts: 2, splitDepth: 1 })
  const failed = await engine.drive()

  expect(engine.of("splitter")[1].prompt).toMatch(
    /fill in "ensures".*`true`, passes with no files at all.*`git push`, is not allowed.*runs no test that exists/s,
  )
  expect(failed.reason).toContain("Task 1.a failed: No success in 2 attempts")
  expect([failed.state, ...statesOf(failed)]).toEqual(["failed", "failed", "failed", "verified", "pending"])
  expect(engine.project.git("ls-tree", "--name-only", failed.tasks[0].work)).toBe("README.md\ntwo.rs")

  expect((await engine.drive({ attempts: 3, before: (run) => reopenFailed(run, 3) })).state).toBe("verified")
  expect(holesOf(engine).sort()).toEqual(["both", "one", "one", "one", "two", "whole", "whole"])
})

test("a failed leaf tries the next tier, and is then split into new files that nobody else has", async () => {
  const helper = (file) => part("helper", [], { file, check: `grep -q 'fn helper' ${file}` })
  const splitter = turns(
    splitInto(part("one"), part("both", ["one"])),
    ...["README.md", "both.rs", "helper.rs"].map((file) => splitInto(helper(file), part("one", ["helper"]))),
  )
  const builder = byHole({ one: turns(finish(), finish(), finish(), fills) })
  const engine = await engineOn(LARGE, { splitter, builder })
  const report = await engine.drive()

  expect(report.tasks.map(({ id, state }) => `${id} ${state}`)).toEqual(
    ["1", "1.a", "1.a.a", "1.a.b", "1.b"].map((id) => `${id} verified`),
  )
  expect(engine.of("builder").map(({ place }) => place.retry)).toEqual([false, true, true, false, false, false])
  expect(engine.of("splitter").map(({ prompt }) => prompt)).toEqual([
    expect.any(String),
    expect.stringContaining("These are taken: both.rs"),
    expect.stringContaining('"README.md" is outside what this task owns'),
    expect.stringContaining("both.rs belongs to another task"),
  ])
})

test("no splitter is asked where the plan's `owns` has room for one module", async () => {
  const engine = await engineOn(`${BOTH}   - owns: both.rs, tests/\n`, { builder: finish() }, { attempts: 1 })
  expect([(await engine.drive()).cause, engine.of("splitter")]).toEqual(["out-of-attempts", []])
})

const testOf = (name, from = name) =>
  `import assert from "node:assert"\nimport { test } from "node:test"\nimport * as all from "../src/${from}.js"\ntest("${name}", () => assert.equal(all.${name}(), undefined))\n`
const moduleOf = (name) => `/** @returns {void} */\nexport function ${name}() {}\n`
const LIBRARY = {
  "package.json": '{ "type": "module" }\n',
  "src/old.js": "export function old() {}\n",
  "src/index.js": 'export * from "./old.js"\n',
  "test/old.test.js": testOf("old", "index"),
}

test("parts of plain JavaScript may share a suite that passes, extend a module that exists, and have the index", async () => {
  const inSuite = (name, imports, file, owns) => part(name, imports, { file, owns, check: "node --test" })
  const splitter = splitInto(
    inSuite("more", [], "src/old.js", ["./test/more.test.js"]),
    inSuite("fresh", ["more"], "src/fresh.js", ["test/fresh.test.js", "src/index.js"]),
  )
  const builder = byHole({
    old: together(
      write("src/old.js", LIBRARY["src/old.js"] + moduleOf("more")),
      write("test/more.test.js", testOf("more", "old")),
      finish(),
    ),
    fresh: together(
      write("src/fresh.js", moduleOf("fresh")),
      write("src/index.js", `${LIBRARY["src/index.js"]}export * from "./fresh.js"\n`),
      write("test/fresh.test.js", testOf("fresh", "index")),
      finish(),
    ),
  })
  const plan = "Check: `node --test`\n1. Add more\n   - size: large\n   - owns: src/\n"
  const engine = await engineOn(plan, { splitter, builder }, { files: LIBRARY })
  const { state, reason } = await engine.drive()
  expect([state, reason, holesOf(engine)]).toEqual(["verified", undefined, ["old", "fresh"]])
})

test("a part that gives up on a stub is asked again with the real import", async () => {
  const gaveUp = Promise.withResolvers()
  const builder = byHole({
    one: (request) => gaveUp.promise.then(() => fills(request)),
    both: turns(() => gaveUp.resolve() ?? finish("blocked", "One is not written."), fills),
  })
  const splitter = splitInto(part("one"), part("both", ["one"]))
  const engine = await engineOn(LARGE, { splitter, builder }, { parallel: 2 })

  expect((await engine.drive()).state).toBe("verified")
  const asked = engine.of("builder").filter((request) => holeOf(request) === "both")
  expect(asked.map(({ prompt }) => prompt.includes("stubs for now"))).toEqual([true, false])
})

test("in the middle of a tree, a revision keeps the finished parts, and work by hand replaces them", async () => {
  const builder = byHole({ both: finish("blocked", "Which one?"), whole: finish("blocked", "Still unsure.") })
  const { project, drive } = await engineOn(LARGE, { splitter: splitInto(...THREE), builder })
  expect(statesOf(await drive())).toEqual(["blocked", "verified", "verified", "blocked"])

  const planFile = project.put("../plan.md", `${LARGE}   - The first one\n`)
  const { tasks } = await drive({ before: (run, settings) => beginRevision(run, settings, { planFile }) })
  expect(project.git("ls-tree", "--name-only", tasks[0].work)).toBe("README.md\none.rs\ntwo.rs")

  const other = await engineOn(LARGE, { splitter: splitInto(...THREE), builder })
  await other.drive({ diesAt: ({ type }) => type === "delivered" })
  other.project.put("both.rs", "by hand\n")
  const before = async (run, settings) => ({ handWork: await takeHandWork(run, ["1"], settings) })
  expect(await other.drive({ before })).toMatchObject({
    ...{ state: "verified", tasks: [{ id: "1" }] },
    changes: [{ path: "both.rs" }],
  })
})

test("a split run survives a kill before each of its steps", async () => {
  const splitter = ({ prompt }) =>
    prompt.includes("must export both")
      ? splitInto(part("two"), part("both", ["one", "two"]))
      : splitInto(part("one"), part("both", ["one"], { lines: 201 }), part("big", [], { lines: 200 }))
  const join = together(write("mended", "x\n"), finish())
  const plan =
    "1. Say both\n   - size: large\n   - check: `test -f mended`\n2. Say more\n   - check: `test -f whole.rs`\n"
  const { project, drive, journal } = await engineOn(plan, { splitter, builder: byHole({ join }) })
  const met = new Set()
  const diesAt = ({ type, task }) => {
    const isNew = !["opened", "evidence", "step", "turn", "verdict"].includes(type) && !met.has(type + task)
    return isNew && met.add(type + task)
  }
  let report
  do report = await drive({ diesAt })
  while (report.state === "running")

  expect([report.state, report.reason]).toEqual(["verified", undefined])
  expect(report.changes.map(({ path }) => path).join(" ")).toBe("big.rs both.rs mended one.rs two.rs whole.rs")
  expect(project.git("rev-list", "--count", `main..${report.branch}`)).toBe("2")
  expect(journal.filter(({ type }) => type === "delivered")).toHaveLength(5)
  expect(project.worktrees()).toBe(0)
})

test.each([
  [
    "apply --partial",
    (run) => applyRun(run, { settings: settingsSchema.parse({}), partial: true, signal: new AbortController().signal }),
    true,
  ],
  ["abandon", abandonRun, false],
])(
  "a budget ends a run inside a tree, and after %s its finished part is on a ref, not in the checkout",
  async (_, end, isTaken) => {
    const plan = `1. Say first\n   - check: \`test -f whole.rs\`\n${LARGE.replace("1.", "2.")}`
    const engine = await engineOn(plan, { splitter: splitInto(...THREE), builder: fills }, { maxAttempts: 2 })
    const { project } = engine
    const report = await engine.drive()
    expect([report.cause, ...statesOf(report)]).toEqual([
      "attempt-budget",
      "verified",
      "split",
      "verified",
      "stopped",
      "pending",
    ])

    const run = Run.open(await openRepository(project.dir), report.run)
    await end(run).finally(() => run.close())
    expect([project.has("whole.rs"), project.has("one.rs"), project.worktrees()]).toEqual([isTaken, false, 0])
    expect(project.git("show", `${run.ref("tasks/2.a")}:one.rs`)).toBe("pub fn one() {}")
  },
)
