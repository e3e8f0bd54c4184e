import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { loadSettings } from "../../src/config/load.ts"
import { findRepository } from "../../src/git/repository.ts"
import { sharedCrew } from "../support/crew.ts"
import { patiently } from "../support/loop.ts"
import { call, scriptedModel, steps } from "../support/model.ts"
import { BLOG, makeProject, ROOT } from "../support/project.ts"
import { openTerminal } from "../support/terminal.ts"

const verdict = (text) => call("critique", { findings: [], verdict: text, alternative: "Less.", experiment: "Try." })

test("luff ask gives a command, or a task to a specialist, with its exit status and JSON", async () => {
  const model = await scriptedModel({ critic: verdict("Unsound."), security: "Looks fine." })
  const project = makeProject()
  const { code, json } = await project.luff("ask", "/critique", "use Redis", "--json", model.flags)
  expect([code, json.complete, json.usage.requests, model.requests[0].prompt]).toEqual([0, true, 1, "use Redis"])
  expect(json.text).toContain("Verdict: Unsound.")
  project.settings({ commands: false })
  const silent = await project.luff("ask", "--agent", "security", "look", model.flags)
  expect([silent.code, silent.stdout]).toEqual([1, expect.stringContaining("did not report")])
})

test("a command that stands for a command line needs no model, and neither does an unknown one", async () => {
  const project = makeProject()
  await project.luff("ask", "/memory add Slugs are -- lower case")
  expect(JSON.stringify((await project.luff("ask", "/memory", "--json")).json)).toContain("Slugs are -- lower case")
  const [asked, direct] = [await project.luff("ask", "/status 9"), await project.luff("status", "9")]
  expect([asked, asked.code === 0]).toEqual([direct, false])
  const unknown = await project.luff("ask", "/critic this")
  expect([unknown.code, unknown.stderr]).toEqual([
    2,
    expect.stringMatching(/no command \/critic\. .*\/critique, .*\/status/),
  ])
  const fromModel = await project.start(["ask", "/revise do less"], { env: { LUFF_AGENT_SHELL: "1" } }).done
  expect([fromModel.code, fromModel.stderr]).toEqual([2, expect.stringContaining("Only the user")])
})

test("in the TUI a command keeps the conversation busy, Esc stops it, and a message waits", async () => {
  const waiting = []
  const held = () => new Promise((resolve) => waiting.push(resolve))
  const model = await scriptedModel({
    critic: held,
    luff: ({ prompt }) =>
      prompt.endsWith("ask the critic") ? call("delegate", { to: "critic", task: "third" }) : "I have read it.",
  })
  const terminal = openTerminal(makeProject(), model.flags)
  await terminal.shows("scripted")
  const say = (text) => {
    terminal.type(text)
    return terminal.answer(text, "")
  }
  const stop = async () => {
    terminal.press("Escape")
    await terminal.shows("again")
    terminal.press("Escape")
  }
  await say("/critique first idea")
  await patiently(() => expect(model.requests).toHaveLength(1))
  await stop()
  await terminal.shows("/critique was stopped.")
  await patiently(() => expect(model.requests[0].closed).toBe(true))

  await say("/critique second idea")
  await patiently(() => expect(model.requests).toHaveLength(2))
  await say("and then?")
  await terminal.shows("Your message is answered when")
  expect(model.requests).toHaveLength(2)
  waiting[1](verdict("Unsound."))
  expect(await terminal.shows("I have read it.")).toContain("Verdict: Unsound.")
  expect(model.requests.map(({ role }) => role)).toEqual(["critic", "critic", "luff"])
  expect(JSON.stringify(model.requests[2].body.messages)).toContain("Verdict: Unsound.")

  await say("ask the critic")
  await patiently(() => expect(model.requests).toHaveLength(5))
  await say("/danger ")
  await terminal.shows("Danger mode is off")
  await stop()
  await patiently(() => expect(model.requests[4].closed).toBe(true))
  await say("last")
  await patiently(() => expect(model.requests.at(-1).prompt).toMatch(/last$/))
  expect(model.requests).toHaveLength(6)
})

describe("beside the user's own agents and commands", () => {
  const crew = sharedCrew({
    ...BLOG,
    ".opencode/agents/critic.md": "---\ndescription: Mine\n---\nYou are the grump.",
    ".opencode/commands/audit.md": "---\ndescription: My audit\n---\nCount $ARGUMENTS",
  })

  test("theirs win, and /critique keeps its limits", async () => {
    const audit = await crew.run("/audit sheep", { luff: "Three." })
    expect([audit.text, audit.requests[0].prompt]).toEqual(["Three.", "Count sheep"])
    const own = await crew.run("/consult critic this", { grump: "Bah." })
    expect([own.text, own.requests[0].tools]).toEqual(["Bah.", expect.arrayContaining(["write"])])
    const { data: agents } = await crew.server.client.agent.list({ location: { directory: crew.project.dir } })
    expect(["critic", "debugger"].map((name) => agents.find(({ id }) => id === name).hidden)).toEqual([false, true])
    const { requests } = await crew.run("/critique this", { critic: verdict("No.") })
    expect(requests[0].tools).toEqual(["critique", "glob", "grep", "obs_recall", "read", "shell"])
  })

  test("the manual's table has the 23 commands, and each is offered", async () => {
    const cells = readFileSync(join(ROOT, "docs/agents.md"), "utf8").match(/^\| `\/.*? \|/gm)
    const listed = cells.join().match(/(?<=`\/)[\w-]+/g)
    const { data } = await crew.server.client.command.list({ location: { directory: crew.project.dir } })
    expect([listed.length, listed.filter((name) => !data.some((each) => each.name === name))]).toEqual([23, []])
  })

  test("a command without its text says what it needs", async () => {
    for (const bare of ["/critique", "/consult", "/consult nobody x", "/research"])
      expect(await crew.run(bare)).toMatchObject({ exit: 2, requests: [] })
    expect((await crew.run("/danger")).text).toContain("Danger mode is off")
  })
})

describe("with everything switched off", () => {
  const off = { defaultAgent: false, agents: false, commands: false, rules: false, slopScan: false }
  const crew = sharedCrew({ ...BLOG, "AGENTS.md": "Indent with tabs.\n" }, (project) => project.settings(off))

  test("only the luff agent and the guards are left", async () => {
    const { client } = crew.server
    const here = { location: { directory: crew.project.dir } }
    const agents = (await client.agent.list(here)).data.map(({ id }) => id)
    expect([agents[0], agents.includes("critic")]).toEqual(["build", false])
    const commands = (await client.command.list(here)).data.map(({ name }) => name)
    expect(commands.filter((name) => /critique|develop|usage|memory|research/.test(name))).toEqual([])
    const { requests, results } = await crew.run("hi", { luff: steps(call("shell", { command: "git reset --hard" })) })
    expect(requests[0].tools).not.toContain("delegate")
    expect(requests[0].system).toMatch(/^You are luff[^.]*\.\n(?!.*luffy_loop).*Indent with tabs/s)
    expect(results[0]).toContain("destroys uncommitted work")
    expect((await crew.project.luff("ask", "/status")).stderr).toContain('"commands" is false')
  })

  test("a cloned file can neither do that nor point outside the project", async () => {
    const cloned = { ...off, skillsDir: "tools/skills", designDir: join("..", "private"), measureLoad: 100 }
    const repository = await findRepository(makeProject({ ".luff/config.jsonc": cloned }).dir)
    const ignored = []
    await loadSettings({ repository, warn: (text) => ignored.push(/"(\w+)"/.exec(text)[1]) })
    expect(ignored).toEqual(["defaultAgent", "agents", "commands", "rules", "designDir", "measureLoad"])
  })
})
