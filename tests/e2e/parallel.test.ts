import { expect, test } from "vitest"
import { addsIt, planFor, plannedProject } from "../support/loop.ts"
import { finish, scriptedModel, shell, steps, together, turns, verdict, write } from "../support/model.ts"

test("with one worker, the next builder works on the commit being checked, and never beside another conversation", async () => {
  const project = plannedProject(
    "1. Add a\n   - check: `test -f a && sleep 2`\n2. Add b\n   - check: `test -f a -a -f b`\n",
  )
  let [talking, most] = [0, 0]
  const counted = (script) => async (request) => {
    most = Math.max(most, ++talking)
    await new Promise((resolve) => setTimeout(resolve, 100))
    talking--
    return script(request)
  }
  const model = await scriptedModel({ builder: counted(addsIt), auditor: counted(() => verdict()) })
  const { json } = await project.luff(project.run, model.flags)
  const journal = project.read(`.git/luff/runs/${json.run}/journal.jsonl`).trim().split("\n").map(JSON.parse)

  expect([json.state, most]).toEqual(["verified", 1])
  const started = journal.findIndex(({ type, task }) => type === "task-started" && task === "2")
  const checked = journal.findIndex(({ evidence }) => evidence?.commit === json.tasks[0].commit)
  expect(started).toBeLessThan(checked)
  // The commit that was built early is the one that lands.
  expect(journal.find(({ type, task }) => type === "built" && task === "2").candidate.commit).toBe(json.head)
})

test("a builder that started on a commit which is then refused gives way, and nothing of that commit lands", async () => {
  const project = plannedProject(
    planFor("ab").replace("test -f a", "test ! -f bad -a -f a || ! sleep $(cat bad || echo 0)"),
  )
  const a = turns(together(write("bad", "2"), write("a", "x"), finish()), together(shell("rm bad"), finish()))
  const b = (request) => (/^bad$/m.test(request.prompt) ? new Promise(() => {}) : addsIt(request))
  const model = await scriptedModel({ builder: (request) => (request.task === "Add a" ? a : b)(request) })
  const { json } = await project.luff(project.run, model.flags)

  expect(model.of("builder").filter(({ prompt, task }) => task === "Add b" && /^bad$/m.test(prompt))).toHaveLength(1)
  expect(json.tasks.map(({ state, attempts }) => `${state} ${attempts}`)).toEqual(["verified 2", "verified 1"])
  expect(project.git("ls-tree", "--name-only", json.branch)).toBe("README.md\na\nb")
})

test("a task changes only what it owns: the file tools refuse, and what the shell did is put back", async () => {
  const project = plannedProject(`${planFor("a")}  - owns: a\n`)
  const model = await scriptedModel({
    builder: turns(steps(write("README.md", "mine\n"), together(shell("mv README.md a"), finish())), finish()),
  })
  const { json } = await project.luff(project.run, model.flags)

  const [, refused, second] = model.of("builder")
  expect(refused.results[0]).toContain("README.md is outside what this task owns (a)")
  expect(second.prompt).toContain("put back")
  expect(json).toMatchObject({ state: "verified", changes: [{ path: "a" }], tasks: [{ attempts: 2 }] })
})
