import { expect, test } from "vitest"
import { settingsSchema } from "../../src/config/schema.ts"
import { startModels } from "../../src/models/start.ts"
import { listen, scriptedModel } from "../support/model.ts"
import { makeProject, ONE_TASK } from "../support/project.ts"

const GIB = 2 ** 30
const facts = {
  "general.architecture": "m",
  "m.context_length": 262_144,
  "m.block_count": 40,
  "m.attention.head_count_kv": 8,
  "m.attention.key_length": 128,
}

/** Stands in for an Ollama with models that are too large, or too remote, to have here. */
async function projectOn(models, allocated = 4096) {
  const asked = []
  const server = await scriptedModel(
    {},
    {
      "/api/tags": () => ({ models }),
      "/api/show": () => ({ capabilities: ["tools"], model_info: facts }),
      "/api/ps": () => ({ models: models.map(({ name }) => ({ name, context_length: allocated })) }),
      "/api/generate": (body) => asked.push(body),
      "/api/chat": (body) => asked.push(body),
    },
  )
  const project = makeProject()
  project.settings({ ollamaUrl: server.origin })
  return { ...project, asked, server }
}

const REMOTE = [
  { name: "devstral-small-2:24b-cloud" },
  { name: "mine:latest", size: 20 * GIB, remote_host: "https://hosted.invalid" },
]

test.each(["devstral-small-2:24b-cloud", "mine", "ollama/mine"])(
  "the hosted model %s is refused before anything is sent",
  async (name) => {
    const project = await projectOn(REMOTE)
    for (const flags of [[], ["--model-url", project.server.url]]) {
      const { code, stderr } = await project.luff(ONE_TASK, "--model", name, flags)
      expect([code, stderr]).toEqual([2, expect.stringMatching(/hosted model.*--hosted/)])
    }
    expect(project.asked).toEqual([])
  },
)

test("a hosted model is never picked, a cloned file cannot allow one, and the user can", async () => {
  const project = await projectOn(REMOTE)
  project.put(".luff/config.jsonc", { hosted: true })
  expect((await project.luff(ONE_TASK)).stderr).toContain("ollama pull devstral-small-2:24b")
  expect((await project.luff("ask", "hi", "--model", "mine")).code).toBe(2)
  expect(project.asked).toEqual([])
  expect((await project.luff("doctor", "--model", "mine", "--hosted")).stdout).toContain(
    "your code leaves this machine",
  )
})

test("a window that stays at 4,096 is refused before the run, with both numbers and the setting", async () => {
  const project = await projectOn([{ name: "devstral-small-2:24b", size: GIB }])
  const { code, stderr } = await project.luff(ONE_TASK)
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/window of \d{4,5} tokens, and Ollama gave it 4096.*OLLAMA_CONTEXT_LENGTH/),
  ])
  expect(project.asked.filter((body) => body.messages)).toEqual([])
})

test("the model of the splitter and of retries is found at the start, and loaded only when it is needed", async () => {
  const { server, asked } = await projectOn(
    ["small", "big"].map((name) => ({ name, size: GIB })),
    16_384,
  )
  const start = (model) =>
    startModels(
      settingsSchema.parse({
        ollamaUrl: server.origin,
        model,
        context: 16_384,
        tiers: { economy: { model: "small", context: 8192 } },
      }),
      ["splitter", "builder"],
      { forRun: true, progress: () => {}, signal: new AbortController().signal },
    )
  const models = await start("big")
  expect([models.retry.context, asked.map(({ model }) => model)]).toEqual([16_384, ["small"]])
  await Promise.all([models.retry.load(), models.roles.splitter.load()])
  await models.stop()
  expect(asked.map(({ model }) => model)).toEqual(["small", "big"])
  await expect(start("absent")).rejects.toThrow("ollama pull absent")
})

test("a request too long for the window is refused, not cut", async () => {
  const model = await scriptedModel({})
  const { code, stderr } = await makeProject().luff(
    ONE_TASK.with(1, "word ".repeat(7000)),
    model.flags,
    "--context",
    "4096",
  )
  expect([code, stderr, model.requests]).toEqual([2, expect.stringMatching(/about \d+ tokens.*window of 4096/), []])
})

test("doctor says when model and context do not fit in memory", async () => {
  const project = await projectOn([{ name: "huge:latest", size: 9000 * GIB }])
  const { code, stdout } = await project.luff("doctor")
  expect([code, stdout]).toEqual([1, expect.stringMatching(/problem +Model: huge.*does not fit.*smaller model/)])
})

test("with Ollama down, its model is an error and never another model", async () => {
  const { origin, close } = await listen(() => {})
  close()
  const project = makeProject()
  expect((await project.luff(ONE_TASK, "--model", "devstral-small-2:24b")).json.reason).toContain("127.0.0.1:11434")
  expect((await project.start(ONE_TASK, { env: { OLLAMA_HOST: origin } }).done).json.reason).toContain(origin)
})
