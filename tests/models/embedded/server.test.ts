import { beforeAll, expect, test, vi } from "vitest"
import type { EmbeddedServer } from "../../../src/models/embedded/launch.ts"
import { ASK, READ, start, tinyModel } from "./harness.ts"

vi.setConfig({ testTimeout: 60_000, hookTimeout: 60_000 })

const said: string[] = []
let server: EmbeddedServer
beforeAll(async () => {
  server = await start({ model: tinyModel(), lazy: true, progress: (line) => said.push(line) })
})

function post(body: object, signal?: AbortSignal): Promise<Response> {
  return fetch(`${server.url}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${server.apiKey}` },
    body: JSON.stringify({ messages: [ASK], seed: 1, ...body }),
    signal,
  })
}

test("lists its model on loopback, to the key's holder only", async () => {
  expect(server).toMatchObject({ url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/v1$/), context: 32768 })
  const list = (key: string) => fetch(`${server.url}/models`, { headers: { authorization: `Bearer ${key}` } })
  expect((await list("wrong")).status).toBe(401)
  expect(await (await list(server.apiKey)).json()).toMatchObject({ data: [{ id: server.model }] })
})

test("a lazy server loads its weights for the first request", async () => {
  expect(said).toEqual([])
  expect((await post({ max_tokens: 1 })).status).toBe(200)
  await vi.waitFor(() => expect(said).toEqual([expect.stringMatching(/^Loading/)]))
})

test("a stream adds up to the plain reply, even when both are asked for at once", async () => {
  const body = { tools: [READ], tool_choice: "required" }
  const [plain, streamed] = await Promise.all([post(body), post({ ...body, stream: true })])
  const { choices, usage } = await plain.json()
  const events = (await streamed.text()).trim().split("\n\n")
  expect(events.pop()).toBe("data: [DONE]")
  const chunks = events.map((event) => JSON.parse(event.slice("data: ".length)))
  const deltas = chunks.map((chunk) => chunk.choices[0].delta)

  expect(deltas.map((delta) => delta.content ?? "").join("")).toBe(choices[0].message.content)
  expect(deltas.flatMap((delta) => delta.tool_calls ?? [])).toMatchObject([
    { index: 0, type: "function", function: choices[0].message.tool_calls[0].function },
  ])
  expect(chunks.at(-1)).toMatchObject({
    choices: [{ finish_reason: "tool_calls" }],
    usage: { prompt_tokens: usage.prompt_tokens, completion_tokens: usage.completion_tokens },
  })
})

test("a prompt that does not fit is refused with both numbers", async () => {
  const response = await post({ stream: true, messages: [{ role: "user", content: "x".repeat(40_000) }] })
  const { error } = await response.json()
  expect([response.status, error.code]).toEqual([400, "context_length_exceeded"])
  expect(error.message).toMatch(/maximum context length is 32768 tokens.* 400\d\d tokens/)
})

test("a client that leaves stops the reading of its prompt", async () => {
  const text = "y".repeat(30_000)
  const leaving = new AbortController()
  await post({ stream: true, messages: [{ role: "user", content: text }] }, leaving.signal)
  leaving.abort()
  const next = await post({ max_tokens: 1, messages: [{ role: "user", content: text.slice(0, 5000) }] })
  expect((await next.json()).usage.prompt_tokens_details.cached_tokens).toBeLessThan(5000)
})

test.each([
  [{ messages: [{ role: "user", content: [{ type: "image_url" }] }] }, "text only"],
  [{ tool_choice: "required" }, "not in tools"],
])("refuses %j", async (body, reason) => {
  const response = await post(body)
  expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringContaining(reason)])
})
