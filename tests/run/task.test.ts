import { expect, test } from "vitest"
import { byName, engineOn } from "../support/engine.ts"
import { addsIt, builtBy, patiently, planFor, statesOf } from "../support/loop.ts"
import { call, finish, shell, steps, together, turns, verdict, write } from "../support/model.ts"
import { BLOG, FIXED_SLUG, fixSlug } from "../support/project.ts"

const SLUGS = "1. Mend slugs\n   - check: `node --test`\n"
const writesSlug = (text) => together(write("src/slug.js", text), finish())

test("a failure goes back with its evidence to the next tier, and success on the last attempt is success", async () => {
  const wrong = writesSlug(FIXED_SLUG.replace("toLowerCase", "toUpperCase"))
  const builder = turns(wrong, fixSlug, steps(write("src/slug.js", `${FIXED_SLUG}\n`), "That should do."))
  const auditor = turns(
    verdict({ status: "Incomplete", findings: ["src/slug.js lacks a blank line"] }),
    verdict({ status: "COMPLETE" }),
  )
  const { project, drive, of } = await engineOn(SLUGS, { builder, auditor }, { files: BLOG })
  const { state, tasks, branch } = await drive()

  expect([state, tasks[0].attempts, of("auditor").length]).toEqual(["verified", 3, 2])
  expect(of("builder").map(({ place }) => place.retry)).toEqual([false, true, true, true])
  expect(of("builder")[1].prompt).toContain("HELLO-WORLD")
  expect(of("builder")[2].prompt).toContain("src/slug.js lacks a blank line")
  expect(project.git("rev-list", "--count", `main..${branch}`)).toBe("1")
})

test.each([
  ["changes nothing while the check is green", { ...BLOG, "src/slug.js": FIXED_SLUG }, finish(), "changed nothing"],
  [
    "passes only through an ignored file",
    { ...BLOG, ".gitignore": "local.js\n" },
    together(write("src/local.js", FIXED_SLUG), writesSlug('export * from "./local.js"\n')),
    "`node --test` failed",
  ],
])("a builder that %s is not verified", async (_, files, builder, reason) => {
  const { drive } = await engineOn(SLUGS, { builder }, { files, attempts: 1 })
  expect(await drive()).toMatchObject({ state: "failed", reason: expect.stringContaining(reason) })
})

test.each([{ integrity: "suspect" }, { contract: "unknown" }])("the verdict %o does not pass", async (doubt) => {
  const auditor = verdict({ ...doubt, findings: ["See README.md."] })
  const { project, drive } = await engineOn(planFor("a"), { builder: addsIt, auditor }, { attempts: 1 })
  expect(await drive()).toMatchObject({ state: "failed", head: project.base })
})

test("a request too long for a title is the builder's task, whole and once", async () => {
  const request = `Add a file${", as the others are".repeat(5)}.`
  const builder = together(write("a", "x\n"), finish())
  const { drive, requests } = await engineOn({ request, checks: ["test -f a"] }, { builder })
  await drive()
  expect(requests.map(({ task, prompt }) => [task, prompt.split("Add a file").length])).toEqual([
    [request, 2],
    [request, 2],
  ])
})

test("an auditor's prose verifies nothing, and a resume asks again without building again", async () => {
  const prose = "Status: complete\nIntegrity: clean\nContract: aligned"
  const auditor = turns(prose, prose, steps(shell("echo junk > a"), verdict()))
  const { project, drive, of } = await engineOn(planFor("a"), { builder: addsIt, auditor })
  expect(await drive()).toMatchObject({ state: "paused", head: project.base })

  const { state, branch } = await drive()
  expect([state, of("builder").length, project.git("show", `${branch}:a`)]).toEqual(["verified", 1, "x"])
})

test("set-up and the dev shell serve the checks and the builder, and what set-up leaves is not committed", async () => {
  const plan =
    "Shell: `sh dev-shell`\nSetup: `mkdir deps && echo $TOOLCHAIN > deps/tool`\n- [ ] Copy it\n  - check: `grep project deps/tool && cmp deps/tool out`\n"
  const builder = steps(shell("test -f deps/tool && echo $TOOLCHAIN > out"), finish())
  const files = { "dev-shell": '#!/bin/sh\nTOOLCHAIN=project exec "$@"\n' }
  const { drive } = await engineOn(plan, { builder }, { files })
  expect(await drive()).toMatchObject({ state: "verified", changes: [{ path: "out" }] })
})

test("a blocked task stops what depends on it, and no other", async () => {
  const plan = planFor("abc").replace("test -f b`\n", "test -f b`\n  - after: 1\n")
  const { drive } = await engineOn(plan, { builder: byName({ a: finish("Blocked", "There is no API key.") }) })
  const report = await drive()
  expect([report.state, report.reason]).toEqual(["blocked", "Task 1 is blocked: There is no API key."])
  expect(statesOf(report)).toEqual(["blocked", "pending", "verified"])
})

test("every check runs again on the result, and what a later task broke is repaired", async () => {
  const builder = turns(addsIt, together(shell("mv a b"), finish()), together(write("a", "x\n"), finish()))
  const { project, drive, of } = await engineOn(planFor("ab"), { builder })
  const report = await drive()

  expect(of("builder")[2].prompt).toContain("Check `test -f a` failed")
  expect(report).toMatchObject({ state: "verified", final: { commit: report.head } })
  expect(project.git("rev-list", "--count", `main..${report.branch}`)).toBe("3")
})

test("a result whose plan check stays red is not verified, though its task is", async () => {
  const builder = together(write("a", "x\n"), finish())
  const { drive } = await engineOn(planFor("a", "Check: `test -f z`"), { builder }, { attempts: 1 })
  const { state, tasks, final } = await drive()
  expect([state, tasks[0].state, final.state]).toEqual(["failed", "verified", "failed"])
})

test("a task that conflicts keeps the files that are its alone, and makes the rest again on top", async () => {
  const adds = ({ task, prompt }) => {
    const own = prompt.includes("changed list first") ? "" : `echo x > ${task.slice(4)}; `
    return together(shell(`${own}echo ${task.slice(4)} >> list`), finish())
  }
  const settings = { files: { list: "start\n" }, parallel: 2, attempts: 1 }
  const { project, drive, of } = await engineOn(planFor("ab"), { builder: adds }, settings)
  const { state, branch } = await drive()

  expect(state).toBe("verified")
  expect(of("builder")[2].prompt.match(/^\+\+\+ .*/gm)).toEqual(["+++ b/list"])
  expect(project.git("show", `${branch}:list`).split("\n").sort()).toEqual(["a", "b", "start"])
  expect(project.git("rev-list", "--count", `main..${branch}`)).toBe("2")
})

test("a task that the splitter leaves whole goes back to its builder once, and is then blocked", async () => {
  const engine = await engineOn(planFor("ab"), {
    builder: byName({ a: together(write("notes", "x\n"), finish("split", "Too much.")) }),
    splitter: call("split", { wit: "", parts: [], reason: "It is one file." }),
  })
  const report = await engine.drive()

  expect([builtBy(engine), statesOf(report)]).toEqual(["aab", ["blocked", "verified"]])
  expect(engine.of("splitter")[0].prompt).toContain("Too much.")
  expect(engine.of("builder")[1].prompt).toContain("will not be split")
  expect(report.reason).toContain("It is one file.")
  expect(engine.project.git("show", `refs/luff/${report.run}/tasks/1:notes`)).toBe("x")
})

const addsBad = together(write("bad", "1"), write("a", "x"), finish())
const badAtFirst = () => turns(addsBad, together(shell("rm bad"), finish()))

/** With one worker and a slow check. Task 1 is judged only once task 2's builder has been asked, and is refused for the file `bad`. */
async function overlapping(builders, settings) {
  const asked = Promise.withResolvers()
  const builder = (request) => {
    if (request.task === "Add b") asked.resolve()
    return byName(builders)(request)
  }
  const auditor = ({ prompt }) =>
    verdict(prompt.includes("+++ b/bad") ? { status: "incomplete", findings: ["README.md wants no more."] } : {})
  const plan = planFor("ab").replace("test -f a", "test -f a && sleep 1.3")
  return engineOn(plan, { builder, auditor, opening: (role) => role === "auditor" && asked.promise }, settings)
}

test("a task that was built on a commit which is then refused lands with nothing of that commit", async () => {
  const { project, drive, of } = await overlapping({ a: badAtFirst() })
  const { tasks, branch } = await drive()

  expect(of("builder")[1].prompt).toMatch(/^bad$/m)
  expect(tasks.map(({ state, attempts }) => `${state} ${attempts}`)).toEqual(["verified 2", "verified 1"])
  expect(project.git("ls-tree", "--name-only", branch)).toBe("README.md\na\nb")
})

test.each([
  ["is asked again if that commit is refused", badAtFirst(), "abab", "verified"],
  ["is believed if that commit stands", addsIt, "ab", "blocked"],
])("a builder that gives up on an unjudged commit %s", async (_, a, order, ending) => {
  const b = turns(together(write("notes", "x\n"), finish("blocked", "It is broken.")), addsIt)
  const engine = await overlapping({ a, b })
  const { tasks, head } = await engine.drive()

  expect([builtBy(engine), statesOf({ tasks })]).toEqual([order, ["verified", ending]])
  expect(engine.project.git("show", `${tasks[1].work ?? head}:notes`)).toBe("x")
})

test("an error in a task that began early ends the run only once the task before it has landed", async () => {
  const report = await (await overlapping({ b: () => Promise.reject(new Error("No model.")) })).drive()
  expect([report.reason, statesOf(report)]).toEqual(["No model.", ["verified", "stopped"]])
})

test("the last attempt of the budget goes to the task that is under way", async () => {
  const builder = byName({ a: turns(together(write("notes", ""), finish()), addsIt) })
  const report = await (await engineOn(planFor("ab"), { builder }, { maxAttempts: 2 })).drive()
  expect([report.cause, report.tasks[0].state]).toEqual(["attempt-budget", "verified"])
})

test.each([
  ["that are ready get their trees", planFor("abcde"), 4],
  ["that must wait get no tree", `${planFor("ab")}  - after: 1\n`, 1],
])("while the first of two workers builds, the tasks %s", async (_, plan, trees) => {
  const made = () => engine.project.git("worktree", "list").match(/\/build-/g).length
  const builder = async (request) => {
    await patiently(() => expect(made()).toBe(trees))
    return addsIt(request)
  }
  const engine = await engineOn(plan, { builder }, { parallel: 2 })
  expect([(await engine.drive()).state, engine.project.worktrees()]).toEqual(["verified", 0])
})

test("with one worker and quick checks, a task is audited before the next is built", async () => {
  const engine = await engineOn(planFor("ab"), { builder: addsIt })
  await engine.drive()
  expect(engine.requests.map(({ role }) => role[0]).join("")).toBe("babaa")
})
