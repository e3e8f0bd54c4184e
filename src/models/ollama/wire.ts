/**
 * Speaks Ollama's own chat API in place of its OpenAI-compatible one, which cannot set the window and cuts a long
 * prompt without saying so.
 */
import defaults from "../../config/defaults.json"
import type { Tool } from "../embedded/request.ts"
import { rewriteLines } from "../lines.ts"

export interface Part {
  type?: string
  text?: string
  image_url?: { url: string }
}

export interface ChatMessage {
  role: string
  content?: string | Part[] | null
  reasoning_content?: string
  tool_call_id?: string
  tool_calls?: { id: string; function: { name: string; arguments: string } }[]
}

export interface ChatRequest {
  model: string
  messages: ChatMessage[]
  tools?: { function: Tool }[]
  max_tokens?: number
  temperature?: number
  top_p?: number
  reasoning_effort?: string
}

interface OllamaChunk {
  error?: string
  message?: {
    content?: string
    thinking?: string
    tool_calls?: { id?: string; function: { name: string; arguments?: unknown } }[]
  }
  done?: boolean
  done_reason?: string
  prompt_eval_count?: number
  /** Only from newer versions. */
  prompt_eval_cached_count?: number
  eval_count?: number
}

/** Long enough to span the gaps between `keepLoaded`'s calls. */
export const KEEP_ALIVE: string = defaults.keepAlive

export function toOllamaRequest(request: ChatRequest, context: number): object {
  const calls = request.messages.flatMap((message) => message.tool_calls ?? [])
  const toolNames = new Map(calls.map((call) => [call.id, call.function.name]))
  const messages = request.messages.map(({ role, content, reasoning_content, tool_calls, tool_call_id }) => {
    const parts = typeof content === "string" ? [{ text: content }] : (content ?? [])
    const images = parts.flatMap((part: Part) => part.image_url?.url.replace(/^data:.*?,/, "") ?? [])
    return {
      role,
      content: parts.flatMap((part) => part.text ?? []).join("\n"),
      images: images.length > 0 ? images : undefined,
      thinking: reasoning_content,
      tool_calls: tool_calls?.map((call) => ({
        ...call,
        function: { ...call.function, arguments: JSON.parse(call.function.arguments || "{}") },
      })),
      tool_call_id,
      tool_name: toolNames.get(tool_call_id ?? ""),
    }
  })
  const { model, tools, max_tokens, temperature, top_p, reasoning_effort } = request
  return {
    ...{ model, messages, tools, stream: true, truncate: false, shift: false, keep_alive: KEEP_ALIVE },
    think: reasoning_effort === "none" ? false : reasoning_effort,
    options: { num_ctx: context, num_predict: max_tokens, temperature, top_p },
  }
}

export async function fromOllamaResponse(response: Response): Promise<Response> {
  if (!response.ok || !response.body) {
    const body = await response.text()
    const message = body.startsWith("{") ? ((JSON.parse(body) as OllamaChunk).error ?? body) : body
    const code = /context (length|size|window)/i.test(message) ? "context_length_exceeded" : undefined
    return Response.json({ error: { message, code } }, { status: response.status })
  }
  return rewriteLines(response, translator())
}

function translator(): (line: string) => string {
  let calls = 0
  const event = (body: object): string => `data: ${JSON.stringify({ object: "chat.completion.chunk", ...body })}\n\n`
  return (line) => {
    if (!line.trim()) return ""
    const {
      error,
      message,
      done,
      done_reason,
      prompt_eval_count = 0,
      eval_count = 0,
      prompt_eval_cached_count: cached_tokens,
    }: OllamaChunk = JSON.parse(line)
    if (error) return event({ error: { message: error } })
    const tool_calls = message?.tool_calls?.map(({ id, function: { name, arguments: input } }) => ({
      index: calls++,
      id: id ?? `call_${crypto.randomUUID().slice(0, 8)}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input ?? {}) },
    }))
    const delta = { content: message?.content || undefined, reasoning_content: message?.thinking, tool_calls }
    if (!done) return event({ choices: [{ index: 0, delta }] })
    const finish_reason = calls > 0 ? "tool_calls" : done_reason === "length" ? "length" : "stop"
    const usage = {
      prompt_tokens: prompt_eval_count,
      completion_tokens: eval_count,
      prompt_tokens_details: cached_tokens === undefined ? undefined : { cached_tokens },
    }
    return `${event({ choices: [{ index: 0, delta, finish_reason }] })}${event({ choices: [], usage })}data: [DONE]\n\n`
  }
}
