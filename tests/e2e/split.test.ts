import { readdirSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { STUB_MARKER } from "../../src/split/stub.ts"
import { nothingLeft, patiently, plannedProject, statesOf } from "../support/loop.ts"
import { call, finish, scriptedModel, together, turns, write } from "../support/model.ts"
import { ROOT } from "../support/project.ts"
import { semverIn } from "../support/semver.ts"

function projectOf({ plan, files }, settings = {}) {
  const project = plannedProject(plan, files)
  project.settings({ sandboxPaths: [join(ROOT, "node_modules")], ...settings })
  return project
}

test.each([
  ["TypeScript", 1],
  ["Python", 3],
])(
  "a %s library is built in two levels by %i workers, through a kill and a failed join",
  async (name, workers) => {
    const semver = semverIn(name)
    const { language, fill, holeOf } = semver
    const project = projectOf(semver, { parallel: workers })
    const isHalfway = {}
    isHalfway.promise = new Promise((resolve) => Object.assign(isHalfway, { resolve }))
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
  400_000,
)

test("a task out of attempts is split; a failed part stops only what imports it, and a resume redoes nothing else", async () => {
  const part = (name, imports, check = `grep -q 'fn ${name}' ${name}.rs`) => ({
    ...{ export: name, file: `${name}.rs`, imports, owns: [], check, lines: 10 },
    ...{ responsibility: `Says ${name}.`, ensures: `It returns ${name}.`, errors: "There are none." },
  })
  const wit = ["one", "two", "both"].map((name) => `interface ${name} { ${name}: func(); }`).join("\n")
  const parts = [part("one", []), part("two", []), part("both", ["one", "two"])]
  const project = projectOf(
    { plan: "1. Say both\n   - check: `test -f both.rs`\n", files: { "README.md": "Hello\n" } },
    { attempts: 2, splitDepth: 1 },
  )
  const holeOf = ({ prompt }) => /(\w+)\.rs must export this/.exec(prompt)?.[1]
  const filled = (name) => together(write(`${name}.rs`, `pub fn ${name}() {}\n`), finish())
  const one = turns(finish(), finish(), filled("one"))
  const model = await scriptedModel({
    splitter: turns(
      call("split", { wit, parts: [part("one", [], "true"), part("two", [], "git push"), parts[2]] }),
      call("split", { wit, parts }),
    ),
    builder: (request) =>
      holeOf(request) === "one" ? one(request) : holeOf(request) ? filled(holeOf(request)) : finish(),
  })
  const failed = (await project.luff(project.run, model.flags)).json

  expect(model.of("splitter")[1].prompt).toMatch(/`true`, passes with no files at all.*`git push`, is not allowed/s)
  expect(failed.reason).toContain("Task 1.a failed: No success in 2 attempts")
  expect([failed.state, ...statesOf(failed)]).toEqual(["failed", "failed", "failed", "verified", "pending"])
  expect(project.git("ls-tree", "--name-only", failed.tasks[0].work)).toBe("README.md\ntwo.rs")

  const { json } = await project.luff("resume", "--attempts", "3", "--json")
  expect(json.state).toBe("verified")
  expect(
    model
      .of("builder")
      .flatMap((request) => holeOf(request) ?? [])
      .sort(),
  ).toEqual(["both", "one", "one", "one", "two"])
})
