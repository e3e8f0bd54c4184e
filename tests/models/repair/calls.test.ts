import * as fc from "fast-check"
import { expect, test } from "vitest"
import { readJson } from "../../../src/models/repair/json.ts"
import { mayBeCall } from "../../../src/models/repair/opening.ts"
import { reminderFor } from "../../../src/models/repair/stray.ts"
import { native, openAiEvents } from "../../support/raw-model.ts"
import { callsOf, exchangeWith, received, repaired, SEEDED, TOOLS } from "./harness.ts"

const J = JSON.stringify
const BITS = [..."{}[]\"'`\\,:<>\n\t é😀", "a", "b1", "None", "```", "</tool_call>", "</function>", '"}', '": "', "//"]
const code = fc.array(fc.constantFrom(...BITS), { maxLength: 14 }).map((bits) => bits.join(""))
const FORMS = [
  (input) => `<tool_call>\n${J({ name: "write", arguments: input })}\n</tool_call>`,
  (input) => `\`\`\`json\n${J({ name: "write", arguments: input }, null, 2)}\n\`\`\``,
  (input) => J({ arguments: input, name: "write" }),
  (input) => `[TOOL_CALLS]write[ARGS]${J(input)}`,
  (input) => `[TOOL_CALLS] [${J({ name: "write", arguments: input })}]`,
  ({ path, content }) =>
    `<start_function_call>call:write{path:<escape>${path}<escape>,content:<escape>${content}<escape>}`,
  ({ path, content }) =>
    `<function=write>\n<parameter=path>\n${path}\n</parameter>\n<parameter=content>\n${content}\n</parameter>\n</function>`,
]
const written = fc.tuple(fc.constantFrom(...FORMS), code).map(([form, content]) => {
  const input = { path: "a.js", content }
  return { text: form(input), call: { name: "write", input } }
})

test("a call in any form arrives exactly, however the stream is cut into pieces", () =>
  fc.assert(
    fc.property(written, fc.integer({ min: 1, max: 60 }), async ({ text, call }, size) => {
      expect(await callsOf(text, {}, size)).toEqual([call])
    }),
    SEEDED,
  ))

test("no start of a call runs as anything but the whole call", () =>
  fc.assert(
    fc.property(written, async ({ text, call }) => {
      for (let end = text.indexOf("a.js"); end < text.length; end++)
        expect([[], [call]]).toContainEqual(await callsOf(text.slice(0, end), {}, 500))
    }),
    { ...SEEDED, numRuns: 40 },
  ))

test("broken JSON is read exactly or not at all, and never when it is cut off", async () => {
  const breaks = [
    (json) => json.replace(/}$/, ",}"),
    (json) => json.replace(/\\(.)/g, (whole, code) => ({ n: "\n", t: "\t" })[code] ?? whole),
    (json) => json.replace('"content":', "content: "),
  ]
  await fc.assert(
    fc.property(code, fc.constantFrom(...breaks), (content, breakIt) => {
      const input = { path: "a", content }
      const json = breakIt(J(input))
      expect([undefined, input]).toContainEqual(readJson(json))
      for (let end = 1; end < json.length; end++) expect(readJson(json.slice(0, end))).toBeUndefined()
    }),
    { ...SEEDED, numRuns: 2000 },
  )
})

test.each([
  '{"path": "a", "content": }',
  '{"path": "a", "content": "x", ...}x',
  '{"path": "a", "content": "x" + y}',
  '{"path": "a", "content": "x = {"b": "c"}',
  '{"path": "a", "content": "{"b": "c", "d": "e"}"}',
  '{"path": "a", "content": "\\bword\\d"}',
  '{"path": "a", "content": "\'it\\\'s\'"}',
  '{"path": "a", "content": the text}',
])("JSON with more than one reading is left alone: %s", (json) => expect(readJson(json)).toBeUndefined())

test("with prose on either side a call never runs, and no text is lost", () =>
  fc.assert(
    fc.property(
      written,
      fc.constantFrom("Like so:\n$", "$\nThat is the form.", "`a` $", "> $"),
      async ({ text }, frame) => {
        const reply = frame.replace("$", () => text)
        expect(await repaired(reply)).toMatchObject({ text: reply, calls: [] })
      },
    ),
    SEEDED,
  ))

test("text that is no call, and a well-formed call, pass unchanged", () =>
  fc.assert(
    fc.property(code, code, async (text, content) => {
      const calls = [{ name: "write", text: J({ path: "a", content }, null, 1) }]
      expect(await repaired({ text })).toMatchObject({ text, calls: [] })
      expect(await repaired({ text, calls })).toMatchObject({ text, calls })
    }),
    SEEDED,
  ))

test.each([
  ["I", "I"],
  ["read the file first", "read "],
  ["`slug` is wrong", "`s"],
  ["```js\nconst a = 1", "```js\nc"],
  ["```markdown\n# Plan", "```markdown\n"],
  ["[docs](a.md)", "[d"],
  ["<div>", "<di"],
  ['```json\n{"name": "blog", "version": "1"}', '```json\n{"name": "blog"'],
  ['{"scripts": {}}', '{"scripts"'],
  ["<tool_call> is a tag", "<tool_call> is a"],
])("the prose %j is shown by the time of %j", (text, start) => {
  expect([text.startsWith(start), mayBeCall(start, TOOLS)]).toEqual([true, false])
})

test.each([
  J({ name: "read", description: "Reads", parameters: { path: "a" } }),
  J({ name: "read", parameters: { type: "object", properties: {} } }),
  J({ name: "run", command: "make" }),
  J({ name: "read" }),
  J({ name: "launch", arguments: {} }),
  "```sh\nls\n```",
])("data that only looks like a call stays text: %s", async (text) => {
  const rewrite = async (_, { name }) => (name === "shell" ? { command: "make" } : { path: "a" })
  expect(await repaired(text, { rewrite })).toMatchObject({ text, calls: [] })
})

test("a call that repeats a file or the user's words is a quotation", async () => {
  const text = J({ name: "shell", arguments: { command: "make" } }, null, 2)
  const numbered = text.replace(/^/gm, "12: ")
  expect(await callsOf(text, { messages: [{ role: "assistant", content: text }] })).toHaveLength(1)
  for (const message of [
    { role: "tool", content: numbered },
    { role: "user", content: `Say this: ${text}` },
  ])
    expect(await callsOf(`\`\`\`json\n${text}\n\`\`\``, { messages: [message] })).toEqual([])
})

test("several calls run in order, and none does if one is cut off", async () => {
  const text = '[TOOL_CALLS]view[ARGS]{"file": "a", "limit": "5"}[TOOL_CALLS]verdict[ARGS]{"findings": "[\'x\']"}'
  expect(await callsOf(text)).toEqual([
    { name: "read", input: { path: "a", limit: 5 } },
    { name: "verdict", input: { findings: ["x"] } },
  ])
  expect(await callsOf(text.slice(0, -3))).toEqual([])
  expect(await callsOf({ text, finish: "length" })).toEqual([])
})

test.each([
  ["shell", { cmd: "a", command: "b" }, "shell", { cmd: "a", command: "b" }],
  ["shell", { cmd: "a", script: "b" }, "shell", { cmd: "a", script: "b" }],
  ["shell", { command: ["bash", "-lc", "a b"] }, "shell", { command: "a b" }],
  ["shell", { command: ["a", "b"] }, "shell", { command: ["a", "b"] }],
  ["execute_bash", { command: "a", timeout: 60, cwd: "b" }, "shell", { command: "a", workdir: "b" }],
  ["write", { path: "a", content: "[1]" }, "write", { path: "a", content: "[1]" }],
  ["write_file", { path: "a", text: "b", mode: "append" }, "write_file", { path: "a", text: "b", mode: "append" }],
  ["write_file", { text: "b", append: false }, "write", { content: "b", append: false }],
  ["append_file", { path: "a", text: "b" }, "append_file", { path: "a", text: "b" }],
  ["str_replace_editor", { command: "insert", path: "a" }, "str_replace_editor", { command: "insert", path: "a" }],
  ["edit", { replace_all: "true", thenRun: "a" }, "edit", { replaceAll: true, then_run: "a" }],
])("%s %j becomes %s %j", async (given, input, name, fitted) => {
  expect(await callsOf(native(given, input))).toEqual([{ name, input: fitted }])
})

test("calls are told apart without indexes, and a stream that breaks off loses nothing", async () => {
  const event = (delta, finish_reason) => `data: ${J({ choices: [{ delta, finish_reason }] })}\r\n\n`
  const call = (id, path) => ({ id, function: { name: "cat", arguments: J({ path }) } })
  const { calls } = await received([event({ tool_calls: [call("1", "a"), call("2", "b")] }, "stop")])
  expect(calls).toEqual(["a", "b"].map((path) => ({ name: "read", text: J({ path }) })))
  const text = FORMS[0]({ path: "a", content: "b" })
  expect(await received(openAiEvents({ text }).slice(0, -3))).toMatchObject({ text, calls: [] })
})

test("a model is asked again only where it seems to have meant a call", async () => {
  const call = FORMS.at(-1)({ path: "a", content: "b" })
  const reminders = async (reply) => {
    const { said } = await repaired(reply)
    return [false, true].map((mustCall) => reminderFor(said, exchangeWith(), mustCall)?.slice(17, 39))
  }
  const [stray, broken] = ["If you meant to call a", "That call was incomple"]
  expect(await reminders(`I will write it.\n\n${call}\n</tool_call>`)).toEqual([stray, stray])
  expect(await reminders({ thought: `So:\n<tool_call>\n${call}\n</tool_call>` })).toEqual([stray, stray])
  expect(await reminders(`Like so:\n<tool_call>\n${call}\n</tool_call>`)).toEqual([undefined, stray])
  expect(await reminders(call.slice(0, -20))).toEqual([broken, broken])
  expect((await reminders({ text: call.slice(0, -20), finish: "length" }))[0]).toBe("That call was cut off ")
  expect(await reminders('Done:\n{"name": "blog"}')).toEqual([undefined, undefined])
})
