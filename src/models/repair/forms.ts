import type { Invocation, Tool } from "../embedded/request.ts"
import { INPUT_KEYS, inputIn, NAME_KEYS } from "./call.ts"
import { extentOf, isObject, readJson } from "./json.ts"
import { parameterNamed, toolNamed } from "./names.ts"
import { BETWEEN, isOffered, openingOf } from "./opening.ts"
import { FUNCTION_OPEN, readTaggedCall } from "./tags.ts"

interface Found {
  calls: Invocation[]
  rest: string
}

/** Mistral's `read[ARGS]`, FunctionGemma's `call:read`, or a name whose marks the server has dropped. */
const NAME_FIRST = /^(call:)?([\w.-]+)(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?\s*(?=\{)/
const GEMMA_STRING = /(<escape>|<\|"\|>)(.*?)\1/gs

/** The calls that a reply consists of. Undefined if it holds anything else, or a call that is not complete. */
export function readCalls(reply: string, tools: Tool[]): Invocation[] | undefined {
  const { body, marked } = openingOf(reply)
  const calls: Invocation[] = []
  for (let rest = body; rest;) {
    const found = tagged(rest) ?? nameThenJson(rest) ?? envelopes(rest, tools)
    if (!found) return undefined
    calls.push(...found.calls)
    rest = found.rest.replace(BETWEEN, "")
  }
  // Under a tag, an unknown name is still a call, and the host's refusal tells the model so.
  return calls.length > 0 && (marked || calls.every(({ name }) => isOffered(name, tools))) ? calls : undefined
}

function tagged(text: string): Found | undefined {
  const call = readTaggedCall(text, "loose")
  // Such a tag in a value means that an end tag is missing, or that there is no telling where the value ends.
  if (!call || call.values.some(([, value]) => /<(function|parameter)=/.test(value))) return undefined
  const input = Object.fromEntries(call.values)
  if (Object.keys(input).length < call.values.length) return undefined
  return { calls: [{ name: call.name, input }], rest: text.slice(call.length) }
}

function nameThenJson(text: string): Found | undefined {
  const [head, gemma, name] = NAME_FIRST.exec(text) ?? []
  const [tag, taggedName] = FUNCTION_OPEN.exec(text) ?? []
  const after = text.slice((head ?? tag ?? text).length).trimStart()
  const json = gemma ? after.replace(GEMMA_STRING, (_, __, value) => JSON.stringify(value)) : after
  const length = json.startsWith("{") ? extentOf(json)?.length : undefined
  const input = length && inputIn(json.slice(0, length))
  return input ? { calls: [{ name: name ?? taggedName ?? "", input }], rest: json.slice(length) } : undefined
}

function envelopes(text: string, tools: Tool[]): Found | undefined {
  const length = /^[{[]/.test(text) ? extentOf(text)?.length : undefined
  if (!length) return undefined
  // The arguments are closed all the same where only the brace around the whole call is missing.
  const calls = callsIn(readJson(text.slice(0, length), text.startsWith("{") ? 1 : 0), tools)
  return calls && { calls, rest: text.slice(length) }
}

function callsIn(value: unknown, tools: Tool[]): Invocation[] | undefined {
  if (Array.isArray(value)) {
    const each = value.map((item) => callsIn(item, tools))
    return each.length > 0 && each.every((calls) => calls !== undefined) ? each.flat() : undefined
  }
  if (!isObject(value)) return undefined
  const { type: _, id: __, ...fields } = value
  const keys = Object.keys(fields)
  const [only = ""] = keys
  if (keys.length === 1 && /^(tool_calls?|function(_call)?)$/.test(only)) return callsIn(fields[only], tools)
  const nameKey = NAME_KEYS.find((key) => typeof fields[key] === "string")
  if (!nameKey) return undefined
  const { [nameKey]: given, ...others } = fields
  const name = String(given)
  const [inputKey = "", ...more] = Object.keys(others)
  const input = INPUT_KEYS.includes(inputKey) && more.length === 0 ? inputIn(others[inputKey]) : undefined
  // A tool's definition has the same keys as a call of it.
  if (input) return input.type === "object" && isObject(input.properties) ? undefined : [{ name, input }]
  const tool = toolNamed(name, tools)
  const isFlat = tool && inputKey && Object.keys(others).every((key) => parameterNamed(key, tool))
  // `{"name": "run", "command": "make"}` is as likely to be a piece of some file.
  return isFlat && (name === tool.name || nameKey !== "name") ? [{ name, input: others }] : undefined
}
