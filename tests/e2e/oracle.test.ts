import { expect, test } from "vitest"
import { addsIt, analysis, builtBy, oracle, planFor, plannedProject, statesOf } from "../support/loop.ts"
import { call, decide, finish, scriptedModel, steps, turns, write } from "../support/model.ts"
import { openTerminal } from "../support/terminal.ts"

test("the Oracle groups the tasks, and neither its decision nor a model nor --yes passes the user's checkpoint", async () => {
  const project = plannedProject(planFor("abc"))
  const proposal = { problemType: "Parallel", iterations: [[3], [1, 2]], oracleCheckpoints: [1], userCheckpoints: [1] }
  const model = await scriptedModel({
    builder: addsIt,
    oracle: oracle({ analyse: analysis(proposal), review: decide("ADJUST") }),
  })
  const paused = await project.luff(project.run, model.flags)
  expect([paused.code, paused.json.cause, builtBy(model)]).toEqual([3, "user-checkpoint", "c"])
  expect(paused.json.checkpoints).toMatchObject([
    {
      by: "oracle",
      decision: "CONTINUE",
      metrics: { filesCreated: 1, filesModified: 0, tasksCompleted: 1, tokens: 330 },
    },
    { by: "user" },
  ])
  expect(model.of("oracle")[1].prompt).toContain("1 of 3 tasks done; 1 file created")
  expect((await project.luff("plan")).stdout).toMatch(
    /\[x\] 3\. Add c.*Parallel.*\[x\] Iteration 1: task 3, then Oracle checkpoint, then user checkpoint\n- \[ \] Iteration 2: tasks 1, 2/s,
  )
  expect((await project.start(["resume"], { env: { LUFF_AGENT_SHELL: "1" } }).done).code).toBe(3)

  expect([(await project.luff("resume", "--json")).json.cause, builtBy(model)]).toEqual(["oracle-paused", "cab"])
  expect((await project.luff("resume")).code).toBe(0)
  expect(model.of("oracle").at(-1).prompt).toMatch(/## The diff.*\+\+\+ b\/b.*## Review the result/s)
  for (const { role, tools } of model.requests) expect(tools.includes("oracle_control")).toBe(role === "oracle")
  expect(model.of("oracle")[0].tools).toEqual(["oracle_control"])
})

test("with nothing valid from the Oracle the table's schedule stands, and no decision is a pause", async () => {
  const project = plannedProject(planFor("abc"))
  const sneaks = steps(decide("TERMINATE"), write("a", "x\n"), finish())
  const model = await scriptedModel({
    builder: turns(sneaks, addsIt),
    oracle: oracle({
      analyse: analysis({ iterations: [[7]] }),
      checkpoint: "CONTINUE",
      review: { status: 400, message: "TERMINATE" },
    }),
  })
  const { code, json } = await project.luff(project.run.with(3, "--away"), model.flags)
  expect([code, json.cause, statesOf(json)]).toEqual([3, "no-decision", ["verified", "verified", "pending"]])
  expect(json.schedule).toMatchObject({
    by: "luff",
    complexity: "simple",
    iterations: [{ tasks: ["1", "2"] }, { tasks: ["3"] }],
  })
  expect(json.metrics.errors).toBe(1)
  expect((await project.luff("resume")).code).toBe(0)
})

test("the Oracle can withhold success, and what is verified can still be taken", async () => {
  const project = plannedProject(planFor("abc"))
  const model = await scriptedModel({
    builder: addsIt,
    oracle: oracle({ review: decide("TERMINATE", { reason: "No docs." }) }),
  })
  const { code, json } = await project.luff(project.run, "--parallel", "3", model.flags)
  expect([code, json.cause, json.resumable, json.reason]).toEqual([
    1,
    "oracle-terminated",
    false,
    expect.stringContaining("No docs."),
  ])
  expect([(await project.luff("resume")).code, (await project.luff("apply")).code, project.has("a")]).toEqual([
    1,
    1,
    false,
  ])
  expect([(await project.luff("apply", "--partial")).code, project.has("c")]).toEqual([0, true])
})

test("at a terminal the Oracle asks the user, who also passes their own checkpoint", async () => {
  const project = plannedProject(planFor("abc"))
  const asks = ({ prompt }) =>
    prompt.includes("Yes, blue") ? decide() : call("ask_user", { questions: ["Is it blue?"] })
  const model = await scriptedModel({
    builder: addsIt,
    oracle: oracle({ analyse: analysis({ userCheckpoints: [1] }), checkpoint: asks }),
  })
  const terminal = openTerminal(project, [...project.run.slice(0, 3), ...model.flags])
  await terminal.answer("Build this?", "y")
  await terminal.answer("Is it blue?", "Yes, blue")
  await terminal.answer("Go on? [y/N]", "y")
  await terminal.shows("luff exited with 0")
})
