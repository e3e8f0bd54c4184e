import { rmSync, symlinkSync } from "node:fs"
import * as fc from "fast-check"
import { parseDocument } from "htmlparser2"
import { expect, test } from "vitest"
import { openRepository } from "../../src/git/repository.ts"
import { drawGraph } from "../../src/report/graph.ts"
import { html, prose } from "../../src/report/html.ts"
import { pageFor } from "../../src/report/page.ts"
import { timelineOf } from "../../src/report/timeline.ts"
import { printableJson, visible } from "../../src/system/text.ts"
import { makeProject } from "../support/project.ts"
import { approved, begun, CONTROL, HOSTILE, landed, titles, writtenRun } from "./journal.ts"

const pageOf = async (project, run) => pageFor(await openRepository(project.dir), run.id, ["a key"])
const evidence = (id, commit, more = {}) => ({
  type: "evidence",
  evidence: { id, commit, kind: "check", command: "true", exit: 0, ms: 5, output: "", ...more },
})

test("any text stays text in a page, and keeps its value in JSON", async () => {
  const piece = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom(HOSTILE, '">', "'", "&lt;", "`", "</p>"))
  const staysText = (pieces) => {
    const text = pieces.join("")
    const [element, ...others] = parseDocument(html`<p title="${text}">${text}</p>`.source).children
    expect([others, element.attribs]).toEqual([[], { title: visible(text) }])
    expect(element.children.map(({ data }) => data).join("")).toBe(visible(text))
    expect(prose(text).source.replace(/<\/?code>|\r(?=\n)/g, "")).not.toMatch(/[<>]/)
    const json = printableJson(JSON.stringify(text))
    expect([JSON.parse(json), CONTROL.test(json)]).toEqual([text, false])
  }
  await fc.assert(fc.property(fc.array(piece), staysText), { seed: 1, numRuns: 200 })
})

test("huge diffs and logs are cut, the page says where, and every file keeps its own patch", async () => {
  const project = makeProject({ "a link": "was a file\n", ".gitignore": "" })
  rmSync(`${project.dir}/a link`)
  symlinkSync("target", `${project.dir}/a link`)
  project.put("b crlf.txt", "one\r\nhidden\rdiff --git a/x b/x\r\n")
  project.put("c long.txt", "line\n".repeat(50_000))
  project.put("d wide.txt", `${"w".repeat(100_000)}\n`)
  project.put("e huge.txt", "huge\n".repeat(250_000))
  for (const file of [".env", "a key"]) project.put(file, "NOT_A_KEY=short\n")
  for (let index = 0; index < 49; index++) project.put(`many/${index}.txt`, `${"x".repeat(300)}\n`.repeat(100))
  const commit = project.commitAll()
  project.git("rm", ".env", "a key")
  const run = writtenRun(project)
  const output = Array.from({ length: 1000 }, (_, index) => `said ${index}`).join("\n")
  run.record(approved(["Add"]), begun("1", project.base), evidence("g", commit, { output }))
  run.record(landed("1", commit, [{ green: "g" }]), { type: "applied", commit })

  const { source, cut, state } = await pageOf(project, run)
  const blockOf = (name) => source.split('<details class="file"').find((block) => block.includes(`<code>${name}<`))
  expect([state, cut.files, source.length < 400_000]).toEqual(["applied", 7, true])
  expect(blockOf("a link")).toMatch(/-was a file.*\+target/s)
  expect(blockOf("b crlf.txt")).toContain("+one</div>")
  expect(blockOf("b crlf.txt")).toContain("+hidden&#60;U+000D&#62;diff --git")
  expect(blockOf("c long.txt")).toContain("49,501 more lines left out")
  expect(blockOf("d wide.txt")).toContain("[99,601 characters left out]")
  expect(blockOf("e huge.txt")).toContain("over 1 MB")
  expect(source).toMatch(/6 more files left out.*800 earlier lines left out.*said 999/s)
  expect(source).not.toContain("NOT_A_KEY")
})

test("a run with no plan, one that waits, a killed one and one whose commits are gone all have a page", async () => {
  const project = makeProject({})
  const run = writtenRun(project)
  run.record({ type: "step", step: "plan" })
  expect((await pageOf(project, run)).source).toContain("Its latest step: Planning")

  run.record({ type: "planned", text: "# Draft\n\nHidden check: `./unseen`\n\n- [ ] 1. Add\n  - check: `true`\n" })
  const draft = (await pageOf(project, run)).source
  expect([draft.includes("has not been approved"), draft.includes("1. Add"), draft.includes("unseen")]).toEqual([
    true,
    true,
    false,
  ])

  run.record(approved(titles(200)), begun("1", project.base), { type: "saved", task: "1", commit: "f".repeat(40) })
  run.release()
  const { source, state } = await pageOf(project, run)
  expect(state).toBe("interrupted")
  expect(source).toMatch(/without warning.*too large to draw.*Git no longer has commit ffffffff/s)
})

test("a part has its contract and its own diff, and a failed task the check that refused the same files earlier", async () => {
  const project = makeProject({})
  project.put("part.js", "made by the part\n")
  const [first, again] = [project.commitAll(), project.commitAll()]
  const contract = { export: "one", imports: [], file: "part.js", wit: "interface one {}", behaviour: "Says one." }
  const run = writtenRun(project)
  run.record(approved(["Whole"]), begun("1", project.base), {
    type: "split",
    task: "1",
    parts: [{ title: "One", contract }],
  })
  run.record(begun("1.a", project.base), {
    type: "delivered",
    task: "1.a",
    commit: first,
    proof: { checks: [], notes: [] },
  })
  run.record(evidence("r", first, { exit: 1, output: "still red", tree: project.git("rev-parse", "HEAD^{tree}") }))
  run.record({ type: "joined", task: "1", candidate: { commit: again } })
  run.record({ type: "task-stopped", task: "1", state: "failed", reason: "No success." })

  const [, whole, part] = (await pageOf(project, run)).source.split('<details class="task"')
  expect(whole).toMatch(/has not landed.*No success.*Latest.*still red/s)
  expect(part).toMatch(/1\.a One.*interface one.*Says one.*\+made by the part/s)
})

test("no task shows another's check or diff, no hidden check hides another, and no landed work is missing", async () => {
  const project = makeProject({})
  const [dropped, work] = ["dropped.js", "work.js"].map((name) => project.put(name, "x\n") && project.commitAll())
  const tree = project.git("rev-parse", "HEAD^{tree}")
  const amended = approved(["Ahead", "Behind", "Whole"])
  amended.plan.hiddenChecks = ["./one", "./two"]
  for (const task of amended.plan.tasks) task.checks = [`check-${task.id}`]
  const contract = { export: "one", imports: [], file: "part.js", wit: "", behaviour: "" }
  const run = writtenRun(project)
  run.record(approved(["Old"]), landed("1", dropped), { type: "revised", note: "Another way" }, amended)
  run.record(begun("1", dropped), { type: "built", task: "1", candidate: { commit: work } }, begun("2", work))
  run.record(["1", "2"].map((id) => evidence(id, work, { tree, command: `check-${id}` })))
  run.record({ type: "split", task: "3", parts: [{ title: "One", contract }] }, begun("3.a", work))
  run.record({ type: "delivered", task: "3.a", commit: work, proof: { checks: [], notes: [] } }, begun("final", work))
  run.record(
    ["./one", "./two"].map((command, n) => evidence(command, work, { tree, command, kind: "hidden", exit: 1 - n })),
  )

  const [, earlier, ahead, behind, , part, final] = (await pageOf(project, run)).source.split('<details class="task"')
  expect([earlier, ahead, behind, part].map((card) => card.match(/check-\d|(dropped|work)\.js/g))).toEqual([
    ["dropped.js"],
    ["work.js", "check-1"],
    ["check-2"],
    null,
  ])
  expect(final).toMatch(/✗ Latest<\/b> hidden check 1.*✓ Latest<\/b> hidden check 2/s)
})

test("the graph has each dependency and each split, and no edge that another implies for the whole result", () => {
  const task = (id, after, parent) => ({ id, title: id, state: "pending", after, parent })
  const { source } = drawGraph([task("1", []), task("1.a", [], "1"), task("2", ["1"]), task("final", ["1", "2"])])
  expect(source.match(/(?<=<path class=")\w+/g)).toEqual(["part", "after", "after"])
})

test("the timeline leaves a pause out, and gives a check to the task whose commit it ran on", () => {
  const at = (time, ...events) => events.flat().map((event) => ({ ...event, at: time }))
  const { spans, ms } = timelineOf([
    ...at(0, { type: "started", run: "1", base: "base" }, approved(["A", "B"]), begun("1"), begun("2")),
    ...at(100, { type: "built", task: "2", candidate: { commit: "two" } }, { type: "ended", state: "paused" }),
    ...at(90_000, { type: "opened", flags: {} }),
    ...at(90_050, evidence("e", "two", { exit: 1 })),
  ])
  expect([ms, spans]).toEqual([150, [expect.objectContaining({ lane: "Task 2", kind: "red", end: 150 })]])
})
