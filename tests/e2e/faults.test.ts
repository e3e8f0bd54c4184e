import { appendFileSync, cpSync, mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { nothingLeft, sleeping } from "../support/loop.ts"
import { call, finish, listen, scriptedModel, shell, steps, together, turns, write } from "../support/model.ts"
import { BLOG, fixSlug, makeProject, ONE_TASK, processesWith, ROOT, scratchFolder } from "../support/project.ts"

test.each([
  [["run"], /Say what to do/],
  [["run", "x", "--plan", "plan.md"], /--plan FILE alone/],
  [["run", "--plan", "absent.md"], /no plan at .*absent.md/],
  [["run", "--plan", "cycle.md"], /cycle.md, line 2: .*cycle/],
  [["run", "x", "--check", " "], /need a command/],
  [["run", "x".repeat(70_000)], /limit is 64000/],
  [["run", "x", "--context", "lots"], /--context must be a whole number/],
  [["run", "x", "--model-url", "nowhere"], /--model-url must be an http/],
  [["run", "x", "--wrong"], /unknown option/],
  [["stauts"], /no command "stauts"/],
  [["status"], /no run yet/],
  [[], /needs a terminal/],
])("bad usage %# is refused with its fix, and records no run", async (args, message) => {
  const project = makeProject()
  project.put("cycle.md", "Check: true\n1. A\n   - after: 2\n2. B\n   - after: 1\n")
  expect(await project.luff(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(message) })
  expect(project.has(".git/luff")).toBe(false)
})

test("no repository, no commits and no Git each name the fix", async () => {
  const project = makeProject(BLOG, { commit: false })
  const outside = await project.start(ONE_TASK, { cwd: project.home }).done
  expect([outside.code, outside.json.error]).toEqual([2, expect.stringContaining("git init")])
  expect((await project.luff(ONE_TASK)).stderr).toMatch(/no commits.*git commit/)
  expect((await project.start(ONE_TASK, { env: { PATH: project.home } }).done).stderr).toContain("Git is not installed")
})

test.each([
  [["--check", "no-such-runner test"], /needs no-such-runner, which is not installed/],
  [["--check", "npm test", "--setup", "echo no disk; exit 3"], /Set-up .* exit status 3 before any change.*no disk/s],
])("%j blocks the run before any model request", async (commands, reason) => {
  const model = await scriptedModel({})
  const { code, json } = await makeProject().luff("run", "x", commands, "--yes", "--json", model.flags)
  expect([code, json.state, json.reason, model.requests]).toEqual([1, "blocked", expect.stringMatching(reason), []])
})

test("a refused connection names the address, and the run can go on elsewhere", async () => {
  const project = makeProject()
  const { origin, close } = await listen(() => {})
  close()
  const down = await project.luff(ONE_TASK, "--model-url", `${origin}/v1`, "--model", "x")
  expect([down.code, down.json.state, down.stderr]).toEqual([1, "failed", expect.stringContaining(origin)])
  expect((await project.luff("resume", "--yes", (await scriptedModel({ builder: fixSlug })).flags)).code).toBe(0)
})

test("a plugin that does not load stops the run before any check or model request, and doctor says so", async () => {
  const copy = join(scratchFolder(), "broken luff")
  mkdirSync(copy)
  for (const name of ["dist", "package.json"]) cpSync(join(ROOT, name), join(copy, name), { recursive: true })
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"))
  appendFileSync(join(copy, "dist/plugin/index.js"), '\nthrow new Error("broken")\n')
  const project = makeProject(BLOG, { luff: [process.execPath, join(copy, "dist/cli/main.js")] })
  const model = await scriptedModel({ builder: fixSlug })

  expect(await project.luff(ONE_TASK, model.flags)).toMatchObject({
    code: 1,
    json: { reason: expect.stringContaining("plugin did not load") },
  })
  expect([model.requests, (await project.luff("evidence", "--json")).json.evidence]).toEqual([[], []])
  expect(await project.luff("doctor", model.flags)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/problem +OpenCode: luff's plugin did not load/),
  })
})

test.each(["SIGINT", "stop", "SIGKILL"])(
  "%s in mid-command leaves nothing running, and resume loses no edit and redoes no task",
  async (how) => {
    const project = makeProject()
    project.put(
      "plan.md",
      "- [ ] Mend slugs\n  - check: npm test\n- [ ] Write notes\n  - after: 1\n  - check: test -f a.txt -a -f b.txt\n",
    )
    const stalls = steps(write("a.txt", "first half\n"), shell("sleep 600"))
    const model = await scriptedModel({
      builder: turns(fixSlug, stalls, together(write("b.txt", "second half\n"), finish())),
    })
    const { child, done } = project.start(["run", "--plan", "plan.md", "--yes", model.flags])
    await sleeping(project)
    expect((await project.luff("status", "--json")).json.state).toBe("running")
    expect((await project.luff("abandon")).stderr).toContain("luff stop")

    if (how === "stop") await project.luff("stop")
    else child.kill(how)
    expect((await done).code).toBe(how === "SIGKILL" ? null : 130)
    await nothingLeft(project)
    expect((await project.luff("status", "--json")).json).toMatchObject({
      state: "interrupted",
      tasks: [{ state: "verified" }, { state: "stopped" }],
    })

    const { json } = await project.luff("resume", "--json")
    expect(json.state).toBe("verified")
    expect(project.git("show", `${json.branch}:a.txt`)).toBe("first half")
    expect(model.of("builder").filter(({ task }) => task === "Mend slugs")).toHaveLength(1)
    expect(project.worktrees()).toBe(0)
  },
)

test("a check dies with a killed luff, and abandon rescues the worktree's edits", async () => {
  const project = makeProject()
  const model = await scriptedModel({ builder: together(write("hang", "kept\n"), finish()) })
  const { child } = project.start(["run", "x", "--check", "test -f hang && sleep 600", "--yes", model.flags])
  await sleeping(project)
  child.kill("SIGKILL")
  await nothingLeft(project)

  const { json } = await project.luff("abandon", "--json")
  expect([project.git("show", `${json.refs[0]}:hang`), project.worktrees()]).toEqual(["kept", 0])
})

test("OpenCode's death fails the run and keeps the work", async () => {
  const project = makeProject()
  const kill = () => {
    process.kill(processesWith(project.root).find(({ command }) => command.includes("opencode serve")).pid, "SIGKILL")
    return "unheard"
  }
  const model = await scriptedModel({ builder: (request) => (request.step === 0 ? write("a.txt", "kept\n") : kill()) })
  const { code, json } = await project.luff(ONE_TASK, model.flags)
  expect([code, json.resumable, json.reason]).toEqual([1, true, expect.stringContaining("OpenCode stopped")])
  expect(project.git("show", `${json.tasks[0].work}:a.txt`)).toBe("kept")
})

test("a check and a builder's command that hang are ended", async () => {
  const project = makeProject()
  project.settings({ commandTimeout: 1, attempts: 1 })
  const model = await scriptedModel({ builder: steps(call("shell", { command: "sleep 600", timeout: 0 }), fixSlug) })
  const { json } = await project.luff("run", "x", "--check", "sleep 600", "--yes", "--json", model.flags)
  expect(json.reason).toContain("timed out")
  await nothingLeft(project)
})

test("a run's branch that somebody moved is not overwritten", async () => {
  const project = makeProject()
  const moveBranch = () => {
    project.git("branch", "-f", project.git("branch", "--list", "luff/*").trim(), project.commitAll("Theirs"))
    return fixSlug
  }
  const { json } = await project.luff(ONE_TASK, (await scriptedModel({ builder: moveBranch })).flags)
  expect([json.state, json.reason]).toEqual(["failed", expect.stringContaining("not where luff left it")])
  expect(project.git("log", "-1", "--format=%s", json.branch)).toBe("Theirs")
})
