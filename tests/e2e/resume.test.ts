import { mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { opencodeBinary } from "../../src/hosts/opencode/binaries.ts"
import { shellQuote } from "../../src/system/text.ts"
import { killAndResume } from "../support/faults.ts"
import { addsIt, nothingLeft, planFor, plannedProject, sleeping } from "../support/loop.ts"
import { scriptedModel, shell, steps, together, turns, write } from "../support/model.ts"
import { LUFF, scratchFolder } from "../support/project.ts"

test.each([
  ["luff", 2700, 3],
  ["opencode", 2300, 3],
])("a run survives the kill of %s after %i ms, with %i workers", async (victim, ms, workers) => {
  expect((await killAndResume({ root: scratchFolder(), victim, ms, workers })).faults).toEqual([])
})

test("a full disk stops a run and loses nothing, and the run goes on once there is room", async () => {
  const project = plannedProject(planFor("ab"))
  const model = await scriptedModel({ builder: addsIt })
  mkdirSync(join(project.dir, ".git/luff"))
  const script = `mount -t tmpfs -o size=16k tmpfs .git/luff && ! "$@" >&2 && mount -o remount,size=1m .git/luff && "$1" "$2" resume --json`
  const { stderr, json } = await project.startProgram([
    "unshare",
    "--mount",
    "sh",
    "-c",
    script,
    "sh",
    process.execPath,
    LUFF,
    ...project.run,
    ...model.flags,
  ]).done
  expect(stderr).toMatch(/Task 1 is verified.*no space left.*verified/is)
  expect([json.state, model.of("builder").filter(({ task }) => task === "Add a").length, project.worktrees()]).toEqual([
    "verified",
    1,
    0,
  ])
})

test("after a kill, a resume with another OpenCode binary and a clean-up, every kind of work is on a named ref", async () => {
  const project = plannedProject(planFor("ab"))
  const edits = together(write("README.md", "edited\n"), write("new", "untracked\n"))
  const model = await scriptedModel({ builder: turns(addsIt, steps(edits, shell("sleep 600")), shell("sleep 600")) })
  const other = project.put(
    "../other",
    `#!/bin/sh\ntouch "$0.used"\nexec ${shellQuote(opencodeBinary())} "$@"\n`,
    0o755,
  )
  for (const command of [
    [project.run, model.flags],
    ["resume", "--opencode", other],
  ]) {
    const { child } = project.start(command)
    await sleeping(project)
    child.kill("SIGKILL")
    await nothingLeft(project)
  }
  // As a kill in the middle of its removal leaves it.
  rmSync(/^worktree (.*proof-\w+)$/m.exec(project.git("worktree", "list", "--porcelain"))[1], { recursive: true })
  const [result, work] = (await project.luff("abandon", "--json")).json.refs
  const kept = [`${result}:a`, `${work}:README.md`, `${work}:new`].map((file) => project.git("show", file))
  expect([kept, project.has("../other.used"), project.worktrees()]).toEqual([["x", "edited", "untracked"], true, 0])
})
