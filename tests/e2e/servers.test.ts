import { expect, onTestFinished, test } from "vitest"
import { settingsSchema } from "../../src/config/schema.ts"
import { startModels } from "../../src/models/start.ts"
import { emptyPlan } from "../../src/plan/plan.ts"
import { listen, scriptedModel } from "../support/model.ts"
import { makeProject } from "../support/project.ts"
import { openRun } from "../support/run.ts"

test.for([
  ["vLLM", { "/v1/models": () => ({ data: [{ id: "only", max_model_len: 12_000 }] }) }],
  [
    "llama.cpp",
    {
      "/v1/models": () => ({ data: [{ id: "only" }] }),
      "/props": () => ({ default_generation_settings: { n_ctx: 12_000 } }),
    },
  ],
])(
  "the one model and the window of a server like %s are found, and a larger window is refused",
  async ([, routes], { signal }) => {
    const { url: modelUrl } = await scriptedModel({}, routes)
    const start = (context) => startModels(settingsSchema.parse({ modelUrl, context }), ["builder"], { signal })
    expect((await start()).roles.builder).toMatchObject({ id: "only", context: 12_000 })
    await expect(start(16_000)).rejects.toThrow("12000 tokens, not 16000")
  },
)

test("checks that share a service run in turn, also in different trees", async () => {
  const seen = { now: 0, most: 0, all: 0 }
  const { origin, close } = await listen((_, response) => {
    seen.all++
    seen.most = Math.max(seen.most, ++seen.now)
    setTimeout(() => response.end(String(--seen.now)), 400)
  })
  onTestFinished(close)
  const { base, within } = await openRun(makeProject())
  await within({ ...emptyPlan(), services: [new URL(origin).port] }, {}, (prover) =>
    Promise.all(["a", "b"].map((name) => prover.check(base, [`node -e 'fetch("${origin}/${name}")'`]))),
  )
  expect([seen.most, seen.all]).toEqual([1, 2])
})
