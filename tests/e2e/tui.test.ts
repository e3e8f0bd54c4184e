import { expect, test, vi } from "vitest"
import { openingTokens, rewrites } from "../support/economy.ts"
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
  // The TUI forgets a first Esc at a moment of its own, so two are not always enough.
  const stop = (hasStopped) =>
    vi.waitFor(
      () => {
        if (!hasStopped()) terminal.press("Escape")
        expect(hasStopped()).toBeTruthy()
      },
      { timeout: 60_000, interval: 300 },
    )
  return { ...terminal, enter, escape: stop }
}

test("in the TUI, a request becomes a plan, the user's /go builds it, Esc stops it, and /publish and /apply take it", async () => {
  const project = makeProject({ "README.md": "Hello\n" })
  const remote = addRemote(project)
  const model = await scriptedModel({
    luff: turns(
      steps(loop("start", { request: "Add two files" }), loop("resume"), "It waits for you."),
      "It is applied.",
      call("read", { path: "a" }),
    ),
    planner: plans("ab"),
    builder: turns(addsIt, steps(write("half", "x\n"), shell("sleep 600")), addsIt, shell("sleep 600")),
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
  await tui.escape(() => tui.screen().includes(": interrupted"))
  expect(statesOf((await project.luff("status", "--json")).json)).toEqual(["verified", "stopped"])
  expect([builtBy(model), model.of("luff").length]).toEqual(["ab", 3])
  await tui.enter("/publish")
  await tui.shows("only verified work")

  await tui.enter("/go")
  await tui.shows("Next: /apply")
  await tui.enter("/publish --branch mine")
  await tui.shows("Publish this to")
  expect(remote.refs()).toHaveLength(1)
  await tui.enter("/go")
  await tui.shows("Opened https://github.example/me/blog/pull/7")
  expect([remote.git("show", "mine:b"), remote.sent().body]).toEqual([
    "x",
    expect.stringContaining("`test -f a` passes"),
  ])
  await tui.enter("/apply")
  await tui.shows("Applied run")
  expect([project.read("b"), project.read("half"), builtBy(model)]).toEqual(["x\n", "x\n", "abb"])

  await tui.enter("How did it go?")
  await tui.shows("It is applied.")
  const read = JSON.stringify(model.requests.at(-1).body.messages)
  expect([model.of("luff").length, read.includes("Applied run"), /a notice|"yes/.test(read)]).toEqual([4, true, false])

  await tui.enter("Read it")
  await tui.shows("luff ended its turn")
  expect(
    model
      .of("luff")
      .slice(4)
      .map(({ warnings }) => warnings),
  ).toEqual([0, 0, 0, 0, 1, 1, 1])

  // Closing the TUI stops its run.
  await tui.enter('/develop "Add c" --check "test -f c" --yes')
  await sleeping(project)
  tui.press("C-d")
  await tui.shows("luff exited")
  await patiently(async () => expect((await project.luff("status", "--json")).json.cause).toBe("stopped"))
})

test("/plan asks and only plans, /revise amends, /stop stops, and a run left with /away goes on", async () => {
  const project = makeProject({ "README.md": "Hello\n" })
  const release = {}
  const waits = (request) => new Promise((resolve) => Object.assign(release, { go: () => resolve(addsIt(request)) }))
  const model = await scriptedModel({
    planner: turns(call("ask_user", { questions: ["Which file?"] }), plans("z"), plans("a")),
    builder: turns(shell("sleep 600"), waits),
  })
  const tui = await openTui(project, model)
  await tui.enter("/plan Don't add --force, add a file")
  await tui.shows("Which file?")
  await tui.enter("The last letter")
  await tui.shows("Next: /go")
  expect(model.of("planner").map(({ prompt }) => prompt)).toEqual([
    expect.stringContaining("Don't add --force, add a file"),
    expect.stringContaining("The last letter"),
  ])
  // A newer run is not the one that this conversation means.
  await project.luff("run", "Another", "--check", "false")
  await tui.enter("/revise The first letter")
  await tui.shows("Build this?")
  await tui.enter("/go")
  await sleeping(project)
  await tui.enter("/stop")
  await tui.shows("Stopped run")
  await tui.shows(": interrupted")
  expect(tui.screen()).not.toContain("New session")

  await tui.enter("/away")
  await tui.shows("The run is in the background")
  tui.press("C-d")
  await tui.shows("luff exited")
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

test("a greeting is cheap, a command keeps the conversation busy, Esc stops it, and a message waits", async () => {
  const waiting = []
  const project = makeProject()
  const model = await scriptedModel({
    critic: () => new Promise((resolve) => waiting.push(resolve)),
    luff: turns("Hello there.", "I have read it.", call("delegate", { to: "critic", task: "third" }), "Yes."),
  })
  const tui = await openTui(project, model)
  const criticAsked = (times) => patiently(() => expect(model.of("critic")).toHaveLength(times))
  await tui.enter("hi")
  await tui.shows("Hello there.")
  await tui.enter("/usage")
  expect(await tui.shows("Lean prompts")).toMatch(/luff +1 +100 +unknown +10.*Tool schemas +\d+/s)
  const [greeting] = model.requests
  expect(greeting.tools).toEqual(expect.arrayContaining(["question", "obs_recall", "update_plan"]))
  expect(openingTokens(greeting)).toBeLessThanOrEqual(1600)
  expect(greeting.system).not.toContain(project.root)

  await tui.enter("/critique first idea")
  await criticAsked(1)
  await tui.escape(() => model.requests[1].closed)
  await tui.shows("/critique was stopped.")

  await tui.enter("/critique second idea")
  await criticAsked(2)
  await tui.enter("and then?")
  await tui.shows("Your message is answered when")
  expect(model.requests).toHaveLength(3)
  waiting[1](call("critique", { findings: [], verdict: "Unsound.", alternative: "Less.", experiment: "Try." }))
  expect(await tui.shows("I have read it.")).toContain("Verdict: Unsound.")
  const read = JSON.stringify(model.requests[3].body.messages)
  expect([read.includes("Verdict: Unsound."), /usage|notice/.test(read)]).toEqual([true, false])

  await tui.enter("ask the critic")
  await criticAsked(3)
  await tui.enter("/danger")
  await tui.shows("Danger mode is off")
  await tui.escape(() => model.requests[5].closed)
  await tui.enter("last")
  await patiently(() => expect(model.requests.at(-1).prompt).toContain("last"))
  expect(model.requests.map(({ role }) => role).join()).toBe("luff,critic,critic,luff,luff,critic,luff")
  expect(rewrites(model.of("luff"))).toEqual([])
})
