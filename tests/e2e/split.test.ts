import { readdirSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { STUB_MARKER } from "../../src/split/stub.ts"
import { nothingLeft, patiently, plannedProject, statesOf } from "../support/loop.ts"
import { scriptedModel, turns } from "../support/model.ts"
import { semverIn } from "../support/semver.ts"

test.each([
  ["TypeScript", 1],
  ["Python", 3],
])(
  "a %s library is built in two levels by %i workers, through a kill and a failed join",
  async (name, workers) => {
    const semver = semverIn(name)
    const { language, fill, holeOf } = semver
    const project = plannedProject(semver.plan, semver.files)
    project.settings({ parallel: workers })
    const isHalfway = Promise.withResolvers()
    const never = () => new Promise(() => isHalfway.resolve())
    const holes = {
      version: async () => {
        if (workers > 1) await patiently(() => expect(builders("comparator")).toHaveLength(1))
        return fill("version")
      },
      comparator: turns(fill("comparator", language.mistyped(language.comparator)), never, fill("comparator")),
      ranges: () => fill("ranges"),
      join: () => semver.repair,
    }
    const model = await scriptedModel({
      splitter: semver.splitter,
      builder: (request) => holes[holeOf(request)](request),
    })
    const builders = (hole) => model.of("builder").filter((request) => holeOf(request) === hole)

    const { child, done } = project.start([project.run, model.flags])
    const early = await Promise.race([done, isHalfway.promise])
    expect(early?.stderr).toBeUndefined()
    const before = (await project.luff("status", "--json")).json
    child.kill("SIGKILL")
    await nothingLeft(project)
    expect(statesOf(before).slice(0, 4)).toEqual(["split", "verified", "split", "running"])
    expect(builders("comparator")[1].prompt).toMatch(/does not match its contract.*holds/s)

    const { code, json } = await project.luff("resume", "--json")
    expect([code, json.reason]).toEqual([0, undefined])
    expect(json.tasks.map(({ id, state }) => `${id} ${state}`)).toEqual(
      ["1", "1.a", "1.b", "1.b.a", "1.b.b"].map((id) => `${id} verified`),
    )
    expect([model.of("splitter"), builders("version"), builders("join")].map(({ length }) => length)).toEqual([2, 1, 1])
    expect(builders("join")[0].prompt).toContain("Not a version: v1.4.0")
    // With one worker a part sees its imports written. With more it does not wait for them.
    expect(builders("comparator")[0].prompt.includes("Your imports are stubs")).toBe(workers > 1)
    for (const role of ["splitter", "builder", "auditor"])
      expect(new Set(model.of(role).map(({ system, body }) => system + JSON.stringify(body.tools))).size).toBe(1)

    const names = ["comparator", "ranges", "version"]
    expect(json.changes.map(({ path }) => path)).toEqual([...names.map(language.source), ...names.map(language.test)])
    expect(project.git("log", "--format=%s", `main..${json.branch}`)).toBe("Match versions against ranges")
    expect(project.git("diff", "main", json.branch)).not.toContain(STUB_MARKER)
    expect(readdirSync(join(project.dir, ".git/luff/runs", json.run, "contracts/1.b.a"))).toContain("world.wit")
    expect((await project.luff("status")).stdout).toMatch(
      /verified +├─ 1\.a\. .*\n +│ +scripted, 200 tokens in, 20 out, cache reads unknown[\s\S]*verified {5}└─ 1\.b\.b\. /,
    )
    expect(project.worktrees()).toBe(0)
  },
  200_000,
)
