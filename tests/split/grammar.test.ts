import { getLlama, LlamaLogLevel } from "node-llama-cpp"
import { expect, test } from "vitest"
import * as z from "zod"
import { CALL_OPEN, syntaxFor } from "../../src/models/embedded/call-syntax.ts"
import { SPLIT_EXAMPLE, splitInput } from "../../src/split/input.ts"

test.each(["JSON", "<parameter="])(
  "the embedded runtime's %s grammar takes a split as the example has it",
  async (template) => {
    const llama = await getLlama({ gpu: false, build: "never", maxThreads: 1, logLevel: LlamaLogLevel.error })
    const [syntax, tools] = [syntaxFor(template), [{ name: "split", parameters: z.toJSONSchema(splitInput) }]]
    const grammar = await llama.createGrammar({ grammar: syntax.grammar(tools) })
    const written = (input) => syntax.write({ name: "split", input }).slice(CALL_OPEN.length)
    const [first, second] = SPLIT_EXAMPLE.parts
    const fuller = { ...SPLIT_EXAMPLE, parts: [{ ...first, effects: "None." }, second], reason: "It is one table." }

    for (const input of [SPLIT_EXAMPLE, fuller, { wit: "", parts: [], reason: "It is small." }]) {
      expect(grammar._testText(written(input))).toBe(true)
      expect(syntax.parse(written(input), tools).input).toEqual(input)
    }
    expect(grammar._testText(written({ ...SPLIT_EXAMPLE, parts: [{ ...first, check: undefined }] }))).toBe(false)
  },
)
