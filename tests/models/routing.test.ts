import { expect, test } from "vitest"
import { SAFE_IN_A_CLONE } from "../../src/config/load.ts"
import { settingsSchema } from "../../src/config/schema.ts"
import { cacheFigureReader } from "../../src/models/cache-figure.ts"
import { fromOllamaResponse } from "../../src/models/ollama/wire.ts"
import { choiceFor, workersOf } from "../../src/models/routing.ts"

const named = (models) => Object.fromEntries(Object.entries(models).map(([tier, model]) => [tier, { model }]))

test.each([
  [{}, { tier: "economy" }],
  [{ model: "main" }, { tier: "economy", model: "main" }],
  [
    { model: "main", tiers: named({ economy: "small" }) },
    { tier: "balanced", model: "main" },
  ],
  [
    { model: "main", tiers: named({ balanced: "main", frontier: "big" }) },
    { tier: "frontier", model: "big" },
  ],
  [
    { model: "main", tiers: { strong: { variant: "high" } } },
    { model: "main", variant: "high" },
  ],
  [{ tiers: named({ economy: "small", strong: "big" }) }, { tier: "strong", model: "big" }],
  [
    { profile: "quality", model: "main", tiers: named({ economy: "small" }) },
    { tier: "balanced", model: "main" },
  ],
])("with %j a retry gets %j", (given, expected) => {
  expect(choiceFor(settingsSchema.parse(given), "builder", true)).toMatchObject(expected)
})

test("the splitter needs no default model where every other role has a named one", () => {
  const settings = settingsSchema.parse({ tiers: named({ economy: "small", strong: "big" }) })
  expect(choiceFor(settings, "splitter").model).toBe("big")
})

test("the builders are as many as their servers' slots, or as parallel allows", () => {
  const servers = [{ url: "http://a/v1", slots: 3 }, { url: "http://b/v1" }]
  const given = [{}, { parallel: 3 }, { servers }, { servers, parallel: 1 }, { servers, parallel: 9 }]
  expect(given.map((each) => workersOf(settingsSchema.parse(each)))).toEqual([1, 3, 4, 1, 4])
  expect(workersOf(settingsSchema.parse({ servers, tiers: named({ economy: "small" }) }))).toBe(1)
})

test("a server is named once, and never by a clone", () => {
  const servers = [{ url: "http://localhost:1/v1" }, { url: "http://127.0.0.1:1" }]
  expect(settingsSchema.safeParse({ servers }).error.issues[0].message).toBe("must name each server once")
  expect([SAFE_IN_A_CLONE.servers, SAFE_IN_A_CLONE.tiers]).toEqual([undefined, undefined])
})

test.each([
  [{ usage: { prompt_tokens: 9 } }, undefined],
  [{ usage: { prompt_tokens_details: { cached_tokens: null } } }, undefined],
  [{ delta: { content: '{"cached_tokens": 7}' } }, undefined],
  [{ usage: { prompt_tokens_details: { cached_tokens: 0 } } }, 0],
  [{ usage: { cache_read_input_tokens: 1234 } }, 1234],
  [{ timings: { cache_n: 56, prompt_n: 1 } }, 56],
])("%j reports %s cached tokens, wherever it is cut", (chunk, expected) => {
  const text = `data: ${JSON.stringify(chunk)}\n\n`
  for (let cut = 0; cut < text.length; cut++)
    expect([text.slice(0, cut), text.slice(cut)].map(cacheFigureReader()).at(-1)).toBe(expected)
})

test.each([undefined, 0, 5])("Ollama's cache figure %s is passed on as it is", async (figure) => {
  const line = JSON.stringify({ done: true, prompt_eval_count: 9, prompt_eval_cached_count: figure })
  expect(cacheFigureReader()(await (await fromOllamaResponse(new Response(line))).text())).toBe(figure)
})
