import { expect, test } from "vitest"
import { addsIt, builtBy, planFor, plannedProject, statesOf } from "../support/loop.ts"
import { finish, scriptedModel, together, turns, write } from "../support/model.ts"

const blocks = together(write("notes", "half\n"), finish("blocked", "Which port?"))

test("a note answers a blocked task: the plan is approved again, and neither verified nor unfinished work is lost", async () => {
  const project = plannedProject(planFor("ab", "Hidden check: `test -f a # secret`"))
  const amends = write("IMPLEMENTATION_PLAN.md", planFor("cab").replace("test -f b`\n", "test -f b`\n  - after: 1\n"))
  const model = await scriptedModel({
    builder: turns(addsIt, blocks, addsIt),
    planner: turns(write("IMPLEMENTATION_PLAN.md", "# P\n2. Add b\n   - check: `test -f b`\n"), amends),
  })
  expect((await project.luff(project.run, model.flags)).json.cause).toBe("task-blocked")
  expect((await project.luff("revise")).code).toBe(2)
  expect((await project.luff("revise", "Port 8080", "7")).stderr).toContain('no run "7"')
  expect((await project.start(["revise", "x"], { env: { LUFF_AGENT_SHELL: "1" } }).done).stderr).toContain(
    "Only the user",
  )

  const waiting = await project.luff("revise", "Port 8080, and add c first", "1", "--json")
  expect([waiting.json.cause, builtBy(model)]).toEqual(["awaiting-approval", "ab"])
  expect(waiting.stderr).toMatch(/"Add a" has landed.*Hidden check.*kept: 2\. To be built: 1, 3/s)
  expect(model.of("planner")[0].prompt).toMatch(/Task 2 is blocked\. Which port\?.*Port 8080/s)

  const { json } = await project.luff("resume", "--yes", "--json")
  expect([json.state, builtBy(model), project.git("show", `${json.branch}:notes`)]).toEqual([
    "verified",
    "abcb",
    "half",
  ])
  expect(model.of("builder").at(-1).prompt).toContain("Port 8080")
  expect(JSON.stringify(model.requests)).not.toContain("# secret")
  expect(project.git("status", "--porcelain")).toBe("")
})

test("a wrong check is corrected with no planner, and finished work is changed even if the planner fails", async () => {
  const project = plannedProject("1. Add a\n   - check: `test -f wrong`\n")
  const model = await scriptedModel({ builder: addsIt, planner: "I cannot." })
  expect((await project.luff(project.run, model.flags, "--attempts", "1")).json.cause).toBe("out-of-attempts")
  expect((await project.luff("revise", "--check", "test -f a", "--yes")).code).toBe(0)
  expect(model.of("planner")).toEqual([])

  const edited = `${(await project.luff("plan")).stdout}- [ ] 2. Add b\n  - check: test -f b\n`
  expect((await project.luff("revise", "--plan", project.put("../edited.md", edited), "--yes")).code).toBe(0)
  const { json } = await project.luff("revise", "Add c", "--json")
  expect([json.cause, (await project.luff("plan")).stdout]).toEqual([
    "awaiting-approval",
    expect.stringContaining("3. Add c"),
  ])
  expect(builtBy(model)).toBe("aab")
  expect((await project.luff("revise", "--cancel", "--json")).json.state).toBe("verified")

  // The builder writes the same file again, and the check's old failure shows nothing about the new demand.
  const more = project.put("../edited.md", edited.replace("1. Add a\n", "1. Add a\n  - It says hello\n"))
  expect((await project.luff("revise", "--plan", more, "--yes", "--json")).json.reason).toContain("changed nothing")
})

test("apply --partial takes the finished tasks and leaves a plan of the rest, but not work that breaks the project", async () => {
  const project = plannedProject(planFor("ab", "Check: `test ! -f a -o -f ok`"))
  const model = await scriptedModel({ builder: turns(addsIt, blocks) })
  await project.luff(project.run, model.flags)
  expect((await project.luff("apply")).stderr).toContain("--partial")
  expect([(await project.luff("apply", "--partial")).stderr, project.has("a")]).toEqual([
    expect.stringContaining("breaks something"),
    false,
  ])

  project.put("ok", "")
  project.commitAll()
  expect((await project.start(["apply", "--partial"], { env: { LUFF_AGENT_SHELL: "1" } }).done).code).toBe(2)
  const { json } = await project.luff("apply", "--partial", "--json")
  expect([json.state, project.has("a"), project.has("notes")]).toEqual(["applied", true, false])
  expect((await project.luff("run", "--plan", json.rest)).stderr).toMatch(/## Tasks\s+- \[ \] 2\. Add b/)
})

test("work done by hand is claimed, and the gate decides", async () => {
  const project = plannedProject(planFor("ab"))
  const model = await scriptedModel({ builder: turns(addsIt, blocks) })
  await project.luff(project.run, model.flags)
  expect((await project.luff("claim", "1")).stderr).toContain("Those are: 2")
  project.put("other", "x\n")
  const refused = (await project.luff("claim", "2", "--json")).json
  expect([statesOf(refused), refused.reason]).toEqual([
    ["verified", "blocked"],
    expect.stringContaining("`test -f b` failed"),
  ])

  project.git("merge", refused.branch)
  project.put("a", "built upon\n")
  project.put("b", "by hand\n")
  expect([(await project.luff("claim", "2")).code, builtBy(model)]).toEqual([0, "ab"])
  expect((await project.luff("apply")).code).toBe(0)
  expect([project.git("show", "HEAD:b"), project.git("status", "--porcelain")]).toEqual(["by hand", ""])
})

test("--check refuses to guess, and more attempts reopen a task", async () => {
  const project = plannedProject(planFor("ab"))
  const model = await scriptedModel({ builder: turns(finish(), blocks, addsIt) })
  expect(statesOf((await project.luff(project.run, "--attempts", "1", model.flags)).json)).toEqual([
    "failed",
    "blocked",
  ])
  expect((await project.luff("revise", "--check", "true")).stderr).toContain("more than one check")
  expect(statesOf((await project.luff("resume", "--attempts", "2", "--json")).json)).toEqual(["verified", "blocked"])
})
