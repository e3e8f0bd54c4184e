import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { isLine } from "../../src/cli/commands/line.ts"
import { loadSettings } from "../../src/config/load.ts"
import { COMMAND_NAMES } from "../../src/crew/protocol.ts"
import { slashIn } from "../../src/crew/words.ts"
import { findRepository } from "../../src/git/repository.ts"
import { sharedCrew } from "../support/crew.ts"
import { planFor } from "../support/loop.ts"
import { call, scriptedModel, steps } from "../support/model.ts"
import { BLOG, makeProject, ROOT } from "../support/project.ts"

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
  const added = await project.luff("ask", "/memory add Slugs are -- lower case", "--json")
  expect(JSON.stringify(added.json)).toContain("Slugs are -- lower case")
  const [asked, direct] = [await project.luff("ask", "/status 9 --json"), await project.luff("status", "9", "--json")]
  expect([{ ...asked, json: JSON.parse(asked.stdout) }, asked.code === 0]).toEqual([direct, false])
  const unknown = await project.luff("ask", "/critic this")
  expect([unknown.code, unknown.stderr]).toEqual([
    2,
    expect.stringMatching(/no command \/critic\. .*\/critique, .*\/status/),
  ])
  const fromModel = await project.start(["ask", "/revise do less"], { env: { LUFF_AGENT_SHELL: "1" } }).done
  expect([fromModel.code, fromModel.stderr]).toEqual([2, expect.stringContaining("Only the user")])
})

/**
 * Each of the manual's commands, with its exit status and what it says, the same in the TUI and without it.
 * With `--detach` a run starts no OpenCode before it is approved. Other tests take each command to its end.
 */
const COMMANDS = [
  ['/develop "Add a" --check="test -f a" --detach', 3, /1\. Add a.*test -f a/s],
  ['/plan "Add b" --check "test -f b"', 3, /test -f b/],
  ['/orchestrate "Add c" --check "test -f c"', 3, /Add c/],
  ["/go --detach", 3, /Add c/],
  ["/away --plan nosuch.md", 2, /no plan at/],
  ["/verify", 2, /no change to verify/],
  ["/overhaul --plan ../plan.md", 2, /at least three tasks/],
  ["/simplify src/slug.js --detach", 3, /Simplify src\/slug.js/],
  ["/publish --dry-run", 1, /only verified work/],
  ["/ci", 0, /`npm test` was not found/],
  ["/critique this", 0, /Verdict: No/],
  ["/audit src", 0, /No findings/],
  ["/security-review", 2, /no change to review/],
  ["/docs", 1, /Wrote 0 notes/],
  ["/study src", 1, /Wrote 0 notes/],
  ["/graph", 0, /slug\.js/],
  ["/design nosuch", 2, /nosuch/],
  ["/test-ui", 2, /URL/],
  ["/skill", 0, /opencode|no skills/],
  ["/research https://blog.invalid/a", 1, /cited no source/],
  ["/retro", 0, /lesson/i],
  ["/usage", 0, /request/i],
  ["/danger", 0, /Danger mode is off/],
]

describe("beside the user's own agents and commands", () => {
  const crew = sharedCrew({
    ...BLOG,
    ".opencode/agents/critic.md": "---\ndescription: Mine\n---\nYou are the grump.",
    ".opencode/commands/local-web.md": "---\ndescription: Mine\n---\nCount $ARGUMENTS",
  })

  test("theirs win, and /critique keeps its limits", async () => {
    const theirs = await crew.run("/local-web sheep", { luff: "Three." })
    expect([theirs.text, theirs.requests[0].prompt]).toEqual(["Three.", "Count sheep"])
    const own = await crew.run("/consult critic this", { grump: "Bah." })
    expect([own.text, own.requests[0].tools]).toEqual(["Bah.", expect.arrayContaining(["write"])])
    const { data: agents } = await crew.server.client.agent.list({ location: { directory: crew.project.dir } })
    expect(["critic", "debugger"].map((name) => agents.find(({ id }) => id === name).hidden)).toEqual([false, true])
    const { requests } = await crew.run("/critique this", { critic: verdict("No.") })
    expect(requests[0].tools).toEqual(["critique", "glob", "grep", "obs_recall", "read", "shell"])
  })

  test("the table has the manual's 23 commands, and luff ask knows each that OpenCode offers", async () => {
    const cells = readFileSync(join(ROOT, "docs/agents.md"), "utf8").match(/^\| `\/.*? \|/gm)
    const listed = cells.join().match(/(?<=`\/)[\w-]+/g)
    expect([listed.length, listed.toSorted()]).toEqual([23, COMMANDS.map(([line]) => slashIn(line).name).sort()])
    const { data } = await crew.server.client.command.list({ location: { directory: crew.project.dir } })
    const strangers = data.map(({ name }) => name).filter((name) => !isLine({ name }) && !COMMAND_NAMES.includes(name))
    expect(strangers.sort()).toEqual(["goal", "init", "review"])
  })

  test.each(COMMANDS)("%s exits with %i", async (line, exit, words) => {
    const { project, model } = crew
    const scripts = { critic: verdict("No."), inspector: call("findings", { findings: [] }), other: "" }
    project.put("../plan.md", planFor("a"))
    const asked = isLine(slashIn(line))
      ? await project.luff("ask", line, model.flags).then((each) => [each.code, each.stderr + each.stdout])
      : await crew.run(line, scripts).then((each) => [each.exit, each.text])
    expect(asked).toEqual([exit, expect.stringMatching(words)])
    await crew.inTui(line, words)
  })

  test("a command waits for the work that holds the conversation", async () => {
    crew.script({ critic: verdict("Later.") })
    const lines = ['/develop "Add d" --check "test -f d" --detach', "/critique this"]
    await crew.inTui(lines, /starts when this has ended.*waits for your approval.*Verdict: Later/s)
  })

  test("a command without its text says what it needs", async () => {
    for (const bare of ["/critique", "/consult", "/consult nobody x", "/research"])
      expect(await crew.run(bare)).toMatchObject({ exit: 2, requests: [] })
  })
})

describe("with everything switched off", () => {
  const off = { defaultAgent: false, agents: false, commands: false, rules: false, slopScan: false }
  const crew = sharedCrew({ ...BLOG, "AGENTS.md": "Indent with tabs.\n" }, (project) => project.settings(off))

  test("only the luff agent and the guards are left", async () => {
    const give = (name, text) =>
      crew.run({ name, text, isOwn: true }, { inspector: call("findings", { findings: [] }) })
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
    await expect(crew.run("/critique this")).rejects.toThrow('"commands" is false')
    expect((await give("consult", "critic this")).text).toContain('"agents" is false')
    expect((await give("audit", "src")).text).toBe("No findings.")
  })

  test("a cloned file can neither do that nor point outside the project", async () => {
    const cloned = { ...off, skillsDir: "tools/skills", designDir: join("..", "private"), measureLoad: 100 }
    const repository = await findRepository(makeProject({ ".luff/config.jsonc": cloned }).dir)
    const ignored = []
    await loadSettings({ repository, warn: (text) => ignored.push(/"(\w+)"/.exec(text)[1]) })
    expect(ignored).toEqual(["defaultAgent", "agents", "commands", "rules", "designDir", "measureLoad"])
  })
})
