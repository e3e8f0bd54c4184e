import { randomBytes, randomUUID, timingSafeEqual } from "node:crypto"
import { once } from "node:events"
import { createServer, type IncomingMessage, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { text } from "node:stream/consumers"
import { messageOf } from "../../system/errors.ts"
import type { Engine } from "./engine.ts"
import { type ChatRequest, parseRequest, RequestError } from "./request.ts"

/** Clients give up on a silent stream, and reading a long prompt on a CPU is silent for many minutes. */
const HEARTBEAT_MS = 15_000

/** Serves the engine as an OpenAI-compatible endpoint that only this machine, and only the key's holder, can use. */
export async function listen(
  engine: () => Promise<Engine>,
  model: string,
  context: number,
): Promise<{ url: string; apiKey: string }> {
  const apiKey = randomBytes(24).toString("hex")
  // A closed idle connection can race with the client's next request, so those have no timeout either.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, async (request, response) => {
    try {
      authorise(request, apiKey)
      const route = `${request.method} ${request.url?.split("?")[0]}`
      if (route === "POST /v1/chat/completions") await chat(engine, model, parseRequest(await text(request)), response)
      else if (route === "GET /v1/models") sendJson(response, 200, modelList(model, context))
      else throw new RequestError(404, "not_found", `There is no ${route}.`)
    } catch (error) {
      sendError(response, error)
    }
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, apiKey }
}

function authorise(request: IncomingMessage, apiKey: string): void {
  const given = Buffer.from(request.headers.authorization ?? "")
  const expected = Buffer.from(`Bearer ${apiKey}`)
  if (given.length === expected.length && timingSafeEqual(given, expected)) return
  throw new RequestError(401, "invalid_api_key", "Send this server's key as a bearer token.")
}

function modelList(id: string, context: number): object {
  return { object: "list", data: [{ id, object: "model", owned_by: "luff", max_model_len: context }] }
}

async function chat(
  load: () => Promise<Engine>,
  model: string,
  request: ChatRequest,
  response: ServerResponse,
): Promise<void> {
  const disconnected = new AbortController()
  response.on("close", () => disconnected.abort())
  const engine = await load()
  const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model }

  if (!request.stream) {
    const { usage, ...choice } = await engine.complete(request, disconnected.signal, () => {})
    return sendJson(response, 200, { ...head, object: "chat.completion", choices: [{ index: 0, ...choice }], usage })
  }

  const sendDelta = (delta: object, finish_reason: string | null = null, usage?: object): void => {
    const choices = [{ index: 0, delta, finish_reason }]
    response.write(event({ ...head, object: "chat.completion.chunk", choices, usage }))
  }
  const completion = engine.complete(request, disconnected.signal, (channel, piece) => sendDelta({ [channel]: piece }))
  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" })
  sendDelta({ role: "assistant" })
  const heartbeat = setInterval(() => sendDelta({}), HEARTBEAT_MS)
  const { message, finish_reason, usage } = await completion.finally(() => clearInterval(heartbeat))
  if (message.tool_calls) sendDelta({ tool_calls: message.tool_calls.map((call, index) => ({ index, ...call })) })
  sendDelta({}, finish_reason, usage)
  response.end("data: [DONE]\n\n")
}

function event(data: object): string {
  return `data: ${JSON.stringify(data)}\n\n`
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body))
}

function sendError(response: ServerResponse, error: unknown): void {
  const { status, code } = error instanceof RequestError ? error : { status: 500, code: "server_error" }
  const body = { error: { message: messageOf(error), type: status < 500 ? "invalid_request_error" : code, code } }
  if (response.headersSent) response.end(event(body))
  else sendJson(response, status, body)
}
