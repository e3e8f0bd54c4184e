import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { parsePlan } from "../../src/plan/parse.ts"
import { closeTree, openTree } from "../../src/run/task-tree.ts"
import { sweepTrees } from "../../src/run/trees.ts"
import { addsIt, planFor, plannedProject } from "../support/loop.ts"
import { scriptedModel } from "../support/model.ts"
import { openRun } from "../support/run.ts"

const SETUP = "Setup: `mkdir deps && cp .env deps/seen`\nSecrets: .env"

/** Gives `use` the means to open and close the trees of a plan's tasks, as the engine does. */
async function building(project, text, use) {
  const { run, base, within } = await openRun(project)
  const plan = parsePlan(text)
  run.record({ type: "approved", text, plan })
  for (const { id } of plan.tasks) run.record({ type: "task-started", task: id, base })
  await within(plan, {}, (prover) => {
    const context = { run, plan, prover }
    const open = (id) => openTree(context, { state: run.state.tasks.get(id), task: plan.tasks[id - 1] })
    return use({ run, open, close: (tree) => closeTree(context, tree), ids: plan.tasks.map(({ id }) => id) })
  })
  await sweepTrees(run)
  return run
}

test("16 trees open at once beside another luff's run, all ready, and nothing of the user's is disturbed", async () => {
  const project = plannedProject(planFor("ab", SETUP))
  project.put("README.md", "stashed\n")
  project.git("stash", "-q")
  project.put("README.md", "staged\n")
  project.git("add", "-A")
  project.put("README.md", "unstaged\n")
  project.put(".env", "MODE=test\n")
  for (const hook of ["pre-commit", "post-checkout", "post-index-change", "reference-transaction"])
    project.put(`.git/hooks/${hook}`, `#!/bin/sh\necho ${hook} >> '${project.root}/hooks'\n`, 0o755)
  const theirs = () => [".git/index", ".git/config", ".git/logs/refs/stash", "README.md"].map(project.read)
  const before = theirs()

  const other = project.start([project.run, "--parallel", "2", (await scriptedModel({ builder: addsIt })).flags])
  // From its first set-up on, it is adding worktrees too.
  await new Promise((resolve) =>
    other.child.stderr.on("data", (text) => /set.?up/i.test(text) && resolve()).on("end", resolve),
  )
  const run = await building(project, planFor("abcdefghijklmnop", SETUP), async ({ open, ids }) => {
    for (const [index, { path }] of (await Promise.all(ids.map(open))).entries()) {
      expect(["README.md", "deps/seen"].map((file) => readFileSync(join(path, file), "utf8"))).toEqual([
        "Hello\n",
        "MODE=test\n",
      ])
      writeFileSync(join(path, `work-${index + 1}`), "")
    }
  })
  const { json } = await other.done

  expect([theirs(), project.has("../hooks"), project.worktrees()]).toEqual([before, false, 0])
  expect(json).toMatchObject({ state: "verified", changes: [{ path: "a" }, { path: "b" }] })
  for (const id of run.state.tasks.keys())
    if (Number(id)) expect(project.git("ls-tree", "--name-only", run.ref(`tasks/${id}`))).toBe(`README.md\nwork-${id}`)
})

test("a tree serves the next task with nothing of the last one's, whose unfinished work is on its ref and comes back", async () => {
  const project = plannedProject("")
  const run = await building(project, planFor("ab"), async ({ open, close }) => {
    const first = await open("1")
    for (const file of ["README.md", "new"]) writeFileSync(join(first.path, file), "first")
    await close(first)
    const second = await open("2")
    expect([second.path, readdirSync(second.path)]).toEqual([first.path, [".git", "README.md"]])
    writeFileSync(join(second.path, "other"), "second")
    expect(readFileSync(join((await open("1")).path, "new"), "utf8")).toBe("first")
  })
  const kept = ["1:README.md", "1:new", "2:README.md", "2:other"].map((file) =>
    project.git("show", run.ref(`tasks/${file}`)),
  )
  expect(kept).toEqual(["first", "first", "Hello", "second"])
})

test("a set-up that fails is reported as that, and no builder gets its tree", async () => {
  const opening = building(plannedProject(""), planFor("a", "Setup: `echo no registry; false`"), ({ open }) =>
    open("1"),
  )
  await expect(opening).rejects.toThrow(/^Set-up .* before any change.*no registry/s)
})
