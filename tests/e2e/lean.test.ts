import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { settingsSchema } from "../../src/config/schema.ts"
import { opencodeBinary } from "../../src/hosts/opencode/binaries.ts"
import { opencodeConfig } from "../../src/hosts/opencode/config.ts"
import { startServer } from "../../src/hosts/opencode/server.ts"
import { openingTokens, rewrites } from "../support/economy.ts"
import { call, scriptedModel, shell, steps } from "../support/model.ts"
import { BLOG, fixSlug, makeProject, ONE_TASK, ROOT } from "../support/project.ts"

const MCP_SERVER = `
const tools = [{ name: "lookup", description: "Look up a ticket", inputSchema: { type: "object", properties: {} } }]
const results = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "tickets", version: "1" } },
  "tools/list": { tools },
  "tools/call": { content: [{ type: "text", text: "Ticket 7 is open." }] },
}
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line)
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }))
})`

test("a builder's opening has at most 1,000 tokens, and is the same in every worktree", async () => {
  const model = await scriptedModel({ builder: fixSlug })
  const project = makeProject()
  await project.luff(ONE_TASK, model.flags)
  // OpenCode gives such a model `patch` in place of `edit` and `write`.
  const patchText = "*** Begin Patch\n*** Add File: note.js\n+// const old = 1\n*** End Patch"
  const other = await scriptedModel({ builder: steps(call("patch", { patchText, then_run: "cat note.js" }), "Done.") })
  project.settings({ slopScan: false })
  await project.luff("ask", "go", "--agent", "builder", other.flags, "--model", "gpt-5.6")

  const [builder] = model.of("builder")
  expect(builder.tools).toEqual(["edit", "finish", "obs_recall", "read", "shell", "write"])
  expect(openingTokens(builder)).toBeLessThanOrEqual(1000)
  expect(openingTokens(other.requests[0])).toBeLessThanOrEqual(1000)
  expect(other.requests[0].system).toBe(builder.system)
  expect(other.requests[1].results[0]).toMatch(/then_run succeeded:\n\/\/ const old/)
  expect(other.requests[1].results[0]).not.toContain("commented-out")
})

test("the project's instructions, its skills and the user's MCP tools still work, and the switch restores the rest", async () => {
  const project = makeProject({
    ...BLOG,
    "AGENTS.md": "Indent with tabs.\n",
    ".opencode/skills/release/SKILL.md": "---\nname: release\ndescription: How to cut a release\n---\nTag it first.",
  })
  const server = project.put(join(project.home, "tickets.cjs"), MCP_SERVER)
  project.put(join(project.home, ".config/opencode/opencode.json"), {
    mcp: { servers: { tickets: { type: "local", command: [process.execPath, server] } } },
  })
  const whenConnected = ({ tools, results }) => {
    if (results.length === 0) return call("skill", { id: "release" })
    if (!tools.includes("tickets_lookup")) return shell(`sleep 0.2; echo ${results.length}`)
    return results.at(-1).includes("Ticket 7") ? results.at(-1) : call("tickets_lookup")
  }
  const model = await scriptedModel({ luff: whenConnected })
  expect((await project.luff("ask", "which ticket?", model.flags)).stdout).toBe("Ticket 7 is open.\n")
  expect(model.requests[0].system).toMatch(
    /- release: How to cut a release.*from: AGENTS.md\nIndent with tabs.*date: [\w ]+$/s,
  )
  expect(model.requests[1].results[0]).toContain("Tag it first.")
  const { json } = await project.luff("usage", "--json")
  expect(json.total.requests).toBe(model.requests.length)
  expect(json.mechanisms.lean.saved).toBeGreaterThan(1000)

  const switches = [
    "leanPrompts",
    "actionFusion",
    "observationPack",
    "evidencePreservingReducer",
    "onlineContextCompact",
  ]
  project.settings(Object.fromEntries(switches.map((name) => [name, false])))
  const plain = await scriptedModel({
    luff: steps(call("write", { path: "a", content: "a", then_run: "touch b" }), "Hi."),
  })
  await project.luff("ask", "hi", plain.flags)
  expect(plain.requests[0].system).toContain(project.dir)
  expect(JSON.stringify(plain.requests[0].body.tools)).toContain("replaceAll")
  expect(JSON.stringify(plain.requests[0].body.tools)).not.toMatch(/then_run|obs_recall|update_plan/)
  expect([project.has("a"), project.has("b")]).toEqual([true, false])
})

test("in the user's own OpenCode the budget holds too, and no title is asked for", async () => {
  const project = makeProject()
  const model = await scriptedModel({ luff: "Hello.", other: "Title" })
  const own = {
    package: "@opencode/ai/providers/openai-compatible",
    settings: { baseURL: model.url },
    models: { big: {} },
  }
  project.put(join(project.home, ".config/opencode/opencode.json"), {
    ...{ model: "own/big", update: "disable", providers: { own } },
    plugins: [join(ROOT, "dist/plugin")],
  })
  const env = { OPENCODE_DISABLE_MODELS_FETCH: "1" }
  await project.startProgram([opencodeBinary(), "run", "--standalone", "hi"], { env }).done

  expect(model.requests.map(({ role }) => role)).toEqual(["luff"])
  expect(openingTokens(model.requests[0])).toBeLessThanOrEqual(1600)
})

test("ten turns with a mode switch and a memory write only ever extend the request, until a compaction", async () => {
  const project = makeProject()
  const remember = async ({ prompt, step }) => {
    if (prompt.endsWith("Turn 3") && step === 0)
      expect((await project.luff("memory", "add", "Each turn of the slug parser needs a test")).code).toBe(0)
    return step === 0 ? call("read", { path: "src/slug.js" }) : "Seen."
  }
  const model = await scriptedModel({ luff: remember })
  const models = { roles: { luff: { runtime: "server", id: "scripted", url: model.url, context: 32_768 } } }
  const config = JSON.stringify(opencodeConfig(models, settingsSchema.parse({}), "chat"))
  const env = { ...project.env, OPENCODE_CONFIG_CONTENT: config, OPENCODE_DISABLE_MODELS_FETCH: "1" }
  const { client, stop } = await startServer(opencodeBinary(), env, project.dir)
  onTestFinished(stop)
  const { id: sessionID } = await client.session.create({ agent: "luff", location: { directory: project.dir } })
  const say = async (text) => {
    await client.session.prompt({ sessionID, text })
    await client.session.wait({ sessionID })
  }
  for (let turn = 1; turn <= 10; turn++) {
    if (turn === 5 || turn === 7) await client.session.switchAgent({ sessionID, agent: turn === 5 ? "plan" : "luff" })
    await say(`Turn ${turn}`)
  }
  expect([model.requests.length, rewrites(model.requests)]).toEqual([20, []])
  expect(model.requests[8].prompt).toContain("Plan mode")
  expect((await client.session.get({ sessionID })).title).toBe("Turn 1")

  await client.session.compact({ sessionID })
  await client.session.wait({ sessionID })
  await say("Turn 11")
  expect([model.requests.length, rewrites(model.requests)]).toEqual([22, [20]])
  expect(model.requests[20].body.messages[1].content).toMatch(/Turn 1\n.*Turn 10.*obs_recall \w{10}/s)
})
