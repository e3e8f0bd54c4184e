import * as fc from "fast-check"
import { expect, test } from "vitest"
import { inTemplateOrder } from "../../../src/models/repair/order.ts"
import { templateFault } from "../../support/raw-model.ts"
import { SEEDED } from "./harness.ts"

const PARTS = {
  system: (content) => [{ role: "system", content }],
  user: (content) => [{ role: "user", content }],
  attachment: (text) => [{ role: "user", content: [{ type: "text", text }] }],
  answer: (content) => [{ role: "assistant", content }],
  silence: () => [{ role: "assistant", content: "", reasoning_content: "Hm." }],
  call: (content) => [
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id: "abcdefghi", function: { name: "read", arguments: "{}" } }],
    },
    { role: "tool", tool_call_id: "abcdefghi", content },
  ],
}
const histories = fc
  .array(fc.constantFrom(...Object.values(PARTS)), { maxLength: 10 })
  .map((parts) => parts.map((part, index) => part(`text ${index}.`)))

test("any history comes out in an order that strict templates accept, with all its text", () =>
  fc.assert(
    fc.property(histories, (parts) => {
      const ordered = inTemplateOrder(parts.flat())
      const texts = (messages) => JSON.stringify(messages).match(/text \d/g)
      expect(templateFault(ordered)).toBeUndefined()
      expect(texts(ordered)).toEqual(texts(parts))
      expect(inTemplateOrder(ordered)).toBe(ordered)
    }),
    { ...SEEDED, numRuns: 1000 },
  ))

test("a longer history changes none of the messages before the last", () =>
  fc.assert(
    fc.property(histories, (parts) => {
      const start = [...PARTS.system("a"), ...PARTS.user("b")]
      const earlier = inTemplateOrder([...start, ...parts.slice(0, -1).flat()]).slice(0, -1)
      expect(inTemplateOrder([...start, ...parts.flat()]).slice(0, earlier.length)).toEqual(earlier)
    }),
    SEEDED,
  ))
