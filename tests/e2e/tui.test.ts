import { expect, test } from "vitest"
import {
  addsIt,
  builtBy,
  nothingLeft,
  patiently,
  planFor,
  plannedProject,
  sleeping,
  statesOf,
} from "../support/loop.ts"
import { call, scriptedModel, shell, steps, turns, write } from "../support/model.ts"
import { makeProject } from "../support/project.ts"
import { addRemote } from "../support/remote.ts"
import { openTerminal } from "../support/terminal.ts"

const loop = (command, more = {}) => call("luffy_loop", { command, ...more })
const plans = (names) => write("IMPLEMENTATION_PLAN.md", planFor(names))

async function openTui(project, model) {
  const terminal = openTerminal(project, model.flags)
  await terminal.shows("scripted")
  // The space closes the list of commands.
  const enter = async (text) => {
    terminal.type(`${text} `)
    await terminal.answer(`┃  ${text}`, "")
  }
  return { ...terminal, enter }
}

test("in the TUI, a request becomes a plan, the user's /go builds it, Esc stops it, and /apply takes it", async () => {
  const project = makeProject({ "README.md": "Hello\n" })
  const model = await scriptedModel({
    luff: turns(
      steps(loop("start", { request: "Add two files" }), loop("resume"), "It waits for you."),
      "It is applied.",
      call("read", { path: "a" }),
    ),
    planner: plans("ab"),
    builder: turns(addsIt, steps(write("half", "x\n"), shell("sleep 600")), addsIt),
  })
  const tui = await openTui(project, model)
  await tui.enter("Add two files")
  await tui.shows("It waits for you.")
  expect(model.of("builder")).toEqual([])

  // A plan that has changed since it was shown is shown again.
  project.put(
    "IMPLEMENTATION_PLAN.md",
    project.read("IMPLEMENTATION_PLAN.md").replace("# Add files", "# Add both files"),
  )
  await tui.enter("/go")
  await tui.shows("Build this?")
  await tui.enter("yes, but")
  await tui.shows("neither yes nor no")
  await tui.enter("yes")
  await sleeping(project)
  tui.press("Escape")
  await tui.shows("esc again")
  tui.press("Escape")
  await tui.shows(": interrupted")
  expect(statesOf((await project.luff("status", "--json")).json)).toEqual(["verified", "stopped"])
  expect([builtBy(model), model.of("luff").length]).toEqual(["ab", 3])

  await tui.enter("/go")
  await tui.shows("Next: /apply")
  await tui.enter("/apply")
  await tui.shows("Applied run")
  expect([project.read("b"), project.read("half"), builtBy(model)]).toEqual(["x\n", "x\n", "abb"])

  await tui.enter("How did it go?")
  await tui.shows("It is applied.")
  const read = JSON.stringify(model.requests.at(-1).body.messages)
  expect([model.of("luff").length, read.includes("Applied run"), /luff's progress|"yes/.test(read)]).toEqual([
    4,
    true,
    false,
  ])

  await tui.enter("Read it")
  await tui.shows("luff ended its turn")
  expect(
    model
      .of("luff")
      .slice(4)
      .map(({ warnings }) => warnings),
  ).toEqual([0, 0, 0, 0, 1, 1, 1])
})

test("/plan asks and only plans, /revise amends, closing the TUI stops its run, and one left with /away goes on", async () => {
  const project = makeProject({ "README.md": "Hello\n" })
  const release = {}
  const waits = (request) => new Promise((resolve) => Object.assign(release, { go: () => resolve(addsIt(request)) }))
  const model = await scriptedModel({
    planner: turns(call("ask_user", { questions: ["Which file?"] }), plans("z"), plans("a")),
    builder: turns(shell("sleep 600"), waits),
  })
  const first = await openTui(project, model)
  await first.enter("/plan Don't add --force, add a file")
  await first.shows("Which file?")
  await first.enter("The last letter")
  await first.shows("Next: /go")
  expect(model.of("planner").map(({ prompt }) => prompt)).toEqual([
    expect.stringContaining("Don't add --force, add a file"),
    expect.stringContaining("The last letter"),
  ])
  // A newer run is not the one that this conversation means.
  await project.luff("run", "Another", "--check", "false")
  await first.enter("/revise The first letter")
  await first.shows("Build this?")
  await first.enter("/go")
  await sleeping(project)
  first.press("C-d")
  await first.shows("luff exited")
  await patiently(async () => expect((await project.luff("status", "1", "--json")).json.cause).toBe("stopped"))

  const second = await openTui(project, model)
  await second.enter("/watch 1")
  await second.shows("Next: /go")
  await second.enter("/away")
  await second.shows("Task 1: building")
  second.press("C-d")
  await second.shows("luff exited")
  await patiently(() => release.go())
  expect([(await project.luff("status", "--watch", "1")).code, builtBy(model), model.of("luff")]).toEqual([0, "aa", []])
})

test("luffy_loop works a run that the user has approved, and takes no figure from the model", async () => {
  const project = plannedProject(planFor("abc"))
  const model = await scriptedModel({
    builder: turns(shell("sleep 600"), addsIt),
    luff: steps(
      loop("pause"),
      loop("ITERATE"),
      loop("get_decision"),
      loop("update_metrics", { filesChanged: 99 }),
      write("c", "x\n"),
      loop("complete_todos", { completedTodos: ["3"] }),
      loop("terminate"),
      "Done.",
    ),
  })
  await project.luff(project.run, "--detach", model.flags)
  await sleeping(project)
  expect((await project.luff("ask", "Finish the run", model.flags)).stdout).toBe("Done.\n")
  expect(model.of("luff").at(-1).results).toEqual([
    expect.stringContaining("Paused run"),
    expect.stringContaining("goes on with iteration 2 of 2"),
    expect.stringContaining("the Oracle says CONTINUE"),
    expect.stringMatching(/^2 of 3 tasks done; 2 files created/),
    expect.anything(),
    expect.stringMatching(/^Run \S+: verified/),
    expect.stringContaining("not running"),
  ])
  expect(builtBy(model)).toBe("aab")
  await nothingLeft(project)
})

test("/stop ends the run that the TUI follows, and /publish sends it only once it is verified and confirmed", async () => {
  const project = makeProject({ "README.md": "Hello\n" })
  const remote = addRemote(project)
  const model = await scriptedModel({ builder: turns(shell("sleep 600"), addsIt) })
  const tui = await openTui(project, model)
  await tui.enter('/develop "Add a" --check "test -f a" --yes')
  await sleeping(project)
  await tui.enter("/stop")
  await tui.shows("Stopped run")
  await tui.shows(": interrupted")
  await tui.enter("/publish")
  await tui.shows("only verified work")

  await tui.enter("/go")
  await tui.shows("Next: /apply")
  await tui.enter("/publish --branch mine")
  await tui.shows("Publish this to")
  expect(remote.refs()).toHaveLength(1)
  await tui.enter("yes")
  expect(tui.screen()).not.toContain("New session")
  await tui.shows("Opened https://github.example/me/blog/pull/7")
  expect([remote.git("show", "mine:a"), remote.sent().body]).toEqual([
    "x",
    expect.stringContaining("`test -f a` passes"),
  ])
})
