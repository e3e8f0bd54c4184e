import { createServer } from "node:http"
import { json } from "node:stream/consumers"
import { onTestFinished } from "vitest"

export const call = (name, args = {}) => ({ calls: [{ name, args }] })
export const together = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) })
export const write = (path, content) => call("write", { path, content })
export const shell = (command) => call("shell", { command })
export const finish = (status = "done", summary = "Did it.") => call("finish", { status, summary })
export const verdict = (changes = {}) =>
  call("verdict", { status: "complete", integrity: "clean", contract: "aligned", findings: [], ...changes })

export const decide = (decision = "CONTINUE", more = {}) =>
  call("oracle_control", { action: "set_decision", decision, reason: "On track.", ...more })

/** Answers step n of a turn with reply n. */
export const steps =
  (...replies) =>
  (request) =>
    replies[request.step] ?? "I have nothing more to do."

/** Answers turn n of a role with script n, and later turns with the last. */
export function turns(...scripts) {
  let turn = -1
  return (request) => {
    if (request.step === 0) turn++
    const script = scripts[Math.min(turn, scripts.length - 1)]
    return typeof script === "function" ? script(request) : script
  }
}

const textOf = (message) =>
  typeof message.content === "string" ? message.content : (message.content ?? []).map((part) => part.text).join("")

export function describeRequest(body, headers = {}) {
  const isWarning = (message) => textOf(message).startsWith("You are repeating calls")
  const lastUser = body.messages.findLastIndex((message) => message.role === "user" && !isWarning(message))
  const system = body.messages
    .filter((message) => message.role === "system")
    .map(textOf)
    .join("\n")
  return {
    body,
    headers,
    system,
    warnings: body.messages.filter(isWarning).length,
    role: /^You are (?:the )?(\w+)/.exec(system)?.[1],
    tools: (body.tools ?? []).map((tool) => tool.function.name).sort(),
    prompt: textOf(body.messages[lastUser]),
    task: /## (?:Your task|The task to judge)\n(.*)/.exec(textOf(body.messages[lastUser]))?.[1],
    step: body.messages.slice(lastUser).filter((message) => message.role === "assistant").length,
    results: body.messages.filter((message) => message.role === "tool").map(textOf),
  }
}

export async function listen(handler, port = 0) {
  const server = createServer(handler)
  await new Promise((ready) => server.listen(port, "127.0.0.1", ready))
  const close = () => {
    server.closeAllConnections()
    server.close()
  }
  return { origin: `http://127.0.0.1:${server.address().port}`, close }
}

/**
 * An OpenAI-compatible server. `scripts` has a reply, or a function that picks one, for each role. A reply is text,
 * `{ calls }` or `{ status, message }`. An auditor or Oracle with no script accepts everything.
 */
export async function serveModel(scripts, routes = {}, port = 0) {
  const requests = []
  const { origin, close } = await listen(async (incoming, response) => {
    const sendJson = (status, value) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value))
    const body = incoming.method === "POST" ? await json(incoming) : undefined
    if (routes[incoming.url]) return sendJson(200, routes[incoming.url](body))
    if (incoming.url !== "/v1/chat/completions") return sendJson(404, {})
    const request = describeRequest(body, incoming.headers)
    const number = requests.push(request)
    response.on("close", () => Object.assign(request, { closed: true }))
    const script = { auditor: verdict(), oracle: decide(), ...scripts }[request.role] ??
      scripts.other ?? { status: 400, message: "no script" }
    const reply = typeof script === "function" ? await script(request) : script
    if (reply.status) return sendJson(reply.status, { error: { message: reply.message } })

    const calls = reply.calls?.map(({ name, args }, index) => ({
      index,
      id: `call_${number}_${index}`,
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    }))
    const usage = { prompt_tokens: reply.promptTokens ?? 100, completion_tokens: 10, ...reply.usage }
    const chunks = [
      { choices: [{ index: 0, delta: calls ? { tool_calls: calls } : { content: reply } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: calls ? "tool_calls" : "stop" }] },
      { choices: [], usage },
    ]
    response.writeHead(200, { "content-type": "text/event-stream" })
    response.end(`${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`)
  }, port)
  const url = `${origin}/v1`
  const of = (role) => requests.filter((request) => request.role === role)
  return { url, origin, requests, of, close, flags: ["--model-url", url, "--model", "scripted", "--context", "32768"] }
}

export async function scriptedModel(scripts, routes = {}, port = 0) {
  const model = await serveModel(scripts, routes, port)
  onTestFinished(model.close)
  return model
}
