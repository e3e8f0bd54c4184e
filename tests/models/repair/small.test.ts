import * as fc from "fast-check"
import { expect, test } from "vitest"
import { native } from "../../support/raw-model.ts"
import { callsOf, repaired, SEEDED } from "./harness.ts"

const saying = (input) => ({ rewrite: async () => input })
const FORMS = [
  (a, b) => `edit(path="a.js", oldString=${JSON.stringify(a)}, newString=${JSON.stringify(b)})`,
  (a, b) => `<tool_call>edit("a.js", ${JSON.stringify(a)}, ${JSON.stringify(b)})</tool_call>`,
  (a, b) => `<edit>\n<path>a.js</path>\n<old_str>${a}</old_str>\n<new_str>${b}</new_str>\n</edit>`,
  (a, b) =>
    `<invoke name="edit"><parameter name="path">a.js</parameter><parameter name="old">${a}</parameter><parameter name="new">${b}</parameter></invoke>`,
  (a, b) =>
    `<tool_call>edit\n${Object.entries({ path: "a.js", oldString: a, newString: b })
      .map(([key, value]) => `<arg_key>${key}</arg_key>\n<arg_value>${value}</arg_value>\n`)
      .join("")}</tool_call>`,
  (a, b) => native("edit", { file_to_edit: "a.js", oldString: a, the_replacement: b }),
]

test.each(FORMS.map((form) => [form('say("a")', "say(1)\nend()")]))(
  "the small model's faithful reading runs: %j",
  async (reply) => {
    const input = { path: "a.js", oldString: 'say("a")', newString: "say(1)\nend()" }
    const withExtra = { ...input, then_run: "npm test" }
    expect(await callsOf(reply, saying(withExtra))).toEqual([{ name: "edit", input }])
    expect(
      await callsOf(reply, saying({ ...input, oldString: input.newString, newString: input.oldString })),
    ).not.toContainEqual(expect.objectContaining({ input: expect.objectContaining({ newString: input.oldString }) }))
  },
)

test("a value that the small model cut, or took from elsewhere in the call, never runs", async () => {
  const code = fc
    .array(fc.constantFrom(..."ab \n\"'(){},:=", "x1"), { minLength: 1, maxLength: 8 })
    .map((bits) => bits.join(""))
  return await fc.assert(
    fc.property(fc.constantFrom(...FORMS), code, code, fc.nat(8), fc.nat(8), async (form, a, b, from, to) => {
      for (const newString of [b.slice(from), b.slice(0, to), a, "", "edit", "path", "a.js", `${b}x`]) {
        const calls = await callsOf(form(a, b), saying({ path: "a.js", oldString: a, newString }), 500)
        // Between tags, a line break at both ends may be layout.
        const readings = [b, b.replace(/^\n(.*)\n$/s, "$1")]
        for (const { input } of calls) if ("newString" in input) expect(readings).toContain(input.newString)
      }
    }),
    { ...SEEDED, numRuns: 120 },
  )
})

test.each([
  [native("write", { path: "a", mode: "overwrite" }), "overwrite"],
  [native("write", { path: "a", content_type: "text/plain" }), "text/plain"],
  ['write(path="a")', ""],
  ['write(path="a", description="b")', "b"],
  ['write(path="a", content="b", append=True)', "b"],
  ['write(path="a", content="f(b)', "f(b)"],
  ['write(path="a", content="b") is one way (of two)', "b"],
])("nothing is made of %j", async (reply, content) => {
  const calls = await callsOf(reply, saying({ path: "a", content }))
  expect(calls.filter(({ input }) => "content" in input)).toEqual([])
})

test("if the small model fails, the reply arrives as it came", async () => {
  const text = 'write(path="a", content="b")'
  expect(await repaired(text, { rewrite: () => Promise.reject(new Error("down")) })).toMatchObject({ text, calls: [] })
})
